"""The flags and the set-up of commands that run a model over a corpus."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lit_exseqreg.cli.parsing import Flags, Parser, comma_list, flag_name
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.matching import MatchOption
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.scoring.runner import Runner
from lit_exseqreg.storage import AnswerStore, Output, fingerprint


def define_cache(parser: Parser) -> None:
    text = "Keeps the model's answers here, for later commands to reuse."
    parser.value("cache", text, metavar="FOLDER")


def define_match(parser: Parser, name: str = "match", whose: str = "the model's") -> None:
    text = (
        f"The corpus's type for some of {whose}, as in FAC=LOC,NORP=O, where O leaves one out. "
        "The rest are matched for you, unless this is off."
    )
    parser.value(name, text, type=comma_list, metavar="MODEL=CORPUS,...")


def match_option(flags: Flags, name: str = "match") -> MatchOption:
    if name not in flags:
        return True
    return False if list(getattr(flags, name)) == ["off"] else type_pairs(flags, name)


def type_pairs(flags: Flags, name: str) -> dict[str, str]:
    """The value of a flag such as `--types PERSON=PER,GPE=LOC`."""
    mapping: dict[str, str] = {}
    for pair in getattr(flags, name) or ():
        old, _, new = (part.strip() for part in pair.partition("="))
        if not old or not new:
            raise InputError(f"{flag_name(name)} takes pairs like PERSON=PER, not {pair!r}")
        if mapping.setdefault(old, new) != new:
            raise InputError(f"{flag_name(name)} renames {old} twice")
    return mapping


def cached_answers(folder: str, model: Model, source: str) -> AnswerStore:
    """The file in a `--cache` folder for this very model."""
    if model.fingerprint is None:
        raise InputError(
            f"--cache cannot tell when {source} changes, and would go on giving its old answers: "
            'give the model a version, as in lx.SpanFunction(predict, version="2")'
        )
    return AnswerStore(Path(folder).expanduser() / _store_name(model, source))


@contextmanager
def running(
    flags: Flags, model: Model, source: str, output: Output | None = None, code: object = None
) -> Iterator[Model]:
    """Gives the model a runner whose answers outlive a command that fails or is stopped.

    They are deleted when the command succeeds, unless they are in `--cache`.

    Args:
        source: The model's name on the command line.
        output: Its hidden folder holds the answers. Without it, the user's cache folder does.
        code: An earlier run's answers are not used if this has changed since.
    """
    cache, store = flags.cache if "cache" in flags else None, None
    if cache:
        store = cached_answers(cache, model, source)
    elif "text" not in flags and not (model.is_fast and model.is_repeatable):
        from platformdirs import user_cache_path

        folder = output.private if output else user_cache_path("lit-exseqreg") / "unfinished"
        job = None if output else (os.getcwd(), flags.peek().get("data"))
        store = AnswerStore(folder / _store_name(model, source, job, code))
        if model.fingerprint is None and not store.is_empty:
            advice = f"If {source} has changed since, delete {store.path}."
            print(f"Found the answers of an unfinished run. {advice}", file=sys.stderr)
    is_done = False
    try:
        yield Runner(model, store, progress=True)  # type: ignore[misc]
        is_done = True
    finally:
        if store:
            store.close(keep=bool(cache) or not is_done)


def _store_name(model: Model, *more: object) -> str:
    """Another release may read a model's answers differently, so it gets a file of its own."""
    from importlib.metadata import version

    return fingerprint((version("lit-exseqreg"), model.fingerprint, more)) + ".sqlite"
