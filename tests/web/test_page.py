"""The page's whole loop, in headless Chromium and by keyboard alone."""

import numpy as np
import videos
from corridor import corridor
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import pysentrack as pst
from pysentrack.formats import write_csv

NAME = "<img src=x>hall"


class Page:
    def __init__(self, browser, client):
        self.browser = browser
        browser.set_window_size(1280, 800)
        browser.get(client.server.address)
        self.shows("#tally", "What happened")

    def close(self):
        # A sentence that is half typed may be refused, which the browser logs as a failed request.
        assert [entry for entry in self.browser.get_log("browser") if "api/understand" not in entry["message"]] == []
        self.browser.get("about:blank")
        self.browser.get_log("browser")

    def press(self, *keys):
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(one => one.textContent)"
        return self.browser.execute_script(script, selector)

    def until(self, condition):
        return WebDriverWait(self.browser, 60, 0.05).until(lambda _: condition())

    def shows(self, selector, text):
        self.until(lambda: any(text in own for own in self.texts(selector)))

    def search(self, *keys, finds):
        self.press(Keys.ESCAPE, "/", *keys, Keys.ENTER)
        self.shows("#tally[aria-busy=false]", finds)


def test_search_play_draw_mark_learn_and_restart(browser, serving, tmp_path):
    write_csv(corridor(0, people=12), tmp_path / f"{NAME}.csv")
    videos.write(tmp_path / f"{NAME}.mp4", [np.full((90, 90, 3), 200, np.uint8)] * 1125, fps=10)

    with serving(tmp_path) as client:
        page = Page(browser, client)
        page.search("A pers", Keys.TAB, "ran", finds="12 hits")
        page.shows("#reading .role", "person agent")
        assert page.texts(".lane button") == [f"{NAME}.csv"]
        assert not browser.find_elements("css selector", "img")

        # The first hit plays: its box moves rightwards over the footage.
        box_x = "return document.querySelector('#boxes .box')?.x.baseVal.value ?? null"
        page.until(lambda: 0 < (browser.execute_script(box_x) or 0) < 300)
        page.until(lambda: (browser.execute_script(box_x) or 0) > 300)
        grey = browser.execute_script("return picture.getContext('2d').getImageData(5, 5, 1, 1).data[0]")
        assert abs(grey - 200) < 10
        page.shows("#phases", "ran")
        page.until(lambda: page.texts(".hit image"))

        # The cursor starts in the middle. The line is left of it, where only those who run across will cross it.
        page.press("z", Keys.LEFT * 4, " ", Keys.UP * 8, " ", Keys.ENTER, "gate", Keys.ENTER)
        page.shows("#zone-list", "gate")
        page.search("A person crossed the gate", finds="6 hits")

        page.search("A person fell", finds="nearest miss")
        page.shows("#hit-note", "fell")
        page.search("A woman ran", finds="12 possible hits")
        page.shows("#reading s", "woman")
        page.search("How many people ran?", finds="12")
        assert len(page.texts("#plot rect")) == 12

        page.search("A person ran", finds="12 hits")
        page.press("yn" * 6)
        page.shows("#mark-count", "12")
        page.press("m", Keys.ENTER)
        page.shows("#lesson .after", "12 of 12")
        assert page.texts("#lesson .before") == ["6 of 12"]
        page.shows("#tally", "6 hits")
        page.close()

    with serving(tmp_path) as client:
        page = Page(browser, client)
        page.search("A person ran", finds="6 hits")
        page.shows("#zone-layer", "gate")
        page.press("m")
        page.until(lambda: sorted(page.texts("#mark-list .badge")) == ["right"] * 6 + ["wrong"] * 6)
        page.press(Keys.TAB, Keys.ENTER)
        page.shows("#tally", "12 hits")
        page.until(lambda: page.texts(".hit .mark")[:3] == ["right", "wrong", "right"])
        page.close()

    zones = tmp_path / f".pysentrack/zones/{NAME}.csv.lexicon"
    assert len(pst.search(pst.load(tmp_path / f"{NAME}.csv"), "A person crossed the gate", lexicon=zones)) == 6


def test_a_mark_that_cannot_be_saved_is_reported(browser, serving, tmp_path):
    write_csv(corridor(0, people=1), tmp_path / "hall.csv")
    with serving(tmp_path) as client:
        page = Page(browser, client)
        page.search("A person ran", finds="1 hit")
        (tmp_path / ".pysentrack").write_text("This is in the way of the folder.")
        page.press("y")
        page.shows("#toast", "make the folder")
        browser.get("about:blank")
        browser.get_log("browser")


def test_the_page_keeps_up_with_its_folder_and_its_zones(browser, serving, tmp_path):
    for name in ("a.csv", "b.csv"):
        write_csv(corridor(0, people=1), tmp_path / name)
    with serving(tmp_path) as client:
        page = Page(browser, client)
        page.search("How many people at once?", finds="2 clips")
        assert not page.texts("#plot svg")

        page.search("A person ran near the gate", finds="possible")
        page.shows("#reading s", "gate")
        page.press("z", " ", Keys.UP * 8, " ", Keys.ENTER, "gate", Keys.ENTER)
        page.shows("#reading .role", "gate")

        (tmp_path / "b.csv").unlink()
        browser.execute_script("document.getElementById('indexing-switch').click()")
        page.until(lambda: page.texts(".lane button") == ["a.csv"])

        browser.get("about:blank")
        browser.get(f"{client.server.address}#100%")
        page.until(lambda: browser.execute_script("return sentence.value") == "100%")
        browser.get("about:blank")
        browser.get_log("browser")
