"""The joint named-entity and morphological disambiguation tagger, in Keras."""

import importlib
import os
import sys

# These are read once, when TensorFlow and Keras start.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("KERAS_BACKEND", "tensorflow")
# Reuses large buffers, which the C allocator would hand back and fault in again at every call.
os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")


def import_tensorflow() -> None:
    """Imports it with standard error closed off: no setting silences its notes about CUDA."""
    if "tensorflow" in sys.modules:
        return
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            importlib.import_module("tensorflow")
    finally:
        os.dup2(saved, 2)
        os.close(saved)
