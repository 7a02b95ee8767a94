"""CVAT's XML: tracks of boxes, or images of them."""

import math
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from pysentrack.detections import size_from
from pysentrack.errors import InputError
from pysentrack.files import open_text
from pysentrack.formats.contents import Contents
from pysentrack.formats.hints import Hints
from pysentrack.formats.table import Column, table_of

_CORNERS = ("xtl", "ytl", "xbr", "ybr")
_COLUMNS = [Column("label"), *(Column(name, numeric=True) for name in ("frame", *_CORNERS))]
_COLUMNS += [Column(name, numeric=True, required=False) for name in ("id", "rotation")]


def read(path: Path, hints: Hints) -> Contents:
    try:
        root = ElementTree.fromstring(open_text(path).read().lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not whole XML ({error}); export it again") from None
    if root.tag != "annotations":
        raise InputError(f"{path} holds <{root.tag[:40]}>; export it as CVAT for video, which holds <annotations>")
    if len(tasks := {one.get("task_id") for one in (*root.findall("track"), *root.findall("image"))}) > 1:
        raise InputError(f"{path} has {len(tasks)} tasks; export each by itself")
    boxes = [
        {"id": str(number), **track.attrib, **box.attrib}
        for number, track in enumerate(root.findall("track"))
        for box in track.findall("box")
        if box.get("outside") != "1"
    ]
    boxes += [{"frame": one.get("id", ""), **box.attrib} for one in root.findall("image") for box in one.findall("box")]
    if root.find("track/*") is not None and root.find("track/box") is None:
        raise InputError(f"{path} has shapes but no boxes; draw rectangles, or convert them in CVAT")
    table = table_of(path, boxes, _COLUMNS, "box")
    corners, turns = table.stacked(_CORNERS), np.nan_to_num(table.column("rotation"))[:, None] * math.pi / 180
    with np.errstate(all="ignore"):
        sides = corners[:, 2:] - corners[:, :2]
        growth = (sides * np.abs(np.cos(turns)) + sides[:, ::-1] * np.abs(np.sin(turns)) - sides) / 2
        upright = corners + np.hstack([-growth, growth])
    return Contents(
        frame=table.column("frame"),
        label=np.array(table.texts["label"], object),
        score=np.ones(len(boxes)),
        boxes=upright,
        where=table.where,
        ids=table.column("id"),
        size=_size(root, path),
    )


def _size(root: Element, path: Path) -> tuple[int, int] | None:
    if (stated := root.find("meta//original_size")) is not None:
        return size_from(f"{stated.findtext('width')}x{stated.findtext('height')}", f"{path}: the size")
    sizes = {f"{one.get('width')}x{one.get('height')}" for one in root.findall("image[@width]")}
    return size_from(sizes.pop(), f"{path}: the size") if len(sizes) == 1 else None
