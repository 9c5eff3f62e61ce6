"""Asks a running `lit-exseqreg demo --model turkish` for its page, its files and one answer."""

import json
import re
import sys
from urllib.request import urlopen

address = sys.argv[1]
page = urlopen(address).read().decode()
named = re.findall(r'(?:src="|href="|url\()([\w./-]+)', page)
assert "main.js" in named, named
for path in [*named, "static/compare.js"]:
    assert len(urlopen(address + path).read()) > 100, path

query = "model=turkish&dataset_name=samples:turkish&interpreter=compare&do_predict=0"
datapoint = {"id": "typed", "data": {"text": "Ayşe Demir geldi."}, "meta": {"added": True}}
request = json.dumps({"inputs": [datapoint], "config": {"action": "tag"}}).encode()
answer = urlopen(f"{address}get_interpretations?{query}", request).read().decode()
assert "PER" in answer, answer
