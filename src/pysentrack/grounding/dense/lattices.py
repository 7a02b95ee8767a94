"""A dense plan on a clip: the lattice's arrays, and its best path in the clip's terms."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pysentrack.arrays import Array, Floats, Indices, Integers, Singles
from pysentrack.errors import InputError
from pysentrack.grounding.dense.plan import DETECTION, Plan
from pysentrack.language import Reading
from pysentrack.lattice import Lattice, Path, Term, Tracker, forward_backward_batch, memory_limit, viterbi_batch
from pysentrack.lexicon import Lexicon
from pysentrack.predicates.program import Program, Slots
from pysentrack.tracklets import SampleIndex

_ALWAYS_ROOM = 10**8
"""A lattice of up to this many bytes is allowed whatever the memory limit is."""

Memo = dict[tuple[object, ...], Any]
"""A cache of the tables computed on one clip, for other plans that evaluate the same formulas on the same boxes."""


@dataclass(frozen=True)
class BestPath:
    """The Viterbi path of a sentence's lattice."""

    samples: Indices
    """(participants, steps), with -1 where one is absent."""
    states: Integers
    """The (axes, steps) state of each automaton at each step."""
    margins: list[Singles]
    """For each check, its margin at each step."""
    scores: list[float]
    """The total log score of each check."""
    score: float
    fit: float | None = None
    """Where words are hidden Markov models, the log of the sentence's score in section 5.5."""


class SentenceLattice:
    """A tracker for each participant, over the samples that its noun is true of, and a term for each check."""

    def __init__(self, plan: Plan, index: SampleIndex, slots: Sequence[Slots], memo: Memo | None = None) -> None:
        self.plan, self.index, self.slots = plan, index, slots
        require_room(plan, index, slots)

        def kept(work: Callable[..., Any], program: Program, *arrays: Array) -> Any:  # noqa: ANN401
            if memo is None:
                return work(program, *arrays)
            key = program, *((array.shape, array.tobytes()) for array in arrays)
            return memo[key] if key in memo else memo.setdefault(key, work(program, *arrays))

        def weighed(program: Program, *boxes: Slots) -> tuple[Singles, Floats]:
            values = program.table(index, *boxes)
            rows = values.shape[1] // 2
            return values[:, :rows].copy(), values[:, rows:].astype(float)

        def edges(program: Program, boxes: Slots) -> Floats:
            return program.table(index, boxes[:-1], boxes[1:])[:, 0].astype(float)

        tables = [
            kept(weighed, table.program, *(slots[participant] for participant in table.participants))
            for table in plan.tables
        ]
        self._margins: list[Singles] = [margins for margins, _ in tables]
        self.scores: list[Floats] = [scores for _, scores in tables]
        """For each of the plan's tables: (steps, rows, slots of the first, slots of the second)."""
        self._trackers = [
            Tracker(scores[:, DETECTION, :, 0], kept(edges, plan.coherence, boxes))
            for scores, boxes in zip(self.scores, slots, strict=False)
        ]

    def lattice(self) -> Lattice:
        plan, steps = self.plan, len(self.index.times)
        # A word's own output is 0: its checks are terms, in which states can share a row.
        words, terms = [axis._replace(output=np.zeros((steps, np.size(axis.initial)))) for axis in plan.axes], []
        for check in plan.checks:
            arguments, table = plan.tables[check.table].participants, self.scores[check.table]
            terms.append(Term(arguments, (check.axis,), table if len(arguments) == 2 else table[..., 0], (check.rows,)))
        return Lattice(self._trackers, words, terms)

    def read(self, path: Path) -> BestPath | None:
        if path.score == -np.inf:
            return None
        plan, steps, margins, scores = self.plan, np.arange(len(self.index.times)), [], []
        for check in plan.checks:
            rows = check.rows[path.states[check.axis]]
            first, second = [*path.detections[list(plan.tables[check.table].participants)], 0][:2]
            margins.append(self._margins[check.table][steps, rows, first, second])
            scores.append(float(self.scores[check.table][steps, rows, first, second].sum(where=rows >= 0)))
        samples = np.array([slots[steps, chosen] for slots, chosen in zip(self.slots, path.detections, strict=True)])
        return BestPath(samples, path.states, margins, scores, path.score, self._fit())

    def _fit(self) -> float | None:
        plan = self.plan
        if not plan.lexicon.calibration:
            return None
        joint, tracks_alone = forward_backward_batch([self.lattice(), never_absent(self._trackers)], 1)
        return sentence_fit(joint.log_score - tracks_alone.log_score, plan.reading, plan.lexicon, self.index)


def lattice_for(plan: Plan, index: SampleIndex, memo: Memo | None = None) -> SentenceLattice | None:
    """Builds the lattice for a plan on a clip, or returns None if some participant has no candidate."""
    slots = list(map(index.slots, plan.nouns))
    return SentenceLattice(plan, index, slots, memo) if all(table.shape[1] > 1 for table in slots) else None


def best_paths(lattices: Sequence[SentenceLattice | None], threads: int) -> list[BestPath | None]:
    """Finds the Viterbi path of every lattice in one call, with the threads shared among the lattices."""
    paths = iter(viterbi_batch([sentence.lattice() for sentence in lattices if sentence], threads))
    return [sentence.read(next(paths)) if sentence else None for sentence in lattices]


def never_absent(trackers: Sequence[Tracker]) -> Lattice:
    """Equation 15: every collection of tracks that are never absent, with no words."""
    return Lattice([Tracker(np.asarray(own)[:, 1:], np.asarray(edges)[:, 1:, 1:]) for own, edges in trackers])


def sentence_fit(log_likelihood: float, reading: Reading, lexicon: Lexicon, index: SampleIndex) -> float:
    """The log of a sentence's score in section 5.5: its likelihood for each frame, with the sentence-length prior."""
    return log_likelihood / len(index.times) + sum(lexicon.prior(word.entry) for word in reading.words)


def require_room(plan: Plan, index: SampleIndex, slots: Sequence[Slots]) -> None:
    """Raises an error if the score tables would not fit in memory.

    They are built before the engine can check the lattice's size, and hold each margin and score.
    """
    counts = [table.shape[1] for table in slots]
    cells = sum(len(table.scores) * math.prod(counts[one] for one in table.participants) for table in plan.tables)
    needed = 12 * len(slots[0]) * (cells + sum(count**2 for count in counts))
    if needed > _ALWAYS_ROOM and needed > 2 * memory_limit():
        raise InputError(
            f"{index.clip.name} has {max(counts) - 1:,} candidates at once for a participant, whose scores would "
            f"take {needed / 1e6:,.0f} MB; use narrower nouns or fewer boxes, or set PYSENTRACK_MEMORY_MB to half that"
        )
