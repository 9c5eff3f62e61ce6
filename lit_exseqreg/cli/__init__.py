"""The command line: one module per command, each with `define(flags)` and `run(flags)`."""
