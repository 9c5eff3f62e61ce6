"""Cutting text into words, letter case, and edits to sentences."""
