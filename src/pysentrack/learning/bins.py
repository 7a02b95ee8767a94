"""Chooses the features of each category of word, and quantises them into bins clustered from the training clips."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from pysentrack import _core
from pysentrack.arrays import Floats
from pysentrack.errors import InputError
from pysentrack.lexicon.features import Feature, features_of, paper_definitions
from pysentrack.lexicon.learned_schema import LABEL, Method
from pysentrack.lexicon.library import copy_of
from pysentrack.predicates.formula import bound, load
from pysentrack.predicates.program import program_of
from pysentrack.tracklets import Noun, SampleIndex
from pysentrack.vocabulary import Entry, normalise

_MOTION = (
    "stir first_speed second_speed first_rise second_rise first_drift second_drift first_heading second_heading slip"
)
_DISPLACEMENT = "parting second_lift first_travel second_travel"
_STATIC = "gap distance side level foot_level bulk stature usual_side usual_foot_level"
# The features used by each method, category and number of arguments. They are defined in grammars/measures/, and for
# the paper's method in grammars/features/paper.lexicon.
_SEEN: dict[Method, dict[tuple[str, int], str]] = {
    "everyday": {
        ("verb", 2): f"{_MOTION} {_DISPLACEMENT} {_STATIC}",
        ("verb", 1): "brief_speed brief_rise brief_drift displacement lift stretch build",
        ("preposition", 2): "side level foot_level gap",
        ("motion preposition", 2): "first_heading parting first_speed gap",
        ("adverb", 1): "peak_speed first_peak_speed suddenness second_suddenness first_drift first_rise",
        ("adjective", 1): "hue saturation brightness scale build",
    },
    "paper": {
        ("verb", 2): "first_speed first_direction second_speed second_direction distance bulk",
        ("verb", 1): "speed",
        ("preposition", 2): "side",
        ("motion preposition", 2): "first_speed distance",
        ("adverb", 1): "speed",
        ("adjective", 1): "hue",
    },
}
_HUES = [17, 43, 72, 165, 195, 260, 305]
# For each feature, either fixed bin edges or the number of bins to find by clustering.
_BINS: dict[Method, dict[str, list[float] | int]] = {
    "everyday": {"hue": [*_HUES]},
    "paper": {
        "hue": [*_HUES],
        "first_direction": [-1, 0, 1],
        "second_direction": [-1, 0, 1],
        "bulk": [1],
        "side": [0],
        "distance": 3,
    },
}
_USUAL_BINS: dict[Method, int] = {"everyday": 6, "paper": 5}
_BINS_OF_A_SIGN = 4
_SAMPLES, _STEPS_OF_A_CLIP = 20_000, 200
_CLUSTERING_ROUNDS = 20
_LABEL_NUMBER = Noun((("<label>", 1),))
"""The name of a column that has each sample's index in `Bins.labels`."""


@dataclass(frozen=True)
class BinLayout:
    """The positions of several features' bins in one concatenated vector.

    >>> BinLayout(("speed", "rise"), (3, 2)).slices
    {'speed': slice(0, 3, None), 'rise': slice(3, 5, None)}
    """

    names: tuple[str, ...]
    sizes: tuple[int, ...]

    @cached_property
    def slices(self) -> dict[str, slice]:
        ends = list(accumulate(self.sizes))
        return {name: slice(end - size, end) for name, size, end in zip(self.names, self.sizes, ends, strict=True)}

    def normalised(self, counts: Floats) -> Floats:
        """Scales counts of shape (..., bins) so that each feature's bins sum to 1."""
        totals = np.add.reduceat(counts, [own.start for own in self.slices.values()], axis=-1)
        return np.asarray(counts / np.repeat(totals, self.sizes, axis=-1))

    def split(self, values: Floats) -> dict[str, list[float]]:
        return {name: rounded(values[own]) for name, own in self.slices.items()}


