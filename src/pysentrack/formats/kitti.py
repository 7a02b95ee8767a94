"""KITTI's tracking labels and results, and the detections that AB3DMOT made popular for it."""

from pathlib import Path

import numpy as np

from pysentrack.formats.contents import Contents
from pysentrack.formats.delimited import first_row, read_bare_table
from pysentrack.formats.hints import Hints
from pysentrack.formats.table import Column

WIDTHS = DETECTIONS, _LABELS, _RESULTS = 15, 17, 18
_CORNERS = ("left", "top", "right", "bottom")
_IN_SPACE = ("height", "width", "length", "x", "y", "z", "rotation")
_CLASSES = {1: "Pedestrian", 2: "Car", 3: "Cyclist"}


def read(path: Path, hints: Hints) -> Contents:
    first = first_row(path)
    if first and len(first.cells) == DETECTIONS:
        names = ["frame", "class", *_CORNERS, "score", *_IN_SPACE, "alpha"]
        table = read_bare_table(path, [Column(name, numeric=True) for name in names])
        label = table.column("class")
    else:
        names = ["frame", "id", "class", "truncation", "occlusion", "alpha", *_CORNERS, *_IN_SPACE, "score"]
        table = read_bare_table(path, [Column(name, (), name != "class", name != "score") for name in names])
        table = table.rows(np.flatnonzero([one.casefold() != "dontcare" for one in table.texts["class"]]))
        label = np.array(table.texts["class"], object)
    return Contents(
        frame=table.column("frame"),
        label=label,
        score=table.column("score", 1),
        boxes=table.stacked(_CORNERS),
        where=table.where,
        ids=table.column("id"),
        first_class=1,
        names=_CLASSES,
    )
