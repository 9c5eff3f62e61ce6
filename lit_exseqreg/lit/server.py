"""Serving the page on this machine."""

import logging
import socket
import threading
from pathlib import Path
from typing import Any

import lit_nlp
from werkzeug.serving import BaseWSGIServer, make_server

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.explaining.pipeline import explain_sentences
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.lit.benchmark import run_options
from lit_exseqreg.lit.cache import BoundedCache
from lit_exseqreg.lit.middleware import with_front
from lit_exseqreg.lit.model import LitModel
from lit_exseqreg.lit.page import WIDE_LAYOUT, Datasets, Models, page_options
from lit_exseqreg.lit.reports import Reports
from lit_exseqreg.shortcuts import Learner, open_run
from lit_exseqreg.text.tokenizer import typed_sentence

HOST = "127.0.0.1"


def serve(models: Models, datasets: Datasets, *, port: int = 5432) -> None:
    """Serves LIT on loopback until interrupted. See `page_options` for the arguments."""
    _serve(page_options(models, datasets), port)


def serve_run(out: str | Path, *, learner: Learner | str | None = None, port: int = 5432) -> None:
    """Serves a finished run of the shortcut benchmark. `learner` is needed for your own."""
    _serve(run_options(open_run(out, learner)), port)


def _serve(options: dict[str, Any], port: int) -> None:
    server = create_server(options, port)
    print(f"LIT is ready at http://{HOST}:{server.port}/ (Ctrl-C stops it)", flush=True)
    server.serve_forever()


def create_server(options: dict[str, Any], port: int) -> BaseWSGIServer:
    """A threaded server, as one idle connection freezes LIT's own. Port 0 takes any free one."""
    try:
        listener = socket.create_server((HOST, port), backlog=128)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot use port {port} ({error}): choose another with --port") from error
    with listener:
        from lit_nlp.app import LitApp

        options = options | {"layouts": {"exseqreg": WIDE_LAYOUT}}
        client = Path(lit_nlp.__file__).parent / "client" / "build" / "default"
        reports = Reports(options["models"], options["datasets"])
        lit_app = LitApp(client_root=str(client), **options)
        loaded = {row for data in lit_app._datasets.values() for row in data.index}
        for name, cached in lit_app._models.items():
            cached._cache = BoundedCache(name, loaded)
        application = with_front(lit_app, reports.page)
        # It would log every request.
        logging.getLogger("werkzeug").setLevel(logging.WARNING)
        server = make_server(HOST, port, application, threaded=True, fd=listener.fileno())
    threading.Thread(target=_warm_up, args=[options["models"].values()]).start()
    return server


def _warm_up(models: list[object]) -> None:
    """Builds the tagger's graphs while the page loads, and not on the first click."""
    for wrapper in models:
        if isinstance(wrapper, LitModel) and wrapper.model.is_fast:
            # In the order in which the panel asks.
            first, *others = wrapper.model.feature_kinds
            steps = [("exseqreg", first), ("grad-l2", first), *(("lime", kind) for kind in others)]
            for method, kind in steps + [("grad-l2", kind) for kind in others]:
                request = Request(method, kind, positions=[0])
                with wrapper.lock:
                    list(explain_sentences(wrapper.model, [typed_sentence("A b")], request))
