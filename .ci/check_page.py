"""Asks a running `lit-exseqreg demo --model turkish` for its page, and all that the page names."""

import re
import sys
from urllib.request import urlopen

address = sys.argv[1]
page = urlopen(address).read().decode()
named = re.findall(r'(?:src="|href="|url\()([\w./-]+)', page)
assert "main.js" in named, named
for path in [*named, "report?model=turkish&dataset=samples:turkish"]:
    assert len(urlopen(address + path).read()) > 100, path
