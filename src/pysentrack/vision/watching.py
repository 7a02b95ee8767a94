"""One pass over a video: detections, with the flow and colour of each and the camera's motion."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pysentrack import detections
from pysentrack.clip import Clip
from pysentrack.detections import Floats
from pysentrack.progress import tracked
from pysentrack.vision.colour import colours
from pysentrack.vision.motion import Camera, looks_the_same, mean_flow
from pysentrack.vision.video import Frame, read_frames, read_header

_SOLID = 0.5
_LONGEST_REUSE = 5.0


class Glance(NamedTuple):
    frame: Frame
    neighbour: Frame
    is_new: bool
    """False if it looks like the last one that was."""


def glances(video: Path, rate: float, fps: float | None, threads: int) -> Iterator[Glance]:
    """About `rate` frames a second."""
    header, last = read_header(video), None
    frames = tracked(read_frames(video, threads=threads), f"Detecting in {video.name}", header.frames)
    for frame, neighbour in _sampled(frames, rate * (header.fps / fps if fps else 1)):
        is_new = (
            last is None or frame.time - last.time >= _LONGEST_REUSE or not looks_the_same(last.picture, frame.picture)
        )
        last = frame if is_new else last
        yield Glance(frame, neighbour, is_new)


def watch(video: Path, detector: Callable[[Frame], object], rate: float, fps: float | None, threads: int) -> Clip:
    header, camera = read_header(video), Camera()
    found: list[detections.Detections] = []
    poses: list[Floats] = []
    tints: list[Floats] = []
    numbers, times, flows = [], [], []
    for frame, neighbour, is_new in glances(video, rate, fps, threads):
        if not is_new:
            found.append(found[-1])
            tints.append(tints[-1])
            poses.append(poses[-1])
            flows.append(np.zeros((len(tints[-1]), 2)))
        else:
            found.append(detections.unpack(detector(frame), f"{video}, frame {frame.number}"))
            boxes = np.nan_to_num(found[-1].boxes).clip(0, max(frame.picture.shape))
            boxes[:, 2:] = np.maximum(boxes[:, 2:], boxes[:, :2])
            tints.append(colours(frame.picture, boxes))
            poses.append(camera.pose(frame.picture, boxes[found[-1].scores >= _SOLID]))
            flows.append(mean_flow(frame.picture, neighbour.picture, boxes) * (neighbour.number - frame.number))
        numbers.append(frame.number)
        times.append(frame.time)

    counts = [len(one.scores) for one in found]
    boxes, scores, labels = detections.join(found)
    frame_of, pose = np.repeat(numbers, counts), np.array(poses)
    hue, saturation, brightness = np.concatenate(tints).T
    clip = Clip.from_rows(
        frame_of,
        labels,
        scores,
        boxes,
        fps=numbers[-1] / times[-1]
        if numbers[-1] and not _is_steady(numbers[-1], times[-1], header.fps)
        else header.fps,
        size=frame.picture.shape[1::-1],
        name=str(video),
        frames=numbers,
        where=lambda row: f"{video}, frame {frame_of[row]}",
        flow=np.concatenate(flows) - _background_flow(pose, numbers, counts, boxes),
        hue=hue,
        saturation=saturation,
        brightness=brightness,
    )
    moves = bool((pose != pose[0]).any())
    clip = replace(clip, times=np.array(times), camera=pose if moves else None, video=video.absolute())
    return clip.retimed(fps) if fps else clip


def _is_steady(number: int, time: float, fps: float) -> bool:
    """Whether a frame came when the header's rate says."""
    return abs(number - time * fps) <= 1


def _sampled(frames: Iterable[Frame], rate: float) -> Iterator[tuple[Frame, Frame]]:
    """Frames with the one after each, or before the last, since flow is unreliable across a longer stride."""
    due, before = 0.0, None
    for frame, after in pairwise(chain(frames, [None])):
        assert frame is not None
        # The frame nearest to when one is due, and the last.
        if after is None or (frame.time + after.time) / 2 > due:
            yield frame, after or before or frame
            due = frame.time + 1 / rate
        before = frame


def _background_flow(poses: Floats, numbers: list[int], counts: list[int], boxes: Floats) -> Floats:
    """(N, 2) how fast the background moves behind each box, in pixels a frame."""
    if len(numbers) < 2:
        return np.zeros((len(boxes), 2))
    pose, change = (np.repeat(one, counts, axis=0) for one in (poses, np.gradient(poses, numbers, axis=0)))
    return -(change[:, :1] * (boxes[:, :2] + boxes[:, 2:]) / 2 + change[:, 1:]) / pose[:, :1]
