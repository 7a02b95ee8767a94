"""A table of detections with named columns: frame, label, score, a box, and optional ones for the rest of a Clip."""

import logging
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from pysentrack.arrays import Floats, Integers
from pysentrack.clip import COLOUR, Clip
from pysentrack.errors import InputError
from pysentrack.formats import headings
from pysentrack.formats.box_columns import Layout, boxes_in
from pysentrack.formats.cells import Cells, number_in
from pysentrack.formats.contents import LARGEST_SHARE, Contents, Parts, or_ones
from pysentrack.formats.delimited import SEPARATORS, first_row, read_bare, read_cells
from pysentrack.formats.document import Document
from pysentrack.formats.headings import CAMERA, FLOW, FPS, SIZE, SPELLINGS, TIME
from pysentrack.formats.hints import Hints
from pysentrack.formats.video_column import rows_by_video
from pysentrack.validation import Coded, frame_numbers, picture_size

_NEEDED = "frame,label,score,x1,y1,x2,y2, or --columns to name its own"
_MOST_COLUMNS = 1000
"""The highest column number that `--columns` may require of a table with no header."""

_log = logging.getLogger(__name__)


def read(document: Document, hints: Hints) -> Parts:
    if is_by_number(hints):
        first = first_row(document.text)
        least = min(max(int(theirs or 0) for _, theirs in hints.columns), _MOST_COLUMNS)
        numbers = [str(place + 1) for place in range(max(least, len(first.cells) if first else 0))]
        return parts_of(read_bare(document.name, document.text, numbers, least), hints)
    return parts_of(cells_of(document, hints), hints)


def cells_of(document: Document, hints: Hints) -> Cells:
    """The cells of a table that has a header."""
    return read_cells(document.name, document.text, partial(headings.lacking, hints=hints), _NEEDED, SEPARATORS + " ")


def is_by_number(hints: Hints) -> bool:
    """Whether `--columns` gives the frame, and every other column that it names, by number, for a headerless table."""
    chosen = {ours: theirs for ours, theirs in headings.chosen_by(hints).items() if theirs}
    return "frame" in chosen and all(re.fullmatch(r"[0-9]{1,3}", theirs) for theirs in chosen.values())


def parts_of(cells: Cells, hints: Hints) -> Parts:
    """Splits a table of detections into one clip for each video that it names, or else one clip in all."""
    cells, chosen = headings.renamed(cells, hints), headings.chosen_by(hints)
    if (place := cells.find(*SPELLINGS["frame"])) is None:
        raise InputError(
            f"{cells.name} has no column frame; name the one that numbers the frames with --columns frame=NAME or "
            "--frame-column (columns= in Python). supervision writes one if given custom_data={'frame': number}"
        )
    frames = cells.numbers(place, "frame")

    def contents(rows: Integers | None) -> Contents:
        video_cells, numbers = (cells, frames) if rows is None else (cells.rows(rows), frames[rows])
        return _contents(video_cells, frame_numbers(numbers, video_cells.where), hints, chosen)

    videos = rows_by_video(cells, frames, chosen)
    return {video: partial(contents, rows) for video, rows in videos.items()} or {"": partial(contents, None)}


