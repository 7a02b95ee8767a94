"""The tracklet index: all that a search needs of a clip, computed once and kept for as long as the clip is."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import cached_property, partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, finalize

import numpy as np

from pysentrack import _core
from pysentrack.arrays import Array, Flags, Floats, Indices, Singles
from pysentrack.clip import Clip
from pysentrack.tracklets import columns
from pysentrack.tracklets.graph import EdgeKind, TrackletGraph
from pysentrack.tracklets.likeness import embeddings_of, weighed
from pysentrack.tracklets.linking import Links, Tracklets, detections_of, elapsed, link, picture_of, tracklets_of
from pysentrack.tracklets.nouns import Noun, Zone, ZoneField
from pysentrack.tracklets.repeats import without_repeats
from pysentrack.tracklets.resampling import steps_of
from pysentrack.tracklets.samples import SampleIndex
from pysentrack.tracklets.score_range import relative_scores
from pysentrack.tracklets.stored import Arrays, ArrayStore
from pysentrack.tracklets.zone_columns import zone_column

Index = TypeVar("Index", bound=SampleIndex)


class TrackletIndex(SampleIndex):
    """A clip's tracklets, each with a smoothed box every 0.1 s, and the graph of their doubtful continuations.

    Missed detections are filled in, the camera's motion is subtracted, and a box that the picture cuts off is made
    whole. Each zone is one more tracklet, which comes last and is there throughout.

    >>> index = index_of(clip)
    >>> samples = slice(*index.bounds[:2])  # the first tracklet's
    >>> index.times[index.steps[samples]], index.column("x")[samples]
    """

    def __init__(self, clip: Clip, zones: tuple[Zone, ...], options: _core.Options, links: Links | None = None) -> None:
        """`links` come from a `Linker` that has processed the clip. If they are omitted, the clip is linked here."""
        self.given_clip = clip
        """The clip as it was given. `clip` lacks its repeated frames, unless they are already linked."""
        self._store = ArrayStore(clip if clip.is_indexed and not links else None)
        clip = clip if links else without_repeats(clip)
        origin = clip.times[:1].sum()
        self.frame_times = elapsed(clip, origin)
        linked = self._store.kept("tracklets", partial(_linked, clip, self.frame_times, links, options))
        self.links: Links = Links(*(linked[name] for name in Links._fields))
        self.scores: Floats = linked["scores"]
        """The score of each row of the clip, relative to the detector's range."""
        self.tracklets: Tracklets = _tracklets_in(linked)
        tracklets = self.tracklets
        self._step_of_frame, self.step_times = steps_of(self.frame_times)
        """`frame_times` and `step_times` are both in seconds from the first frame."""
        self.zones = zones if len(clip.frames) else ()
        firsts, lasts = (
            self._step_of_frame[tracklets.frames[ends]] for ends in (tracklets.bounds[:-1], tracklets.bounds[1:] - 1)
        )
        counts = np.full(len(self.zones), len(self.step_times))
        bounds = np.cumsum(np.concatenate([[0], lasts - firsts + 1, counts]), dtype=np.int32)
        first_steps = np.concatenate([firsts, np.zeros(len(self.zones), np.int32)])
        super().__init__(clip, origin + self.step_times, bounds, first_steps, options)

        self.zones_start = int(bounds[len(firsts)])
        """The index of the first sample that belongs to a zone."""
        self.places = np.zeros(bounds[-1], np.int32)
        """For each sample that is not a zone's, the index in `tracklets` of the detection that is nearest in time."""
        sampled = partial(
            _core.Sampled,
            detections_of(clip, self.scores, origin),
            picture_of(tracklets.far_sides, tracklets.extent),
            tracklets.bounds,
            tracklets.rows,
            tracklets.frames,
            tracklets.boxes,
            self.timeline,
            self.step_times,
        )

        def resampled() -> Arrays:
            sampled(self.places, self.sides).resample(options)
            for number, zone in enumerate(self.zones, len(firsts)):
                self.sides[:, bounds[number] : bounds[number + 1]] = np.reshape(zone.box(clip), (4, 1))
            return {"places": self.places, "sides": self.sides}

        self.places, self.sides = self._kept("samples", resampled).values()
        self.native_over: Callable[[Singles], _core.Sampled] = partial(sampled, self.places)
        """Builds the C++ view of these tracklets from a (4, samples) array of box sides."""
        self.native: _core.Sampled = self.native_over(self.sides)

    @cached_property
    def classes(self) -> Indices:
        labels = self._kept_array("classes", partial(self.native.majority, len(self.clip.labels), self.options))
        return np.concatenate([labels, -1 - np.arange(len(self.zones), dtype=np.int32)])

    @cached_property
    def embeddings(self) -> Singles | None:
        return embeddings_of(self)

    @cached_property
    def graph(self) -> TrackletGraph:
        return TrackletGraph(self, **self._kept("graph", self._continuations))

    def _continuations(self) -> Arrays:
        shot_steps = self._step_of_frame[self.tracklets.shot_frames]
        edges, confidences, overlapping = self.native.continuations(
            self.column("size"), self.classes, shot_steps, self.options
        )
        if (identities := self.tracklets.identities) is not None:
            starts, ends = identities[self._rows[edges[:, :2]]].T
            edges, confidences = edges[starts == ends], confidences[starts == ends]
        if self.embeddings is not None:
            # Two tracklets that exchange identities each show both objects, so their appearance tells nothing.
            joins = edges[:, 2] != EdgeKind.EXCHANGE
            befores, afters = self.embeddings[self.tracklet_ids[edges[joins, :2].T]]
            confidences[joins, 0] = weighed(confidences[joins, 0], befores, afters)
        return {
            "samples": edges[:, :2],
            "kinds": edges[:, 2],
            "confidences": confidences[:, 0],
            "overlapping": overlapping,
        }

    def encounters(self, firsts: Flags, seconds: Flags, reach: float) -> Indices:
        """Finds when marked samples of two tracklets are within `reach` box sizes, give or take a few steps.

        Each row has the first tracklet, the second, and the first and last step. A grid finds them in linear time.
        """
        return self.native.encounters(self.column("size"), firsts, seconds, reach, self.options)

    def of_rows(self, values: Array, otherwise: float) -> Array:
        return self.with_zones(values[self._rows], otherwise)

    def with_zones(self, values: Array, otherwise: float) -> Array:
        """Extends the values of the ordinary samples with `otherwise` for each sample of a zone."""
        if not self.zones:
            return values
        return np.concatenate([values[: self.zones_start], np.full(self.bounds[-1] - self.zones_start, otherwise)])

    @cached_property
    def _rows(self) -> Indices:
        return self.tracklets.rows[self.places[: self.zones_start]]

    def _computed(self, field: str | Noun | ZoneField) -> Array:
        def compute() -> Array:
            values = zone_column(self, field) if isinstance(field, ZoneField) else columns.computed(self, field)
            return np.asarray(values, np.float32)

        return self._kept_array(("column", field), compute) if _is_worth_storing(field) else compute()

    def _kept(self, name: object, compute: Callable[[], Arrays]) -> Arrays:
        """Arrays about the samples, which include those of the zones."""
        return self._store.kept((name, self.zones), compute)

    def _kept_array(self, name: object, compute: Callable[[], Array]) -> Array:
        return self._kept(name, lambda: {"values": compute()})["values"]


