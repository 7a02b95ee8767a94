"""Finds the columns of a table that hold its boxes, and their layout: corners, corner and size, or centre and size."""

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Floats
from pysentrack.errors import InputError
from pysentrack.formats.cells import Cells, key_of, number_in
from pysentrack.formats.geometry import enclosing, from_centre, from_corner


class Layout(Enum):
    """What a box's four numbers are."""

    CORNERS = auto()
    CORNER_AND_SIZE = auto()
    CENTRE_AND_SIZE = auto()


def _pairs(spellings: str) -> list[tuple[str, str]]:
    """Expands spellings into (x heading, y heading) pairs, with every usual prefix and unit suffix.

    A spelling is a pair such as "left/top", or an x heading such as "xmin" from which the y heading is derived.
    """
    pairs = [
        tuple(pair.split("/"))
        if "/" in pair
        else (pair, pair.replace("x", "y", 1) if pair[0] == "x" else pair[:-1] + "y")
        for pair in spellings.split()
    ]
    return [
        (prefix + x + unit, prefix + y + unit)
        for unit in ("", "px", "pixels", "n", "norm", "normalized", "normalised", "rel")
        for prefix in ("bbox", "box", "bb", "boundingbox", "rect", "")
        for x, y in pairs
    ]


_TOP_LEFT = _pairs("x1 xmin minx left/top xtl tlx topleftx xleft/ytop leftx/topy startx xstart x0")
_BOTTOM_RIGHT = _pairs("x2 xmax maxx right/bottom xbr brx bottomrightx xright/ybottom rightx/bottomy endx xend")
_CENTRE = _pairs("cx xc xcenter xcentre centerx centrex xmid midx centroidx xcentroid")
_PLAIN = _pairs("x")
_SIZE = _pairs("w/h width/height")
_IN_ONE_CELL: dict[str, Layout | None] = {
    **dict.fromkeys(("xyxy", "xyxyn", "ltrb", "tlbr", "x1y1x2y2"), Layout.CORNERS),
    **dict.fromkeys(("ltwh", "tlwh", "xywh"), Layout.CORNER_AND_SIZE),
    **dict.fromkeys(("cxcywh", "xywhn"), Layout.CENTRE_AND_SIZE),
}
"""The layout for each heading whose cells hold a whole box. None means that it is inferred from the numbers."""
_IN_ONE_CELL |= {prefix + key: layout for prefix in ("bbox", "box") for key, layout in _IN_ONE_CELL.items()}
_IN_ONE_CELL |= dict.fromkeys(("box", "bbox", "boundingbox", "boxes", "bboxes", "rect", "coordinates", "coords"))
_SPELLINGS = {
    name: {pair[axis] for pair in pairs}
    for names, pairs in ((("x1", "y1"), _TOP_LEFT + _CENTRE + _PLAIN), (("x2", "y2"), _BOTTOM_RIGHT + _SIZE))
    for axis, name in enumerate(names)
}
BOX_KEYS = frozenset(_IN_ONE_CELL).union(*_SPELLINGS.values())
"""Every heading that may give a box, or a part of one."""
ROBOFLOW_ID = "detectionid"
"""The heading that marks Roboflow's predictions, whose x and y are the centre."""

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan"
# Text that NumPy and PyTorch print around numbers, such as np.float32, dtype=int64 and device='cuda:0'.
_WRAPPING = re.compile(r"\b(?:np|numpy)\.\w+|\b(?:dtype|device|grad_fn)=[^,)]*")
_NAMED_NUMBER = re.compile(rf"([A-Za-z_]\w*)['\"]?\s*[:=][\s('\"]*({_NUMBER})")

_log = logging.getLogger(__name__)


class Boxes(NamedTuple):
    numbers: Floats
    """(rows, 4), with NaN where a cell is empty."""
    layout: Layout
    places: Sequence[int]
    """The indices of the columns that the numbers came from."""

    def corners(self, cells: Cells) -> Floats:
        if self.layout == Layout.CORNERS:
            return self.numbers
        return (from_centre if self.layout == Layout.CENTRE_AND_SIZE else from_corner)(self.numbers, cells.where)


def lacking(keys: Collection[str]) -> list[str]:
    """Which of x1, y1, x2 and y2 have no column, under any spelling or layout, among these normalised headings."""
    if not _IN_ONE_CELL.keys().isdisjoint(keys):
        return []
    present = {name for name, spellings in _SPELLINGS.items() if not spellings.isdisjoint(keys)}
    if any(x in keys and y in keys for x, y in _counted_from_0(keys)):
        present |= {"x2", "y2"}
    return [name for name in _SPELLINGS if name not in present]


