"""Serving the page on this machine."""

import logging
import socket
import threading
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

from lit_nlp.api import model as lit_model
from werkzeug.serving import BaseWSGIServer, make_server

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.explaining.pipeline import explain_sentences
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.lit.benchmark import run_options
from lit_exseqreg.lit.middleware import guarded
from lit_exseqreg.lit.model import our_model, taking_turns
from lit_exseqreg.lit.page import Datasets, Models, page_options
from lit_exseqreg.matching import MatchOption
from lit_exseqreg.shortcuts import Learner, open_run
from lit_exseqreg.text.tokenizer import typed_sentence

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
        server = make_server(HOST, port, guarded(lit_app), threaded=True, fd=listener.fileno())
    threading.Thread(target=_warm_up, args=[next(iter(options["models"].values()))]).start()
    return server


def _warm_up(wrapper: lit_model.Model) -> None:
    """Builds our tagger's graphs while the page loads, in the order in which Compare asks."""
    model = our_model(wrapper)
    if model is None or not model.is_fast:
        return
    for method, kind in product(("exseqreg", "grad-l2"), model.feature_kinds):
        request = Request(method, features=kind, positions=[0])
        # A fast model need not have gradients.
        with taking_turns(wrapper), suppress(InputError):
            list(explain_sentences(model, [typed_sentence("A b")], request))
