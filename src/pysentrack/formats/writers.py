"""Clips and matches, written for other programs: the detections CSV, MOTChallenge's text and supervision's objects."""

import csv
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from pysentrack.arrays import Floats
from pysentrack.clip import Clip
from pysentrack.formats.cells import as_text
from pysentrack.formats.headings import CAMERA, FLOW, FPS, SIZE, TIME
from pysentrack.match import Match, identified
from pysentrack.system.files import PathLike
from pysentrack.system.outputs import Kind, replacing

if TYPE_CHECKING:
    from supervision import Detections

DETECTIONS = Kind("a table of detections", head=rb"frame,label,score,x1,y1,x2,y2,[^\n]*video_time,[^\n]*video_fps")
MOT_TRACKS = Kind("a file of MOT tracks", head=rb"\d+,\d+(,-?\d+\.\d\d){4},[01]\.\d{4},-1,-1,-1\n")


def write_csv(clip: Clip, path: PathLike) -> None:
    """Writes a clip as a detections CSV, from which `load` restores everything but the video's path.

    >>> write_csv(pst.load("hall.mp4"), "hall.csv")
    """
    box_columns = {"score": clip.scores} | dict(zip(("x1", "y1", "x2", "y2"), clip.boxes.T, strict=True))
    if clip.optical_flow is not None:
        box_columns |= zip(FLOW, clip.optical_flow.T, strict=True)
    box_columns |= clip.columns
    if clip.ids is not None:
        box_columns["track_id"] = np.where(clip.ids < 0, np.nan, clip.ids)
    frame_columns = {TIME: clip.times}
    if clip.camera is not None:
        frame_columns |= zip(CAMERA, clip.camera.T, strict=True)
    clip_columns: dict[str, float] = {FPS: clip.fps} | dict(zip(SIZE, clip.size or (), strict=False))

    labels = [as_text(label) for label in clip.labels]
    box_cells, frame_cells = np.column_stack([*box_columns.values()]), np.column_stack([*frame_columns.values()])
    with replacing(path, DETECTIONS) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["frame", "label", *box_columns, *frame_columns, *clip_columns])
        for index, frame in enumerate(clip.frames):
            shared = [*_cells(frame_cells[index]), *clip_columns.values()]
            rows = range(clip.offsets[index], clip.offsets[index + 1])
            box_rows = [[labels[clip.classes[row]], *_cells(box_cells[row])] for row in rows]
            writer.writerows([frame, *cells, *shared] for cells in box_rows or [[None] * (1 + len(box_columns))])


def _cells(values: Floats) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]


def write_mot(clip: Clip, matches: Match | Iterable[Match], path: PathLike) -> None:
    """Writes the participants' tracks in MOTChallenge's format, in which frames, ids and pixels count from 1.

    The input's own track ids are kept, except that 0 becomes the highest id plus one.

    >>> write_mot(clip, pst.search(clip, "Someone picked up a bag"), "hits.txt")
    """
    points = identified(matches)
    spare_id = 1 + max((point.track_id or 0 for point in points), default=0)
    with replacing(path, MOT_TRACKS) as scratch, scratch.open("w", encoding="ascii", newline="") as file:
        for point in points:
            left, top, right, bottom = point.box
            box = ",".join(f"{value:.2f}" for value in (left + 1, top + 1, right - left, bottom - top))
            frame = point.frame - clip.first_frame + 1
            file.write(f"{frame},{point.track_id or spare_id},{box},{point.score:.4f},-1,-1,-1\n")


def to_supervision(matches: Match | Iterable[Match]) -> dict[int, "Detections"]:
    """The participants' boxes, as a `supervision.Detections` for each frame's number. It needs that package.

    >>> to_supervision(pst.track(clip, "Someone picked up a bag"))[25].xyxy
    """
    from supervision import Detections

    points, frames = identified(matches), {}
    labels = sorted({point.label for point in points})
    for frame, in_frame in groupby(points, lambda point: point.frame):
        _, _, boxes, names, scores, ids = map(np.array, zip(*in_frame, strict=True))
        frames[frame] = Detections(
            boxes,
            confidence=scores,
            class_id=np.searchsorted(labels, names),
            tracker_id=ids,
            data={"class_name": names},
        )
    return frames
