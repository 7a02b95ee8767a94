"""The samples of Yu et al. (2015): the detector's own boxes, with a step for each frame and no linking."""

import numpy as np

from pysentrack import _core
from pysentrack.arrays import Array, Flags, Floats, Indices, Integers
from pysentrack.clip import COLOUR, Clip
from pysentrack.tracklets.columns import FIELDS, PLAIN_FIELDS, identity, own_column, usual_size
from pysentrack.tracklets.index import TrackletIndex
from pysentrack.tracklets.linking import link
from pysentrack.tracklets.nouns import Noun, Zone, ZoneField
from pysentrack.tracklets.samples import SampleIndex
from pysentrack.tracklets.scene_fields import SCENE_FIELDS

_UNLIKELY = 0.1
"""A label makes a noun true only if the noun gives it a weight above this."""
_BOXES_OF_A_LABEL = 2
_BOXES_OF_A_FRAME = 12
_SIDES = ("room_left", "room_top", "room_right", "room_bottom")


class DetectionIndex(SampleIndex):
    """Sample n is row n of the clip, and a tracklet by itself. Frames with no box are left out.

    Boxes are linked only to estimate their flow where the clip has none.
    """

    def __init__(self, clip: Clip, zones: tuple[Zone, ...], options: _core.Options) -> None:
        counts = np.diff(clip.offsets)
        steps = np.repeat(np.arange(np.count_nonzero(counts), dtype=np.int32), counts[counts > 0])
        super().__init__(clip, clip.times[counts > 0], np.arange(len(steps) + 1, dtype=np.int32), steps, options)
        self.sides[:] = clip.boxes.T
        self._linked = TrackletIndex(clip, zones, options, link(clip, options))

    @property
    def classes(self) -> Indices:
        return self.clip.classes.astype(np.int32)

    def of_rows(self, values: Array, otherwise: float) -> Array:
        return values

    def _computed(self, field: str | Noun | ZoneField) -> Array:
        assert not isinstance(field, ZoneField), "words that span the clip have no zones"
        if isinstance(field, Noun):
            weights = self.weights(field)[self.clip.classes]
            if field.prior is not None:
                return np.where(_is_among_the_best(self.clip), weights, -1)
            return np.where(weights > _UNLIKELY, 1, -1)
        if field in PLAIN_FIELDS:
            return PLAIN_FIELDS[field](self)
        if field in SCENE_FIELDS and field.startswith("own_"):
            return self.column(field.removeprefix("own_"))
        if field in _SIDES:
            side = _SIDES.index(field)
            return np.asarray(
                self.sides[side] if side < 2 else self._linked.tracklets.far_sides[side - 2] - self.sides[side]
            )
        return own_column(self, field) if field in COLOUR or field not in FIELDS else self._of_a_lone_box(field)

    def _of_a_lone_box(self, field: str) -> Array:
        """Returns a single box's value for a field that is normally measured along a tracklet."""
        clip, linked = self.clip, self._linked
        if field in ("flow_x", "flow_y"):
            axis = int(field == "flow_y")
            estimate = self._of_places(linked.native.slopes(axis, clip.frames, self.options))
            flow = clip.optical_flow
            return estimate if flow is None else np.where(np.isnan(flow[:, axis]), estimate, flow[:, axis])
        if field == "wobble":
            nearest = np.searchsorted(linked.places, np.arange(len(linked.tracklets.rows))).clip(
                max=len(linked.places) - 1
            )
            return self._of_places(linked.column("wobble")[nearest])
        if field == "usual_size":
            return usual_size(self)
        values: dict[str, Array] = {
            "size": np.maximum(self.column("width"), self.column("height")),
            "identity": identity(self, linked.tracklets.identities),
            "relative_score": clip.scores,
            "support": clip.scores,
            "prominence": clip.scores / clip.scores.max(initial=0.5),
            "rivals": linked.links.neighbour_counts,
            "seen": np.ones(len(clip.scores)),
        }
        return values.get(field, np.zeros(len(clip.scores)))

    def _of_places(self, values: Array) -> Array:
        """Maps values of the tracklets' detections to clip rows.

        A duplicate gets its representative's value, and a row that is in no tracklet gets 0.
        """
        of_rows = np.zeros(len(self.clip.scores))
        of_rows[self._linked.tracklets.rows] = values
        return of_rows[self._linked.links.representatives]


def _is_among_the_best(clip: Clip) -> Flags:
    """Marks each frame's two best boxes of each label, keeping the best twelve of those (the paper's section 5.1)."""

    def ranks(groups: Integers, scores: Floats) -> Integers:
        order, found = np.lexsort((-scores, groups)), np.empty_like(groups)
        found[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
        return found

    frames = np.repeat(np.arange(len(clip.frames)), np.diff(clip.offsets))
    kept = ranks(frames * len(clip.labels) + clip.classes, clip.scores) < _BOXES_OF_A_LABEL
    kept[kept] = ranks(frames[kept], clip.scores[kept]) < _BOXES_OF_A_FRAME
    return kept
