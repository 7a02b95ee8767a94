import pytest
import videos
from boxes import clip_of, lift

from pysentrack.formats import write_csv
from pysentrack.validation import unpack
from pysentrack.vision import default_detector


@pytest.fixture
def run(command_line, tmp_path, monkeypatch):
    """In a folder with one.csv, in which one bag is lifted, and two.csv, in which two are."""
    monkeypatch.chdir(tmp_path)
    write_csv(clip_of(*lift(300)), "one.csv")
    write_csv(clip_of(*lift(200, score=0.4), *lift(900, at=3, score=1)), "two.csv")
    return command_line


@pytest.fixture
def block_detector(monkeypatch, tmp_path_factory):
    """Stands in for the default detector, on the videos of coloured blocks."""
    monkeypatch.setenv("PYSENTRACK_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr(
        default_detector, "DefaultDetector", lambda _: lambda f, _: unpack(videos.blocks(f.picture), "")
    )
