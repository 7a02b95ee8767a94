"""The manual's examples run as they are written, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import pysentrack as pst
from pysentrack.experiments.demo import run_demo
from pysentrack.tracklets import FIELDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, *languages):
    return re.findall(rf"^```({'|'.join(languages)})\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("manual")
    run_demo(path / "demo", None)
    return path


@pytest.mark.parametrize("page", [one for one in PAGES if blocks(one, "python", "console")], ids=lambda one: one.name)
def test_examples(page, folder):
    for language, text in blocks(page, "python", "console"):
        commands = [["-m", *shlex.split(line)[1:]] for line in text.splitlines() if line.startswith("$ ")]
        for arguments in commands if language == "console" else [["-c", text]]:
            done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
            assert done.returncode in ((0, 1) if language == "console" else (0,)), done.stderr
            assert "Traceback" not in done.stderr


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
