import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def data():
    """The folder of real footage and detections, which is not part of the repository."""
    folder = Path(os.environ.get("PYSENTRACK_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no real footage here; set PYSENTRACK_DATA to its folder")
    return folder
