"""Shows results on a terminal, as HTML and as plots."""
