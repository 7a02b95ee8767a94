"""From a file of any supported kind to a Clip."""

import os
from pathlib import Path

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.formats import read_csv

_READERS = {".csv": read_csv, ".tsv": read_csv, ".txt": read_csv}


def load(
    path: str | os.PathLike[str],
    *,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    detector: object = None,
    rate: float = 10,
    threads: int | None = None,
) -> Clip:
    """Reads a detections file."""
    path = Path(path)
    if reader := _READERS.get(path.suffix.lower()):
        return reader(path, fps=fps, size=size)
    raise InputError(f"{path} is not a detections file; give a CSV")
