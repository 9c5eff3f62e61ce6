"""Prints how often an analyzer's candidates hold the gold tags, as a Markdown table."""

from collections.abc import Sequence
from statistics import mean

from absl import app, flags

from lit_exseqreg import morphology
from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.corpora import load_corpus
from lit_exseqreg.morphology.entries import plain_root

# Per language: the corpora to learn from, the test corpus, and the optional analyzer.
LANGUAGES = {
    "Turkish": (["tr-gungor:dev", "tr-trmor:test"], "tr-gungor:test", "starlang"),
    "Finnish": (
        ["fi-ud-tdt:dev", "fi-ud-pud:test", "fi-ud-ftb:dev", "fi-ud-ftb:test"],
        "fi-ud-tdt:test",
        "omorfi",
    ),
    "Croatian": (["hr-ud:dev"], "hr-ud:test", None),
}
COLUMNS = (
    "Language",
    "Analyzer",
    "Candidates",
    "Gold tags",
    "POS, case, number",
    "Tags and root",
    "Unseen words",
    "Gold tags, unseen",
)

EXTRAS = flags.DEFINE_bool("extras", False, "Also measure Starlang and Omorfi.")


def coarse(analysis: Analysis) -> list[str]:
    features = [tag for tag in analysis.tags if tag.startswith(("Case=", "Number="))]
    return [*analysis.tags[:1], *features]


def measure(
    sentences: Sequence[Sentence],
    analyzer: morphology.Analyzer,
    built_in: morphology.LexiconAnalyzer,
) -> list[str]:
    def plain(analysis: Analysis, word: str) -> Analysis:
        return analysis._replace(root=plain_root(analysis.root, word, built_in.language))

    tokens = [
        (word, plain(gold, word), [plain(candidate, word) for candidate in analyzer(word)])
        for sentence in sentences
        for word, gold in zip(sentence.words, sentence.gold_analyses, strict=True)
        if gold is not None
    ]
    hits = [any(found.tags == gold.tags for found in offered) for _, gold, offered in tokens]
    unseen = [not built_in.knows(word) for word, _, _ in tokens]
    coarse_hits = mean(coarse(gold) in map(coarse, offered) for _, gold, offered in tokens)
    is_universal = any(len(coarse(gold)) > 1 for _, gold, _ in tokens)
    return [
        f"{mean(len(offered) for _, _, offered in tokens):.2f}",
        f"{mean(hits):.1%}",
        f"{coarse_hits:.1%}" if is_universal else "",
        f"{mean(gold in offered for _, gold, offered in tokens):.1%}",
        f"{mean(unseen):.1%}",
        f"{mean(hit for hit, is_unseen in zip(hits, unseen, strict=True) if is_unseen):.1%}",
    ]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main(_: Sequence[str]) -> None:
    print_row(*COLUMNS)
    print_row("---", "---", *["--:"] * (len(COLUMNS) - 2))
    for language, (training, test, extra) in LANGUAGES.items():
        built_in = morphology.LexiconAnalyzer.learn(
            morphology.harmonise(map(load_corpus, training))
        )
        sentences = load_corpus(test)
        print_row(language, "built-in", *measure(sentences, built_in, built_in))
        if extra and EXTRAS.value:
            analyzer = morphology.load_analyzer(extra, fallback=built_in)
            print_row(language, extra, *measure(sentences, analyzer, built_in))


if __name__ == "__main__":
    app.run(main)
