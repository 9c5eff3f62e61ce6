"""A report's time, as a multiple of the time of tagging the same sentences.

Usage: python benchmarks/report_time.py [MODEL CORPUS]

Plain tagging is `evaluate`. The report runs twice on one store of answers, as with `--cache`.
Start-up is not included.
"""

import sys
import tempfile
import time
from pathlib import Path

from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.report import build_report
from lit_exseqreg.scoring.runner import Runner
from lit_exseqreg.storage import AnswerStore

RUNS = [
    ("turkish", "tr-gungor:test"),
    ("spacy:en_core_web_sm", "en-wikigold"),
    ("hf:dslim/bert-base-NER", "en-uner-ewt:test"),
]


def report_times(model, corpus):
    """The seconds until the first findings, and until the whole report."""
    start, ready = time.perf_counter(), []
    report = build_report(model, corpus, preview=lambda _: ready.append(time.perf_counter()))
    report.files()
    return ready[0] - start, time.perf_counter() - start


def measure(name, source):
    model, corpus = lx.load_model(name), lx.load_corpus(source)
    build_report(model, corpus[:30], budget=0.01).files()
    start = time.perf_counter()
    lx.evaluate(model, [lx.Sentence(s.words, s.candidates, entities=s.entities) for s in corpus])
    tagging = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        store = AnswerStore(Path(folder, "answers.sqlite"))
        (first, whole), (_, again) = (report_times(Runner(model, store), corpus) for _ in range(2))
    figures = (tagging, whole, whole / tagging, first / tagging)
    row = [name, source, *(f"{figure:.1f}" for figure in figures), f"{again / whole:.2f}"]
    print(*row, file=sys.stderr)
    return row


if __name__ == "__main__":
    print_table(
        ["Model", "Corpus", "Tagging, s", "Report, s", "× tagging", "First findings", "Cached"],
        [measure(*run) for run in ([sys.argv[1:]] if sys.argv[1:] else RUNS)],
    )
