"""Labels text with a tagger that is too large to ship, so that a small one can learn from it.

The teacher is a Bi-LSTM over XLM-RoBERTa's eighth layer, which stays fixed. It learns the entities
of `--ner`, and writes its own for the words of `--text`, whose labels are never read. Sentences
that `--ner` or `--dev` also have are left out. Needs the hf extra, and is several times quicker on
a processor with bfloat16.
"""

import argparse
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

import lit_exseqreg as lx
from lit_exseqreg.adapters.hf import hub
from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.spans import iobes_tags
from lit_exseqreg.evaluation import score
from lit_exseqreg.scoring.model import Tagging
from lit_exseqreg.scoring.tag_chain import TagChain
from lit_exseqreg.scoring.tagset import Tagset
from lit_exseqreg.storage import Output
from lit_exseqreg.tagger.crf import allowed_transitions

ENCODER, LAYERS = "FacebookAI/xlm-roberta-base", 8
UNITS, EPOCHS, BATCH_WORDS = 192, 6, 512


def equal_length_batches(lengths: Sequence[int], most: int, seed: int = 0) -> list[list[int]]:
    """Shuffled batches of rows that need no padding, each of total length `most` or less."""
    rng, length = np.random.default_rng(seed), lengths.__getitem__
    order = sorted(rng.permutation(len(lengths)).tolist(), key=length)
    found = [batch for _, rows in groupby(order, length) for batch in batches(rows, length, most)]
    return [found[index] for index in rng.permutation(len(found))]


@torch.no_grad()
def encode(sentences: Sequence[lx.Sentence]) -> list[torch.Tensor]:
    """For each sentence [words, width]: the mean state of each word's pieces."""
    encoder = hub.load(AutoModel, ENCODER, num_hidden_layers=LAYERS, dtype=torch.bfloat16)
    texts = [list(sentence.words) for sentence in sentences]
    pieces = hub.load_tokenizer(ENCODER)(texts, is_split_into_words=True, truncation=True)
    vectors = {}
    for rows in equal_length_batches(list(map(len, pieces.input_ids)), 2 * BATCH_WORDS):
        states = encoder(torch.tensor([pieces.input_ids[row] for row in rows])).last_hidden_state
        for row, state in zip(rows, states, strict=True):
            owners = torch.tensor(pieces.word_ids(row)[1:-1])
            owns = (torch.arange(len(texts[row]))[:, None] == owners).float()
            means = owns @ state[1:-1].float() / owns.sum(1, keepdim=True).clamp(min=1)
            vectors[row] = means.bfloat16()
    return [vectors[row] for row in range(len(texts))]


class Teacher(torch.nn.Module):
    def __init__(self, sample: torch.Tensor, tagset: Tagset) -> None:
        super().__init__()
        self.tagset = tagset
        # A few of the encoder's dimensions are a hundred times larger than the others.
        self.mean, self.spread = sample.mean(0), sample.std(0)
        self.dropout = torch.nn.Dropout(0.3)
        self.lstm = torch.nn.LSTM(len(self.mean), UNITS, batch_first=True, bidirectional=True)
        self.output = torch.nn.Linear(2 * UNITS, len(tagset.names))

    def forward(self, vectors: Sequence[torch.Tensor]) -> torch.Tensor:
        """[sentences, words, tags], for sentences of one length."""
        inputs = self.dropout((torch.stack(list(vectors)) - self.mean) / self.spread)
        with torch.autocast("cpu", torch.bfloat16):
            return self.output(self.dropout(self.lstm(inputs)[0])).float()

    def fit(self, vectors: Sequence[torch.Tensor], sentences: Sequence[lx.Sentence]) -> None:
        tags = [
            [self.tagset.index[tag] for tag in iobes_tags(one.entities or (), len(one.words))]
            for one in sentences
        ]
        lengths = list(map(len, tags))
        steps = [
            b for seed in range(EPOCHS) for b in equal_length_batches(lengths, BATCH_WORDS, seed)
        ]
        optimizer = torch.optim.AdamW(self.parameters(), 3e-3, weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(steps))
        for rows in steps:
            scores = self([vectors[row] for row in rows]).flatten(0, 1)
            gold = torch.tensor([tags[row] for row in rows]).flatten()
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(scores, gold, reduction="sum").backward()
            optimizer.step()
            schedule.step()
        self.eval()

    @torch.no_grad()
    def predict(self, vectors: Sequence[torch.Tensor]) -> list[tuple[lx.Region, ...]]:
        chain = TagChain(
            self.tagset, np.where(allowed_transitions(self.tagset.names), 0.0, -np.inf)
        )
        found = {}
        for rows in equal_length_batches(list(map(len, vectors)), BATCH_WORDS):
            scores = self([vectors[row] for row in rows])
            lengths = np.full(len(rows), scores.shape[1])
            paths = chain.best_paths(scores.flatten(0, 1).numpy(), lengths).reshape(len(rows), -1)
            found.update(zip(rows, map(self.tagset.regions, paths), strict=True))
        return [found[row] for row in range(len(vectors))]


