"""Finding wrong gold labels, beside cleanlab.

Usage: python benchmarks/wrong_labels.py [CORPUS ...]

3% of the entities get another type, are dropped, change a boundary or gain a spurious neighbour.
Each half of the corpus is tagged by a CRF trained on the other half, wrong labels and all. Both
tools get those probabilities and rank the sentences; the score is average precision.
"""

import sys
from dataclasses import replace

import numpy as np
from cleanlab.token_classification.rank import get_label_quality_scores
from crfs import iob2_tags, train_crf
from sklearn.metrics import average_precision_score

import lit_exseqreg as lx
from lit_exseqreg.diagnosis.doubts import find_doubts, with_margins
from lit_exseqreg.diagnosis.margins import margins
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.text.edits import Edited

SHARE, SEEDS = 0.03, 3


def corrupted(sentence, types, rng):
    entities = list(sentence.entities)
    for index in np.flatnonzero(rng.random(len(entities)) < SHARE):
        (first, *_, last), label = entities[index].positions * 2, entities[index].label
        taken = {at for one in entities if one for at in one.positions}
        free = [at for at in range(len(sentence.words)) if at not in taken]
        kind = rng.choice(["type", "dropped", "boundary", "spurious"])
        if kind == "boundary" and last > first:
            entities[index] = lx.Region.span(first, last, label)
        elif kind == "boundary" and first - 1 in free:
            entities[index] = lx.Region.span(first - 1, last + 1, label)
        elif kind == "spurious" and free:
            entities.append(lx.Region((int(rng.choice(free)),), label))
        elif kind == "dropped":
            entities[index] = None
        else:
            other = str(rng.choice([name for name in types if name != label]))
            entities[index] = entities[index]._replace(label=other)
    return replace(sentence, entities=tuple(sorted(filter(None, entities))))


def out_of_sample_model(corpus, tags):
    """A model that tags each sentence with the CRF that did not train on it."""
    rows = {}
    for tested, learned in ((corpus[::2], corpus[1::2]), (corpus[1::2], corpus[::2])):
        crf = train_crf(learned)
        for sentence, output in zip(tested, crf.run([*map(Edited, tested)]), strict=True):
            known = dict(zip(crf.tagset.names, np.exp(output.scores).T, strict=True))
            nothing = np.zeros(len(sentence.words))
            rows[sentence.words] = np.transpose([known.get(tag, nothing) for tag in tags])
    return lx.FunctionTagger(lambda words: rows[tuple(words)], tags), rows


def experiment(clean, seed):
    """Returns which sentences have a wrong label, our doubts, and cleanlab's scores."""
    types = sorted({entity.label for sentence in clean for entity in sentence.entities})
    tags = ["O", *(f"{letter}-{name}" for name in types for letter in "BI")]
    rng = np.random.default_rng(seed)
    corpus = [corrupted(sentence, types, rng) for sentence in clean]
    is_wrong = np.array([a.entities != b.entities for a, b in zip(clean, corpus, strict=True)])
    model, rows = out_of_sample_model(corpus, tags)
    labels = [[tags.index(tag) for tag in iob2_tags(sentence)] for sentence in corpus]
    quality, _ = get_label_quality_scores(labels, [rows[sentence.words] for sentence in corpus])
    tagged = tag_corpus(model, corpus)
    return is_wrong, with_margins(find_doubts(tagged), margins(tagged, tagged.errors)), -quality


def main(*sources):
    print("| Corpus | Wrong | Ours | cleanlab | Listed | Of those, planted |\n|---|" + "--:|" * 5)
    for source in sources or ("en-uner-ewt:test", "tr-gungor:test", "fi-turku-ner:test"):
        results, clean = [], lx.load_corpus(source)
        for seed in range(SEEDS):
            is_wrong, doubts, theirs = experiment(clean, seed)
            ours = np.zeros(len(clean))
            np.maximum.at(ours, [d.error.row for d in doubts], [d.score for d in doubts])
            listed = sorted({doubt.error.row for doubt in doubts if doubt.is_probable})
            precisions = [average_precision_score(is_wrong, scores) for scores in (ours, theirs)]
            results.append([is_wrong.sum(), *precisions, len(listed), is_wrong[listed].sum()])
        cells = "{:.0f} | {:.2f} | {:.2f} | {:.0f} | {:.0f}".format(*np.mean(results, axis=0))
        print(f"| {source} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
