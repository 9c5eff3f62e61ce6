"""The input embeddings of a pretrained encoder, for training our own tagger."""

import numpy as np
import transformers

from lit_exseqreg.adapters.hf import hub
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.text.pieces import WORD_START

_WORDPIECE_CONTINUATION = "##"


def load_piece_vectors(name: str) -> dict[str, np.ndarray]:
    """Returns the embedding of each word piece, with `WORD_START` before those that begin a word.

    Raises:
        InputError: If the tokenizer is neither WordPiece nor SentencePiece, or ignores case.
    """
    tokenizer = hub.load_tokenizer(name)
    rows = tokenizer.get_vocab()
    pieces = sorted(rows.keys() - tokenizer.get_added_vocab().keys(), key=rows.__getitem__)
    if tokenizer.tokenize("A") == tokenizer.tokenize("a"):
        raise InputError(f"{name} ignores letter case: choose a cased encoder")
    if any(piece.startswith(WORD_START) for piece in tokenizer.tokenize("a a")):
        spelled = pieces
    elif _WORDPIECE_CONTINUATION + "a" in rows:
        spelled = [
            piece.removeprefix(_WORDPIECE_CONTINUATION)
            if piece.startswith(_WORDPIECE_CONTINUATION)
            else WORD_START + piece
            for piece in pieces
        ]
    else:
        raise InputError(f"{name} has neither a WordPiece nor a SentencePiece vocabulary")
    network = hub.load(transformers.AutoModel, name, weights_only=True)
    table = network.get_input_embeddings().weight.detach().float().numpy()
    return {ours: table[rows[theirs]] for ours, theirs in zip(spelled, pieces, strict=True)}
