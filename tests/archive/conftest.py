import pytest

from pysentrack.formats import indexed, sniffing
from pysentrack.system import stamps
from pysentrack.tracklets import index


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache, in which even the smallest file is indexed."""
    monkeypatch.setenv("PYSENTRACK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(indexed, "_LEAST_SIZE", 0)
    monkeypatch.setattr(stamps, "_LEAST_SIZE", 1)
    monkeypatch.setattr(stamps, "_FINE_TICK", 0.011)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.fixture
def work(monkeypatch):
    """The name of each costly step, as it is taken."""
    steps = []

    def note(module, name):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: steps.append(name) or function(*given))

    note(sniffing, "read")
    note(stamps, "digest_of")
    note(index, "link")
    return steps
