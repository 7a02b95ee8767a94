"""The plain detections CSV: frame,label,score,x1,y1,x2,y2, and optional columns for the rest of a Clip."""

import csv
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysentrack.clip import Clip
from pysentrack.detections import Floats, frame_numbers, picture_size
from pysentrack.errors import InputError
from pysentrack.files import PathLike, replacing
from pysentrack.formats.contents import LARGEST_SHARE, Contents, from_centre, from_corner
from pysentrack.formats.delimited import read_table
from pysentrack.formats.hints import Hints
from pysentrack.formats.table import Column, Table, as_text

_CORNERS = ("x1", "y1", "x2", "y2")
_FLOW = ("vx", "vy")
_COLOUR = ("hue", "saturation", "brightness")
_CAMERA = ("camera_zoom", "camera_x", "camera_y")
# Prefixed, because another program's "time", "fps" or "width" may be a date, its own speed or a box's.
_TIME, _FPS, _SIZE = "video_time", "video_fps", ("video_width", "video_height")

_FRAMES = ("frame_index", "frame_idx", "frame_id", "frame_number", "frame_no", "frame_num", "frame_nr")
# A file may have several, and the first that holds words is the label.
_LABELS = (
    Column("label", required=False),
    Column("class_name", ("category_name", "label_name", "object_name"), required=False),
    Column("class", ("category", "cls", "type", "object"), required=False),
    Column("name", required=False),
    Column("class_id", ("category_id", "label_id"), required=False),
)
_CENTRES = ("cx", "xc", "xcenter", "xcentre", "centerx", "centrex")
_LEFTS = ("xmin", "left", "xtl", "bbleft", "bboxleft", "bboxx", *_CENTRES, "x")
_TOPS = ("ymin", "top", "ytl", "bbtop", "bboxtop", "bboxy", *(one.replace("x", "y") for one in _CENTRES), "y")
_WIDTHS, _HEIGHTS = (("bb" + side, "bbox" + side, "bbox" + side[0], side[0], side) for side in ("width", "height"))
_COLUMNS = (
    *_LABELS,
    Column("score", ("confidence", "conf", "probability", "prob"), numeric=True),
    Column("x1", _LEFTS, numeric=True),
    Column("y1", _TOPS, numeric=True),
    Column("x2", ("xmax", "right", "xbr", *_WIDTHS), numeric=True),
    Column("y2", ("ymax", "bottom", "ybr", *_HEIGHTS), numeric=True),
    Column("track_id", ("tracker_id", "track", "object_id", "instance_id", "id"), required=False),
    *(Column(name, numeric=True, required=False) for name in (*_FLOW, *_COLOUR, *_CAMERA, _TIME, _FPS, *_SIZE)),
)


def columns(hints: Hints) -> list[Column]:
    return [Column("frame", () if hints.frame_column else _FRAMES, True, False, hints.frame_column), *_COLUMNS]


def read(path: Path, hints: Hints) -> Contents:
    return contents_of(read_table(path, columns(hints)), hints)


def contents_of(whole: Table, hints: Hints) -> Contents:
    """A row with only a frame says that it held nothing."""
    if "frame" not in whole.numbers:
        raise InputError(
            f"{whole.path} has no column {hints.frame_column or 'frame'}; name the one that numbers the frames with "
            "--frame-column (frame_column= in Python). supervision writes one if given custom_data={'frame': number}"
        )
    frames = frame_numbers(whole.column("frame"), whole.where)
    has_box = ~np.isnan(whole.stacked(("score", *_CORNERS))).all(axis=1)
    table = whole if has_box.all() else whole.rows(np.flatnonzero(has_box))
    boxes, fps, size = _boxes(table), _stated(whole, (_FPS,)), _stated(whole, _SIZE)
    return Contents(
        frame=table.column("frame"),
        label=_labels(table, has_names=hints.names is not None),
        score=table.column("score", 1),
        boxes=boxes,
        where=table.where,
        ids=_ids(table),
        measures={"flow": _together(table, _FLOW), **{name: table.column(name) for name in _COLOUR}},
        frames=np.unique(frames),
        fps=fps[0] if fps else None,
        size=picture_size((int(size[0]), int(size[1])), str(table.path)) if size else None,
        in_shares=bool(len(boxes)) and not (np.abs(boxes) > LARGEST_SHARE).any(),
        finish=partial(_with_frame_columns, table=whole),
    )


def _boxes(table: Table) -> Floats:
    left, top, right, bottom = (table.headings[name] for name in _CORNERS)
    is_centre, is_size = left in _CENTRES, right in _WIDTHS
    if is_size != (bottom in _HEIGHTS) or is_centre != (top.replace("y", "x") in _CENTRES) or is_centre > is_size:
        raise InputError(f"{table.path}: {left}, {top}, {right} and {bottom} make no box; give x1,y1,x2,y2 or x,y,w,h")
    boxes = table.stacked(_CORNERS)
    return (from_centre if is_centre else from_corner)(boxes, table.where) if is_size else boxes


def _labels(table: Table, *, has_names: bool) -> NDArray[Any] | None:
    """Numbers need names, unless their column is called label."""
    filled = {one.name: own for one in _LABELS if any(own := table.texts.get(one.name, []))}
    numbers = {name: _whole_numbers(own) for name, own in filled.items()}
    words = [name for name in filled if np.isnan(numbers[name]).any()]
    if not words and "label" in filled and not has_names:
        words = ["label"]
    return np.array(filled[words[0]], object) if words else next(iter(numbers.values()), None)


def _ids(table: Table) -> Floats | None:
    """Less a column that only numbers the rows."""
    cells = table.texts.get("track_id", [])
    return (
        None
        if not cells or (table.headings["track_id"] == "id" and len(set(cells)) == len(cells))
        else _whole_numbers(cells)
    )


def _whole_numbers(cells: list[str]) -> Floats:
    found = {cell: float(own[1]) if (own := re.fullmatch(r"(\d+)([.,]0*)?", cell)) else np.nan for cell in set(cells)}
    return np.fromiter(map(found.__getitem__, cells), float, len(cells))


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


def write_csv(clip: Clip, path: PathLike) -> None:
    """Writes all that `load` needs to make the same clip again, but for the video's path."""
    of_box = {"score": clip.scores} | dict(zip(_CORNERS, clip.boxes.T, strict=True))
    if clip.flow is not None:
        of_box |= zip(_FLOW, clip.flow.T, strict=True)
    of_box |= {name: values for name in _COLOUR if (values := getattr(clip, name)) is not None}
    if clip.ids is not None:
        of_box["track_id"] = np.where(clip.ids < 0, np.nan, clip.ids)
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
