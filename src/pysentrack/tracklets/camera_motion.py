"""Estimates each box's motion against the scene when the camera moves, using only the boxes.

A pan or a zoom changes all boxes alike. A camera that travels changes each in proportion to its nearness. At each
step, whichever of the two fits the boxes better is taken out. docs/camera.md has the method and its limits.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pysentrack.arrays import Array, Singles, run_starts
from pysentrack.tracklets.looming import looming
from pysentrack.tracklets.perspective import focal_length, from_centre, is_cut, real_heights
from pysentrack.tracklets.resampling import STEP
from pysentrack.tracklets.witnesses import camera_moves, witness_weights

if TYPE_CHECKING:
    from pysentrack.tracklets.index import TrackletIndex

_REACH = 5
"""The number of steps to either side over which a box's velocity and growth are measured."""
_OTHER_HEIGHT = 1.0
"""The height in metres that is assumed for an object whose label has no usual height."""
_FASTEST_WALK = 2.0
"""The top walking speed in metres a second. A faster approach counts as camera motion, even if few boxes agree."""
_GROWTH_NOISE = 0.03
"""A box whose log size changes by less than this in a second is only jittering."""
_DISTANCE_ERROR = 0.6
"""The share by which a still box's growth may differ from what its label's height predicts."""
_SHIFT_ERROR = 0.15
"""The fraction by which a still box's shift may differ from the shift common to all boxes."""
_SPREAD_ERROR = 0.3
"""The fraction by which a still box's drift away from the picture's middle may differ from the predicted drift."""
_AIM_ERROR = (0.04, 0.15)
"""How far from the picture's middle the camera may be heading, as shares of its width and height."""


class OwnMotion(NamedTuple):
    """The motion of each sample after the camera's motion is subtracted."""

    sides: Singles
    """(4, samples) boxes of the same size, which move along their tracklets only as their objects do."""
    camera_speeds: Singles
    """The speed that the camera alone gives each box, in box sizes a second."""
    pans: Singles
    """The part of its speed to the right, in pixels a second, that is shared by the scene and is not growth."""
    resized: Array
    """The samples that the camera makes grow or shrink."""
    loomings: Array
    """For each sample in `resized`, its own speed towards the camera in box sizes a second."""


def own_motion(index: "TrackletIndex") -> OwnMotion:
    """Returns the camera-compensated motion, cached per index. With a fixed camera, the boxes are unchanged."""
    if "own motion" not in index.memo:
        none, zeros = np.zeros(0, np.int32), np.zeros(index.bounds[-1], np.float32)
        motion = OwnMotion(index.sides, zeros, zeros, none, none)
        if (moves := camera_moves(index)).any():
            samples = np.flatnonzero(moves[index.steps[: index.zones_start]])
            motion = _without_camera(index, samples) if len(samples) else motion
        index.memo["own motion"] = motion
    found: OwnMotion = index.memo["own motion"]
    return found


def own_looming(index: "TrackletIndex") -> Singles:
    motion = own_motion(index)
    speeds = looming(index, motion.resized)
    speeds[motion.resized] = motion.loomings
    return speeds


