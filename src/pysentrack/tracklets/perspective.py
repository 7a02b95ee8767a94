"""Assumptions about the lens and about objects' real sizes, which boxes alone do not reveal."""

from typing import TYPE_CHECKING

import numpy as np

from pysentrack.arrays import Array, Flags, Floats
from pysentrack.tracklets.nouns import Noun

if TYPE_CHECKING:
    from pysentrack.tracklets.index import TrackletIndex

_FOCAL_LENGTH = 0.85
"""The assumed focal length, as a multiple of the picture's longer side. The field of view is about 60 degrees."""
_TOUCHING = 0.012
"""A box counts as cut off if it is this close to an edge, as a fraction of the picture's longer side."""
_FIRM = 0.5
"""The lowest mean relative score at which a tracklet is used as evidence about the scene."""

PEOPLE = ("person", "pedestrian", "people", "human", "man", "woman", "adult", "ped", "player", "cyclist")
VEHICLE_METRES = {"car": 1.6, "van": 2.1, "truck": 2.8, "bus": 3.2, "sedan": 1.5, "taxi": 1.6, "suv": 1.8}
_METRES = Noun(tuple((dict.fromkeys(PEOPLE, 1.7) | VEHICLE_METRES).items()), others=np.nan)
"""The usual height in metres of an object, by its label."""


def focal_length(index: "TrackletIndex") -> float:
    """Returns the assumed focal length in pixels."""
    return _FOCAL_LENGTH * float(max(index.tracklets.extent))


def by_label(index: "TrackletIndex", table: Noun) -> Floats:
    """For each tracklet, the number that a table gives its label. A zone gets NaN."""
    return np.asarray(np.append(index.weights(table), np.nan)[np.maximum(index.classes, -1)])


def real_heights(index: "TrackletIndex") -> Floats:
    """Returns each tracklet's assumed real height in metres, or NaN if its label has no usual height."""
    return by_label(index, _METRES)


def is_firm(index: "TrackletIndex") -> Flags:
    """For each tracklet, whether the detector is sure of it."""
    return index.tracklet_means(index.column("relative_score")) >= _FIRM


def in_scene(index: "TrackletIndex", position: float, axis: int, samples: Array) -> Array | float:
    """Converts a picture's x (axis 0) or y (axis 1) to scene coordinates, at the time of each sample."""
    if (camera := index.clip.camera) is None:
        return float(position)
    moved = camera[:, 0] * position + camera[:, 1 + axis]
    return np.asarray(np.interp(index.step_times, index.frame_times, moved)[index.steps[samples]])


def from_centre(index: "TrackletIndex", values: Array, axis: int, samples: Array) -> Array:
    """Converts the samples' x (axis 0) or y (axis 1) coordinates to offsets from the middle of the picture."""
    return np.asarray(values - in_scene(index, index.tracklets.extent[axis] / 2, axis, samples))


def is_cut(index: "TrackletIndex", samples: Array, sides: tuple[int, ...] = (0, 1, 2, 3)) -> Flags:
    """Whether each sample's box touches any of the picture's `sides`: 0 is left, 1 top, 2 right and 3 bottom."""
    slack, found = _TOUCHING * max(index.tracklets.extent), np.zeros(len(samples), bool)
    for side in sides:
        edge = in_scene(index, (0, 0, *index.tracklets.far_sides)[side], side % 2, samples)
        positions = index.sides[side][samples]
        found |= positions < edge + slack if side < 2 else positions > edge - slack
    return found
