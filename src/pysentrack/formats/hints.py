"""The user's options for reading a detections file, which supply what the file does not state."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

from pysentrack.errors import InputError
from pysentrack.formats.names import Names, NamesSource, names_file, names_from
from pysentrack.system.files import PathLike, refuse_address
from pysentrack.validation import camera_mode

ColumnsSource = str | Mapping[str, str | int | None]
_LONGEST_STRIDE = 10**6


class VideoFacts(NamedTuple):
    """The size, frame rate and frame count of the video that accompanies a detections file."""

    size: tuple[int, int]
    """The width and height as a player displays them."""
    stored_size: tuple[int, int]
    """The width and height as decoded, which a detector sees. They differ from `size` if pixels are not square."""
    fps: float
    frames: int | None


@dataclass(frozen=True)
class Hints:
    """The options of `load` that tell how to read detections. `hints_from` makes them from a user's arguments."""

    fps: float | None = None
    size: tuple[int, int] | None = None
    format: str | None = None
    names: Names | None = None
    names_file: Path | None = None
    columns: tuple[tuple[str, str], ...] = ()
    """Pairs of a standard column name and the file's heading for it. An empty heading means that there is none."""
    stride: int | None = None
    video: Path | None = None
    footage: VideoFacts | None = None
    """Filled in from `video` just before a file is read."""
    keep_ids: bool = False
    camera: str | None = None


def hints_from(
    *,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    format: str | None = None,
    names: NamesSource | None = None,
    columns: ColumnsSource | None = None,
    frame_column: str | None = None,
    stride: int | None = None,
    video: PathLike | None = None,
    keep_ids: bool = False,
    camera: str | None = None,
) -> Hints:
    """Converts the arguments of `load` to Hints, reading any file of class names."""
    if stride is not None and (not isinstance(stride, Integral) or not 1 <= stride <= _LONGEST_STRIDE):
        raise InputError(f"the stride is {stride!r}; give a whole number from 1, such as 5 for every fifth frame")
    if video is not None:
        refuse_address(video)
    headings = _headings(columns or {}) | ({"frame": frame_column} if frame_column else {})
    return Hints(
        fps=fps,
        size=size,
        format=format,
        names=None if names is None else names_from(names),
        names_file=names_file(names),
        columns=tuple(sorted(headings.items())),
        stride=stride and int(stride),
        video=None if video is None else Path(video),
        keep_ids=bool(keep_ids),
        camera=camera_mode(camera),
    )


def _headings(columns: ColumnsSource) -> dict[str, str]:
    if isinstance(columns, str) and all("=" in pair for pair in columns.split(",")):
        columns = dict(pair.split("=", 1) for pair in columns.split(","))
    if not isinstance(columns, Mapping):
        raise InputError(f"the columns are {columns!r}; give ours and the file's in pairs, as in frame=t,label=clase")
    return {
        str(ours).strip().lower(): "" if theirs is None else str(theirs).strip() for ours, theirs in columns.items()
    }
