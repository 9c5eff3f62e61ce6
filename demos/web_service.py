"""A web service that is paid for by the text: batches, nested spans without scores, and a cap."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import urlopen

import lit_exseqreg as lx

RULES = {"ORG": r"University of [A-Z]\w+", "LOC": r"(?<=\b(?:in|of) )[A-Z]\w+"}


class Service(BaseHTTPRequestHandler):
    """Stands in for the real service, so that this runs anywhere."""

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps([self.entities(text) for text in texts]).encode())

    def entities(self, text):
        found = ((label, m) for label, rule in RULES.items() for m in re.finditer(rule, text))
        return [{"start": m.start(), "end": m.end(), "label": label} for label, m in found]


def ask(texts):
    with urlopen(f"http://127.0.0.1:{server.server_port}", json.dumps(texts).encode()) as answer:
        return json.load(answer)


with HTTPServer(("127.0.0.1", 0), Service) as server:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    model = lx.SpanFunction(ask, batch_size=32, max_queries=100)
    found = lx.explain(model, "She left the University of Porto.", method="occlusion")
    print(*found, f"{model.queries} texts were sent.", sep="\n")
    server.shutdown()
