import pytest

from pysentrack.experiments.corpora import write_corpus


@pytest.fixture(scope="session")
def manifest(tmp_path_factory):
    """Six simulated clips, each with about twenty sentences and their truth."""
    folder = tmp_path_factory.mktemp("corpus")
    write_corpus(folder, "first", 6, 0, video=False)
    return folder / "manifest.csv"
