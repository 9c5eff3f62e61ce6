"""The `Model` protocol, and how a model's scores become the probability of a labelled span."""
