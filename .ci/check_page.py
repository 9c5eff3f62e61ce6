"""Asks a running `lit-exseqreg demo` for its page, its files and one answer."""

import json
import re
import sys
from urllib.parse import urlencode
from urllib.request import Request, urlopen

address = sys.argv[1]


def post(endpoint, body):
    request = Request(
        address + endpoint, json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    return json.load(urlopen(request))


page = urlopen(address).read().decode()
named = re.findall(r'(?:src="|href="|url\()([\w./-]+)', page)
assert "main.js" in named, named
for path in [*named, "static/compare.js"]:
    assert len(urlopen(address + path).read()) > 100, path

info = post("get_info", {})
[model] = info["models"]
chosen = urlencode({"model": model, "dataset_name": info["models"][model]["datasets"][0]})
inputs = [datapoint["id"] for datapoint in post(f"get_dataset?{chosen}", {})[:5]]
compare = f"get_interpretations?interpreter=compare&do_predict=0&{chosen}"
answer = post(compare, {"inputs": inputs, "config": {"action": "tag"}})
assert "PER" in str(answer.get("result")), answer
