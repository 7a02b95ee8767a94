"""A plan on a stretch of a scene: the lattice's arrays, and its best path in the scene's terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysentrack.detections import Floats, Integers
from pysentrack.lattice import Term, Tracker, viterbi
from pysentrack.lexicon.program import Slots, weigh
from pysentrack.scene import Scene
from pysentrack.tasks.plan import DETECTION, Action, Plan


@dataclass(frozen=True)
class Occurrence:
    """A path's steps from the first of its event to the last."""

    start: int
    samples: NDArray[np.int32]
    """(participants, steps), with -1 where one is absent."""
    states: Integers
    """(axes, steps)"""
    margins: list[NDArray[np.float32]]
    """For each check and step."""
    scores: list[float]
    """For each check."""
    score: float

    @property
    def stop(self) -> int:
        return self.start + len(self.samples[0])

    def acting(self, plan: Plan, action: Action) -> Integers:
        """The steps of an action, counted from `start`."""
        return np.flatnonzero(action.acting[self.states[plan.checks[action.check].axis]])


class Claim(NamedTuple):
    """Some steps of an action that an earlier occurrence has explained."""

    action: Action
    start: int
    samples: Sequence[NDArray[np.int32] | None]
    """For each argument and step, or None for anybody."""

    @property
    def stop(self) -> int:
        return self.start + max(len(own) for own in self.samples if own is not None)


class Grounding:
    def __init__(self, plan: Plan, scene: Scene, start: int, slots: Sequence[Slots]) -> None:
        self.plan, self.scene, self.slots = plan, scene, slots
        self.start, self.stop = start, start + len(slots[0])
        self._margins = [table.program.run(scene, *(slots[one] for one in table.participants)) for table in plan.tables]
        self._scores = [
            weigh(margins, table.weights) for margins, table in zip(self._margins, plan.tables, strict=True)
        ]
        self._trackers = [
            Tracker(own[:, DETECTION, :, 0], coherence.run(scene, boxes[:-1], boxes[1:])[:, 0])
            for own, coherence, boxes in zip(self._scores, plan.coherences, slots, strict=False)
        ]

    def best(self, threads: int) -> Occurrence | None:
        plan, steps = self.plan, self.stop - self.start
        words, terms = [], []
        for index, axis in enumerate(plan.axes):
            # A word's own output is 0: its checks are terms, in which states can share a row.
            words.append(axis._replace(output=np.zeros((steps, np.size(axis.initial)))))
            for check in plan.checks:
                if check.axis == index:
                    arguments, table = plan.tables[check.table].participants, self._scores[check.table]
                    terms.append(
                        Term(arguments, (index,), table if len(arguments) == 2 else table[..., 0], (check.rows,))
                    )
        path = viterbi(self._trackers, words, threads, terms=terms)
        if path.score == -np.inf:
            return None

        active = np.flatnonzero(plan.active[path.states[0]])
        chosen, states = path.detections[:, active], path.states[:, active]
        margins, scores = [], []
        for check in plan.checks:
            rows = check.rows[states[check.axis]]
            first, second = [*(chosen[one] for one in plan.tables[check.table].participants), 0][:2]
            margins.append(self._margins[check.table][active, rows, first, second])
            scores.append(float(self._scores[check.table][active, rows, first, second].sum(where=rows >= 0)))
        samples = np.array([slots[active, own] for slots, own in zip(self.slots, chosen, strict=True)])
        return Occurrence(self.start + int(active[0]), samples, states, margins, scores, path.score)

    def forbid(self, claim: Claim) -> None:
        """No other occurrence may have the same things, or their duplicates, do the same at the same time."""
        start, stop = max(self.start, claim.start), min(self.stop, claim.stop)
        if start >= stop:
            return
        check, here = self.plan.checks[claim.action.check], slice(start - self.start, stop - self.start)
        taken = {}
        for participant, samples in zip(check.arguments, claim.samples, strict=True):
            slots = self.slots[participant][here]
            if samples is None:
                taken[participant] = np.ones(slots.shape, bool)
                continue
            theirs = samples[start - claim.start : stop - claim.start, None]
            taken[participant] = (
                (self.plan.same.run(self.scene, theirs, slots)[:, 0, 0] > 0) | (slots == theirs) | (slots < 0)
            )
        first, *second = (taken[one] for one in self.plan.tables[check.table].participants)
        both = first[:, :, None] & second[0][:, None] if second else first[:, :, None]
        scores: Floats = self._scores[check.table]
        for row in np.unique(check.rows[claim.action.acting & check.judged]):
            scores[here, row][both] = -np.inf


def ground(plan: Plan, scene: Scene, start: int, stop: int, only: Sequence[Integers] = ()) -> Grounding | None:
    """None if a participant has no candidate. `only` limits each to some of the scene's things."""
    slots = []
    for participant, noun in enumerate(plan.nouns):
        if noun is None:
            slots.append(np.full((stop - start, 1), -1, np.int32))
            continue
        slots.append(scene.slots(noun, start, stop, only[participant] if only else None))
        if slots[-1].shape[1] == 1:
            return None
    return Grounding(plan, scene, start, slots)
