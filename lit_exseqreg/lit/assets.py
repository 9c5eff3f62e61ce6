"""The folder that LIT serves its page from: its own script, and our client/."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import lit_nlp


@cache
def client_root() -> str:
    """A temporary folder for LIT's `client_root`, which must hold every file of the page."""
    private = tempfile.mkdtemp(prefix="lit-exseqreg-")
    atexit.register(shutil.rmtree, private, ignore_errors=True)
    root = Path(private) / "client"
    stock = Path(lit_nlp.__file__).parent / "client" / "build" / "default"
    # The source map and the pictures of LIT's tour are nine tenths of its client.
    unused = shutil.ignore_patterns("*.map", "*.gif", "index.html")
    shutil.copytree(stock, root, ignore=unused)
    shutil.copytree(Path(__file__).with_name("client"), root / "static", dirs_exist_ok=True)
    return str(root)
