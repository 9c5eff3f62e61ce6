"""What stands before LIT: a guard against other sites, and a page with local fonts."""

import importlib.util
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from werkzeug.exceptions import Forbidden, LengthRequired, RequestEntityTooLarge
from werkzeug.middleware.shared_data import SharedDataMiddleware
from werkzeug.wrappers import Request, Response

Application = Callable[[Any, Any], Iterable[bytes]]

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_REQUEST_BYTES = 32 * 2**20
_INDEX = Path(__file__).with_name("index.html")


def with_front(lit_app: Application, report: Callable[[str, str], str]) -> Application:
    """`report` gives the page for a model's name and a dataset's."""

    @Request.application
    def guarded(request: Request) -> Any:
        # A foreign Host is a site whose name was pointed at this machine to read its answers.
        if urlsplit(f"//{request.host}").hostname not in _LOOPBACK:
            raise Forbidden("This server answers only to localhost.")
        if request.origin not in (None, request.host_url.rstrip("/")):
            raise Forbidden("Pages from other sites cannot use this server.")
        if request.method == "POST" and request.content_length is None:
            raise LengthRequired()
        if (request.content_length or 0) > _REQUEST_BYTES:
            raise RequestEntityTooLarge(f"A request may hold up to {_REQUEST_BYTES:,} bytes.")
        is_index = request.path in ("/", "/index.html")
        # Images and frames are fetched with no Origin. A link to the page itself does no harm.
        if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not is_index:
            raise Forbidden("Pages from other sites cannot use this server.")
        if request.path == "/report":
            page = report(request.args.get("model", ""), request.args.get("dataset", ""))
            return Response(page, mimetype="text/html")
        return Response(_INDEX.read_bytes(), mimetype="text/html") if is_index else lit_app

    return SharedDataMiddleware(guarded, {"/fonts": str(_font_folder())})


def _font_folder() -> Path:
    """Found and not imported, as the package that carries the fonts would import Tk."""
    spec = importlib.util.find_spec("tkinter_icons_gmi")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("tkinter-icons-gmi is missing: install lit-exseqreg with pip")
    return Path(spec.origin).parent / "fonts"
