"""A process that decodes a stream, reconnects when it drops, and writes some of its frames to standard output.

It is a process of its own because FFmpeg quotes addresses in its messages, can block for seconds where Ctrl-C does not
reach, and may crash on a damaged stream. Its standard error is discarded, and it is simply killed at the end.
"""

import json
import math
import os
import pickle
import time
from collections.abc import Iterator
from typing import NamedTuple, cast

import cv2

from pysentrack.vision.video import Frame, Picture, stretch_of

SETTINGS = "PYSENTRACK_DECODER"
"""The environment variable that holds the `Request`. Other users can read a process's arguments, but not this."""
PIPE = "pipe:0"

_OPEN_TIMEOUT = 15.0
"""Seconds in which a stream must answer and show its first picture."""
_READ_TIMEOUT = 5.0
"""Seconds of silence after which a stream has dropped."""
_FIRST_RETRY = 0.25
_LONGEST_RETRY = 2.0
"""Seconds between two attempts to connect. The wait doubles from the first value to the second."""
_DAMAGED_PACKETS = 25
"""The number of failed reads in a row after which a connection is given up."""
_USUAL_INTERVAL = 0.04
"""Seconds between frames, where nothing tells."""


class Request(NamedTuple):
    source: str
    """A URL, a webcam's number, or `PIPE`."""
    rate: float
    """About how many frames of each second to send."""
    fps: float | None
    """If given, frames are timed by their count."""
    threads: int


class Opened(NamedTuple):
    """Sent before the first frame of each connection."""

    fps: float
    """How many frame numbers there are in a second."""
    is_live: bool
    """Whether frames are lost if they are not taken. They are not from a pipe, or a recording on a server."""


class Dropped(NamedTuple):
    """Sent when a connection ends or an attempt fails."""


def main() -> None:
    request = Request(*json.loads(os.environ[SETTINGS]))
    # OpenCV prints some of its messages to standard output.
    with os.fdopen(os.dup(1), "wb") as parent:
        os.dup2(2, 1)
        for message in _Decoder(request).messages():
            pickle.dump((type(message).__name__, tuple(message)), parent, pickle.HIGHEST_PROTOCOL)
            parent.flush()


class _Decoder:
    """Gives frames one size, and times that keep rising from one connection to the next."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._size: tuple[int, int] | None = None
        self._number, self._time, self._began = -1, 0.0, math.nan

    def messages(self) -> Iterator[Opened | Frame | Dropped]:
        wait = _FIRST_RETRY
        while True:
            capture, before = self._open(), self._number
            is_live = self._request.source != PIPE and not capture.get(cv2.CAP_PROP_FRAME_COUNT) > 0
            if capture.isOpened():
                yield from self._connection(capture, is_live=is_live)
            capture.release()
            if self._number < 0 or not is_live:
                return
            yield Dropped()
            wait = _FIRST_RETRY if self._number > before else min(2 * wait, _LONGEST_RETRY)
            time.sleep(wait)

    def _open(self) -> cv2.VideoCapture:
        source = self._request.source
        if source.isdecimal():
            return cv2.VideoCapture(int(source))
        # A pipe may be silent for any time, and 0 means no limit.
        opening, reading = (0, 0) if source == PIPE else (round(1000 * _OPEN_TIMEOUT), round(1000 * _READ_TIMEOUT))
        options = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, opening, cv2.CAP_PROP_READ_TIMEOUT_MSEC, reading]
        capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, [*options, cv2.CAP_PROP_N_THREADS, self._request.threads])
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        return capture

    def _connection(self, capture: cv2.VideoCapture, *, is_live: bool) -> Iterator[Opened | Frame]:
        request, stated = self._request, capture.get(cv2.CAP_PROP_FPS)
        fps = request.rate if is_live else request.fps or (stated if 0 < stated < 1000 else 1 / _USUAL_INTERVAL)
        origin, due, interval = None, -math.inf, 1 / request.rate
        for count, elapsed in enumerate(self._grabbed(capture, is_live=is_live)):
            if origin is None:
                origin = self._origin()
                yield Opened(fps, is_live)
            if elapsed < due - interval / 5 or (picture := capture.retrieve()[1]) is None:
                continue
            due = max(due + interval, elapsed + interval / 2) if count else interval
            stretch = stretch_of(capture)
            self._size = self._size or (round(picture.shape[1] * stretch[0]), round(picture.shape[0] * stretch[1]))
            shown = picture if picture.shape[1::-1] == self._size else cv2.resize(picture, self._size)
            self._time = round(origin + elapsed, 6)
            self._number = max(self._number + 1, round(self._time * fps) if is_live else count)
            yield Frame(self._number, self._time, cast(Picture, shown))

    def _origin(self) -> float:
        """The time of a connection's first frame: the seconds by the clock since that of the first connection."""
        if self._number < 0:
            self._began = time.monotonic()
            return 0.0
        return round(max(time.monotonic() - self._began, self._time + _FIRST_RETRY), 1)

    def _grabbed(self, capture: cv2.VideoCapture, *, is_live: bool) -> Iterator[float]:
        """Decodes each frame of one connection, and yields its seconds since the first."""
        codec = int(capture.get(cv2.CAP_PROP_FOURCC)).to_bytes(8, "little", signed=True).upper()
        # Motion JPEG over HTTP has no timestamps, and FFmpeg makes some up at 25 frames a second.
        is_untimed = self._request.source.isdecimal() or (
            is_live and codec.startswith(b"MJP") and self._request.source.lower().startswith("http")
        )
        elapsed, step, last, failures = 0.0, _USUAL_INTERVAL, None, 0
        while failures < _DAMAGED_PACKETS:
            asked = time.monotonic()
            if not capture.grab():
                failures += 1 if time.monotonic() - asked < 1 else _DAMAGED_PACKETS
                continue
            failures, stamp = 0, time.monotonic() if is_untimed else capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            if last is not None:
                # Where timestamps are missing or start again, frames carry on at their last interval.
                step = 1 / self._request.fps if self._request.fps else stamp - last if stamp > last else step
                elapsed += step
            last = stamp
            yield elapsed


if __name__ == "__main__":
    main()
