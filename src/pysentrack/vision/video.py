"""Frames in order, with their true times, turned and stretched as a player shows them."""

import logging
import math
import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from pysentrack.errors import InputError
from pysentrack.files import IMAGES, PathLike, listed, read_bytes

Picture = NDArray[np.uint8]
"""(height, width, 3) in OpenCV's order: blue, green, red."""

_USUAL_FPS = 25.0
_DAMAGED_PACKETS = 250

_log = logging.getLogger(__name__)

# FFmpeg's own complaints would bury ours. OpenCV reads this once, when it first opens a video.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


class Frame(NamedTuple):
    number: int
    """From 0, as a sequential read counts them."""
    time: float
    """Seconds since the first frame, strictly ascending."""
    picture: Picture


class Header(NamedTuple):
    """What a file says of itself, which may be wrong."""

    fps: float
    frames: int | None


def read_header(path: PathLike) -> Header:
    if Path(path).is_dir():
        return Header(_USUAL_FPS, len(listed(Path(path), *IMAGES)))
    capture = _open(Path(path), 1)
    header = _header(capture)
    capture.release()
    return header


def read_frames(path: PathLike, *, threads: int | None = None) -> Generator[Frame, None, None]:
    """Never seeks, since seeking trusts the header. Raises InputError if not one frame can be decoded.

    A folder's images come at the header's rate, which the caller must correct.
    """
    return _images(Path(path)) if Path(path).is_dir() else _decoded(Path(path), threads or cv2.getNumberOfCPUs())


def _images(folder: Path) -> Generator[Frame, None, None]:
    files, size = listed(folder, *IMAGES), None
    if not files:
        raise InputError(f"the folder {folder} holds no images and no labels; give one clip")
    for number, file in enumerate(files):
        content = np.frombuffer(read_bytes(file), np.uint8)
        with _silenced():
            picture = cv2.imdecode(content, cv2.IMREAD_COLOR) if len(content) else None
        if picture is None:
            raise InputError(f"{file} is not an image that can be decoded; replace it")
        if picture.shape != (size := size or picture.shape):
            raise InputError(f"{file} is not of the size of {files[0].name}; keep only one video's frames there")
        yield Frame(number, number / _USUAL_FPS, cast(Picture, picture))


def _decoded(path: Path, threads: int) -> Generator[Frame, None, None]:
    capture = _open(path, threads)
    header, stretch = _header(capture), _stretch(capture)
    number, time, origin, step = 0, 0.0, 0.0, 1 / header.fps
    size = None
    try:
        while (picture := _next_picture(capture)) is not None:
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            if size is None:
                origin, size = (stamp, (round(picture.shape[1] * stretch[0]), round(picture.shape[0] * stretch[1])))
            elif stamp - origin > time:
                time, step = stamp - origin, stamp - origin - time
            else:
                # A stream with no clock, or one whose clock starts again, goes on at the pace it had.
                time += step
                origin = stamp - time
            if picture.shape[1::-1] != size:
                picture = cast(Picture, cv2.resize(picture, size))
            yield Frame(number, round(time, 6), picture)
            number += 1
    finally:
        capture.release()
    if not number:
        raise _undecodable(path)
    if header.frames and time + step < 0.9 * header.frames / header.fps - 1:
        claimed = header.frames / header.fps
        _log.warning("%s ends after %.1f s, but its header says %.1f s; is it cut short?", path, time, claimed)


@contextmanager
def opencv_threads(threads: int) -> Iterator[None]:
    usual = cv2.getNumThreads()
    cv2.setNumThreads(threads)
    try:
        yield
    finally:
        cv2.setNumThreads(usual)


@contextmanager
def _silenced() -> Iterator[None]:
    level = cv2.utils.logging.getLogLevel()
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        yield
    finally:
        cv2.utils.logging.setLogLevel(level)


def _open(path: Path, threads: int) -> cv2.VideoCapture:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    with _silenced():
        # Absolute, or FFmpeg would take a name such as "10:30.mp4" for a protocol.
        capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, threads])
    if not capture.isOpened():
        raise _undecodable(path)
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    return capture


def _undecodable(path: Path) -> InputError:
    return InputError(
        f"{path} is not a video that can be decoded; check that it plays, and if so convert it to H.264 MP4"
    )


def _header(capture: cv2.VideoCapture) -> Header:
    fps, frames = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
    return Header(fps if 0 < fps < math.inf else _USUAL_FPS, int(frames) if 0 < frames < 2**40 else None)


def _stretch(capture: cv2.VideoCapture) -> tuple[float, float]:
    """DV, broadcast and CCTV pixels are not square."""
    wide, high = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    ratio = wide / high if wide > 0 and high > 0 and 1 / 4 < wide / high < 4 else 1.0
    return (1.0, ratio) if capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 else (ratio, 1.0)


def _next_picture(capture: cv2.VideoCapture) -> Picture | None:
    """OpenCV reports a damaged packet as it does the end, and the rest of the video is still there."""
    for _ in range(_DAMAGED_PACKETS):
        decoded, picture = capture.read()
        if decoded:
            return cast(Picture, picture)
    return None
