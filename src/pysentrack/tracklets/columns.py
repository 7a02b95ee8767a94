"""The fields of a box that a word's definition can read, each as a column with a value for every sample.

docs/lexicons.md says what each means.
"""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from pysentrack.arrays import Array, Floats, ranges
from pysentrack.clip import COLOUR
from pysentrack.errors import InputError
from pysentrack.tracklets import course
from pysentrack.tracklets.carriers import PEOPLE, aboard, handled, labelled
from pysentrack.tracklets.linking import FAR
from pysentrack.tracklets.neighbours import crowding, nearest_gap
from pysentrack.tracklets.nouns import Noun, Zone
from pysentrack.tracklets.perspective import from_centre
from pysentrack.tracklets.resampling import STEP
from pysentrack.tracklets.samples import SampleIndex
from pysentrack.tracklets.scene_fields import SCENE_FIELDS, headway
from pysentrack.tracklets.track_ends import predecessor, successor

if TYPE_CHECKING:
    from pysentrack.tracklets.index import TrackletIndex

_log = logging.getLogger(__name__)

_SIZE_STEPS = 7
"""The number of steps to either side over which a box's size is averaged."""
_AVERAGING = 2.0
"""Seconds to either side over which scores and colours are averaged, so that one frame decides nothing."""
_NEARBY = 60.0
"""Seconds before and after a tracklet within which it is compared with others, for `usual_size` and `prominence`."""
_LEAST_EVIDENCE = 0.11
"""The lowest weighted score at which a noun is true. It is just above what a label of weight 0.1 can give."""
_LEAST_SHARE = 0.35
"""A noun's evidence must also reach this fraction of the box's support.

This stops a weak "cat" detection on a confident dog from counting as a cat.
"""
_LEAST_PROMINENCE = 0.45
_EXACT_IN_SINGLES = 2**24


def _stride(index: SampleIndex) -> Array:
    gaps = np.diff(index.times) * index.clip.fps
    return np.append(gaps, gaps[-1:] if len(gaps) else 1)[index.steps]


def _since(index: SampleIndex, steps: Array) -> Array:
    """Returns the seconds from a given step of each tracklet to each of its samples.

    Times are rounded, so that the result does not depend on the clip's start time.
    """
    seconds = np.round(index.times - index.times[:1], 5)
    return np.asarray(seconds[index.steps] - index.each(seconds[steps]))


PLAIN_FIELDS: dict[str, Callable[[SampleIndex], Array]] = {
    "left": lambda index: index.sides[0],
    "top": lambda index: index.sides[1],
    "right": lambda index: index.sides[2],
    "bottom": lambda index: index.sides[3],
    "x": lambda index: (index.sides[0] + index.sides[2]) / 2,
    "y": lambda index: (index.sides[1] + index.sides[3]) / 2,
    "width": lambda index: index.sides[2] - index.sides[0],
    "height": lambda index: index.sides[3] - index.sides[1],
    "stride": _stride,
    "age": lambda index: _since(index, index.first_steps),
    "remaining": lambda index: -_since(index, index.first_steps + index.counts - 1),
    "clip_age": lambda index: _since(index, np.zeros_like(index.first_steps)),
    "clip_remaining": lambda index: -_since(index, np.full_like(index.first_steps, -1)),
    "strand": lambda index: index.tracklet_ids & (_EXACT_IN_SINGLES - 1),
    # Label numbers skip 0, which would give the zone test `a.label < 0` a weaker margin than other labels do.
    "label": lambda index: index.each((index.classes + (index.classes >= 0)).astype(np.float32)),
    "score": lambda index: index.of_rows(index.clip.scores, 1),
}
"""The fields that are computed in the same way for every kind of index."""


def _averaged(index: "TrackletIndex", of_rows: Array, otherwise: float = np.nan) -> Array:
    return index.with_zones(index.native.running_mean(of_rows, _AVERAGING, index.options), otherwise)


def _support(index: "TrackletIndex", of_rows: Array, otherwise: float) -> Array:
    """A running mean that counts a 0 for each frame in which the detector missed the tracklet."""
    if "detection rate" not in index.memo:
        index.memo["detection rate"] = index.with_zones(index.native.detection_rate(_AVERAGING, index.options), 1)
    return np.asarray(_averaged(index, of_rows, otherwise) * index.memo["detection rate"])


def _nearby_seconds(index: SampleIndex) -> tuple[Array, Array, Array]:
    """Bins the steps by second. Returns the start and stop of the bins near each tracklet, and each step's bin."""
    seconds, of_steps = np.unique(np.floor(index.times - index.times[:1] + 1e-5), return_inverse=True)
    firsts, lasts = seconds[of_steps[index.first_steps]], seconds[of_steps[index.first_steps + index.counts - 1]]
    return np.searchsorted(seconds, firsts - _NEARBY), np.searchsorted(seconds, lasts + _NEARBY, "right"), of_steps


