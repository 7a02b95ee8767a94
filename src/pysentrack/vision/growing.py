"""Resumes detection in a video that is still being recorded, from near where the last pass ended.

A file has grown if it begins with the very bytes that it had. That is so of MPEG-TS, fragmented MP4, and Matroska while
it is being written. The result is the same as that of one pass over the whole file.
"""

from pathlib import Path
from typing import Any

import numpy as np

from pysentrack.clip import COLOUR, Clip
from pysentrack.system.stamps import Snapshot
from pysentrack.validation import Detections
from pysentrack.vision import cache
from pysentrack.vision.detect import Pass
from pysentrack.vision.motion import Camera
from pysentrack.vision.seeking import Seeker

_UNFINISHED = 2.0
"""Seconds at the end of a recording whose frames may be incomplete, or may yet have others put before them."""


def keep_place(key: str, done: Pass, snapshot: Snapshot, clip_key: str) -> None:
    """Stores where a later pass may take up this one. The boxes until there are in the clip under `clip_key`."""
    starts = [
        (count, camera) for count, camera in done.chunk_starts if done.times[count] < done.times[-1] - _UNFINISHED
    ]
    if not starts or not starts[-1][0]:
        return
    count, camera = starts[-1]
    arrays = {
        **snapshot._asdict(),
        **{f"camera_{name}": array for name, array in camera.state().items()},
        "clip_key": clip_key,
        "next_frame": done.numbers[count],
        "times": done.times[:count],
        "poses": done.poses[:count],
        "bookmarks": done.seeker.table(done.numbers[count]),
    }
    cache.write("places", key, arrays)


def earlier_pass(key: str, video: Path) -> Pass | None:
    """The pass that `keep_place` stored, if the video has only grown since."""
    stored = cache.read("places", key)
    if not stored or not Snapshot(int(stored["size"]), str(stored["digest"])).begins(video):
        return None
    if not (clip := cache.fetch(str(stored["clip_key"]), video)):
        return None
    count = len(stored["times"])
    camera = {name.removeprefix("camera_"): array for name, array in stored.items() if name.startswith("camera_")}
    return Pass(
        Seeker(video, stored["bookmarks"]),
        next_frame=int(stored["next_frame"]),
        numbers=clip.frames[:count].tolist(),
        times=stored["times"].tolist(),
        poses=list(stored["poses"]),
        camera=Camera.from_state(camera),
        **_boxes_of(clip, count),
    )


def _boxes_of(clip: Clip, count: int) -> dict[str, Any]:
    """The detections and the colours of each of a clip's first frames."""
    colours = np.column_stack([clip.columns.get(name, np.full(len(clip.scores), np.nan)) for name in COLOUR])
    columns = clip.boxes, clip.scores, np.array(clip.labels, object)[clip.classes], colours
    *detections, own_colours = (np.split(column, clip.offsets[1 : count + 1])[:-1] for column in columns)
    return {"per_frame": list(map(Detections, *detections)), "colours": own_colours}
