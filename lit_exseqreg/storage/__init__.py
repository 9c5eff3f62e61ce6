"""The one way to write results, and the one way to resume work that was stopped."""

from lit_exseqreg.storage.answers import AnswerStore, key_of
from lit_exseqreg.storage.checkpoint import Checkpoint, fingerprint, hash_file
from lit_exseqreg.storage.output import Output, write_file

__all__ = [
    "AnswerStore",
    "Checkpoint",
    "Output",
    "fingerprint",
    "hash_file",
    "key_of",
    "write_file",
]
