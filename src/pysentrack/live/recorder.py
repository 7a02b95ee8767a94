"""Keeps the last minute of pictures, and writes a video of each hit while the watch goes on."""

import logging
import re
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.match import Match
from pysentrack.render.backdrop import backdrop_of
from pysentrack.render.timeline import excerpt
from pysentrack.render.video import MatchVideo
from pysentrack.render.video_writer import DRAWING
from pysentrack.system.outputs import make_folder, require_writable
from pysentrack.vision.video import Frame, Picture

_KEPT = 60.0
"""The most seconds that a saved video lasts. Of a longer hit it has the end."""
_QUALITY = 85
"""Of the JPEG in which pictures are kept."""
_MOST_WAITING = 32
"""The most videos that may wait to be written."""
_LONGEST_SLUG = 60
"""The characters of its sentence that a file's name has."""

_log = logging.getLogger(__name__)


class Recorder:
    """Draws hits as `render` does, in a thread. With `may_skip` it drops a video rather than hold up the watch."""

    def __init__(self, folder: Path, *, may_skip: bool) -> None:
        make_folder(folder)
        require_writable(folder / "hit.mp4", None)
        self._folder, self._may_skip, self._numbers = folder, may_skip, count(1)
        self._pictures: deque[Frame] = deque()
        """Recent frames, each with the bytes of a JPEG for its picture."""
        self._writer, self._waiting = ThreadPoolExecutor(1), deque[Future[None]]()

    def keep(self, frame: Frame) -> None:
        packed = cv2.imencode(".jpg", frame.picture, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1]
        self._pictures.append(frame._replace(picture=cast(Picture, packed)))
        while self._pictures[0].time < frame.time - _KEPT:
            self._pictures.popleft()

    def save(self, clip: Clip, match: Match) -> None:
        while self._waiting and (
            self._waiting[0].done() or (len(self._waiting) >= _MOST_WAITING and not self._may_skip)
        ):
            self._waiting.popleft().result()
        if len(self._waiting) >= _MOST_WAITING:
            _log.warning("hits come faster than they can be saved, so the one at %.1f s is not", match.start)
            return
        start, end = excerpt(clip, match)
        span = max(start, end - _KEPT), end
        pictures = [frame for frame in self._pictures if span[0] <= frame.time <= span[1]]
        self._waiting.append(self._writer.submit(_write, self._path_for(match), clip, match, span, pictures))

    def close(self) -> None:
        """Waits for the videos that are still to be written."""
        self._writer.shutdown()
        for written in self._waiting:
            written.result()

    def _path_for(self, match: Match) -> Path:
        slug = "-".join(re.findall(r"[a-z0-9]+", match.sentence.lower()))[:_LONGEST_SLUG]
        paths = (self._folder / f"{datetime.now():%Y%m%d-%H%M%S}-{number:04}-{slug}.mp4" for number in self._numbers)
        return next(path for path in paths if not path.exists() and not path.is_symlink())


def _write(path: Path, clip: Clip, match: Match, span: tuple[float, float], pictures: Sequence[Frame]) -> None:
    """Without pictures, the boxes are drawn on a blank ground. A failure, as of a full disk, does not end the watch."""
    try:
        require_writable(path, DRAWING)
        backdrop = backdrop_of(clip)
        if len(pictures) > 1:
            span = pictures[0].time, pictures[-1].time
            clip = replace(clip, fps=(len(pictures) - 1) / (span[1] - span[0]))
            backdrop = replace(backdrop, frames=lambda _: _unpacked(pictures), every_box=False)
        video = MatchVideo(clip, match, backdrop, span)
        with video.writing(path) as add:
            for frame in backdrop.frames(video.numbers):
                add(frame)
    except (InputError, OSError) as error:
        _log.warning("a hit was not saved: %s", error)
    else:
        _log.info("wrote %s", path)


def _unpacked(pictures: Sequence[Frame]) -> Iterator[Frame]:
    for frame in pictures:
        yield frame._replace(picture=np.asarray(cv2.imdecode(frame.picture, cv2.IMREAD_COLOR), np.uint8))
