import pytest
from hypothesis import settings

from benchmarks.footage import DATA

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("repeatable")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSENTRACK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real footage and detections, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("no real footage here; set PYSENTRACK_DATA to its folder")
    return DATA
