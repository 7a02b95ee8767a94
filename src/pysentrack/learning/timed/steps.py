"""The training data of one verb: its features at every step at which some participants might be doing it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Array, Flags, Indices, Integers, Singles, ranges
from pysentrack.clip import Clip
from pysentrack.lexicon import Lexicon
from pysentrack.predicates.formula import TRUE, Formula
from pysentrack.predicates.program import program_of
from pysentrack.tracklets import Noun, TrackletIndex

_MARGIN = 0.5
"""Seconds to either side of an example that count as neither true nor false, since its times are rough."""
_MOST_STEPS = 400_000
"""Above about this many steps, the runs (see `StepTable`) that no example covers are randomly subsampled."""


class TimedExample(NamedTuple):
    """A time range of a clip in which a verb is true, or in which it is false if `holds` is False."""

    clip: Clip
    start: float
    end: float
    ids: tuple[frozenset[int], ...] = ()
    """For each participant, the track ids that it may have. If empty, training infers the participants."""
    holds: bool = True


class Candidates(NamedTuple):
    """Which participants a verb could be true of."""

    nouns: tuple[Noun, ...]
    reach: float = 0
    """The largest gap between two participants, in box sizes."""
    condition: Formula = TRUE
    only_examples: bool = False
    """Whether to leave out the steps that no example covers, which otherwise count as false."""
    features: tuple[str, ...] = ()
    """The names of the only features that the verb may read. If empty, it may read any."""


@dataclass(frozen=True)
class StepTable:
    """One row for each step of each candidate. A run is the consecutive rows of one tracklet, or one pair of them."""

    values: Singles
    """(features, rows)"""
    runs: Integers
    """For each row, the number of its run."""
    clips: Integers
    """For each row, the index of its clip in the list of clips."""
    times: Singles
    examples: Integers
    """For each row, the index of the positive example that it lies in or next to, or -1."""
    is_inside: Flags
    """For each row, whether it lies within its positive example's times, and not only next to them."""
    is_denied: Flags
    """Whether a false example covers the row."""
    shares: Singles
    """For each row, the probability with which subsampling kept its run."""


def step_table(
    clips: Sequence[Clip],
    examples: Sequence[TimedExample],
    candidates: Candidates,
    features: Mapping[str, Formula],
    lexicon: Lexicon,
    random: np.random.Generator,
    threads: int = 1,
) -> StepTable:
    """Builds a verb's training table. `clips` must include the examples' clips. All other footage is negative."""
    numbered = defaultdict(list)
    for number, example in enumerate(examples):
        numbered[example.clip].append((number, example))
    indexes = [index for clip in clips if isinstance(index := lexicon.index_of(clip, threads), TrackletIndex)]
    found = [_candidate_steps(index, candidates) for index in indexes]
    share = min(1, _MOST_STEPS / max(sum(samples.shape[1] for samples in found), 1))
    program, parts, first_run = program_of(*features.values()), [], 0
    for place, (clip, index, samples) in enumerate(zip(clips, indexes, found, strict=True)):
        is_new = (np.diff(samples, prepend=-2) != 1) | (np.diff(index.tracklet_ids[samples], prepend=-1) != 0)
        runs, times = np.cumsum(is_new.any(axis=0)) - 1, index.times[index.steps[samples[0]]]
        owners, is_inside, is_denied = _labels(index, samples, times, numbered[clip])
        shares = np.where(np.bincount(runs, (owners >= 0) | is_denied) > 0, 1, share)
        is_kept, chances = (random.random(len(shares)) < shares)[runs], shares[runs]
        kept = np.flatnonzero(is_inside | is_denied if candidates.only_examples else is_kept)
        runs += np.cumsum(np.diff(owners, prepend=-1) != 0) if candidates.only_examples else 0
        columns = first_run + runs, np.full(len(runs), place), times, owners, is_inside, is_denied, chances
        parts.append([program.at(index, *samples[:, kept]), *(column[kept] for column in columns)])
        first_run += runs.max(initial=-1) + 1
    return StepTable(*(np.concatenate(column, axis=-1) for column in zip(*parts, strict=True)))


def _candidate_steps(index: TrackletIndex, candidates: Candidates) -> Indices:
    """Sample indices of the candidates, with shape (participants, rows). Each run's rows are in time order."""
    marks = [index.column(noun) > 0 for noun in candidates.nouns]
    if len(marks) == 1:
        samples = np.flatnonzero(marks[0])[None]
    else:
        near = index.encounters(marks[0], marks[1], candidates.reach)
        owners, steps = ranges(near[:, 2], near[:, 3] + 1)
        tracklets = near[owners, :2].T
        samples = index.bounds[tracklets] + steps - index.first_steps[tracklets]
        samples = samples[:, marks[0][samples[0]] & marks[1][samples[1]]]
    return samples[:, program_of(candidates.condition).at(index, *samples)[0] > 0].astype(np.int32)


def _labels(
    index: TrackletIndex, samples: Indices, times: Array, examples: Sequence[tuple[int, TimedExample]]
) -> tuple[Integers, Flags, Flags]:
    """Labels the rows. Returns the `examples`, `is_inside` and `is_denied` columns of `StepTable`."""
    owners, is_inside, is_denied = np.full(len(times), -1), np.zeros(len(times), bool), np.zeros(len(times), bool)
    ids = None if index.clip.ids is None else index.of_rows(index.clip.ids, -1)[samples]
    order = np.argsort(times, kind="stable")
    for number, example in examples:
        rows = order[slice(*np.searchsorted(times[order], (example.start - _MARGIN, example.end + _MARGIN)))]
        for participant, allowed in enumerate(example.ids):
            assert ids is not None, "examples are checked as they are read"
            rows = rows[np.isin(ids[participant, rows], list(allowed))]
        inside = rows[(times[rows] > example.start - 0.05) & (times[rows] < example.end + 0.05)]
        if example.holds:
            owners[rows[~is_inside[rows]]] = number
            is_inside[inside] = True
        else:
            is_denied[inside] = True
    return owners, is_inside, is_denied
