"""The joint named-entity and morphological disambiguation tagger, in Keras."""

import os

# Both are read once, when TensorFlow and Keras are first imported.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("KERAS_BACKEND", "tensorflow")
