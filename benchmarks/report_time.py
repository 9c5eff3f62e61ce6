"""A whole report's time, as a multiple of the time of tagging the same sentences.

Usage: python benchmarks/report_time.py [MODEL CORPUS SENTENCES]
"""

import sys
import time

from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.report import build_report

RUNS = [("turkish", "tr-gungor:test", 2_915), ("hf:dslim/bert-base-NER", "en-uner-ewt:test", 2_000)]


def clocks(work):
    """The seconds that `work` takes on the wall clock, and of the processor."""
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - processor


def measure(name, source, count):
    model, corpus = lx.load_model(name), lx.load_corpus(source)[: int(count)]
    lx.evaluate(model, corpus[:50])
    tagging = clocks(lambda: lx.evaluate(model, corpus))
    report = clocks(lambda: build_report(model, corpus).files())
    cells = [
        cell
        for once, whole in zip(tagging, report, strict=True)
        for cell in (f"{whole:.1f}", f"{whole / once:.1f}")
    ]
    return [name, source, f"{len(corpus):,}", *cells]


if __name__ == "__main__":
    print_table(
        ["Model", "Corpus", "Sentences", "Report, s", "× tagging", "Processor, s", "× tagging"],
        [measure(*run) for run in ([sys.argv[1:]] if sys.argv[1:] else RUNS)],
    )
