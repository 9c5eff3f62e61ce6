"""The explanation methods. They know a model only by `core.model`."""
