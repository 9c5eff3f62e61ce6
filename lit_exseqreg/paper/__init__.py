"""The EXSEQREG paper's own analysis: features ranked for each label, its tables, and `ablate`."""
