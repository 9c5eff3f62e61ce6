"""The command line. A command is a module with `define(parser)` and `run(flags)`.

Its docstring is its help. `run` may return an exit status, and calls `shared.refuse_unused` once
it has read its flags and inputs, before the work starts.
"""
