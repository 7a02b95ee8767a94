"""From a file of any supported kind to a Clip."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pysentrack.clip import Clip
from pysentrack.detections import frame_rate
from pysentrack.errors import InputError
from pysentrack.formats import read_csv
from pysentrack.threads import thread_count

_READERS = {".csv": read_csv, ".tsv": read_csv, ".txt": read_csv}
_VIDEOS = ".3gp .asf .avi .flv .gif .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .webm .wmv"


def load(
    path: str | os.PathLike[str],
    *,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    detector: Callable[[Any], object] | str | os.PathLike[str] | None = None,
    rate: float = 10,
    threads: int | None = None,
) -> Clip:
    """Reads a detections file, or detects in a video and caches the result.

    `fps` supplies or overrules the file's frame rate, and `size` a detections file's (width, height).
    `detector` is an ONNX file, or a function from a blue-green-red frame to `(boxes, scores, labels)` or a
    `supervision.Detections`. It looks at about `rate` frames a second.
    """
    path = Path(path)
    if reader := _READERS.get(path.suffix.lower()):
        return reader(path, fps=fps, size=size)

    # Imported here, so that a detections file needs neither OpenCV nor the ONNX runtime in memory.
    from pysentrack.vision.loading import Viewing

    fps = None if fps is None else frame_rate(fps, str(path))
    return Viewing(path, detector, checked_rate(rate), fps, thread_count(threads)).clip()


def checked_rate(rate: float) -> float:
    if not isinstance(rate, int | float) or not 0 < rate < math.inf:
        raise InputError(f"rate is {rate!r}; give the frames to look at in a second, as a number above 0")
    return float(rate)


def is_detections_file(path: Path) -> bool:
    return path.suffix.lower() in _READERS


def is_video(path: Path) -> bool:
    return path.suffix.lower() in _VIDEOS.split()


def clips_in(folder: Path) -> list[Path]:
    """The videos and CSV files in a folder and those below it, by name, less the hidden ones."""
    endings = {".csv", ".tsv", *_VIDEOS.split()}
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in endings
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
