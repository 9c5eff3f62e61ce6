"""Sentences, entity tags, the error type, size limits and small utilities for every layer."""
