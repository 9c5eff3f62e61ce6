"""Word vectors for some corpora's words, from the lower layers of XLM-RoBERTa. Needs the hf extra.

Each word is encoded alone, so its vector says nothing of any corpus's sentences or labels.

Usage: python benchmarks/word_vectors.py OUT CORPUS...
"""

import sys
from collections import Counter
from itertools import groupby

import numpy as np
import torch
from sklearn.decomposition import PCA
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

import lit_exseqreg as lx
from lit_exseqreg.core.batching import batches
from lit_exseqreg.tagger.vocabulary import word_key

NAME = "FacebookAI/xlm-roberta-base"
LAYERS = 2
WIDTH = 100


def main(out: str, *corpora: str) -> None:
    # A key's commonest spelling in the first corpus that has it stands for it.
    spellings: dict[str, str] = {}
    for corpus in corpora:
        counts = Counter(word for sentence in lx.load_corpus(corpus) for word in sentence.words)
        for word, _ in counts.most_common():
            spellings.setdefault(word_key(word, None), word)
    words = [word for word in spellings.values() if " " not in word]

    network = AutoModel.from_pretrained(NAME, num_hidden_layers=LAYERS, use_safetensors=True)
    pieces = AutoTokenizer.from_pretrained(NAME)(words, truncation=True, max_length=12).input_ids
    vectors = np.zeros((len(words), network.config.hidden_size), np.float32)
    order = sorted(range(len(words)), key=lambda row: len(pieces[row]))
    for length, rows in groupby(tqdm(order, disable=None), lambda row: len(pieces[row])):
        for batch in batches(rows, lambda _, length=length: length, 1_024):
            with torch.inference_mode():
                states = network(torch.tensor([pieces[row] for row in batch])).last_hidden_state
            # The first piece holds the stem, so it counts as much as all the others.
            vectors[batch] = states[:, 1] + states[:, 1:-1].mean(dim=1).nan_to_num()

    reduced = PCA(WIDTH, whiten=True, random_state=0).fit_transform(vectors)
    with open(out, "w", encoding="utf-8") as file:
        for word, vector in zip(words, reduced, strict=True):
            print(word, *(f"{number:.3f}" for number in vector), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
