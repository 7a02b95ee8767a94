"""Detects when the camera moves, using the boxes that are reliable evidence of it.

Boxes that shift together may be only a queue of cars or a crowd. So the evidence must be the motion of a fixture (an
object that cannot move by itself), or a view that only a camera driving in traffic has.
"""

from typing import TYPE_CHECKING

import numpy as np

from pysentrack.arrays import Array, Flags, Floats, ranges
from pysentrack.tracklets.nouns import Noun
from pysentrack.tracklets.perspective import PEOPLE, VEHICLE_METRES, by_label, is_firm

if TYPE_CHECKING:
    from pysentrack.tracklets.index import TrackletIndex

_FIXTURES = (
    *("traffic light", "traffic sign", "stop sign", "street sign", "sign", "fire hydrant", "parking meter", "bench"),
    *("pole", "street light", "bollard", "traffic cone", "tree", "building", "door", "window", "potted plant"),
    *("couch", "sofa", "bed", "dining table", "desk", "toilet", "sink", "oven", "refrigerator", "tv"),
)
_ANIMALS = ("animal", "dog", "cat", "bird", "horse", "sheep", "cow", "fish", "rat", "mouse")
_WEIGHTS = Noun(tuple((dict.fromkeys(_FIXTURES, 1.0) | dict.fromkeys(PEOPLE + _ANIMALS, 0.21)).items()), others=0.34)
"""How far each label can be trusted to stay put. One fixture counts as three vehicles or five people."""
_ENOUGH = 1.6
"""The total weight of moving boxes needed to infer camera motion, such as two fixtures, or a fixture and two cars."""
_MAJORITY = 2
"""The moving boxes must outweigh the still ones by this factor."""
_LEG = 5
"""The number of steps between checks, called a leg. A box must move in one direction for two legs in a row."""
_LEAST_SHIFT = 0.004
"""The least distance that a box must move in each leg, as a fraction of the picture's longer side."""
_LEAST_OWN_SHIFT = 0.04
"""The least distance that a box must move in each leg, as a fraction of its own longer side."""
_COVERED = 0.1
"""If another box covers more than this fraction of a fixture's box, the fixture may be being carried."""
_MARGIN = 20
"""The camera is also taken to move for this many steps before and after the evidence of its motion."""

_VEHICLES = Noun(tuple(dict.fromkeys(VEHICLE_METRES, 1.0).items()))
_FEWEST_VEHICLES = 3
_LEAST_GROWTH = 1.04
"""A vehicle that the camera approaches must grow by at least this factor in each leg."""
_HIGHEST_CAMERA = 1.7
"""The greatest height of a vehicle's camera, in vehicle heights.

This is also how many pixels a box's bottom moves down for each pixel that the box grows.
"""
_DRIVING_MARGIN = 100
"""Replaces `_MARGIN` for a camera on a vehicle, which keeps driving after there are no vehicles on both sides."""


def witness_weights(index: "TrackletIndex") -> Floats:
    """Returns each tracklet's weight in estimating camera motion: 1 for a fixture, 0 for a zone or a weak tracklet."""
    return np.asarray(np.nan_to_num(by_label(index, _WEIGHTS)) * is_firm(index))


def camera_moves(index: "TrackletIndex") -> Flags:
    """For each step, whether the user or the boxes say that the camera moves."""
    if index.clip.camera_mode:
        return camera_travels(index)
    return _widened(_fixtures_move(index), _MARGIN) | camera_travels(index)


def camera_travels(index: "TrackletIndex") -> Flags:
    """For each step, whether the user says that the camera moves, or the boxes show that it drives in traffic."""
    if index.clip.camera_mode:
        return np.full(len(index.times), index.clip.camera_mode == "moving")
    return _widened(_drives(index), _DRIVING_MARGIN)


def _widened(is_marked: Flags, steps: int) -> Flags:
    marked, every = np.flatnonzero(is_marked), np.arange(len(is_marked))
    return np.asarray(np.searchsorted(marked, every - steps) < np.searchsorted(marked, every + steps, "right"))


