"""How soon Compare shows its first row and its whole table after a click, in a real browser.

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

# The model, the corpus, the words in a sentence and the number of clicks that are timed.
CASES = {
    "turkish": ("turkish", "tr-gungor:test", 40, 15),
    "bert": ("hf:dslim/bert-base-NER", "en-uner-ewt:test", 25, 5),
}
WARMING_CLICKS = 2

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


def click_times(page: Page, count: int) -> np.ndarray:
    """Milliseconds [clicks, 3] to EXSEQREG's rows, to the whole table, and of the server's CPU."""
    page.locator(".compare[aria-busy=false] .pane").wait_for()
    page.locator(".sentences[aria-busy=false]").wait_for()
    compare, times = page.locator(".compare").element_handle(), []
    rows = page.locator(".sentences li[aria-selected=false]").element_handles()
    for row in rows[: WARMING_CLICKS + count]:
        before = time.process_time()
        first, whole = page.evaluate(_CLICK_AND_WATCH, [row, compare])
        times.append([first, whole, 1000 * (time.process_time() - before)])
    return np.array(times[WARMING_CLICKS:])


def measure(page: Page, name: str) -> list[str]:
    model, corpus, words, count = CASES[name]
    named = [one for one in lx.load_corpus(corpus) if one.entities]
    sentences = sorted(named, key=lambda one: abs(len(one.words) - words))
    options = page_options({name: model}, {"nearest": sentences[: WARMING_CLICKS + count + 1]})
    server = create_server(options, port=0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    page.goto(f"http://127.0.0.1:{server.port}/")
    times = click_times(page, count)
    server.shutdown()
    cells = (f"{np.median(column):,.0f} ({column.max():,.0f})" for column in times.T)
    return [f"{name}, {words} words", *cells]


if __name__ == "__main__":
    tune_for_single_sentences()  # As the demo command does.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 720})
        tab.set_default_timeout(600_000)
        print_table(
            ["Median (slowest) ms", "EXSEQREG's rows", "The whole table", "The server's CPU"],
            [measure(tab, name) for name in sys.argv[1:] or CASES],
        )