def _prominence(index: "TrackletIndex") -> Array:
    supports, (starts, stops, of_steps) = index.tracklet_means(index.column("support")), _nearby_seconds(index)
    best, real = np.full(of_steps.max(initial=0) + 1, 0.5), slice(len(supports) - len(index.zones))
    tracklets, seconds = ranges(starts[real], stops[real])
    np.maximum.at(best, seconds, supports[tracklets])
    return index.each(supports / best[of_steps[index.first_steps + index.counts // 2]])


def usual_size(index: SampleIndex) -> Array:
    """Returns the geometric mean size of the other tracklets that are near in time and have the same label.

    If none has that label, the mean is over nearby tracklets of any label.
    """
    weights, (starts, stops, of_steps) = index.of_rows(index.clip.scores, 0) ** 4, _nearby_seconds(index)
    count = of_steps.max(initial=0) + 1
    terms = weights * np.log(index.column("size")), weights
    own = np.array([index.tracklet_means(term) * index.counts for term in terms])
    labels, kinds = np.unique(index.classes, return_inverse=True)
    cells = index.each(kinds) * (count + 1) + of_steps[index.steps] + 1
    totals = np.array([np.bincount(cells, term, len(labels) * (count + 1)) for term in terms])
    totals = totals.reshape(2, len(labels), count + 1).cumsum(axis=2)
    alike = totals[:, kinds, stops] - totals[:, kinds, starts] - own
    everything = totals.sum(axis=1)
    logs, total = np.where(alike[1] > 0.05 * own[1], alike, everything[:, stops] - everything[:, starts] - own)
    return index.each(np.exp(np.divide(logs, total, out=np.full(len(logs), np.nan), where=total > 1e-6)))


def _extent(index: "TrackletIndex") -> Array:
    starts = index.bounds[:-1]
    spans = np.maximum.reduceat(index.sides, starts, axis=1) - np.minimum.reduceat(index.sides, starts, axis=1)
    return index.each(np.hypot(*np.minimum(spans[:2], spans[2:])) / index.tracklet_means(index.column("size")))


def _seen(index: "TrackletIndex") -> Array:
    usual_gap = np.median(np.diff(index.frame_times)) if len(index.frame_times) > 1 else 0
    real = slice(index.zones_start)
    away = index.frame_times[index.tracklets.frames[index.places[real]]] - index.step_times[index.steps[real]]
    return index.with_zones(np.abs(away) <= max(usual_gap, STEP) + 1e-5, 1)


def _room(index: "TrackletIndex", side: int) -> Array:
    position: Array | float = (0, 0, *index.tracklets.far_sides)[side]
    if (camera := index.clip.camera) is not None and position < FAR:
        moved = camera[:, 0] * position + camera[:, 1 + side % 2]
        position = np.interp(index.step_times, index.frame_times, moved)[index.steps]
    return np.asarray(index.sides[side] - position if side < 2 else position - index.sides[side])


def _in_picture(index: "TrackletIndex", axis: int) -> Array:
    offsets = from_centre(index, index.column("xy"[axis]), axis, np.arange(index.bounds[-1]))
    return np.asarray(0.5 + offsets / index.tracklets.extent[axis])


def _colour(index: "TrackletIndex", name: str) -> Array:
    columns = index.clip.columns
    if name not in columns:
        return np.full(index.bounds[-1], np.nan)
    if name != "hue":
        return _averaged(index, columns[name])
    # Hue is an angle. It is weighted by saturation, because the hue of a pale colour is unreliable.
    angles, weights = np.radians(columns["hue"]), np.nan_to_num(columns.get("saturation", 1), nan=1)
    sines, cosines = (_averaged(index, weights * function(angles)) for function in (np.sin, np.cos))
    return np.asarray(np.degrees(np.arctan2(sines, cosines)) % 360)


def _flow(index: "TrackletIndex", axis: int) -> Array:
    """The clip's optical flow, or else the slope of the tracklet through the boxes on either side."""
    slopes = index.native.slopes(axis, index.clip.frames, index.options)
    estimate = index.with_zones(slopes[index.places[: index.zones_start]], 0)
    measured = estimate if index.clip.optical_flow is None else index.of_rows(index.clip.optical_flow[:, axis], 0)
    return np.where(np.isnan(measured), estimate, measured)


def identity(index: SampleIndex, identities: Array | None) -> Array:
    return np.zeros(index.bounds[-1]) if identities is None else index.of_rows(identities, 0) % _EXACT_IN_SINGLES


FIELDS: dict[str, Callable[["TrackletIndex"], Array]] = {
    **PLAIN_FIELDS,
    **SCENE_FIELDS,
    "size": lambda index: index.native.mean_size(_SIZE_STEPS, index.options),
    "usual_size": usual_size,
    "room_left": lambda index: _room(index, 0),
    "room_top": lambda index: _room(index, 1),
    "room_right": lambda index: _room(index, 2),
    "room_bottom": lambda index: _room(index, 3),
    "picture_x": lambda index: _in_picture(index, 0),
    "picture_y": lambda index: _in_picture(index, 1),
    "picture_width": lambda index: index.column("width") / index.tracklets.extent[0],
    "picture_height": lambda index: index.column("height") / index.tracklets.extent[1],
    "flow_x": lambda index: _flow(index, 0),
    "flow_y": lambda index: _flow(index, 1),
    "identity": lambda index: identity(index, index.tracklets.identities),
    "relative_score": lambda index: index.of_rows(index.scores, 1),
    "support": lambda index: _support(index, index.scores.astype(np.float32), 1),
    "prominence": _prominence,
    "roaming": _extent,
    "rivals": lambda index: _averaged(index, index.links.neighbour_counts, 0),
    "wobble": lambda index: index.with_zones(index.native.wobble(_AVERAGING, index.options), 0),
    "headway": headway,
    "seen": _seen,
    "slope_x": lambda index: course.slope(index, "own_left", "own_right"),
    "slope_y": lambda index: course.slope(index, "own_top", "own_bottom"),
    "turned": course.turned,
    "backing": course.backing,
    "aboard": aboard,
    "handled": handled,
    "crowding": lambda index: crowding(index, labelled(index, PEOPLE)),
    "nearest_person": lambda index: nearest_gap(index, labelled(index, PEOPLE)),
    "nearest_alike": nearest_gap,
    "predecessor": predecessor,
    "successor": successor,
    "hue": lambda index: _colour(index, "hue"),
    "saturation": lambda index: _colour(index, "saturation"),
    "brightness": lambda index: _colour(index, "brightness"),
}


def column_name(field: str) -> str | None:
    """Returns the name of the clip's extra column that a field reads, if any.

    `a.column_age` reads a column named "age", which the built-in field `a.age` would hide.
    """
    return field if field in COLOUR else None if field in FIELDS else field.removeprefix("column_")


def own_column(index: SampleIndex, field: str) -> Array:
    """Returns one of the clip's extra columns, unsmoothed. It is NaN throughout if the clip lacks that column."""
    values = index.clip.columns.get(field.removeprefix("column_"))
    return np.full(index.bounds[-1], np.nan) if values is None else index.of_rows(values, np.nan)


def computed(index: "TrackletIndex", field: str | Noun) -> Array:
    """The column of a field or of a noun."""
    if isinstance(field, str):
        return FIELDS[field](index) if field in FIELDS else own_column(index, field)
    if field.zone:
        return _zone_margins(index, field.zone)
    return _prominence_margins(index) if field.prominent else _label_margins(index, index.weights(field))


def _zone_margins(index: "TrackletIndex", zone: Zone) -> Array:
    if index.clip.size is None and any(zone.shares):
        raise InputError(
            f'the zone "{zone.name}" is in percent, but {index.clip.name} does not say its size; '
            "give it with --size (size= in Python)"
        )
    if not index.zones:
        return np.zeros(0)
    left, top, right, bottom = zone.box(index.clip)
    if (
        (size := index.clip.size)
        and index.clip.camera is None
        and max(left - size[0], top - size[1], -right, -bottom) > 0
    ):
        _log.warning('%s: the zone "%s" lies outside the picture, which is %gx%g', index.clip.name, zone.name, *size)
    return index.each(np.where(index.classes == -1 - index.zones.index(zone), 1, -1))


def _prominence_margins(index: "TrackletIndex") -> Array:
    # A low-score tracklet that travels is probably real, unless it is in a cluster of similar boxes, where the linker
    # may have jumped between them.
    travels = (index.column("roaming") > 1) & index.each(index.tracklet_means(index.column("rivals")) < 3)
    return np.asarray(np.minimum((index.column("prominence") + 0.25 * travels) / _LEAST_PROMINENCE - 1, 1))


def _label_margins(index: "TrackletIndex", weights: Floats) -> Array:
    """A noun's evidence is the best weighted score among a box and its duplicates.

    That is averaged locally or over the whole tracklet, whichever is higher, so that a flickering label does no harm.
    """
    if not weights.any():
        return np.full(index.bounds[-1], -1, np.float32)
    evidence = weights.astype(np.float32).take(index.clip.classes)
    evidence *= index.scores
    if "duplicates" not in index.memo:
        index.memo["duplicates"] = np.flatnonzero(index.links.numbers < 0)
    duplicates = index.memo["duplicates"]
    np.maximum.at(evidence, index.links.representatives[duplicates], evidence[duplicates])
    excess = _support(index, evidence, 0)
    np.maximum(excess, index.each(index.tracklet_means(excess).astype(np.float32)), out=excess)
    least = np.maximum(_LEAST_SHARE * index.column("support"), _LEAST_EVIDENCE)
    return np.asarray(np.minimum((excess - _LEAST_EVIDENCE) / (1 - _LEAST_EVIDENCE), excess / least - 1))