def _is_worth_storing(field: str | Noun | ZoneField) -> bool:
    """False for a column that is quicker to compute than to read, and for a zone's noun, which may give a warning."""
    if isinstance(field, str):
        return field in columns.FIELDS and field not in columns.PLAIN_FIELDS
    return isinstance(field, ZoneField) or not field.zone


def _linked(clip: Clip, frame_times: Floats, links: Links | None, options: _core.Options) -> Arrays:
    """The clip's links, relative scores and tracklets, by the names of their fields."""
    links, scores = links or link(clip, options), relative_scores(clip, frame_times)
    tracklets = vars(tracklets_of(clip, scores, links, options))
    arrays = {name: np.asarray(value) for name, value in tracklets.items() if value is not None}
    return {**links._asdict(), "scores": scores, **arrays}


def _tracklets_in(linked: Arrays) -> Tracklets:
    values: dict[str, Any] = {field.name: linked.get(field.name) for field in fields(Tracklets)}
    values |= {name: tuple(values[name].tolist()) for name in ("extent", "far_sides")}
    return Tracklets(**values)


_INDEXES: WeakKeyDictionary[Clip, dict[object, Any]] = WeakKeyDictionary()
_MOST_INDEXES = 4
"""The most indexes cached for one clip. Each set of zones has its own index, and the oldest is evicted first."""


def cached_index(
    kind: Callable[[Clip, tuple[Zone, ...], _core.Options], Index], clip: Clip, zones: tuple[Zone, ...], threads: int
) -> Index:
    """Returns a clip's index of one kind, built on first use. The index uses the latest call's thread count."""
    if clip not in _INDEXES:
        finalize(clip, _break_cycles, _INDEXES.setdefault(clip, {}))
    options, indexes = _core.Options(), _INDEXES[clip]
    options.threads = threads
    if (kind, zones) not in indexes:
        for oldest in list(indexes)[: 1 - _MOST_INDEXES]:
            indexes.pop(oldest, None)
        # The index gets a copy that shares the clip's arrays. A reference to the clip would stop both being freed.
        indexes[kind, zones] = kind(replace(clip), zones, options)
    index: Index = indexes[kind, zones]
    index.options = options
    return index


def _break_cycles(indexes: dict[object, Any]) -> None:
    """Lets each index be freed as soon as its clip is."""
    for index in indexes.values():
        index.release()


def index_of(clip: Clip, zones: tuple[Zone, ...] = (), threads: int = 1) -> TrackletIndex:
    return cached_index(TrackletIndex, clip, zones, threads)