def _contents(cells: Cells, frames: Integers, hints: Hints, chosen: Collection[str]) -> Contents:
    boxes = boxes_in(cells, chosen)
    corners, scores = boxes.corners(cells), _numbers(cells, *SPELLINGS["score"])
    if scores is None and "score" not in chosen:
        _warn_of_unknown_scores(cells, boxes.places)
    # A row with only a frame number marks a frame that has no detections.
    is_empty = np.isnan(corners[:, 0]) if scores is None else np.isnan(corners[:, 0]) & np.isnan(scores)
    is_empty[is_empty] = np.isnan(boxes.numbers[is_empty]).all(axis=1)
    rows = np.flatnonzero(~is_empty) if is_empty.any() else slice(None)
    box_cells = cells if isinstance(rows, slice) else cells.rows(rows)
    fps, size = _clip_constants(cells, (FPS,)), _clip_constants(cells, SIZE)
    labels = _labels(box_cells, has_names=hints.names is not None)
    if labels is None and "label" not in chosen:
        _point_out_unknown_labels(box_cells, boxes.places, hints)
    return Contents(
        frame=frames[rows].astype(float),
        label=labels,
        score=np.ones(len(box_cells)) if scores is None else or_ones(scores[rows]),
        boxes=corners[rows],
        where=box_cells.where,
        ids=_ids(box_cells),
        id_names=_id_names(box_cells),
        flow=_column_group(box_cells, FLOW),
        columns=_further_columns(box_cells, boxes.places),
        frames=frames[is_empty],
        fps=fps[0] if fps else None,
        size=picture_size((int(size[0]), int(size[1])), cells.name) if size else None,
        in_shares=bool(len(box_cells)) and not ((corners > LARGEST_SHARE).any() or (corners < -LARGEST_SHARE).any()),
        in_sizes=boxes.layout == Layout.CORNER_AND_SIZE and not {"w", "width", "ltwh"} & set(chosen),
        finish=partial(_with_frame_columns, cells=cells, frames=frames),
    )


def _numbers(cells: Cells, *spellings: str) -> Floats | None:
    place = cells.find(*spellings)
    return None if place is None else cells.numbers(place, spellings[0])


def _further_columns(cells: Cells, box_places: Collection[int]) -> dict[str, Floats]:
    """The table's extra columns by name: the colour columns, and every other column that holds only numbers."""
    columns = {name: values for name in COLOUR if (values := _numbers(cells, name)) is not None}
    for name, place in headings.further(cells).items():
        # Check the first rows before parsing, since it is slow to parse a whole column of text as numbers.
        if place not in box_places and all(number_in(text) is not None for text in _head(cells).texts(place).values):
            with suppress(InputError):
                columns[name] = cells.numbers(place)
    return columns


def _head(cells: Cells) -> Cells:
    return cells.rows(np.arange(min(len(cells), 1000)))


def _warn_of_unknown_scores(cells: Cells, box_places: Collection[int]) -> None:
    """Warns if a column looks like scores under an unknown heading, since every box would then get a score of 1."""
    sample = _head(cells)
    for place in set(range(len(cells.header))) - set(box_places):
        values = np.array([number_in(text) for text in sample.texts(place).values if text], float)
        looks_like_scores = ((values >= 0) & (values <= 1)).all() and (values % 1).any()
        if looks_like_scores and cells.header[place] not in (*FLOW, *COLOUR, *CAMERA, TIME):
            _log.warning(
                "%s has no column score, so every box counts as certain; if %s is it, give --columns score=%s",
                *(cells.name, cells.header[place], cells.header[place]),
            )
            return


def _point_out_unknown_labels(cells: Cells, box_places: Collection[int], hints: Hints) -> None:
    """Raises or warns if a column of plain words may be the labels, under an unknown heading."""
    for place in sorted(set(range(len(cells.header))) - set(box_places)):
        words = cells.texts(place).values
        if words and all(re.fullmatch(r"[^\W\d]+([ -][^\W\d]+)*", word) for word in words):
            advice = f"{cells.name} has no column label; if {cells.header[place]} is it, give --columns "
            advice += f"label={cells.header[place]} (columns= in Python)"
            if not hints.names or len(hints.names.words) > 1:
                raise InputError(f"{advice}, and otherwise one name for all its boxes with --names")
            if len(words) > 1:
                _log.warning("%s", advice)
            return


def _labels(cells: Cells, *, has_names: bool) -> Coded | Floats | None:
    """The labels as text, or as class numbers that still need names, or None if the table has neither.

    Numbers in a column headed "label" count as text, unless the user gave names.
    """
    places = (place for group in headings.LABELS if (place := cells.find(*group)) is not None)
    filled = {place: texts for place in places if any((texts := cells.texts(place)).values)}
    for texts in filled.values():
        if np.isnan(_whole_numbers(texts.values)).any():
            return texts
    if not filled:
        return None
    place, texts = next(iter(filled.items()))
    return texts if cells.keys[place] == "label" and not has_names else _whole_numbers(texts.values)[texts.codes]


