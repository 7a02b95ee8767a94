"""From frames to detections as the frames arrive, as often as there is time for."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from math import inf
from pathlib import Path

import numpy as np

from pysentrack.clip import Clip
from pysentrack.formats.coco_classes import CONTIGUOUS
from pysentrack.live.feed import PERIOD, Break, Feed
from pysentrack.live.pace import Pace
from pysentrack.live.receiver import Receiver
from pysentrack.live.repeated_warnings import RepeatedWarnings
from pysentrack.loading import Loader
from pysentrack.system.threads import thread_count
from pysentrack.vision.carrying import DetectedFrame
from pysentrack.vision.chosen_detector import has_key_frames, sized_detector
from pysentrack.vision.detect import USUAL_RATE, clip_of_frames, on_every_frame
from pysentrack.vision.key_frames import KeyFrames, SizedDetector
from pysentrack.vision.motion import Camera
from pysentrack.vision.video import Frame, opencv_threads, read_frames, read_header, sampled

_LONGEST_KEY_GAP = 4.0
"""Seconds. Boxes are not carried further than this, so a watch that must slow down more leaves out frames."""
_JUMP = 1.5
"""Seconds. If frames are this much further apart than they have been, footage was lost between them."""

_log = logging.getLogger(__name__)


class _EveryFrame:
    """`on_every_frame`, with the interface of `KeyFrames`."""

    def __init__(self, detector: SizedDetector) -> None:
        self._next: deque[Frame] = deque()
        self._detected = on_every_frame(detector, iter(self._next.popleft, None))

    def update(self, frame: Frame) -> list[DetectedFrame]:
        self._next.append(frame)
        return [next(self._detected)]

    def flush(self) -> list[DetectedFrame]:
        return []


class FootageFeed:
    """Runs the detector that a `Loader` names on frames as they come. `on_frame` is shown each frame that it keeps."""

    def __init__(self, name: str, loader: Loader, on_frame: Callable[[Frame], None] | None) -> None:
        self._name, self._loader, self._on_frame = name, loader, on_frame
        self.rate, self.threads = loader.rate or USUAL_RATE, thread_count(loader.threads)
        self._detector = sized_detector(loader.detector, name, self.threads)
        self._has_key_frames = has_key_frames(loader.detector, loader.rate)
        self._camera, self._pace, self._warnings = Camera(), Pace(name), RepeatedWarnings()
        self._next = 0, 0.0
        """The number and the time that the first frame of another stream would get."""

    def of_file(self, path: Path, fps: float | None) -> Feed:
        """The detections of a finished video, at whatever speed they take."""
        stated = read_header(path).fps
        stretch = stated / fps if fps else 1
        with closing(read_frames(path, threads=self.threads, rate=self.rate * stretch)) as frames:
            timed = (frame._replace(time=frame.time * stretch) for frame in sampled(frames, self.rate * stretch))
            yield from self._detected(timed, lambda: fps or stated)

    def of_stream(self, receiver: Receiver) -> Feed:
        """The detections of a stream. After an earlier one, as when a file is rotated, it follows a gap."""
        if self._next[0]:
            self._camera = Camera()
            yield Break.GAP
        with closing(receiver.items()) as items:
            yield from self._detected(self._paced(self._carried_on(items), receiver), lambda: receiver.opened.fps)

    def _carried_on(self, items: Iterable[Frame | Break]) -> Iterator[Frame | Break]:
        """Numbers and times a stream's frames from the end of the last stream."""
        number, start = self._next
        for item in items:
            if isinstance(item, Break):
                yield item
            else:
                frame = item._replace(number=number + item.number, time=round(start + item.time, 6))
                self._next = frame.number + 1, frame.time + 1 / self.rate
                yield frame

    def _paced(self, items: Iterable[Frame | Break], receiver: Receiver) -> Iterator[Frame | Break]:
        """Times the work on each frame, leaves out those that there is no time for, and marks lost footage."""
        work, previous, usual, due = 0.0, None, 0.0, -inf
        for item in items:
            if isinstance(item, Break):
                previous = None if item is Break.GAP else previous
                yield item
                continue
            if previous is not None:
                self._pace.update(work, item.time - previous, receiver.lag)
                if item.time - previous > _JUMP + 2 * usual:
                    _log.warning("%s: %.1f s of footage were lost", self._name, item.time - previous)
                    yield Break.GAP
                usual = item.time - previous
            is_first, previous, work = due == -inf, item.time, 0.0
            if item.time >= due:
                thinning = self._pace.slowdown / (_LONGEST_KEY_GAP if self._has_key_frames else 1)
                due, began = item.time + (thinning - 0.5) / self.rate * (thinning > 1), time.monotonic()
                yield item
                # The first frame also pays for opening the model.
                work = 0.0 if is_first else time.monotonic() - began

    def _detected(self, items: Iterable[Frame | Break], fps: Callable[[], float]) -> Feed:
        schedule, finished, given = self._schedule(), list[DetectedFrame](), -inf
        for item in chain(items, [None]):
            if isinstance(schedule, KeyFrames):
                schedule.gap = min(self._pace.slowdown, _LONGEST_KEY_GAP)
            with opencv_threads(self.threads), self._warnings.once():
                finished += schedule.update(item) if isinstance(item, Frame) else schedule.flush()
                is_due = finished and (not isinstance(item, Frame) or item.time - given >= 0.9 * PERIOD)
                clip = self._clip_of(finished, fps()) if is_due else None
            if clip:
                finished, given = [], float(clip.times[-1])
                yield clip
            if isinstance(item, Break):
                schedule = self._schedule() if item is Break.GAP else schedule
                yield item

    def _schedule(self) -> KeyFrames | _EveryFrame:
        return KeyFrames(self._detector) if self._has_key_frames else _EveryFrame(self._detector)

    def _clip_of(self, finished: Sequence[DetectedFrame], fps: float) -> Clip:
        views, per_frame, colours, _ = zip(*finished, strict=True)
        frames, is_fixed = [view.frame for view in views], self._loader.hints.camera == "fixed"
        if self._on_frame:
            for frame in frames:
                self._on_frame(frame)
        clip = clip_of_frames(self._name, [frame.number for frame in frames], per_frame, colours, fps, views[0].size)
        poses = [
            self._camera.pose(view.image, view.scale, found.boxes, found.scores)
            for view, found, *_ in (() if is_fixed else finished)
        ]
        return replace(
            clip,
            times=np.array([frame.time for frame in frames]),
            camera=np.array(poses) if any(tuple(pose) != (1, 0, 0) for pose in poses) else None,
            camera_mode=self._loader.hints.camera,
            detector_labels=CONTIGUOUS if self._loader.detector is None else (),
        )
