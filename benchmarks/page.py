"""How soon Compare shows its first row and its whole table after a click, in a real browser.

The page prepares the list's next sentence while the user reads, so two kinds of click are timed: on
that sentence once it is prepared, and on one that the page could not foresee.

Usage: python benchmarks/page.py [turkish] [bert]
"""

import shutil
import sys
import threading
import time

import numpy as np
from playwright.sync_api import Page, sync_playwright
from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.lit import page_options
from lit_exseqreg.lit.server import create_server
from lit_exseqreg.tagger import tune_for_single_sentences

# The model, the corpus, the words in a sentence and how often each kind of click is timed.
CASES = {
    "turkish": ("turkish", "tr-gungor:test", 40, 10),
    "bert": ("hf:dslim/bert-base-NER", "en-uner-ewt:test", 25, 3),
}
KINDS = ("not foreseen", "the next")
# The server counts as idle once it uses under a tenth of a core for this long.
QUIET_SECONDS = 0.2

# Looks before each frame is drawn, from the click until Compare has nothing left to ask.
_CLICK_AND_WATCH = """async ([row, compare]) => {
  const frame = () => new Promise(requestAnimationFrame);
  const start = performance.now();
  row.click();
  await frame();
  while (compare.querySelector(".stale, [data-method=exseqreg] .waiting:not(.none)")) await frame();
  const first = performance.now() - start;
  while (compare.ariaBusy === "true") await frame();
  return [first, performance.now() - start];
}"""


def read_until_idle() -> float:
    """Waits as a reader would, and returns how many milliseconds the server went on working."""
    started = time.perf_counter()
    while True:
        before, now = time.process_time(), time.perf_counter()
        time.sleep(QUIET_SECONDS)
        if time.process_time() - before < QUIET_SECONDS / 10:
            return 1000 * (now - started)


def click_times(page: Page, count: int) -> np.ndarray:
    """Milliseconds [kinds, clicks, 3] of reading before, to EXSEQREG's rows, and to the end."""
    page.locator(".sentences[aria-busy=false]").wait_for()
    page.locator(".compare[aria-busy=false] .pane").wait_for()
    compare, times = page.locator(".compare").element_handle(), []
    rows = page.locator(".sentences li").element_handles()
    # The page has opened on the first row. Each pair skips the row that was prepared before it.
    for first in range(2, 3 * count, 3):
        for row in rows[first : first + 2]:
            reading = read_until_idle() if row is rows[first + 1] else 0
            times.append([reading, *page.evaluate(_CLICK_AND_WATCH, [row, compare])])
    return np.array(times).reshape(count, len(KINDS), 3).swapaxes(0, 1)


def measure(page: Page, name: str) -> list[list[str]]:
    model, corpus, words, count = CASES[name]
    named = [one for one in lx.load_corpus(corpus) if one.entities]
    sentences = sorted(named, key=lambda one: abs(len(one.words) - words))
    options = page_options({name: model}, {"nearest": sentences[: 3 * count + 1]})
    server = create_server(options, port=0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.port}/"
    query = {"dataset_name": "nearest"}
    first = page.request.post(f"{address}get_dataset", params=query).json()[0]["id"]
    page.goto(f"{address}?selection={first}&primary={first}")
    times = click_times(page, count)
    page.goto("about:blank")
    server.shutdown()
    return [
        [f"{name}, {words} words, {kind}"]
        + [f"{np.median(column):,.0f} ({column.max():,.0f})" for column in of_kind.T]
        for kind, of_kind in zip(KINDS, times, strict=True)
    ]


if __name__ == "__main__":
    tune_for_single_sentences()  # As the demo command does.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 720})
        tab.set_default_timeout(600_000)
        print_table(
            ["Median (slowest) ms", "Reading needed before", "EXSEQREG's rows", "The whole table"],
            [row for name in sys.argv[1:] or CASES for row in measure(tab, name)],
        )
