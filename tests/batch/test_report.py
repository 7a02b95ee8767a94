"""The report, in headless Chromium."""

from boxes import clip_of, lift
from selenium.webdriver.support.select import Select

import pysentrack as pst
from pysentrack.formats import write_csv

MARKUP = "<img src=x onerror=document.title='ran'><script>document.title='ran'<\\script>"


def column(browser, number):
    return browser.execute_script(
        f"return [...document.querySelectorAll('tr.row')].map(row => row.cells[{number}].textContent)"
    )


def test_the_table_sorts_and_filters_and_has_the_worst_first(browser, manifest, tmp_path):
    lines = manifest.read_text().splitlines()
    flipped = next(number for number, line in enumerate(lines) if line.endswith(",yes"))
    lines[flipped] = lines[flipped].replace(",yes", ",no")
    manifest.with_name("flawed.csv").write_text("\n".join([*lines, "gone.csv,A dog ran.,yes"]))
    pst.evaluate(manifest.with_name("flawed.csv"), tmp_path)
    browser.get((tmp_path / "report.html").as_uri())
    assert (column(browser, 1)[:2], column(browser, 0)[1]) == (["error", "false alarm"], str(flipped))
    assert all(
        browser.find_elements("css selector", part) for part in ("svg.frame rect", "svg.timeline rect", "#words td")
    )
    assert browser.execute_script("return document.querySelector('img').naturalWidth") > 0

    heading = browser.find_element("css selector", "th[data-key=row]")
    heading.click()
    assert column(browser, 0)[:12] == [str(number) for number in range(1, 13)]
    heading.click()
    assert column(browser, 0)[0] == str(len(lines))

    browser.find_element("id", "filter").send_keys("SLOWLY clip-001")
    assert column(browser, 5) == ["The person picked up an object slowly."]
    Select(browser.find_element("id", "verdict")).select_by_visible_text("error")
    assert column(browser, 0) == []
    assert browser.get_log("browser") == []


def test_markup_in_a_label_a_name_or_a_sentence_stays_text(browser, tmp_path):
    markup = MARKUP.replace("\\", "/")
    name = MARKUP.replace("\\", "") + ".csv"
    write_csv(clip_of(*lift(300, label="<b>crate</b>")), tmp_path / name)
    manifest = tmp_path / "<script>.csv"
    manifest.write_text(f"clip,sentence,holds\n{name},A person picked up a <b>crate</b>,no\n{name},{markup},no")
    pst.evaluate(manifest, tmp_path / "out")
    browser.get((tmp_path / "out/report.html").as_uri())
    assert (browser.title, column(browser, 4), column(browser, 5)) == (
        manifest.name, [name, name], [markup, "A person picked up a <b>crate</b>"]
    )  # fmt: skip
    assert len(browser.find_elements("css selector", "script")) == 2
    assert browser.find_elements("css selector", "#rows b, #rows img") == []
