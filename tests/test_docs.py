"""The manual's examples run as they are written, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import pytest

import pysentrack as pst
from pysentrack.tracklets import FIELDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, *languages):
    return re.findall(rf"^```({'|'.join(languages)})\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder in which `pysentrack demo` has run, and what it printed."""
    folder = tmp_path_factory.mktemp("manual")
    return folder, subprocess.check_output([sys.executable, "-m", "pysentrack", "demo"], cwd=folder, text=True)


def test_the_demo_tells_two_simultaneous_events_apart(demo):
    folder, printed = demo
    assert printed.count("\nholds") == 2
    assert cv2.imread(str(folder / "demo/demo.png")).shape[1] > 1000
    clip = pst.load(folder / "demo/detections.csv")
    for side, colour in (("left", "red"), ("right", "blue")):
        assert (folder / f"demo/{side}.webm").stat().st_size > 10_000
        assert pst.track(clip, f"The person to the {side} of the chair picked up the {colour} backpack")


@pytest.mark.parametrize("page", [one for one in PAGES if blocks(one, "python", "console")], ids=lambda one: one.name)
@pytest.mark.usefixtures("small_captioned_clips")
def test_examples(page, demo, command_line, tmp_path, monkeypatch):
    shutil.copytree(demo[0] / "demo", tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    for language, text in blocks(page, "python", "console"):
        if language == "python":
            exec(compile(text, page.name, "exec"), {"__name__": "__main__"})
            continue
        for program, *arguments in (shlex.split(line)[1:] for line in text.splitlines() if line.startswith("$ ")):
            assert program == "pysentrack"
            outcome = command_line(*arguments)
            assert outcome.status in (0, 1), outcome.err
            assert "Traceback" not in outcome.err


@pytest.mark.parametrize("page", PAGES, ids=lambda one: one.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]


def test_the_sentences_page():
    page = (ROOT / "docs/sentences.md").read_text()
    understood = dict(re.findall(r"^\| `(.+)` \| (.+) \|$", page, re.MULTILINE))
    refused = re.findall(r'^\| "(.+?)" \|', page, re.MULTILINE)
    assert len(understood) > 10
    assert {sentence: pst.parse(sentence)[0].summary for sentence in understood} == understood
    assert len(refused) > 3
    for sentence in refused:
        with pytest.raises(pst.InputError):
            pst.parse(sentence)


def test_the_lexicon_page(tmp_path):
    page = ROOT / "docs/lexicons.md"
    path = tmp_path / "mine.lexicon"
    path.write_text(blocks(page, "lexicon")[0][1])
    assert pst.parse("Someone is loitering at the door", lexicon=path)[0].words[1].word == "loitered at"
    assert [field for field in FIELDS if f"`{field}`" not in page.read_text()] == []
