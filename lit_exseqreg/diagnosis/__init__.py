"""Why a model fails on a corpus, found by experiments on it. Nothing here needs pandas."""
