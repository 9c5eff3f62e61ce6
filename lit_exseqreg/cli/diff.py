"""Shows what a new model fixed and broke, and exits with 2 for a regression or 3 for doubt."""

import sys

from lit_exseqreg.cli import options
from lit_exseqreg.cli.command import Command
from lit_exseqreg.cli.parsing import Flag, Several, Switch
from lit_exseqreg.core.inputs import recorded_inputs, source_name
from lit_exseqreg.storage import hash_file

_PASSED, _REGRESSED, _UNDECIDED = 0, 2, 3
FLAGS = {
    "old": Flag(f"The model in use: {options.MODEL_HELP}", "MODEL"),
    "new": Flag("The model that would replace it.", "MODEL"),
    "data": Several(options.DATA_HELP, "CORPUS"),
    "max_drop": Flag("By how much F1 may fall. By default 0.02.", type=float),
    "out": Flag("A folder for index.html and diff.json.", "FOLDER"),
    "overwrite": Switch("Replace files of those names that an earlier diff did not write."),
    "json": options.JSON,
    "seed": Flag("Fixes the samples of the probes and shortcuts.", "N", int),
    **dict.fromkeys(["old_match", "new_match"], options.MATCH),
    **dict.fromkeys(["old_rules", "new_rules"], options.RULES),
    "cache": options.CACHE,
    "limit": options.LIMIT,
    **options.LOADING,
    **options.READING_ANY,
}


def run(command: Command) -> int:
    from lit_exseqreg import fixing
    from lit_exseqreg.fixing.model_diff import FILES, JSON_FILE

    names, sources = [command.required("old"), command.required("new")], command.required("data")
    chosen, as_json = command.given("max_drop", "seed", "old_match", "new_match"), command.json
    output = command.out and command.open_folder()
    old, new = command.load_models(names, [command.old_rules, command.new_rules])
    corpus = list(command.limited(command.read_for(old, sources)))
    # The verdict must not rest on what the new model answered before its code was edited.
    # A cap on queries is raised by editing the code too, and must not lose what was paid for.
    code = [hash_file(path) for path in recorded_inputs() if path.suffix == ".py"]
    code *= not (new.fingerprint or getattr(new, "max_queries", None))
    old, new = command.runner(old, names[0], output), command.runner(new, names[1], output, code)
    command.refuse_unused("without --out")
    if output:
        output.claim(FILES, output.wrote)
    old_name, new_name, *data = map(source_name, [*names, *sources])
    old_name += " with rules" * ("old_rules" in command)
    new_name += " with rules" * ("new_rules" in command)
    title = f"{new_name} against {old_name}, on {', '.join(data)}"
    result = fixing.diff(old, new, corpus, title=title, **chosen)
    files = result.files()
    if output:
        output.replace_all(files)
        print(f"Open {output.path / FILES[-1]}", file=sys.stderr)
    print(files[JSON_FILE] if as_json else result)
    return _PASSED if result.passed else _UNDECIDED if result.is_undecided else _REGRESSED
