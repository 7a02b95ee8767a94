"""One pass over a video: detections, with the colour of each and the camera's motion."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from pysentrack import validation
from pysentrack.arrays import Floats
from pysentrack.clip import COLOUR, Clip
from pysentrack.system.progress import tracked
from pysentrack.vision.carrying import DetectedFrame
from pysentrack.vision.changes import View
from pysentrack.vision.chunks import chunk_of
from pysentrack.vision.key_frames import SizedDetector
from pysentrack.vision.motion import Camera
from pysentrack.vision.preprocessing import SHORT_SIDE
from pysentrack.vision.seeking import Seeker
from pysentrack.vision.video import Frame, damage_of, rate_of, read_header, sampled

Schedule = Callable[[Iterable[Frame]], Iterator[DetectedFrame]]
"""From a run of frames to the same frames with their detections, such as `KeyFrames.run`."""

USUAL_RATE = 10.0
"""The frames a second that get boxes, unless the user says otherwise. It is the rate at which a search steps."""
_LONGEST_REUSE = 5.0
"""Seconds for which `on_every_frame` may reuse detections while the picture does not change."""
_READ_AHEAD = 12
"""The sampled frames that are decoded while the detector runs: a little more than those between two key frames."""


def on_every_frame(detector: SizedDetector, frames: Iterable[Frame]) -> Iterator[DetectedFrame]:
    """Runs the detector on each frame, unless it looks like the last one that the detector was run on."""
    last = None
    for view in map(View.of, frames):
        if (
            last is None
            or view.frame.time - last.view.frame.time >= _LONGEST_REUSE
            or view.changes_from(last.view).any()
        ):
            last = DetectedFrame.of(view, detector(view.frame, SHORT_SIDE), SHORT_SIDE)
        yield last._replace(view=view)


@dataclass
class Pass:
    """What a pass over a video has found so far, with an item in each list for each sampled frame."""

    seeker: Seeker
    next_frame: int = 0
    """The frame at which the pass begins or is resumed. It is the first of a chunk."""
    numbers: list[int] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    poses: list[Floats] = field(default_factory=list)
    per_frame: list[validation.Detections] = field(default_factory=list)
    colours: list[Floats] = field(default_factory=list)
    camera: Camera = field(default_factory=Camera)
    chunk_starts: deque[tuple[int, Camera]] = field(default_factory=lambda: deque(maxlen=2))
    """For the last chunks, how many sampled frames came before each, and the camera as it then was."""


def detect_in_video(done: Pass, schedule: Schedule, rate: float, fps: float | None, threads: int) -> Clip:
    """Finishes a pass, and gives a clip with boxes, colours and the camera's pose for about `rate` frames a second.

    `fps`, if given, overrides the video's frame rate.
    """
    video, numbers, times, poses, per_frame = done.seeker.video, done.numbers, done.times, done.poses, done.per_frame
    header = read_header(video)
    with closing(sampled_frames(done.seeker, rate, fps, threads, done.next_frame)) as frames:
        # The schedule starts afresh in each chunk, so that a worker that has only that chunk makes the same choices.
        for _, run in groupby(frames, chunk_of):
            done.chunk_starts.append((len(numbers), copy(done.camera)))
            posed = None
            for view, detections, colours, _ in schedule(run):
                last = view.frame._replace(time=round(view.frame.time * fps / header.fps, 6)) if fps else view.frame
                numbers.append(last.number)
                times.append(last.time)
                if posed is None or view.changes_from(posed).any():
                    posed, pose = view, done.camera.pose(view.image, view.scale, detections.boxes, detections.scores)
                poses.append(pose)
                done.colours.append(colours)
                per_frame.append(detections)
    clip = clip_of_frames(str(video), numbers, per_frame, done.colours, rate_of(header, times[0], last), view.size)
    clip = replace(
        clip,
        times=np.array(times),
        camera=np.array(poses) if np.ptp(poses, axis=0).any() else None,
        video=video.absolute(),
        damage=damage_of(video, last),
    )
    return clip.retimed(fps) if fps else clip


def clip_of_frames(
    name: str,
    numbers: Sequence[int],
    per_frame: Sequence[validation.Detections],
    colours: Sequence[Floats],
    fps: float,
    size: tuple[int, int],
) -> Clip:
    """A clip from some frames' numbers, with each frame's detections and the colours of their boxes."""
    boxes, scores, labels = validation.join(per_frame)
    frame_of = np.repeat(numbers, [len(detections.scores) for detections in per_frame])
    return Clip.from_rows(
        frame_of,
        labels,
        scores,
        boxes,
        fps=fps,
        size=size,
        name=name,
        frames=numbers,
        where=lambda row: f"{name}, frame {frame_of[row]}",
        columns=dict(zip(COLOUR, np.concatenate(colours).T, strict=True)),
    )


def sampled_frames(
    seeker: Seeker, rate: float, fps: float | None, threads: int, first: int = 0
) -> Generator[Frame, None, None]:
    """Yields about `rate` frames for each second from the frame `first` on, timed by `fps` if that is given.

    With more than one thread, the next frames are decoded while the caller works.
    """
    header = read_header(seeker.video)
    stretch = header.fps / fps if fps else 1
    frames = sampled(seeker.frames_from(first, threads, rate * stretch), rate * stretch)
    timed = (frame._replace(time=frame.time * stretch) for frame in frames)
    total = header.frames and (header.frames - first) // max(round(header.fps / stretch / rate), 1)
    yield from tracked(_read_ahead(timed) if threads > 1 else timed, f"Detecting in {seeker.video.name}", total)


def _read_ahead(frames: Iterator[Frame]) -> Iterator[Frame]:
    decoder = ThreadPoolExecutor(1)
    try:
        coming = deque(decoder.submit(next, frames, None) for _ in range(_READ_AHEAD))
        while frame := coming.popleft().result():
            coming.append(decoder.submit(next, frames, None))
            yield frame
    finally:
        decoder.shutdown(cancel_futures=True)
