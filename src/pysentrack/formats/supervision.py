"""The supervision library's JSON, whose records are the rows of a plain table, and its Detections."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pysentrack.errors import InputError
from pysentrack.files import read_json
from pysentrack.formats import plain
from pysentrack.formats.contents import Contents
from pysentrack.formats.hints import Hints
from pysentrack.formats.table import table_of
from pysentrack.match import Match, identified

if TYPE_CHECKING:
    from supervision import Detections


def read(path: Path, hints: Hints) -> Contents:
    records = read_json(path)
    if not isinstance(records, list) or not all(isinstance(one, dict) for one in records):
        raise InputError(f"{path} is not a list with a record for each box, as supervision's JSONSink writes")
    return plain.contents_of(table_of(path, records, plain.columns(hints), "record"), hints)


def to_supervision(matches: Match | Iterable[Match]) -> dict[int, "Detections"]:
    """The participants, by frame. It takes the supervision package."""
    from supervision import Detections

    sightings, frames = identified(matches), {}
    labels = sorted({one.label for one in sightings})
    for frame, own in groupby(sightings, lambda one: one.frame):
        _, _, boxes, names, scores, ids = map(np.array, zip(*own, strict=True))
        frames[frame] = Detections(
            boxes,
            confidence=scores,
            class_id=np.searchsorted(labels, names),
            tracker_id=ids,
            data={"class_name": names},
        )
    return frames
