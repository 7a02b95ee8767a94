"""Links a clip's boxes into tracklets: runs of boxes that plainly show one object.

Weak and overlapping tracklets are all kept, so that the sentence can choose among them. The costs and thresholds are
in cpp/tracklets/linker.cpp.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pysentrack import _core
from pysentrack.arrays import Floats, Indices, Integers, Singles
from pysentrack.clip import Clip
from pysentrack.tracklets.coincidences import is_coincidence
from pysentrack.tracklets.score_range import LEAST_SURE_SCORE, linking_scores

FAR = 1e9
"""The coordinate, in pixels, that is used for a side of the picture whose position is unknown."""
_TOUCHING = 0.012
"""The share of the picture's width or height within which a box touches a side."""
_LONGEST_MISS = 4.0
"""A track from the input is split wherever it goes undetected for more than this many seconds."""
_UNIQUE_SHARE = 0.99
"""Unless this fraction of boxes have an id that is unique in their frame, ids are taken to be numbered per class."""


class Links(NamedTuple):
    """What the linker finds for each row of a clip."""

    representatives: Indices
    """The row that represents this row after non-maximum suppression.

    It is the row itself unless that is a duplicate.
    """
    numbers: Indices
    """The number of the row's tracklet, or -1 for a duplicate."""
    neighbour_counts: Singles
    """The number of other boxes in the same frame that could be mistaken for the row's box."""


class Linker:
    """An online tracker. It looks only at the past, so a clip may come in pieces of any size, with the same result.

    >>> linker = Linker((1280, 720), options)
    >>> for piece in (clip.between(0, 59.99), clip.between(60, 120)):
    ...     linker.update(piece)
    >>> TrackletIndex(clip, (), options, linker.links()).graph
    """

    def __init__(self, size: tuple[float, float], options: _core.Options) -> None:
        self._linker, self._options = _core.Linker(picture_of(size, size)), options
        self._highest_score = LEAST_SURE_SCORE
        self._pieces: list[Links] = []
        self._origin: float | None = None

    def update(self, piece: Clip) -> None:
        """Links the next frames. Every piece must have the same `labels`."""
        if self._origin is None and len(piece.times):
            self._origin = piece.times[0]
        pinned = piece.ids >= 0 if piece.keeps_ids and piece.ids is not None else np.zeros(0, bool)
        scores, self._highest_score = linking_scores(piece, self._highest_score)
        detections = detections_of(piece, scores, self._origin or 0)
        links = Links(*self._linker.update(detections, pinned, self._options))
        if earlier_rows := sum(len(earlier.numbers) for earlier in self._pieces):
            links.representatives[:] += earlier_rows
        self._pieces.append(links)

    def links(self) -> Links:
        """Returns the links for all the rows given so far."""
        if len(self._pieces) > 1:
            self._pieces = [Links(*map(np.concatenate, zip(*self._pieces, strict=True)))]
        return self._pieces[0]


@dataclass(frozen=True)
class Tracklets:
    """Each tracklet's detections, in time order. Tracklet n has the places bounds[n]:bounds[n + 1] of `rows`."""

    bounds: Indices
    rows: Indices
    """The clip's row for each detection."""
    frames: Indices
    """The index among the clip's frames of each detection."""
    boxes: Singles
    """A copy of each detection's box."""
    shot_frames: Indices
    """The frames at which a new shot begins."""
    identities: Integers | None
    """If the input's track ids are kept, each row's track number, counted from 1, or 0 if the row has no track."""
    extent: tuple[float, float]
    """The picture's size or, if that is unknown, the furthest extent of the boxes."""
    far_sides: tuple[float, float]
    """The coordinates of the picture's right and bottom edges, or FAR where unknown."""


def link(clip: Clip, options: _core.Options) -> Links:
    """The links of a whole clip."""
    linker = Linker(_extent(clip), options)
    linker.update(clip)
    return linker.links()