def _ids(cells: Cells) -> Floats | None:
    place = cells.find(*SPELLINGS["track_id"])
    if place is None:
        return None
    codes, values = cells.texts(place)
    # An "id" that differs in every row is a row number, not a track id.
    if cells.keys[place] == "id" and len(values) == len(cells):
        return None
    is_name = np.array([number_in(value) is None for value in values], bool)
    # Ids such as "p1" are numbered from 1, in the order in which they first come.
    ids = np.where(is_name, np.cumsum(is_name), np.nan) if is_name.any() else _whole_numbers(values)
    return np.asarray(ids[codes], np.float64)


def _id_names(cells: Cells) -> list[str]:
    place = cells.find(*SPELLINGS["track_id"])
    return [] if place is None else [value for value in cells.texts(place).values if number_in(value) is None]


def _whole_numbers(texts: Sequence[str]) -> Floats:
    matches = (re.fullmatch(r"(\d+)([.,]0*)?", text) for text in texts)
    return np.array([float(number[1]) if number else np.nan for number in matches])


def _column_group(cells: Cells, names: tuple[str, ...]) -> Floats | None:
    """Stacks columns that are only meaningful together, such as vx and vy. None if all are absent or empty."""
    columns = {name: _numbers(cells, name) for name in names}
    present = {name: column for name, column in columns.items() if column is not None and not np.isnan(column).all()}
    if present and len(present) < len(names):
        raise InputError(f"{cells.name} has {', '.join(present)}; give all of {', '.join(names)}, or none")
    return np.column_stack([*present.values()]) if present else None


def _clip_constants(cells: Cells, names: tuple[str, ...]) -> list[float]:
    """The values of columns that describe the whole clip, such as its size. All non-empty rows must agree."""
    values = _column_group(cells, names)
    if values is None:
        return []
    is_blank = np.isnan(values).all(axis=1, keepdims=True)
    first = values[np.argmin(is_blank)]
    if (is_wrong := ~is_blank & ((values != first) | ~(first > 0) | ~np.isfinite(first))).any():
        row, place = np.argwhere(is_wrong)[0]
        raise InputError(
            f"{cells.where(row)}: {names[place]} is {values[row, place]:g}; give one number above 0 for the whole "
            "clip, and tell clips apart by a column video"
        )
    return list(map(float, first))


def _with_frame_columns(clip: Clip, cells: Cells, frames: Integers) -> Clip:
    """Adds the table's frame times and camera poses to a clip, if it has them, from each frame's first row."""
    times, camera = _column_group(cells, (TIME,)), _column_group(cells, CAMERA)
    if times is None and camera is None:
        return clip
    first_rows = np.unique(frames, return_index=True)[1]
    if times is not None:
        seconds = times[first_rows, 0]
        if (is_wrong := ~np.isfinite(seconds) | (seconds <= np.append(-np.inf, seconds[:-1]))).any():
            index = np.argmax(is_wrong)
            raise InputError(
                f"{cells.where(first_rows[index])}: {TIME} is {seconds[index]:g}; give seconds that rise with "
                "the frame, or remove the column"
            )
        clip = replace(clip, times=seconds)
    if camera is not None:
        camera = camera[first_rows]
        if (is_wrong := ~np.isfinite(camera).all(axis=1) | (camera[:, 0] <= 0)).any():
            index = np.argmax(is_wrong)
            raise InputError(
                f"{cells.where(first_rows[index])}: {', '.join(CAMERA)} are {camera[index].tolist()}; give a "
                "zoom above 0 and a shift in pixels, or remove the columns"
            )
        clip = replace(clip, camera=camera)
    return clip
