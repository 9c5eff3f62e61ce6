"""The command line. A command is a module with a dictionary `FLAGS` and a function `run(command)`.

Its docstring is its help. `run` may return an exit status, and calls `command.refuse_unused` once
it has read its flags and inputs, before the work starts.
"""
