"""Pairs a detections file with its footage, to add frame times, optical flow, colour and camera motion."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pysentrack.clip import COLOUR, Clip
from pysentrack.errors import InputError
from pysentrack.formats.hints import VideoFacts
from pysentrack.system.progress import tracked
from pysentrack.vision import cache
from pysentrack.vision.changes import View
from pysentrack.vision.colour import colours
from pysentrack.vision.flow import against_background, flow_of_boxes, with_neighbours
from pysentrack.vision.motion import Camera
from pysentrack.vision.seeking import Seeker
from pysentrack.vision.video import Header, opencv_threads, rate_of, read_frames, read_header, stored_size

_OUTSIDE_SHARE = 0.05
"""The largest fraction of the boxes that may lie wholly beyond the picture's right or bottom edge."""


def footage_of(video: Path) -> VideoFacts:
    header = read_header(video)
    return VideoFacts(_shown_size(video), stored_size(video), header.fps, header.frames)


def _shown_size(video: Path) -> tuple[int, int]:
    height, width = next(read_frames(video, threads=1)).picture.shape[:2]
    return width, height


def paired(clip: Clip, video: Path, threads: int, *, keeps_times: bool) -> Clip:
    """Adds flow, colour and camera motion from `video`, whose resolution may differ from that of the detections.

    The video's frame times and rate replace the clip's, unless `keeps_times` is set. The measurements are cached.
    """
    width, height = clip.extent()
    if len(clip.scores) and (clip.boxes[:, :2] >= (width, height)).any(axis=1).mean() > _OUTSIDE_SHARE:
        raise InputError(
            f"many boxes of {clip.name} lie outside {width}x{height}; if they were found in a larger copy of {video}, "
            "give its size with --size (size= in Python)"
        )
    if not len(clip.frames):
        return replace(clip, video=video.absolute())
    header = read_header(video)
    # If the last frame's number equals the video's frame count, the file must number its frames from 1.
    if clip.frames[0] > 0 and clip.frames[-1] == header.frames:
        clip = replace(clip, first_frame=1)
    arrays = (clip.frames - clip.first_frame, clip.offsets, clip.boxes, clip.scores)
    key = cache.key([video], clip.size, cache.digests(*arrays))
    if not (measured := cache.read("pairs", key)):
        with opencv_threads(threads):
            cache.write("pairs", key, measured := _measured(clip, video, header, threads))
    timing = {"times": clip.times, "fps": clip.fps} if keeps_times else {"fps": float(measured["fps"])}
    columns = dict(clip.columns)
    for name in COLOUR:
        colour = measured.pop(name)
        columns[name] = np.where(np.isnan(colour), columns.get(name, np.nan), colour).astype(colour.dtype)
    return replace(clip, **(measured | timing), columns=columns, video=video.absolute())


def _measured(clip: Clip, video: Path, header: Header, threads: int) -> dict[str, Any]:
    """Decodes the video and measures the clip's boxes in it. Distances are returned in the clip's own pixels."""
    numbers, camera = clip.frames - clip.first_frame, Camera()
    times, poses = np.zeros(len(numbers)), np.zeros((len(numbers), 3))
    flow, hsv = np.zeros((len(clip.boxes), 2)), np.zeros((len(clip.boxes), 3))
    index_of_number = {number: index for index, number in enumerate(numbers.tolist())}
    scale = np.divide(_shown_size(video), clip.extent())
    boxes = clip.boxes * np.tile(scale, 2)

    start = next(read_frames(video, threads=1)).time
    seeker = Seeker(video)
    frames = tracked(seeker.frames_from(0, threads), f"Measuring boxes in {video.name}", header.frames)
    for frame, neighbour in with_neighbours(frames, numbers[-1]):
        if (index := index_of_number.get(frame.number)) is not None:
            rows = slice(*clip.offsets[index : index + 2])
            view = View.of(frame)
            times[index], poses[index] = frame.time, camera.pose(view.image, view.scale, boxes[rows], clip.scores[rows])
            flow[rows], hsv[rows] = flow_of_boxes(frame, neighbour, boxes[rows]), colours(frame.picture, boxes[rows])
    if frame.number < numbers[-1]:
        raise InputError(
            f"{clip.name} goes up to frame {clip.frames[-1]:,}, but {video} ends at "
            f"{frame.number + clip.first_frame:,}; give the footage that was detected in"
        )
    seeker.keep()
    moved = poses / (1, *scale) if np.ptp(poses, axis=0).any() else None
    measured = {"times": times, "fps": rate_of(header, start, frame), **dict(zip(COLOUR, hsv.T, strict=True))}
    measured["flow"] = against_background(flow / scale, replace(clip, camera=moved))
    return measured if moved is None else measured | {"camera": moved}
