"""What stands before LIT on our server: a guard against other sites, and a watch on the client."""

import selectors
import socket
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from werkzeug.wrappers import Request, Response

from lit_exseqreg.lit.turns import Abandoned, client_has_left

Application = Callable[[Any, Any], Iterable[bytes]]

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_REQUEST_BYTES = 32 * 2**20
_CLIENT_CLOSED_REQUEST = 499


def guarded(lit_app: Application) -> Application:
    """The app, for pages that this server sent and for clients that still wait."""

    @Request.application
    def application(request: Request) -> Response:
        if refusal := _refusal(request):
            return refusal
        client_has_left.set(partial(_is_closed, request.environ["werkzeug.socket"]))
        try:
            response = Response.from_app(lit_app, request.environ)
        except Abandoned:
            return Response(status=_CLIENT_CLOSED_REQUEST)
        # LIT lets a browser keep its files for an hour, but another release may take this port.
        response.headers["Cache-Control"] = "no-cache"
        return response

    return application


def _refusal(request: Request) -> Response | None:
    # A foreign Host is a site whose name was pointed at this machine to read its answers.
    if urlsplit(f"//{request.host}").hostname not in _LOOPBACK:
        return Response("This server answers only to localhost.", 403)
    # Images and frames are fetched with no Origin. A link to the page itself does no harm.
    is_index = request.path in ("/", "/index.html")
    is_embedded = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if request.origin not in (None, request.host_url.rstrip("/")) or (is_embedded and not is_index):
        return Response("Pages from other sites cannot use this server.", 403)
    if request.method == "POST" and request.content_length is None:
        return Response("A request must state its length.", 411)
    if (request.content_length or 0) > _REQUEST_BYTES:
        return Response(f"A request may hold up to {_REQUEST_BYTES:,} bytes.", 413)
    return None


def _is_closed(connection: socket.socket) -> bool:
    """Once its request is read, a connection has more to read only when the client closes it."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection, selectors.EVENT_READ)
        try:
            return bool(selector.select(timeout=0)) and not connection.recv(1, socket.MSG_PEEK)
        except ConnectionError:
            return True
