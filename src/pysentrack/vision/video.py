"""Decodes a video or folder of images into timestamped frames, rotated and scaled as a player would show them."""

import math
import os
from collections.abc import Container, Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from pysentrack.errors import InputError
from pysentrack.system.files import PathLike, read_bytes
from pysentrack.system.media import images_in, is_video
from pysentrack.vision.container import read_container

Picture = NDArray[np.uint8]
"""(height, width, 3) in OpenCV's order: blue, green, red."""

_USUAL_FPS = 25.0
"""The frame rate assumed for a folder of images, or for a video whose header gives none."""
_DAMAGED_PACKETS = 250
"""The number of consecutive failed reads after which a video is taken to have ended."""
_JITTER = 0.25
"""The fraction by which the interval between frames may differ from the header's, and still count as regular."""
_NOTICEABLE_LOSS = 0.5
"""Seconds of undecodable frames from which a video is reported as damaged."""
_ALL = range(2**62)
"""Every frame's number."""

# Silence FFmpeg, whose messages would bury ours. OpenCV reads this variable once, when it first opens a video.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


class Frame(NamedTuple):
    number: int
    """The frame's index from 0, in the order of sequential decoding."""
    time: float
    """Seconds as a player counts them, strictly ascending. The first is 0 unless the sound starts earlier."""
    picture: Picture
    lost: int = 0
    """How many undecodable frames have been skipped since the first frame."""
    is_stamped: bool = True
    """Whether `time` is the file's own timestamp. It is not once those have been missing or have restarted."""


class Header(NamedTuple):
    """The frame rate and frame count that a video's header states, which may be wrong."""

    fps: float
    frames: int | None


def read_header(path: PathLike) -> Header:
    if Path(path).is_dir():
        return Header(_USUAL_FPS, len(images_in(Path(path))))
    capture = _open(Path(path), 1)
    header = _header(capture)
    capture.release()
    return header


def read_frames(path: PathLike, *, threads: int | None = None, rate: float = math.inf) -> Generator[Frame, None, None]:
    """Yields every frame in order. Raises InputError if none can be decoded.

    It never seeks, since seeking relies on the header. A folder's images are timed at `_USUAL_FPS`, which the caller
    must correct. Given a `rate`, it may leave out frames that `sampled` would not choose, which saves converting them.
    """
    return _images(Path(path)) if Path(path).is_dir() else _decoded(Path(path), threads or cv2.getNumberOfCPUs(), rate)


def read_some_frames(path: Path, numbers: Container[int], threads: int) -> Generator[Frame, None, None]:
    """Yields the first frame and those with these numbers. The rest of a video's are decoded, but not converted."""
    return _images(path, numbers=numbers) if path.is_dir() else _decoded(path, threads, math.inf, numbers=numbers)


def sampled(frames: Iterable[Frame], rate: float) -> Iterator[Frame]:
    """Yields about `rate` frames a second: the nearest to each time when one is due, and always the last."""
    due = 0.0
    for frame, after in pairwise(chain(frames, [None])):
        assert frame is not None
        if after is None or (frame.time + after.time) / 2 > due:
            yield frame
            due = frame.time + 1 / rate


def read_frames_near(path: Path, time: float, *, threads: int | None = None) -> Generator[Frame, None, None]:
    """Yields the first frame, and then all from about `time` on, numbered as if none were skipped. See `seeking.py`."""
    return _images(path, time) if path.is_dir() else _decoded(path, threads or cv2.getNumberOfCPUs(), math.inf, time)


def rate_of(header: Header, first: float, last: Frame) -> float:
    """The header's frame rate if it fits the frames from the time `first` to `last`, or else their measured rate."""
    elapsed = last.time - first
    return header.fps if abs(last.number - elapsed * header.fps) <= 1 else last.number / elapsed


def _images(folder: Path, skip_to: float = 0, numbers: Container[int] = _ALL) -> Generator[Frame, None, None]:
    files, size = images_in(folder), None
    if not files:
        raise InputError(f"the folder {folder} holds no images and no labels; give one clip")
    for number, file in enumerate(files):
        if number and (number < skip_to * _USUAL_FPS or number not in numbers):
            continue
        content = np.frombuffer(read_bytes(file), np.uint8)
        with opencv_silenced():
            picture = cv2.imdecode(content, cv2.IMREAD_COLOR) if len(content) else None
        if picture is None:
            raise InputError(f"{file} is not an image that can be decoded; replace it")
        if picture.shape != (size := size or picture.shape):
            raise InputError(f"{file} is not of the size of {files[0].name}; keep only one video's frames there")
        yield Frame(number, number / _USUAL_FPS, cast(Picture, picture))


