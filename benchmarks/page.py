"""The page of `pysentrack serve` on an indexed, simulated hour, in headless Chromium: first hits, and scrolling."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from threading import Thread

import numpy as np
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from benchmarks.archive import WRITE_HOUR
from benchmarks.timing import duration, machine, table
from pysentrack.loading import Loader
from pysentrack.web.server import PageServer

SENTENCES = (
    "A person picked up a backpack",
    "A person carried a backpack towards a chair",
    "A person ran",
    "A person near a trash can approached another person",
)
# Gives the milliseconds from Enter to the first frame that shows hits.
SEARCH = """
const [text, done] = arguments, began = performance.now();
sentence.value = text;
ask.requestSubmit();
const look = () => (document.querySelector(".hit") ? done(performance.now() - began) : requestAnimationFrame(look));
look();
"""
# Scrolls through the whole list, and gives the milliseconds that each frame's script and layout took.
SCROLL = """
const [pixels, done] = arguments, costs = [];
(function next() {
  const began = performance.now();
  hits.scrollTop += pixels;
  hits.onscroll();
  const isAtEnd = hits.scrollTop + hits.clientHeight >= hits.scrollHeight - 1;
  costs.push(performance.now() - began);
  isAtEnd ? done(costs) : requestAnimationFrame(next);
})();
"""
PIXELS_A_FRAME = 400


def measure(address: str, browser: webdriver.Chrome) -> None:
    def text_of(selector: str) -> str:
        return browser.execute_script("return document.querySelector(arguments[0])?.textContent", selector)

    browser.get(f"{address}#A person entered")
    WebDriverWait(browser, 600).until(lambda _: "hit" in (text_of("#tally[aria-busy=false]") or ""))
    rows = []
    for sentence in SENTENCES:
        time.sleep(1)
        began = time.process_time()
        seconds = browser.execute_async_script(SEARCH, sentence) / 1000
        rows.append([sentence, text_of("#tally").split()[0], duration(seconds), duration(time.process_time() - began)])
    table(["sentence", "hits", "until they show", "the server's CPU time"], rows)
    began, costs = time.perf_counter(), browser.execute_async_script(SCROLL, PIXELS_A_FRAME)
    rate, (median, slow) = len(costs) / (time.perf_counter() - began), np.percentile(costs, [50, 95])
    print(f"Scrolling the last: {rate:.0f} frames a second; script and layout {median:.1f} ms, 95% in {slow:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hour", type=Path, help="Where to keep the hour's table between runs.")
    kept = parser.parse_args().hour
    with tempfile.TemporaryDirectory() as scratch:
        hour, folder = kept or Path(scratch, "hour.csv"), Path(scratch, "footage")
        if not hour.exists():
            subprocess.run([sys.executable, "-c", WRITE_HOUR, hour], check=True)
        folder.mkdir()
        shutil.copy(hour, folder)
        subprocess.run([sys.executable, "-m", "pysentrack", "index", folder], check=True, stdout=subprocess.DEVNULL)
        server = PageServer(folder, Loader(threads=1))
        Thread(target=server.run, daemon=True).start()
        options = webdriver.ChromeOptions()
        for flag in ("--headless=new", "--no-sandbox", "--disable-background-networking", "--window-size=1280,900"):
            options.add_argument(flag)
        print(machine(), end="\n\n")
        with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
            browser.set_script_timeout(120)
            measure(server.address, browser)
        server.stop()


if __name__ == "__main__":
    main()
