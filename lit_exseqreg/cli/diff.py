"""Shows what a new model fixed and broke, and exits with 2 for a regression or 3 for doubt."""

import contextlib
import sys
from itertools import chain

from lit_exseqreg.cli import running, shared
from lit_exseqreg.cli.parsing import Flags, Parser
from lit_exseqreg.core.inputs import recorded_inputs, source_name
from lit_exseqreg.storage import Output, hash_file

_PASSED, _REGRESSED, _UNDECIDED = 0, 2, 3
_RULES = ("old_rules", "new_rules")


def define(parser: Parser) -> None:
    parser.value("old", f"The model in use: {shared.MODEL_HELP}", metavar="MODEL")
    parser.value("new", "The model that would replace it.", metavar="MODEL")
    parser.values("data", shared.DATA_HELP, "CORPUS")
    parser.value("max_drop", "By how much F1 may fall. By default 0.02.", type=float)
    parser.value("out", "A folder for index.html and diff.json.", metavar="FOLDER")
    parser.switch("overwrite", "Replace files of those names that an earlier diff did not write.")
    parser.switch("json", "Print JSON, and not a table.")
    parser.value("seed", "Fixes the samples of the probes and shortcuts.", type=int, metavar="N")
    for side in ("old", "new"):
        running.define_match(parser, f"{side}_match", f"the {side} model's")
    running.define_cache(parser)
    shared.define_limit(parser)
    shared.define_loading(parser, _RULES)
    shared.define_reading(parser)


def run(flags: Flags) -> int:
    from lit_exseqreg import fixing
    from lit_exseqreg.fixing.model_diff import FILES, JSON_FILE

    names, sources = [flags.required("old"), flags.required("new")], flags.required("data")
    chosen, as_json = flags.given(["max_drop", "seed"]), flags.json
    with contextlib.ExitStack() as stack:
        output = None
        if flags.out:
            output = stack.enter_context(Output.folder(flags.out, overwrite=bool(flags.overwrite)))
        old, new = shared.load_models(flags, names, _RULES)
        corpora = [shared.read_for(old, flags, source) for source in sources]
        corpus = list(shared.limited(flags, chain.from_iterable(corpora)))
        chosen |= {name: running.match_option(flags, name) for name in ("old_match", "new_match")}
        # The verdict must not rest on what the new model answered before its code was edited.
        # A cap on queries is raised by editing the code too, and must not lose what was paid for.
        code = [hash_file(path) for path in recorded_inputs() if path.suffix == ".py"]
        code *= not (new.fingerprint or getattr(new, "max_queries", None))
        old = stack.enter_context(running.running(flags, old, names[0], output))
        new = stack.enter_context(running.running(flags, new, names[1], output, code))
        shared.refuse_unused(flags, "without --out")
        if output:
            output.claim(FILES, output.wrote)
        old_name, new_name, *data = map(source_name, [*names, *sources])
        old_name += " with rules" * ("old_rules" in flags)
        new_name += " with rules" * ("new_rules" in flags)
        title = f"{new_name} against {old_name}, on {', '.join(data)}"
        result = fixing.diff(old, new, corpus, title=title, **chosen)
        files = result.files()
        if output:
            output.replace_all(files)
            print(f"Open {output.path / FILES[-1]}", file=sys.stderr)
    print(files[JSON_FILE] if as_json else result)
    return _PASSED if result.passed else _UNDECIDED if result.is_undecided else _REGRESSED