def _decoded(
    path: Path, threads: int, rate: float, skip_to: float = 0, numbers: Container[int] = _ALL
) -> Generator[Frame, None, None]:
    capture = _open(path, threads)
    number, lost, size, is_stamped = -1, 0, None, True
    try:
        header, stretch, container = _header(capture), stretch_of(capture), read_container(path)
        time, origin, step = container.delay, 0.0, 1 / header.fps
        # OpenCV rotates by the display matrix's first row only, so a mirrored video needs the other axis flipped.
        mirror_axis = int(_is_on_its_side(capture))
        due, previous, is_regular = 0.0, 0.0, header.frames is not None
        for number, failures in enumerate(_grabs(capture)):
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            lost += failures if number else 0
            if not number:
                origin = stamp - time
            elif stamp - origin > time:
                time, step = stamp - origin, stamp - origin - time
            else:
                # Timestamps are missing or have restarted, so carry on at the last interval between frames.
                time += step
                origin, is_stamped = stamp - time, False
            # This follows the choices of `sampled`, which are known a frame late. A picture is gone once the next is
            # read, so it is passed over only if the next is sure to come before it is due.
            if number and (previous + round(time, 6)) / 2 > due:
                due = previous + 1 / rate
            previous, is_regular = round(time, 6), is_regular and abs(step * header.fps - 1) < _JITTER
            is_early = is_regular and time + step * (0.5 + _JITTER) < due and number + header.fps < (header.frames or 0)
            if is_early or (number and number not in numbers):
                continue
            is_converted, picture = capture.retrieve()
            if not is_converted:
                raise _undecodable(path)
            size = size or (round(picture.shape[1] * stretch[0]), round(picture.shape[0] * stretch[1]))
            shown = cv2.flip(picture, mirror_axis) if container.is_mirrored else picture
            shown = shown if picture.shape[1::-1] == size else cv2.resize(shown, size)
            yield Frame(number, round(time, 6), cast(Picture, shown), lost, is_stamped)
            if not number and skip_to > time:
                capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * (skip_to - time))
    finally:
        capture.release()
    if number < 0:
        raise _undecodable(path)


def stored_size(path: Path) -> tuple[int, int]:
    """The width and height of frames as a decoder gives them: rotated, but not corrected for non-square pixels."""
    if path.is_dir():
        picture: NDArray[Any] = next(_images(path)).picture
    else:
        capture = _open(path, 1)
        is_read, picture = capture.retrieve() if next(_grabs(capture), None) is not None else (False, np.empty(0))
        capture.release()
        if not is_read:
            raise _undecodable(path)
    return picture.shape[1], picture.shape[0]


def damage_of(path: Path, last: Frame) -> str | None:
    """Describes any truncation or corruption of a video that was read to its `last` frame, to follow its name."""
    if path.is_dir():
        return None
    header, container = read_header(path), read_container(path)
    decoded = last.time - container.delay
    # The header may be wrong, or count a longer audio track, so a small shortfall counts only in a truncated file.
    claimed = max(container.duration or 0, (header.frames or 0) / header.fps * container.is_cut)
    is_short = last.number + last.lost + 1 < (header.frames or math.inf) and decoded + 3 / header.fps < claimed
    if is_short and (container.is_cut or decoded < 0.9 * claimed - 1):
        return f"ends after {decoded:.1f} s, but its header says {claimed:.1f} s; is it cut short?"
    if last.lost >= _NOTICEABLE_LOSS * header.fps:
        return f"has {last.lost:,} frames that cannot be decoded; is it damaged?"
    return None


@contextmanager
def opencv_threads(threads: int) -> Iterator[None]:
    usual = cv2.getNumThreads()
    cv2.setNumThreads(threads)
    try:
        yield
    finally:
        cv2.setNumThreads(usual)


@contextmanager
def opencv_silenced() -> Iterator[None]:
    # OpenCV 4.13 moved these functions from cv2 to cv2.utils.logging.
    opencv_log: Any = getattr(cv2.utils, "logging", cv2)
    level = opencv_log.getLogLevel()
    opencv_log.setLogLevel(0)  # LOG_LEVEL_SILENT
    try:
        yield
    finally:
        opencv_log.setLogLevel(level)


def _open(path: Path, threads: int) -> cv2.VideoCapture:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    with opencv_silenced():
        # The path is made absolute, or FFmpeg would take a name such as "10:30.mp4" for a protocol.
        capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, threads])
    if not capture.isOpened():
        raise _undecodable(path)
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    return capture


def _undecodable(path: Path) -> InputError:
    if read_container(path).duration and not read_container(path).is_cut:
        return InputError(f"{path} is a video that cannot be decoded here; if it plays, convert it to H.264 MP4")
    if is_video(path):
        return InputError(f"{path} is not a video, or is damaged; check that it plays, or copy it again")
    return InputError(f"{path} is not a video, nor detections in a format that is read; save detections as CSV")


def _header(capture: cv2.VideoCapture) -> Header:
    fps, frames = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
    return Header(fps if 0 < fps < math.inf else _USUAL_FPS, int(frames) if 0 < frames < 2**40 else None)


def stretch_of(capture: cv2.VideoCapture) -> tuple[float, float]:
    """The horizontal and vertical scale that makes pixels square. In DV, broadcast and CCTV they often are not."""
    wide, high = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    ratio = wide / high if wide > 0 and high > 0 and 1 / 4 < wide / high < 4 else 1.0
    return (1.0, ratio) if _is_on_its_side(capture) else (ratio, 1.0)


def _is_on_its_side(capture: cv2.VideoCapture) -> bool:
    return bool(capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180)


def _grabs(capture: cv2.VideoCapture) -> Iterator[int]:
    """Decodes each frame, ready for `retrieve`, and yields the number of failed reads just before it.

    OpenCV reports a damaged packet in the same way as the end of the video, so failed reads are retried.
    """
    failures = 0
    while failures < _DAMAGED_PACKETS:
        if decoded := capture.grab():
            yield failures
        failures = 0 if decoded else failures + 1
