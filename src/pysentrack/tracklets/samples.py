"""What formulas read: samples of boxes in time, with a column of numbers for each field and noun."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from pysentrack import _core
from pysentrack.arrays import Array, Floats, Indices, Integers, Singles
from pysentrack.clip import Clip
from pysentrack.tracklets.nouns import Noun, Zone, ZoneField
from pysentrack.vocabulary import normalise


class SampleIndex(ABC):
    """A clip's samples. A sample is one object's box at one step, and is known by its number.

    The samples of a tracklet have consecutive numbers and consecutive steps, so "half a second later" is an addition.
    Columns are computed when first asked for, and kept. `TrackletIndex` is the usual kind, and `DetectionIndex` is
    the paper's.
    """

    zones: tuple[Zone, ...] = ()

    def __init__(
        self, clip: Clip, times: Floats, bounds: Indices, first_steps: Indices, options: _core.Options
    ) -> None:
        self.clip, self.options = clip, options
        self.times = times
        """The time of each step, in seconds."""
        self.bounds, self.first_steps = bounds, first_steps
        """Tracklet n has the samples bounds[n]:bounds[n + 1], of which the first is at first_steps[n]."""
        self.counts = np.diff(bounds)
        self.tracklet_ids: Indices = self.each(np.arange(len(first_steps), dtype=np.int32))
        """The tracklet of each sample."""
        self.timeline = _core.Timeline(bounds, first_steps, self.tracklet_ids)
        self.sides = np.empty((4, bounds[-1]), np.float32)
        """The left, top, right and bottom of each sample."""
        self.memo: dict[Hashable, Any] = {}
        """A cache for results that higher layers compute from the columns."""
        self._columns: dict[str | Noun | ZoneField, Singles] = {}

    @property
    @abstractmethod
    def classes(self) -> Indices:
        """For each tracklet, an index of the clip's labels. Zones have numbers below 0."""

    @abstractmethod
    def of_rows(self, values: Array, otherwise: float) -> Array:
        """For each sample, the value of the detection nearest in time. A zone's samples get `otherwise`."""

    @abstractmethod
    def _computed(self, field: str | Noun | ZoneField) -> Array:
        """Computes a column, which `column` then caches."""

    def column(self, field: str | Noun | ZoneField) -> Singles:
        """A value for each sample. A noun's is its margin: from -1 to 1, and above 0 where the noun is true."""
        if field not in self._columns:
            self._columns[field] = np.ascontiguousarray(self._computed(field), np.float32)
        return self._columns[field]

    def with_columns(self, columns: Mapping[Noun, Singles]) -> Self:
        """A shallow copy in which some nouns have other margins. It shares `memo` until the caller replaces that."""
        other = copy(self)
        other._columns = {**self._columns}
        other._columns.update(columns.items())
        return other

    def release(self) -> None:
        """Drops the cached results that refer back to the index, so that it is freed without the garbage collector."""
        self.memo.clear()
        vars(self).pop("graph", None)

    @cached_property
    def steps(self) -> Indices:
        """The step of each sample."""
        steps: Indices = np.arange(self.bounds[-1], dtype=np.int32) + self.each(self.first_steps - self.bounds[:-1])
        return steps

    def each(self, of_tracklets: Array) -> Array:
        """Expands one value for each tracklet to one value for each sample."""
        return np.repeat(of_tracklets, self.counts)

    def tracklet_means(self, values: Array) -> Floats:
        """For each tracklet, the mean of its samples' values."""
        return np.asarray(np.add.reduceat(values, self.bounds[:-1], dtype=np.float64) / self.counts)

    def along(self, samples: Array, steps: Array | int) -> Indices:
        """Returns the samples `steps` steps later on the same tracklets, clamped to the tracklets' ends."""
        tracklets = self.tracklet_ids[samples]
        return np.asarray(np.clip(samples + steps, self.bounds[tracklets], self.bounds[tracklets + 1] - 1), np.int32)

    def weights(self, noun: Noun) -> Floats:
        """A noun's weight for each of the clip's labels."""
        listed = dict(noun.weights)
        return np.array([listed.get(normalise(label), noun.others) for label in self.clip.labels], float)

    def slots(self, noun: Noun) -> Indices:
        """The samples that a noun is true of, as a (steps, slots) table for the dense lattice.

        Slot 0 is always -1, which means that there is no box. So is every slot after a step's last sample.
        """
        samples: Integers = np.flatnonzero(self.column(noun) > 0)
        samples = samples[np.argsort(self.steps[samples], kind="stable")]
        counts = np.bincount(self.steps[samples], minlength=len(self.times))
        slots = np.full((len(self.times), 1 + counts.max(initial=0)), -1, np.int32)
        slots[:, 1:][np.arange(slots.shape[1] - 1) < counts[:, None]] = samples
        return slots
