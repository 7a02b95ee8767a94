"""The tables of scores and observations that lattices read from a clip. Every example and stage shares them.

Python only declares a table. The engine fills it in on first use, on whichever thread needs it.
"""

from dataclasses import dataclass

from pysentrack import _core
from pysentrack.grounding.dense.lattices import never_absent, require_room
from pysentrack.lattice import Tracker, forward_backward_batch
from pysentrack.learning.bins import BinLayout, Bins
from pysentrack.learning.plans import STAND_INS, CaptionPlan, CheckProgram, Template
from pysentrack.predicates.program import Program, Slots
from pysentrack.tracklets import Noun, SampleIndex


@dataclass(eq=False)
class _Boxes:
    """The candidates for a participant, with the scores of its tracker."""

    slots: Slots
    detection: _core.Table
    coherence: _core.Table
    log_sum: float | None = None


class ClipTables:
    """The tables of one clip, under lexicons that all have the same tracker."""

    def __init__(self, index: SampleIndex, bins: Bins) -> None:
        self._index, self._bins = index, bins
        self._boxes_of_noun: dict[Noun, _Boxes] = {}
        self._boxes_of_slots: dict[bytes, _Boxes] = {}
        self._bound: dict[tuple[Program, Noun], _core.BoundProgram] = {}
        self._features: dict[tuple[BinLayout, tuple[int, ...]], _core.BoundProgram] = {}
        self._tables: dict[tuple[object, ...], _core.Table] = {}
        self._observations: dict[tuple[object, ...], _core.Observations] = {}

    def example(self, plan: CaptionPlan) -> _core.Example | None:
        """A caption's lattice on this clip, or None if some participant has no candidate."""
        template = plan.template
        boxes = [self._boxes(noun, template) for noun in plan.nouns]
        if any(one.slots.shape[1] == 1 for one in boxes):
            return None
        require_room(template.plan, self._index, [one.slots for one in boxes])
        tables, observations = [], []
        for check, noun in zip(template.checks, plan.nouns_of_checks, strict=True):
            arguments = [boxes[participant] for participant in check.participants]
            tables.append(self._table(check.scores, noun, *arguments))
            observations.append(self._observed(check, *arguments))
        detections, coherences = [one.detection for one in boxes], [one.coherence for one in boxes]
        return _core.Example(template.structure, detections, coherences, tables, plan.models, observations)

    def tracks_alone(self, plan: CaptionPlan) -> float:
        """The log of Equation 15: the sum over every collection of tracks that are never absent, with no words."""
        total = 0.0
        for boxes in (self._boxes(noun, plan.template) for noun in plan.nouns):
            if boxes.log_sum is None:
                detection, coherence = (one.values(self._index.options) for one in (boxes.detection, boxes.coherence))
                lattice = never_absent([Tracker(detection[:, 0, :, 0], coherence[:, 0])])
                boxes.log_sum = forward_backward_batch([lattice], 1)[0].log_score
            total += boxes.log_sum
        return total

    def _boxes(self, noun: Noun, template: Template) -> _Boxes:
        if (boxes := self._boxes_of_noun.get(noun)) is None:
            slots = self._index.slots(noun)
            detection = _core.Table(template.detection.bound(self._index), slots, None)
            coherence = _core.Table(template.plan.coherence.bound(self._index), slots[:-1], slots[1:])
            # Nouns often have the same candidates in a clip, and then they share their tables.
            boxes = self._boxes_of_slots.setdefault(slots.tobytes(), _Boxes(slots, detection, coherence))
            self._boxes_of_noun[noun] = boxes
        return boxes

    def _program(self, program: Program, noun: Noun | None) -> _core.BoundProgram:
        """Binds a program to the clip, with `noun` in place of a stand-in."""
        if noun is None:
            return program.bound(self._index)
        if (bound := self._bound.get((program, noun))) is None:
            columns = dict.fromkeys(STAND_INS.values(), self._index.column(noun))
            bound = self._bound[program, noun] = program.bound_with(self._index, columns)
        return bound

    def _table(self, program: Program, noun: Noun | None, first: _Boxes, second: _Boxes | None = None) -> _core.Table:
        key = program, noun, first, second
        if (table := self._tables.get(key)) is None:
            table = _core.Table(self._program(program, noun), first.slots, second.slots if second else None)
            self._tables[key] = table
        return table

    def _observed(self, check: CheckProgram, first: _Boxes, second: _Boxes | None = None) -> _core.Observations | None:
        if check.layout is None:
            return None
        seen = check.layout, check.places
        if (found := self._observations.get((seen, first, second))) is None:
            if seen not in self._features:
                self._features[seen] = self._bins.bound_features(*seen, self._index)
            cuts = self._bins.cuts_of(check.layout)
            found = _core.Observations(self._features[seen], first.slots, second.slots if second else None, cuts)
            self._observations[seen, first, second] = found
        return found


class CorpusTables:
    """The tables of each clip. A copy that is sent to another process starts empty."""

    def __init__(self, bins: Bins) -> None:
        self.bins, self._of_index = bins, dict[SampleIndex, ClipTables]()

    def of(self, index: SampleIndex) -> ClipTables:
        return self._of_index.get(index) or self._of_index.setdefault(index, ClipTables(index, self.bins))

    def __reduce__(self) -> tuple[object, ...]:
        return CorpusTables, (self.bins,)
