"""Finds the tracklets that are only stray boxes which happened to fall near one another."""

import numpy as np

from pysentrack.arrays import Flags, Floats, Indices, Singles, ranges

_MOST_BOXES = 10
"""A tracklet with more boxes than this is too long to be a coincidence."""
_SURE = 0.7
"""A tracklet with a higher mean relative score than this is believed, however it moves."""
_MISS = 0.125
"""How far a box's sides may be on average from where they are expected, as a share of the box's width or height."""
_MISS_OF_A_STEP = 0.25
"""The further miss that a quick object is allowed, as a share of the way that it goes from box to box."""


def is_coincidence(bounds: Indices, boxes: Singles, times: Floats, scores: Floats) -> Flags:
    """For each tracklet, whether it is brief and weak, and most of its boxes are out of line with their neighbours.

    The linker must allow long jumps where frames are far apart, and so cannot refuse these one link at a time.
    """
    counts = np.diff(bounds)
    suspects = np.flatnonzero(counts <= _MOST_BOXES)
    owners, inner = ranges(bounds[suspects] + 1, np.maximum(bounds[suspects + 1] - 1, bounds[suspects] + 1))
    before, box, after = boxes[inner - 1], boxes[inner], boxes[inner + 1]
    shares = (times[inner] - times[inner - 1]) / (times[inner + 1] - times[inner - 1])
    misses = np.abs(box - before - shares[:, None] * (after - before))
    steps = np.hypot(*(after - before).reshape(-1, 2, 2).mean(axis=1).T) / 2
    allowed = _MISS * np.tile(box[:, 2:] - box[:, :2], 2) + _MISS_OF_A_STEP * steps[:, None]
    strays = np.bincount(suspects[owners], (misses / allowed).mean(axis=1) > 1, len(counts))
    return np.asarray(
        (strays > 0) & (2 * strays >= counts - 2) & (np.add.reduceat(scores, bounds[:-1]) < _SURE * counts)
    )