class Bins:
    """The quantiser that turns boxes into the discrete observations of the HMMs.

    It samples each feature on random boxes of the training clips. The samples give both the bin edges (`cuts`), by
    k-means, and the background distribution. With cuts["speed"] == [0.1, 0.8], a speed of 0.5 falls in bin 1.
    """

    def __init__(
        self, method: Method, indexes: Sequence[SampleIndex], anything: Noun, entries: Sequence[Entry]
    ) -> None:
        self.method = method
        self.labels = sorted({normalise(label) for index in indexes for label in index.clip.labels})
        names = list(dict.fromkeys(name for entry in entries if entry.category != "noun" for name in self._seen(entry)))
        self.definitions = paper_definitions() if method == "paper" else copy_of(names)
        self.features: Mapping[str, Feature] = features_of(tuple(self.definitions))
        samples = dict(zip(names, self._sampled(names, indexes, anything), strict=True))
        self.cuts = {name: self._cuts(name, values) for name, values in samples.items() if np.isfinite(values).any()}
        self._background_bins = {name: _core.bins_of(samples[name], cuts) for name, cuts in self.cuts.items()}

    def layout(self, entry: Entry) -> BinLayout:
        """Returns the layout of a word's features, leaving out any that the clips lack, such as colour."""
        if entry.category == "noun":
            return BinLayout((LABEL,), (len(self.labels),))
        names = tuple(name for name in self._seen(entry) if name in self.cuts)
        if not names:
            raise InputError(
                f'"{entry.word}" cannot be learned: the clips show nothing of {", ".join(self._seen(entry))}'
            )
        return BinLayout(names, tuple(len(self.cuts[name]) + 1 for name in names))

    def background_rows(self, layout: BinLayout, most: int) -> Floats:
        """Returns the one-hot encoding of evenly spaced background samples, of shape (at most `most`, bins)."""
        samples = (self._background_bins[name] for name in layout.names)
        spaced = (bins[:: 1 + len(bins) // most, None] for bins in samples)
        return np.hstack(
            [bins == np.arange(size) for bins, size in zip(spaced, layout.sizes, strict=True)], dtype=float
        )

    def background(self, layout: BinLayout) -> Floats:
        if layout.names == (LABEL,):
            return np.full(layout.sizes, 1 / layout.sizes[0])
        # An unknown value has the bin -1, and is not counted.
        counts = [
            np.bincount(self._background_bins[name] + 1, minlength=size + 1)[1:]
            for name, size in zip(layout.names, layout.sizes, strict=True)
        ]
        return layout.normalised(np.concatenate(counts, dtype=float) + 1)

    def bound_features(self, layout: BinLayout, places: tuple[int, ...], index: SampleIndex) -> _core.BoundProgram:
        """A program that gives a layout's features on a clip. Their argument i is the program's argument places[i]."""
        if layout.names == (LABEL,):
            # A zone has no label.
            numbers = np.array(
                [*(self.labels.index(normalise(label)) for label in index.clip.labels), np.nan], np.float32
            )
            column = index.each(numbers[np.maximum(index.classes, -1)])
            return program_of(load(_LABEL_NUMBER)).bound_with(index, {_LABEL_NUMBER: column})
        return program_of(*(bound(self.features[name].formula, places) for name in layout.names)).bound(index)

    def cuts_of(self, layout: BinLayout) -> list[Sequence[float]]:
        return [range(1, len(self.labels)) if name == LABEL else self.cuts[name] for name in layout.names]

    def _seen(self, entry: Entry) -> list[str]:
        return _SEEN[self.method][entry.category, len(entry.roles)].split()

    def _sampled(self, names: Sequence[str], indexes: Sequence[SampleIndex], anything: Noun) -> NDArray[np.float32]:
        """Evaluates the features on random pairs of objects, or on an object that is alone in its frame.

        The result has shape (features, samples), with about equally many samples from each clip.
        """
        random, found = np.random.default_rng(0), [np.empty((len(names), 0), np.float32)]
        for index in (index for index in indexes if names and len(index.times)):
            slots = index.slots(anything)[:: 1 + len(index.times) // _STEPS_OF_A_CLIP]
            there = slots >= 0
            others = ~np.identity(slots.shape[1], bool) | (there.sum(axis=1) == 1)[:, None, None]
            step, first, second = np.nonzero(there[:, :, None] & there[:, None] & others)
            some = random.permutation(len(step))[: _SAMPLES // len(indexes) + 1]
            boxes = (slots[step[some], own[some]] for own in (first, second))
            found.append(program_of(*(self.features[name].formula for name in names)).at(index, *boxes))
        return np.hstack(found)

    def _cuts(self, name: str, values: NDArray[np.float32]) -> list[float]:
        """Returns a feature's bin edges. Those of a signed feature are symmetric about 0."""
        wanted = _BINS[self.method].get(name, _USUAL_BINS[self.method])
        if isinstance(wanted, list):
            return wanted
        values, is_signed = (
            values[np.isfinite(values)].astype(float),
            self.method == "everyday" and len(self.features[name].phrases) == 3,
        )
        # Clustering the square roots gives finer bins to small values, which separate still from slow.
        sizes = np.sort(np.abs(values))
        roots = np.sqrt(np.minimum(sizes, np.quantile(sizes, 0.995)))
        borders = _cluster_borders(roots, _BINS_OF_A_SIGN if is_signed else wanted)
        cuts = sorted({cut for cut in rounded(borders**2) if cut > 0}) or [0.01]
        return [*(-cut for cut in reversed(cuts)), 0, *cuts] if is_signed else cuts


def rounded(values: Floats) -> list[float]:
    """Rounds to the four significant digits that a saved lexicon keeps."""
    return [float(f"{value:.4g}") for value in values]


def _cluster_borders(values: Floats, count: int) -> Floats:
    """The borders between k-means clusters of sorted values. Each cluster is a slice, so running sums give its mean."""
    sums, centres = np.append(0, np.cumsum(values)), np.linspace(values[0], values[-1], count)
    for _ in range(_CLUSTERING_ROUNDS):
        ends = np.concatenate([[0], np.searchsorted(values, (centres[:-1] + centres[1:]) / 2, "right"), [len(values)]])
        np.divide(np.diff(sums[ends]), np.diff(ends), out=centres, where=np.diff(ends) > 0)
    return np.asarray((centres[:-1] + centres[1:]) / 2)
