"""Serving the page on this machine."""

import logging
import socket
from pathlib import Path
from typing import Any

from werkzeug.serving import BaseWSGIServer, make_server

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.lit.benchmark import run_options
from lit_exseqreg.lit.middleware import guarded
from lit_exseqreg.lit.page import Datasets, Models, page_options
from lit_exseqreg.matching import MatchOption
from lit_exseqreg.shortcuts import Learner, open_run

HOST = "127.0.0.1"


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
        return make_server(HOST, port, guarded(lit_app), threaded=True, fd=listener.fileno())
