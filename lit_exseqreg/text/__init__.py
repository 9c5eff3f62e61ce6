"""Cutting text into words and word pieces, letter case, made-up names, and edits to sentences."""