def entity_corpus(name: str) -> list[lx.Sentence]:
    """The annotated sentences. Those without annotation would teach that they have no entities."""
    sentences = [one for one in lx.load_corpus(name) if one.entities is not None]
    if not any(one.entities for one in sentences):
        raise lx.InputError(f"{name} has no entities")
    return sentences


def unseen_texts(names: Sequence[str], seen: Sequence[lx.Sentence]) -> list[lx.Sentence]:
    # Treebanks have words with spaces, which entity corpora split.
    texts = (tuple(" ".join(s.words).split()) for name in names for s in lx.load_corpus(name))
    known = {"".join(sentence.words) for sentence in seen}
    unseen = [lx.Sentence(text) for text in dict.fromkeys(texts) if "".join(text) not in known]
    if not unseen:
        raise lx.InputError("nothing to label: every sentence of --text is in --ner or --dev")
    return unseen


def label(
    unlabelled: Sequence[lx.Sentence],
    training: Sequence[lx.Sentence],
    dev: Sequence[lx.Sentence],
    skip_empty: bool,
) -> str:
    """Trains a teacher, and returns its entities for `unlabelled` as CoNLL."""
    torch.manual_seed(0)
    vectors = encode(training)
    types = sorted({str(entity.label) for one in training for entity in one.entities or ()})
    teacher = Teacher(torch.cat(vectors[::20]).float(), Tagset.iobes(types))
    teacher.fit(vectors, training)
    taggings = [Tagging(entities, None) for entities in teacher.predict(encode(dev))]
    print(f"The teacher's dev F1 is {score(dev, taggings).to_dict()['f1']:.4f}", flush=True)

    blocks = []
    for sentence, entities in zip(unlabelled, teacher.predict(encode(unlabelled)), strict=True):
        if entities or not skip_empty:
            tags = iobes_tags(entities, len(sentence.words))
            blocks.append("".join(map("{}\t{}\n".format, sentence.words, tags)))
    return "\n".join(blocks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ner", required=True, help="the corpus that the teacher learns from")
    parser.add_argument("--dev", required=True, help="the corpus that its F1 is printed for")
    parser.add_argument("--text", required=True, nargs="+", help="corpora to label")
    parser.add_argument("--skip-empty", action="store_true", help="omit sentences with no entity")
    parser.add_argument("--out", required=True, type=Path, help="the CoNLL file to write")
    arguments = parser.parse_args()

    try:
        training, dev = map(entity_corpus, (arguments.ner, arguments.dev))
        unlabelled = unseen_texts(arguments.text, [*training, *dev])
        # Claimed first, so that a file in the way is refused before the training and not after it.
        with Output.file(arguments.out) as output:
            labelled = label(unlabelled, training, dev, arguments.skip_empty)
            output.write({output.path.name: labelled.encode()})
    except lx.InputError as error:
        raise SystemExit(error) from None


if __name__ == "__main__":
    main()
