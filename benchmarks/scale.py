"""Time and memory of the commands on large corpora, and of a server that is kept busy.

The corpora are copies of `tr-gungor`, each with a letter added to its words so that none repeats.

Usage: python benchmarks/scale.py [commands] [server]
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from interfaces import COMMAND, CORPUS, demo, post
from timing import print_table, timed

import lit_exseqreg as lx
from lit_exseqreg.corpora.catalogue import locate

REGIONS_PER_COPY = 5_785


def write_corpus(path: Path, regions: int) -> str:
    text = "\n".join(locate(f"tr-gungor:{split}").read_text("utf-8") for split in ("dev", "test"))
    copies = (re.sub(r"(?m)^(\w\S*) (?=\S+\+)", rf"\1{chr(0x100 + n)} ", text) for n in range(100))
    blocks = "\n".join(islice(copies, -(-regions // REGIONS_PER_COPY))).split("\n\n")
    share = regions / REGIONS_PER_COPY / -(-regions // REGIONS_PER_COPY)
    path.write_text("\n\n".join(blocks[: round(share * len(blocks))]), "utf-8")
    return str(path)


def measure(*arguments: str) -> list[str]:
    """A command's seconds and its peak memory in GB."""
    start = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return [f"{time.perf_counter() - start:.1f}", f"{usage.ru_maxrss / 2**20:.2f}"]


def commands() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for regions in (25_000, 250_000):
            corpus = write_corpus(Path(folder) / "corpus.txt", regions)
            flags = ["--model", "turkish", "--data", corpus, "--regions", "gold", "--out"]
            rows.append([f"explain, {regions:,}", *measure("explain", *flags, f"{folder}/a.jsonl")])
            if regions == 25_000:
                rows.append(
                    [f"report, {regions:,}", *measure("report", *flags, f"{folder}/report")]
                )
                seconds, sentences = timed(lambda corpus=corpus: lx.load_corpus(corpus))
                words = sum(len(sentence.words) for sentence in sentences)
                print(f"Reading: {words / seconds:,.0f} words a second\n")
    print_table(["Command and regions", "Seconds", "GB"], rows)


def server() -> None:
    """Twenty clients add 5,000 new sentences, and have each one explained."""
    corpus = [sentence.words for sentence in lx.load_corpus(CORPUS) if len(sentence.words) < 12]
    texts = (f"{' '.join(words)} Kent{n}'de" for n, words in enumerate(cycle(corpus)))
    with demo() as (process, url), ThreadPoolExecutor(20) as clients:

        def click(text: str) -> None:
            typed = {"id": "", "data": {"text": text, "_id": ""}}
            added = post(url, "annotate_new_data", {"inputs": [typed]})
            post(url, "get_interpretations", {"inputs": added}, interpreter="EXSEQREG")

        rows = []
        for done in range(1_000, 5_001, 1_000):
            list(clients.map(click, islice(texts, 1_000)))
            pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            rows.append([f"{done:,}", f"{pages * os.sysconf('SC_PAGE_SIZE') / 2**20:.0f}"])
    print_table(["New sentences", "MB"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["commands", "server"]:
        {"commands": commands, "server": server}[part]()
