"""Tests the EXSEQREG paper's findings on five taggers a language, trained with its recipe.

Usage:
  python benchmarks/paper_findings.py                     prints the tables of docs/paper.md
  python benchmarks/paper_findings.py FOLDER finer.tsv    first measures them anew

Measuring trains ten taggers into FOLDER, in 25 minutes on one core, and keeps those that it finds
there. It rewrites results/paper_findings.csv. finer.tsv comes from finer_tags.py.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

import lit_exseqreg as lx
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.paper.evidence import gather, rows_with_regions
from lit_exseqreg.paper.expectations import Expected, expected_agreement, load_expected
from lit_exseqreg.paper.ranking import TOP, across_labels, information_agreement, rank_features

RESULTS = Path(__file__).parent / "results" / "paper_findings.csv"
SEEDS = range(5)
TEST_SETS = {"Turkish": "tr-gungor:test", "Finnish": "fi-finer:test"}
# The report's column for each ranking. The second is the first without the ridge shift.
RANKINGS = {"published": "rank", "unshifted": "unshifted_rank", "effect": "effect_rank"}
LOC_CASES = ["Case=Ine", "Case=Gen", "Case=Ela", "Case=Ill", "Case=Ade"]
RANKED = {
    "Turkish": [
        (label, tag) for tag in ("Prop", "P3sg", "Noun") for label in ("PER", "LOC", "ORG")
    ],
    "Finnish": [*(("LOC", tag) for tag in (*LOC_CASES, "Number=Sing")), ("PER", "Case=Nom")],
}
# The types of the paper's Table 6 that the present corpus has.
FINER_TYPES = ("LOC", "ORG", "PER", "PRO")


def without_parts_of_speech(sentence: lx.Sentence) -> lx.Sentence:
    """The paper's Finnish tags are features only."""
    analyses = tuple(
        one and lx.Analysis(one.root, tuple(tag for tag in one.tags if "=" in tag))
        for one in sentence.gold_analyses or ()
    )
    return replace(sentence, gold_analyses=analyses, candidates=None)


def tagger_in(folder: Path, language: str, seed: int) -> lx.Model:
    code = {"Turkish": "tr", "Finnish": "fi"}[language]
    out = folder / f"{code}-{seed}"
    if (out / "tagger.npz").exists():
        return lx.load_model(out)
    recipe = {"preset": "paper", "language": code, "seed": seed, "out": out}
    if language == "Turkish":
        return lx.train("tr-gungor:dev", epochs=10, **recipe)
    treebanks = [
        [without_parts_of_speech(sentence) for sentence in lx.load_corpus(name)]
        for name in ("fi-ud-tdt:dev", "fi-ud-pud:test")
    ]
    return lx.train("fi-finer:train", treebanks, dev="fi-finer:dev", epochs=4, **recipe)


