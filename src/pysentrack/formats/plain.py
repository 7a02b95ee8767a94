"""The plain detections CSV: frame,label,score,x1,y1,x2,y2, and optional columns for the rest of a Clip."""

import csv
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from pysentrack.clip import Clip
from pysentrack.detections import Floats, frame_numbers, frame_rate
from pysentrack.errors import InputError
from pysentrack.files import replacing
from pysentrack.formats.table import Column, Table, as_text, read_table

_CORNERS = ("x1", "y1", "x2", "y2")
_FLOW = ("vx", "vy")
_COLOUR = ("hue", "saturation", "brightness")
_CAMERA = ("camera_zoom", "camera_x", "camera_y")
# Prefixed, because another program's "time", "fps" or "width" may be a date, its own speed or a box's.
_TIME, _FPS, _SIZE = "video_time", "video_fps", ("video_width", "video_height")

_COLUMNS = (
    Column("frame", ("frame_index", "frame_idx", "frame_id", "frame_number", "frame_no"), numeric=True),
    Column("label", ("class_name", "class", "category", "name", "class_id")),
    Column("score", ("confidence", "conf"), numeric=True),
    Column("x1", ("xmin", "left"), numeric=True),
    Column("y1", ("ymin", "top"), numeric=True),
    Column("x2", ("xmax", "right"), numeric=True),
    Column("y2", ("ymax", "bottom"), numeric=True),
    *(Column(name, numeric=True, required=False) for name in (*_FLOW, *_COLOUR, *_CAMERA, _TIME, _FPS, *_SIZE)),
)


def read_csv(path: Path, *, fps: float | None = None, size: tuple[int, int] | None = None) -> Clip:
    """`fps` and `size` supply or overrule the file's. A row with only a frame says that it held nothing."""
    table = read_table(path, _COLUMNS)
    frame = frame_numbers(table.numbers["frame"], table.where)
    label = np.array(table.texts["label"], dtype=object)
    score_and_box = np.column_stack([table.numbers[name] for name in ("score", *_CORNERS)])
    rows = np.flatnonzero((label != "") | ~np.isnan(score_and_box).all(axis=1))
    flow, stated_fps, stated_size = _together(table, _FLOW), _stated(table, (_FPS,)), _stated(table, _SIZE)
    if size is None and stated_size:
        size = int(stated_size[0]), int(stated_size[1])
    colour = {name: table.numbers[name][rows] for name in _COLOUR if name in table.numbers}
    clip = Clip.from_rows(
        frame[rows],
        label[rows],
        score_and_box[rows, 0],
        score_and_box[rows, 1:],
        fps=frame_rate(stated_fps[0] if stated_fps else fps, str(path)),
        size=size,
        name=str(path),
        frames=np.unique(frame),
        where=lambda row: table.where(rows[row]),
        flow=None if flow is None else flow[rows],
        **colour,
    )
    clip = _with_frame_columns(clip, table)
    return clip if fps is None else clip.retimed(fps)


def _together(table: Table, names: tuple[str, ...]) -> Floats | None:
    """Columns that mean something only as a set; None if the file lacks them or left them empty."""
    present = [name for name in names if name in table.numbers and not np.isnan(table.numbers[name]).all()]
    if present and len(present) < len(names):
        raise InputError(f"{table.path} has {', '.join(present)}; give all of {', '.join(names)}, or none")
    return np.column_stack([table.numbers[name] for name in names]) if present else None


def _stated(table: Table, names: tuple[str, ...]) -> list[float]:
    """A fact about the whole clip, which any of the rows may state."""
    values = _together(table, names)
    if values is None:
        return []
    rows = np.flatnonzero(~np.isnan(values).all(axis=1))
    sound = (values[rows] == values[rows[0]]) & (values[rows] > 0) & np.isfinite(values[rows])
    for row, place in np.argwhere(~sound):
        raise InputError(
            f"{table.where(rows[row])}: {names[place]} is {values[rows[row], place]:g}; give one number "
            "above 0 for the whole file, and each clip a file of its own"
        )
    return [float(value) for value in values[rows[0]]]


def _with_frame_columns(clip: Clip, table: Table) -> Clip:
    _, firsts = np.unique(table.numbers["frame"], return_index=True)
    if (times := _together(table, (_TIME,))) is not None:
        seconds = times[firsts, 0]
        for index in np.flatnonzero(~np.isfinite(seconds) | (seconds <= np.append(-np.inf, seconds[:-1]))):
            raise InputError(
                f"{table.where(firsts[index])}: {_TIME} is {seconds[index]:g}; give seconds that rise with "
                "the frame, or remove the column"
            )
        clip = replace(clip, times=seconds)
    if (camera := _together(table, _CAMERA)) is not None:
        camera = camera[firsts]
        for index in np.flatnonzero(~np.isfinite(camera).all(axis=1) | (camera[:, 0] <= 0)):
            raise InputError(
                f"{table.where(firsts[index])}: {', '.join(_CAMERA)} are {camera[index].tolist()}; give a "
                "zoom above 0 and a shift in pixels, or remove the columns"
            )
        clip = replace(clip, camera=camera)
    return clip


def write_csv(clip: Clip, path: str | os.PathLike[str]) -> None:
    """Writes all that `read_csv` needs to make the same clip again, but for the video's path."""
    of_box = {"score": clip.scores} | dict(zip(_CORNERS, clip.boxes.T, strict=True))
    if clip.flow is not None:
        of_box |= zip(_FLOW, clip.flow.T, strict=True)
    of_box |= {name: values for name in _COLOUR if (values := getattr(clip, name)) is not None}
    of_frame = {_TIME: clip.times}
    if clip.camera is not None:
        of_frame |= zip(_CAMERA, clip.camera.T, strict=True)
    of_clip: dict[str, float] = {_FPS: clip.fps} | dict(zip(_SIZE, clip.size or (), strict=False))

    labels = [as_text(label) for label in clip.labels]
    box_cells, frame_cells = np.column_stack([*of_box.values()]), np.column_stack([*of_frame.values()])
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["frame", "label", *of_box, *of_frame, *of_clip])
        for index, frame in enumerate(clip.frames):
            shared = [*_cells(frame_cells[index]), *of_clip.values()]
            rows = range(clip.offsets[index], clip.offsets[index + 1])
            found = [[labels[clip.classes[row]], *_cells(box_cells[row])] for row in rows]
            writer.writerows([frame, *cells, *shared] for cells in found or [[None] * (1 + len(of_box))])


def _cells(values: Floats) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]
