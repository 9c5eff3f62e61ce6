"""Asks a running `lit-exseqreg demo --model turkish` for its page, its files and one answer."""

import json
import re
import sys
from urllib.request import Request, urlopen

address = sys.argv[1]


def post(endpoint, body):
    url = f"{address}{endpoint}model=turkish&dataset_name=samples:turkish"
    request = Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    return json.load(urlopen(request))


page = urlopen(address).read().decode()
named = re.findall(r'(?:src="|href="|url\()([\w./-]+)', page)
assert "main.js" in named, named
for path in [*named, "static/compare.js"]:
    assert len(urlopen(address + path).read()) > 100, path

inputs = [datapoint["id"] for datapoint in post("get_dataset?", {})[:5]]
compare = "get_interpretations?interpreter=compare&do_predict=0&"
answer = post(compare, {"inputs": inputs, "config": {"action": "tag"}})
assert "PER" in str(answer.get("result")), answer
