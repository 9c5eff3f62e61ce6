"""Serving the page on this machine: to its own pages only, and while a client still waits."""

import logging
import selectors
import socket
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from werkzeug.serving import BaseWSGIServer, make_server
from werkzeug.wrappers import Request, Response

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.lit.benchmark import run_options
from lit_exseqreg.lit.page import Datasets, Models, page_options
from lit_exseqreg.lit.turns import Abandoned, client_has_left
from lit_exseqreg.matching import MatchOption
from lit_exseqreg.shortcuts import Learner, open_run

Application = Callable[[Any, Any], Iterable[bytes]]

HOST = "127.0.0.1"
_LOOPBACK = (HOST, "localhost", "::1")
_REQUEST_BYTES = 32 * 2**20
_CLIENT_CLOSED_REQUEST = 499


def serve(
    models: Models,
    datasets: Datasets,
    *,
    port: int = 5432,
    match: MatchOption = True,
    train: object = None,
) -> None:
    """Serves the page on 127.0.0.1 until it is interrupted.

    Args:
        models, datasets, match, train: As for `page_options`.
        port: 0 takes any that is free.
    """
    _serve(page_options(models, datasets, match=match, train=train), port)


def serve_run(out: str | Path, *, learner: Learner | str | None = None, port: int = 5432) -> None:
    """Serves the page for a finished run of the shortcut benchmark.

    Args:
        out: The run's folder.
        learner: Needed if the run had a learner of your own.
        port: 0 takes any that is free.
    """
    _serve(run_options(open_run(out, learner)), port)


def _serve(options: dict[str, Any], port: int) -> None:
    server = create_server(options, port)
    print(f"LIT is ready at http://{HOST}:{server.port}/ (Ctrl-C stops it)", flush=True)
    server.serve_forever()


def create_server(options: dict[str, Any], port: int) -> BaseWSGIServer:
    """A threaded server for `page_options`, as one idle connection freezes LIT's own."""
    try:
        listener = socket.create_server((HOST, port), backlog=128)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot use port {port} ({error}): choose another with --port") from error
    with listener:
        from lit_nlp.app import LitApp

        lit_app = LitApp(**options)
        # It would log every request.
        logging.getLogger("werkzeug").setLevel(logging.WARNING)
        return make_server(HOST, port, _guarded(lit_app), threaded=True, fd=listener.fileno())


def _guarded(lit_app: Application) -> Application:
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