def _drives(index: "TrackletIndex") -> Flags:
    """The steps at which vehicles stream past on both sides of a camera that is at about their own height.

    A camera beside a road has them all on one side, and one on a bridge is higher.
    """
    count, samples = len(index.times), _checked_samples(index, by_label(index, _VEHICLES) == 1)
    first, middle, last = (index.sides[3][at] - index.sides[1][at] for at in (samples - _LEG, samples, samples + _LEG))
    is_nearing = (middle > _LEAST_GROWTH * first) & (last > _LEAST_GROWTH * middle)
    nearing, grown = samples[is_nearing], (last - first)[is_nearing]
    left, _, right, bottom = index.sides[:, nearing + _LEG] - index.sides[:, nearing - _LEG]
    is_level, steps = (bottom > 0.5 * grown) & (bottom < _HIGHEST_CAMERA * grown), index.steps[nearing]
    leftwards, rightwards = (np.bincount(steps, is_level & way, count) for way in (right < 0, left > 0))
    is_shown = (leftwards > 0) & (rightwards > 0) & (leftwards + rightwards >= _FEWEST_VEHICLES)
    if not is_shown.any():
        return is_shown
    weights = witness_weights(index)
    samples = _checked_samples(index, weights > 0)
    samples = samples[is_shown[index.steps[samples]]]
    moving, still = _totals(index, samples, _keeps_moving(index, samples), weights)
    return np.asarray(moving > _MAJORITY * still)


def _fixtures_move(index: "TrackletIndex") -> Flags:
    """The steps at which most boxes move, and among them a fixture that nothing could be carrying."""
    count = len(index.times)
    # Fixtures alone are looked at first, which settles nearly all footage from a fixed camera.
    fixtures = _checked_samples(index, by_label(index, _WEIGHTS) == 1)
    is_moving = _keeps_moving(index, fixtures)
    if not is_moving.any():
        return np.zeros(count, bool)
    weights = witness_weights(index)
    moving, still = _totals(index, fixtures, is_moving, weights)
    is_shown = moving > _MAJORITY * still
    if not is_shown.any():
        return is_shown

    samples = _checked_samples(index, weights > 0)
    samples = samples[is_shown[index.steps[samples]]]
    is_fixture, is_moving = weights[index.tracklet_ids[samples]] == 1, _keeps_moving(index, samples)
    suspects = np.flatnonzero(is_fixture & is_moving)
    is_carried = _is_covered(index, samples[suspects], samples[~is_fixture & is_moving])
    is_shown &= np.bincount(index.steps[samples[suspects[~is_carried]]], minlength=count) > 0
    moving, still = _totals(index, samples, is_moving, weights)
    return np.asarray(is_shown & (moving >= _ENOUGH) & (moving > _MAJORITY * still))


def _checked_samples(index: "TrackletIndex", is_wanted: Flags) -> Array:
    """Returns the wanted tracklets' samples at every fifth step, keeping at least one leg from either end."""
    firsts, counts = index.first_steps[is_wanted], index.counts[is_wanted]
    starts = -(-firsts // _LEG) + 1
    owners, checks = ranges(starts, np.maximum((firsts + counts - 1) // _LEG, starts))
    return np.asarray((index.bounds[:-1][is_wanted] - firsts)[owners] + _LEG * checks)


def _keeps_moving(index: "TrackletIndex", samples: Array) -> Flags:
    """Whether two opposite edges of each sample's box go the same way in the legs before and after it."""
    before, now, after = (index.sides.take(samples + shift, axis=1) for shift in (-_LEG, 0, _LEG))
    shifts = np.concatenate([now - before, after - now]).reshape(4, 2, -1)
    least = np.maximum(_LEAST_SHIFT * max(index.tracklets.extent), _LEAST_OWN_SHIFT * (now[2:] - now[:2]).max(axis=0))
    return np.asarray(((shifts.min(axis=0) > least) | (shifts.max(axis=0) < -least)).any(axis=0))


def _totals(index: "TrackletIndex", samples: Array, is_moving: Flags, weights: Floats) -> tuple[Array, Array]:
    """For each step, the weight of those samples that move, and of those that do not."""
    steps, of_samples, count = index.steps[samples], weights[index.tracklet_ids[samples]], len(index.times)
    return np.bincount(steps, of_samples * is_moving, count), np.bincount(steps, of_samples * ~is_moving, count)


def _is_covered(index: "TrackletIndex", samples: Array, others: Array) -> Flags:
    """Whether each sample's box is overlapped by one of `others` at the same step."""
    others = others[np.argsort(index.steps[others], kind="stable")]
    steps, other_steps = index.steps[samples], index.steps[others]
    owners, places = ranges(np.searchsorted(other_steps, steps), np.searchsorted(other_steps, steps, "right"))
    box, other = index.sides[:, samples[owners]], index.sides[:, others[places]]
    shared = np.maximum(np.minimum(box[2:], other[2:]) - np.maximum(box[:2], other[:2]), 0).prod(axis=0)
    return np.bincount(owners, shared > _COVERED * (box[2:] - box[:2]).prod(axis=0), len(samples)) > 0
