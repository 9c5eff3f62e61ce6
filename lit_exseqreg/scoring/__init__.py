"""What a model must answer, and how its scores become the probability of a labelled span."""