def _without_camera(index: "TrackletIndex", samples: Array) -> OwnMotion:
    steps, tracklets, sizes = index.steps[samples], index.tracklet_ids[samples], index.column("size")[samples]
    before, after = index.along(samples, -_REACH), index.along(samples, _REACH)
    seconds = np.maximum(after - before, 1) * STEP
    centres, heights = np.array([index.column("x"), index.column("y")]), np.maximum(index.column("height"), 1)
    velocities = (centres[:, after] - centres[:, before]) / seconds
    growths = np.log(heights[after] / heights[before]) / seconds
    metres = np.nan_to_num(real_heights(index), nan=_OTHER_HEIGHT)[tracklets]
    nearness = heights[samples] / (focal_length(index) * metres)
    is_whole = ~(is_cut(index, before) | is_cut(index, after))
    # Rates near a tracklet's end are measured over less time, so they lag behind those of the other boxes.
    is_centred = after - before == 2 * _REACH
    weights = witness_weights(index)[tracklets] * np.where(is_whole & is_centred, 1, 0.3)

    expected, is_agreed = shared_rate(growths, nearness, steps, weights, _DISTANCE_ERROR, _GROWTH_NOISE)
    is_zoomed = np.where(is_agreed, np.abs(expected) > _GROWTH_NOISE, expected > _FASTEST_WALK * nearness)
    slack = _DISTANCE_ERROR * np.abs(expected)
    by_camera = np.where(is_zoomed, np.clip(growths, expected - slack, expected + slack), 0)
    loomings = _beyond(growths - by_camera, 2 * _GROWTH_NOISE) * is_whole * focal_length(index) / sizes

    flows, own = np.zeros_like(velocities), np.zeros_like(velocities)
    shifts = np.zeros(centres.shape, np.float32)
    for axis in (0, 1):
        # As the camera advances, a box drifts away from the focus of expansion at the rate at which it grows.
        spread = by_camera * from_centre(index, centres[axis, samples], axis, samples)
        shift, is_agreed = shared_rate(
            velocities[axis] - spread, nearness, steps, weights, 2 * _SHIFT_ERROR, 0.1 * sizes
        )
        shift *= is_agreed
        error = _SHIFT_ERROR * np.abs(shift) + _SPREAD_ERROR * np.abs(spread)
        error += np.abs(by_camera) * _AIM_ERROR[axis] * index.tracklets.extent[axis]
        flows[axis], shifts[axis, samples] = spread + shift, shift
        own[axis] = _beyond(velocities[axis] - flows[axis], error)
    # The growth of a box that is cut off is unknown, and so is its drift.
    own *= is_whole | ~is_zoomed

    camera_speeds = np.zeros(index.bounds[-1], np.float32)
    camera_speeds[samples] = np.hypot(np.hypot(*flows), by_camera * focal_length(index)) / sizes
    # A pan also enlarges a box as it takes it towards the picture's side.
    stretch = flows[0] * from_centre(index, centres[0, samples], 0, samples) / focal_length(index) ** 2
    is_resized = is_zoomed | (np.abs(stretch) > _GROWTH_NOISE / 2)
    sides = _moved_at(index, centres, samples, own)
    return OwnMotion(sides, camera_speeds, shifts[0], samples[is_resized], (loomings * is_zoomed)[is_resized])


def _beyond(values: Array, error: Array | float) -> Array:
    """Moves each value towards 0 by up to `error`, leaving the part that measurement error cannot explain."""
    return np.asarray(values - np.clip(values, -error, error))


def shared_rate(
    values: Array, nearness: Array, steps: Array, weights: Array, share: float, noise: Array | float
) -> tuple[Array, Array]:
    """The part of each sample's rate that the boxes of its step have in common, and whether enough of them agree.

    A box agrees if it is within `share` of that part, plus `noise`.
    """
    alike = _medians(values, steps, weights)
    by_nearness = _medians(values / nearness, steps, weights) * nearness
    misfits = [np.bincount(steps, weights * np.abs(values - model)) for model in (alike, by_nearness)]
    shared = np.where((misfits[0] < misfits[1])[steps], alike, by_nearness)
    agreeing = np.bincount(steps, weights * (np.abs(values - shared) <= share * np.abs(shared) + noise))
    return shared, ((agreeing >= 1) & (2 * agreeing > np.bincount(steps, weights)))[steps]


def _medians(values: Array, steps: Array, weights: Array) -> Array:
    """For each sample, the weighted median of the values at its step."""
    order = np.lexsort((values, steps))
    # Whole numbers add exactly, so that a tie is broken alike wherever the step lies in the clip.
    counts = np.round(1000 * weights[order]).astype(np.int64) + 1
    starts, running = run_starts(steps[order]), np.cumsum(counts)
    halves = running[starts] - counts[starts] + (np.add.reduceat(counts, starts) + 1) // 2
    medians = np.zeros(steps.max() + 1)
    medians[steps[order[starts]]] = values[order[np.searchsorted(running, halves)]]
    return np.asarray(medians[steps])


def _moved_at(index: "TrackletIndex", centres: Array, samples: Array, velocities: Array) -> Singles:
    """Returns the index's box sides, shifted so that `samples` move at `velocities`."""
    changes = np.zeros(centres.shape)
    changes[:, samples] = velocities * STEP - (centres[:, samples] - centres[:, index.along(samples, -1)])
    offsets = changes.cumsum(axis=1)
    offsets -= offsets[:, index.each(index.bounds[:-1])]
    return np.asarray(index.sides + np.tile(offsets, (2, 1)), np.float32)
