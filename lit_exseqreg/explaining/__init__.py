"""Turns sentences and options into explanations.

`request` checks the options, `regions` and `targets` decide what is explained, and `pipeline` runs
the method. The results are in `explanation`, and `files` saves them.
"""