def measure(
    tagger: lx.Model, language: str, expected: Expected
) -> Iterator[tuple[str, str, float]]:
    """Yields a measure's name, the ranking that it is of (or `-`), and its value."""
    sentences = tagger.prepare(list(lx.load_corpus(TEST_SETS[language])))
    tagged, request = tag_corpus(tagger, sentences), lx.Request(regions="gold", as_published=True)
    evidence = gather(tagged, rows_with_regions(tagged, request), [request])
    all_ranks = rank_features(evidence, request).ranks
    yield "Tags", "-", evidence.entries["feature"].nunique()
    yield "Regions", "-", len(evidence.regions)
    yield "Regions per sentence", "-", len(evidence.regions) / len(sentences)
    yield "F1", "-", lx.evaluate(tagger, sentences).entities.f1
    yield "F1 without tags", "-", lx.evaluate(tagger, sentences, without_tags=True).entities.f1
    lifted = (all_ranks["shift"] == "lifted").groupby(all_ranks["label"]).sum()
    yield "Of a top ten, there by the shift alone", "-", lifted.mean()

    for ranking, column in RANKINGS.items():
        ranks = all_ranks.assign(rank=all_ranks[column])
        rank_of = ranks.set_index(["label", "feature"])["rank"]
        for label, tag in RANKED[language]:
            yield f"{label} {tag}", ranking, rank_of[label, tag]
        yield "Agreement with MI", ranking, information_agreement(ranks)["agreement"].mean()
        if language == "Turkish":
            continue
        ends = across_labels(ranks).set_index("feature")["top_or_bottom"]
        yield "Types with Number=Sing at an end", ranking, ends["Number=Sing"] / len(lifted)
        agreement = expected_agreement(ranks, expected).set_index("label")
        for label, precision in agreement["precision"].items():
            yield f"FiNER precision, {label}", ranking, precision
        yield "FiNER precision, by chance", ranking, agreement.loc["total", "chance_precision"]
        yield "FiNER recall, total", ranking, agreement.loc["total", "recall"]
        values = evidence.totals().query("label == 'LOC' and feature == 'Case=Ine'")
        is_positive = values["weight" if ranking == "published" else "effect"] > 0
        yield "LOC regions where Case=Ine is positive", ranking, is_positive.mean()


def findings(results: pd.DataFrame) -> pd.DataFrame:
    """The number of seeds in which each finding holds, under each ranking."""
    wide = results.pivot(index=["language", "ranking", "seed"], columns="measure", values="value")
    tr, fi = (wide.loc[language].loc[list(RANKINGS)] for language in TEST_SETS)
    holds = {
        **{
            f"Prop is first for {label}": tr[f"{label} Prop"] == 1
            for label in ("PER", "LOC", "ORG")
        },
        "P3sg is in ORG's top ten": tr["ORG P3sg"] <= TOP,
        "P3sg is in LOC's top ten": tr["LOC P3sg"] <= TOP,
        "P3sg is not in PER's top ten": tr["PER P3sg"] > TOP,
        "Turkish agreement with MI is at least 0.4": tr["Agreement with MI"] >= 0.4,
        "Case=Ine is first for LOC": fi["LOC Case=Ine"] == 1,
        "Four of the five cases are in LOC's top ten": (
            (fi[[f"LOC {case}" for case in LOC_CASES]] <= TOP).sum(axis=1) >= 4
        ),
        "Case=Ine mostly supports LOC": fi["LOC regions where Case=Ine is positive"] > 0.5,
        "Number=Sing is at an end for every type": fi["Types with Number=Sing at an end"] == 1,
        "FiNER precision is at least 0.4": fi["FiNER precision, total"] >= 0.4,
        "Finnish agreement with MI is at least 0.4": fi["Agreement with MI"] >= 0.4,
    }
    return pd.DataFrame(holds).groupby("ranking").sum().T[list(RANKINGS)]


def median_and_range(values: pd.Series) -> str:
    return f"{values.median():.4g} ({values.min():.4g} to {values.max():.4g})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("finer", nargs="?", default="finer.tsv")
    arguments = parser.parse_args()
    if folder := arguments.folder:
        finer = load_expected(arguments.finer)
        expected = {label: finer[label] for label in FINER_TYPES}
        rows = [
            (language, seed, *row)
            for language in TEST_SETS
            for seed in SEEDS
            for row in measure(tagger_in(folder, language, seed), language, expected)
        ]
        table = pd.DataFrame(rows, columns=["language", "seed", "measure", "ranking", "value"])
        table.round(3).to_csv(RESULTS, index=False, float_format="%g")
    results = pd.read_csv(RESULTS)
    print(findings(results).to_string(), end="\n\n")
    groups = results.groupby(["language", "measure", "ranking"], sort=False)["value"]
    cells = groups.agg(median_and_range)
    table = cells.unstack(fill_value="").loc[cells.index.droplevel("ranking").unique()]
    print(table[["-", *RANKINGS]].to_string())


if __name__ == "__main__":
    main()
