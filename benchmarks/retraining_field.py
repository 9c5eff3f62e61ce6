"""Does `augment` raise F1 on real corpora, and by more than random name swaps do?

python benchmarks/retraining_field.py FOLDER [ARM ...]

FOLDER keeps the first models and every score, so a second run trains only what is missing.
"""

import json
import sys
from itertools import product
from pathlib import Path

import numpy as np
from crfs import train_crf
from field import parts, train_small_bert
from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.fixing import augment
from lit_exseqreg.text.edits import ReplaceWords, apply_edits

SET_UPS = [
    ("crf", "fin"),
    ("crf", "btc-h-a"),
    ("crf", "wikigold"),
    ("crf", "ewt"),
    ("bert", "re3d"),
    ("spacy", "wikigold"),
]
SEEDS = range(3)
# A network reads this many sentences, in batches of 16, however many there are to choose from.
BERT_SENTENCES, SPACY_SENTENCES, BATCH = 9_600, 4_800, 16


def resized(sentences, count, seed):
    order = np.resize(np.random.default_rng(seed).permutation(len(sentences)), count)
    return [sentences[at] for at in order]


def train_spacy(sentences, seed, folder):
    """spaCy's default NER network, from random weights."""
    import spacy
    from spacy.tokens import Doc, Span
    from spacy.training import Example

    def example(sentence):
        blank, gold = (Doc(nlp.vocab, list(sentence.words)) for _ in range(2))
        gold.ents = [Span(gold, at[0], at[-1] + 1, label) for at, label in sentence.entities]
        return Example(blank, gold)

    if folder and folder.exists():
        return lx.load_model(spacy.load(folder))
    spacy.util.fix_random_seed(seed)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    examples = list(map(example, sentences))
    optimizer = nlp.initialize(lambda: examples)
    for batch in spacy.util.minibatch(resized(examples, SPACY_SENTENCES, seed), BATCH):
        nlp.update(batch, sgd=optimizer, drop=0.1)
    if folder:
        nlp.to_disk(folder)
    return lx.load_model(nlp)


def train(learner, sentences, seed, folder=None):
    if learner == "crf":
        return train_crf(sentences)
    if learner == "bert":
        return train_small_bert(resized(sentences, BERT_SENTENCES, seed), seed, 1, folder)
    return train_spacy(sentences, seed, folder)


def random_swaps(corpus, count, seed):
    """Copies of random sentences, in which each entity is replaced by a random one of its type."""
    rng, names = np.random.default_rng(seed), {}
    named = [sentence for sentence in corpus if sentence.entities]
    for sentence in named:
        for at, label in sentence.entities:
            names.setdefault(label, []).append(sentence.words[at[0] : at[-1] + 1])
    for sentence in resized(named, count, seed):
        edits = [
            ReplaceWords(at[0], at[-1] + 1, names[label][rng.integers(len(names[label]))])
            for at, label in sentence.entities
        ]
        yield apply_edits(sentence, edits).with_gold(sentence)


def score(learner, split, seed, arm, folder):
    first, second = parts(split)
    if arm == "swaps":
        added = list(random_swaps(first, 2 * sum(bool(one.entities) for one in first), seed))
    else:
        model = train(learner, first, seed, folder / f"{learner}-{split}-{seed}")
        added = []
        if arm != "none":
            result = augment(model, first, seed=seed, progress=False)
            print(learner, split, seed, result, sep="\n", flush=True)
            added = result.added
    if added:
        model = train(learner, [*first, *added], seed)
    return 100 * lx.evaluate(model, second).entities.f1


def main(folder, *arms):
    folder, arms = Path(folder), arms or ("none", "swaps", "augment")
    folder.mkdir(exist_ok=True)
    scores = np.zeros((len(SET_UPS), len(arms), len(SEEDS)))
    for seed, (row, set_up), (column, arm) in product(SEEDS, enumerate(SET_UPS), enumerate(arms)):
        # A CRF's training is not random.
        own_seed = 0 if (set_up[0], arm) == ("crf", "none") else seed
        path = folder / f"{'-'.join(set_up)}-{arm}-{own_seed}.json"
        if not path.exists():
            path.write_text(json.dumps(score(*set_up, seed, arm, folder)))
        scores[row, column, seed] = json.loads(path.read_text())
    rows = [
        [", ".join(set_up), *(f"{one.mean():.1f} ± {one.std(ddof=1):.1f}" for one in by_arm)]
        for set_up, by_arm in zip(SET_UPS, scores, strict=True)
    ]
    means = (f"{mean:.1f}" for mean in scores.mean(axis=(0, 2)))
    print_table(["Set-up", *arms], [*rows, ["Mean", *means]])


if __name__ == "__main__":
    main(*sys.argv[1:])
