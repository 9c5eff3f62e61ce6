"""From sentences and options to explanations."""