def boxes_in(cells: Cells, chosen: Collection[str] = ()) -> Boxes:
    """Reads a table's boxes. If it has several sets of box columns, those with headings in `chosen` are preferred."""
    keys = set(cells.keys)

    def first_of(pairs: list[tuple[str, str]]) -> tuple[str, str] | None:
        present = [pair for pair in pairs if keys.issuperset(pair)]
        return max(present, key=lambda pair: not set(pair).isdisjoint(chosen), default=None)

    far_corners = _BOTTOM_RIGHT + _counted_from_0(keys)
    origin = first_of(
        [pair for pair in _TOP_LEFT + _CENTRE + _PLAIN if keys.issuperset(pair) and pair not in far_corners]
    )
    extent = first_of(_SIZE if origin in _CENTRE else far_corners + _SIZE)
    box_column = cells.find(*sorted(_IN_ONE_CELL, key=lambda key: key not in chosen))
    if box_column is not None and (cells.keys[box_column] in chosen or not (origin and extent)):
        return _from_one_column(cells, box_column)
    if not (origin and extent):
        box_headings = ", ".join(heading for heading in cells.header if key_of(heading) in BOX_KEYS)
        raise InputError(f"{cells.name}: {box_headings} make no box; give x1,y1,x2,y2 or x,y,w,h")
    names = [*origin, *extent]
    # An oriented box has four corners.
    if origin[0].endswith("1") and keys.issuperset(
        other_corners := [key[:-1] + digit for digit in "34" for key in origin]
    ):
        names += other_corners
    places = [place for name in names if (place := cells.find(name)) is not None]
    numbers = np.stack([cells.numbers(place) for place in places], axis=1)
    if len(places) > 4:
        return Boxes(enclosing(numbers.reshape(len(cells), 4, 2)), Layout.CORNERS, places)
    is_roboflow = names == ["x", "y", "width", "height"] and ROBOFLOW_ID in keys and "x" not in chosen
    is_size, is_centre = extent in _SIZE, origin in _CENTRE or is_roboflow
    layout = Layout.CENTRE_AND_SIZE if is_centre else Layout.CORNER_AND_SIZE if is_size else Layout.CORNERS
    return Boxes(numbers, layout, places)


def _counted_from_0(keys: Collection[str]) -> list[tuple[str, str]]:
    """The (x1, y1) heading pairs that mean the bottom-right corner, because the table uses x0, y0, x1, y1."""
    prefixes = [key[:-2] for key in keys if key.endswith("x0") and key[:-1] + "2" not in keys]
    return [(f"{prefix}x1", f"{prefix}y1") for prefix in prefixes]


def _from_one_column(cells: Cells, place: int) -> Boxes:
    """Reads a column in which each cell is a whole box as JSON or Python prints it: a dict or four numbers."""
    codes, texts = cells.texts(place)
    texts = [_WRAPPING.sub("", text) for text in texts]
    first_lines = cells.lines[np.unique(codes, return_index=True)[1]]
    distinct = replace(cells, lines=first_lines)
    if any(map(_NAMED_NUMBER.search, texts[:2])):
        records = [dict(_NAMED_NUMBER.findall(text)) for text in texts]
        header = list(dict.fromkeys(key for record in records for key in record))
        columns = [np.array([record.get(key, "nan") for record in records], float) for key in header]
        boxes = boxes_in(replace(distinct, header=header or ["x"], columns=columns))
        return Boxes(boxes.numbers[codes], boxes.layout, [place])
    numbers = np.full((len(texts), 4), np.nan)
    for index, text in enumerate(texts):
        if len(values := re.findall(_NUMBER, text)) == 4:
            numbers[index] = values
        elif not np.isnan(number_in(text.strip("[](){} ")) or 0):
            raise InputError(f"{distinct.where(index)}: {cells.header[place]} is {text[:60]!r}; give four numbers")
    key, heading = cells.keys[place], cells.header[place]
    layout = _IN_ONE_CELL[key] or _layout_of(cells, place, numbers)
    may_be_yolo = key.endswith("xywh") or (not _IN_ONE_CELL[key] and not (numbers > 1).any())
    if layout == Layout.CORNER_AND_SIZE and may_be_yolo and len(numbers):
        _log.warning(
            "%s: %s is read from the top-left corner; if it is from the centre, as YOLO's is, give --columns "
            "cxcywh=%s, and if not, ltwh=%s",
            *(cells.name, heading, heading, heading),
        )
    return Boxes(numbers[codes], layout, [place])


def _layout_of(cells: Cells, place: int, numbers: Floats) -> Layout:
    """Infers whether four numbers are two corners, or a corner and a size.

    Corners have x2 >= x1 and y2 >= y1, and move together. A width and height stay about the same as a box moves.
    """
    numbers = numbers[np.isfinite(numbers).all(axis=1)].clip(-1e30, 1e30)
    out_of_order = (numbers[:, 2:] < numbers[:, :2]).any(axis=1)
    if not len(numbers) or 20 * out_of_order.sum() > len(numbers):
        return Layout.CORNER_AND_SIZE
    change_as_corners, change_as_sizes = (numbers[:, 2:] - numbers[:, :2]).std(axis=0), numbers[:, 2:].std(axis=0)
    if change_as_corners.sum() <= 2 * change_as_sizes.sum():
        return Layout.CORNERS
    heading = cells.header[place]
    raise InputError(
        f"{cells.name}: {heading} may hold two corners, or a corner and a size; say which with "
        f"--columns xyxy={heading} or --columns ltwh={heading} (columns= in Python)"
    )
