"""The types that every layer shares. Nothing here imports more than NumPy and SciPy."""