def tracklets_of(clip: Clip, scores: Floats, links: Links, options: _core.Options) -> Tracklets:
    """Gathers each tracklet's rows, cuts them at changes of shot, and drops those too brief or erratic to be real."""
    extent, identities = _extent(clip), _identities(clip)
    numbers = links.numbers if identities is None else _by_identity(clip, links.numbers, identities)
    detections = detections_of(clip, scores, clip.times[:1].sum())
    bounds, rows, frames, boxes, shots = _core.group(detections, numbers, picture_of(extent, extent), options)
    if identities is None and (is_dropped := is_coincidence(bounds, boxes, clip.times[frames], scores[rows])).any():
        kept = np.flatnonzero(np.repeat(~is_dropped, np.diff(bounds)))
        bounds = np.insert(np.diff(bounds)[~is_dropped], 0, 0).cumsum(dtype=np.int32)
        rows, frames, boxes = rows[kept], frames[kept], boxes.take(kept, axis=0)
    far_sides = extent if clip.size else _crossed_sides(clip, bounds, rows, frames, extent)
    return Tracklets(bounds, rows, frames, boxes, shots, identities, extent, far_sides)


def detections_of(clip: Clip, scores: Floats, origin: float) -> _core.Detections:
    """Converts the clip, with its relative scores, to the form that the C++ library takes."""
    flow = np.zeros(0) if clip.flow is None else clip.flow * clip.fps
    camera = np.zeros(0) if clip.camera is None else clip.camera
    return _core.Detections(clip.offsets, clip.classes, elapsed(clip, origin), clip.boxes, scores, flow, camera)


def elapsed(clip: Clip, origin: float) -> Floats:
    """Returns each frame's seconds since `origin`, rounded so that shifting a clip in time changes no comparison."""
    return np.round(clip.times - origin, 6)


def picture_of(far_sides: tuple[float, float], extent: tuple[float, float]) -> _core.Picture:
    return _core.Picture([0, 0, *far_sides], [_TOUCHING * side for side in extent * 2])


def _extent(clip: Clip) -> tuple[float, float]:
    return clip.size or (clip.boxes[:, 2].max(initial=1), clip.boxes[:, 3].max(initial=1))


def _identities(clip: Clip) -> Integers | None:
    """Returns each row's track number from the input's ids, allowing for trackers that number each class separately.

    If an id still occurs twice in one frame, the first box gets it.
    """
    if clip.ids is None or not clip.keeps_ids:
        return None
    frames = np.repeat(np.arange(len(clip.frames)), np.diff(clip.offsets))
    rows, identities = np.flatnonzero(clip.ids >= 0), np.zeros(len(frames), np.int64)
    for keys in ([clip.ids[rows]], [clip.ids[rows], clip.classes[rows]]):
        numbers = 1 + np.unique(keys, axis=1, return_inverse=True)[1].ravel()
        firsts = np.unique(frames[rows] * (len(rows) + 1) + numbers, return_index=True)[1]
        if len(firsts) >= _UNIQUE_SHARE * len(rows):
            break
    identities[rows[firsts]] = numbers[firsts]
    return identities


def _by_identity(clip: Clip, linked: Indices, identities: Integers) -> Indices:
    """Tracklet numbers that follow the input's own tracks. Rows with no id stay as they were linked."""
    rows, times = np.flatnonzero(linked >= 0), np.repeat(clip.times, np.diff(clip.offsets))
    keys = np.where(identities > 0, identities, -1 - linked)
    rows = rows[np.argsort(keys[rows], kind="stable")]
    numbers = np.full_like(linked, -1)
    numbers[rows] = np.cumsum((np.diff(keys[rows], prepend=0) != 0) | (np.diff(times[rows], prepend=0) > _LONGEST_MISS))
    return numbers


def _crossed_sides(
    clip: Clip, bounds: Indices, rows: Indices, frames: Indices, extent: tuple[float, float]
) -> tuple[float, float]:
    """Estimates the picture's right and bottom when its size is unknown.

    The boxes' furthest extent counts as a side only if a tracklet begins or ends there.
    """
    ends = np.concatenate([bounds[:-1], bounds[1:] - 1])
    boxes = clip.boxes[rows[ends[(frames[ends] > 0) & (frames[ends] < len(clip.frames) - 1)]]]
    is_crossed = (np.array(extent) - boxes[:, 2:] < 0.1 * (boxes[:, 2:] - boxes[:, :2])).any(axis=0)
    return extent[0] if is_crossed[0] else FAR, extent[1] if is_crossed[1] else FAR
