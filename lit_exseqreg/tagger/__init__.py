"""The joint named-entity and morphological disambiguation tagger, in Keras."""

import contextlib
import gc
import importlib.util
import os
import sys

from lit_exseqreg.core.errors import missing_extra
from lit_exseqreg.core.garbage import rare_collections

# These are read once, when TensorFlow and Keras start.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("KERAS_BACKEND", "tensorflow")
# Reuses large buffers, which the C allocator would hand back and fault in again at every call.
os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")

# Keras imports these if it can, for plots and wrappers. They are a third of its start-up.
_KERAS_EXTRAS = ("matplotlib", "scipy.signal", "sklearn", "IPython")


def tune_for_single_sentences() -> None:
    """Keeps each TensorFlow operation on one thread, as small ones are slower on several.

    It acts on the whole process, and only before TensorFlow starts. Independent operations still
    run side by side.
    """
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")


def import_tensorflow(lean: bool = False) -> None:
    """Imports it with standard error closed off: no setting silences its notes about CUDA.

    `lean` leaves Keras without its extras, and all objects so far out of garbage collection. It
    suits only a process of our own.
    """
    if "tensorflow" in sys.modules:
        return
    if not all(map(importlib.util.find_spec, ("tensorflow", "keras"))):
        raise missing_extra("our own taggers need", "tensorflow")
    # torch's CUDA build brings Triton, which crashes the process if it is loaded after TensorFlow.
    if importlib.util.find_spec("triton"):
        with contextlib.suppress(ImportError):
            importlib.import_module("triton")
    hidden = [name for name in _KERAS_EXTRAS if lean and name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    saved = os.dup(2)
    with rare_collections(), open(os.devnull, "w") as nowhere:
        try:
            os.dup2(nowhere.fileno(), 2)
            importlib.import_module("tensorflow")
        finally:
            os.dup2(saved, 2)
            os.close(saved)
            for name in hidden:
                del sys.modules[name]
        if lean:
            gc.freeze()
        else:
            gc.collect()  # Or the collector walks the new objects while the first texts are run.
