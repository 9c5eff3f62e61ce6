"""Users' own code, named on the command line as `package.module:name`."""

import atexit
import gc
import os
import pkgutil
import sys
from typing import Any

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import record_input


def import_object(name: str, what: str) -> Any:
    """`what` says in messages what the name should stand for."""
    # Unlike `python`, an installed command does not look for modules in the current folder.
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    atexit.unregister(gc.freeze)  # With `main`'s quick exit, a file it leaves open would lose text.
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(f"cannot load the {what} {name!r}: {error}") from error
    if file := getattr(sys.modules.get(name.partition(":")[0]), "__file__", None):
        record_input(file, what)
    return found


def import_callable(name: str, what: str) -> Any:
    """As `import_object`, for a name that must stand for a function or class."""
    found = import_object(name, what)
    if not callable(found):
        raise InputError(f"the {what} {name!r} is not a function")
    return found
