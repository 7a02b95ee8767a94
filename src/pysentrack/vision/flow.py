"""Each box's mean optical flow. It costs a pass over the video, so it is measured only when a word reads it."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, takewhile

import numpy as np

from pysentrack.arrays import Floats
from pysentrack.clip import Clip
from pysentrack.system.progress import tracked
from pysentrack.vision import cache
from pysentrack.vision.motion import mean_flow
from pysentrack.vision.video import Frame, opencv_threads, read_frames


def measured_flow(clip: Clip, threads: int) -> Floats:
    """(N, 2) as in `Clip.flow`, for a clip that was detected in its own video. The result is cached."""
    assert clip.video
    key = cache.key([clip.video], cache.digests(clip.frames, clip.offsets, clip.boxes))
    if not (stored := cache.read("flow", key)):
        flow, index_of = np.full((len(clip.boxes), 2), np.nan), {int(n): index for index, n in enumerate(clip.frames)}
        frames = tracked(
            read_frames(clip.video, threads=threads), f"Measuring flow in {clip.video.name}", max(index_of)
        )
        with opencv_threads(threads):
            for frame, neighbour in with_neighbours(frames, max(index_of)):
                if (index := index_of.get(frame.number)) is not None:
                    rows = slice(*clip.offsets[index : index + 2])
                    flow[rows] = flow_of_boxes(frame, neighbour, clip.boxes[rows])
        cache.write("flow", key, stored := {"flow": flow})
    return against_background(stored["flow"], clip)


def with_neighbours(frames: Iterable[Frame], last_number: int) -> Iterator[tuple[Frame, Frame]]:
    """Yields each frame up to `last_number` with the next one, or the video's last with the one before."""
    before = None
    for frame, after in takewhile(
        lambda pair: pair[0] and pair[0].number <= last_number, pairwise(chain(frames, [None]))
    ):
        assert frame is not None
        yield frame, after or before or frame
        before = frame


def flow_of_boxes(frame: Frame, neighbour: Frame, boxes: Floats) -> Floats:
    """(N, 2) pixels a frame. It is measured between adjacent frames, since it is unreliable across a longer gap."""
    return mean_flow(frame.picture, neighbour.picture, boxes) * (neighbour.number - frame.number)


def against_background(flow: Floats, clip: Clip) -> Floats:
    """Takes the motion of the clip's camera out of the flow of its boxes."""
    if clip.camera is None or len(clip.frames) < 2:
        return flow
    pose, change = (
        np.repeat(per_frame, np.diff(clip.offsets), axis=0)
        for per_frame in (clip.camera, np.gradient(clip.camera, clip.frames, axis=0))
    )
    return np.asarray(
        flow + (change[:, :1] * (clip.boxes[:, :2] + clip.boxes[:, 2:]) / 2 + change[:, 1:]) / pose[:, :1]
    )
