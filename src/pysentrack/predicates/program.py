"""Compiles formulas to instructions, which the C++ library evaluates across threads and without the GIL."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from pysentrack import _core
from pysentrack.arrays import Array, Indices, Singles
from pysentrack.predicates.formula import AMOUNT, Derived, Field, Formula, Load, constant
from pysentrack.predicates.zones import OF_ZONE, for_zones
from pysentrack.tracklets import Noun, SampleIndex

Slots = Indices
"""A (steps, slots) table of sample indices, with -1 for an empty slot. `SampleIndex.slots` makes one."""

_NUMBERS = {name: number for number, name in enumerate(_core.OPERATIONS)}
_MOST_DERIVED = 96
"""The most derived columns that a large index caches. The oldest is evicted first."""
_ROOM_FOR_DERIVED = 2**20
"""A small index caches as many as have this many values in all."""


class Program:
    """Several formulas compiled to one list of instructions, in which shared subexpressions are computed once.

    >>> gaps, = program_of(gap).at(index, people, bags)  # for each pair of samples
    """

    def __init__(self, results: Sequence[Formula]) -> None:
        self._formulas, self._has_open_zone = results, False
        self._lines: list[tuple[int, ...]] = []
        self._line_of: dict[Formula, int] = {}
        self._fields: dict[Field, int] = {}
        self._values: list[float] = []
        self._results = np.array(list(map(self._emit, results)), np.int32)
        self._code = np.array(self._lines, np.int32)
        self._arity = max((result.uses.bit_length() for result in results), default=0)
        with np.errstate(over="ignore"):
            self._constants = np.array(self._values, np.float32)

    def bound(self, index: SampleIndex) -> _core.BoundProgram:
        """Binds the program to the columns that it reads from an index, which keeps the result.

        In a short clip, looking up a hundred columns takes longer than evaluating them.
        """
        kept: dict[Program, _core.BoundProgram] = index.memo.setdefault(Program, {})
        if (program := kept.get(self)) is None:
            program = kept[self] = self._bound(index)
        return program

    def bound_with(self, index: SampleIndex, columns: Mapping[Noun, Singles]) -> _core.BoundProgram:
        """Binds the program with other columns for some nouns. The index keeps nothing that is made from them."""
        view = index.with_columns(columns)
        view.memo = {}
        return self.bound(view)

    def _bound(self, index: SampleIndex) -> _core.BoundProgram:
        if self._has_open_zone and index.zones:
            return program_of(*(for_zones(formula, index.zones) for formula in self._formulas)).bound(index)
        derived = _derived_columns(index, [field for field in self._fields if isinstance(field, Derived)])
        columns = [derived[field] if isinstance(field, Derived) else index.column(field) for field in self._fields]
        return _core.BoundProgram(self._code, self._constants, self._results, columns, index.timeline)

    def at(self, index: SampleIndex, *samples: Array) -> Singles:
        """Evaluates the formulas on one array of samples for each argument, giving shape (formulas, *broadcast shape).

        A sample of -1 or an omitted argument is an absent box, whose fields are NaN. A NaN result is returned as -inf.
        """
        shape = np.broadcast_shapes(*(array.shape for array in samples))
        table = np.full((max(len(samples), self._arity), *shape), -1, np.int32)
        for row, array in zip(table, samples, strict=False):
            row[...] = array
        values = self.bound(index).evaluate(table.reshape(len(table), -1), index.options)
        return values.reshape(len(self._results), *shape)

    def table(self, index: SampleIndex, first: Slots, second: Slots | None = None) -> Singles:
        """Evaluates the formulas on each pair of slots in each step.

        The result has shape (steps, formulas, slots of `first`, slots of `second`). Unused slots give -inf.
        """
        return _core.Table(self.bound(index), first, second).values(index.options)

    def _emit(self, formula: Formula) -> int:
        if formula in self._line_of:
            return self._line_of[formula]
        if formula is AMOUNT:
            # An amount that no sentence has filled in is unknown, so a comparison with it is false.
            return self._emit(constant(np.nan))
        if formula.operation == OF_ZONE:
            # Compile the value for a box that is not a zone. If the index has zones, `bound` recompiles the formulas.
            self._has_open_zone = True
            return self._emit(formula.operands[2])
        if isinstance(leaf := formula.leaf, Load):
            operands = [self._fields.setdefault(leaf.field, len(self._fields)), leaf.argument, leaf.shift]
        elif leaf is not None:
            operands = [len(self._values)]
            self._values.append(leaf)
        else:
            operands = list(map(self._emit, formula.operands))
        self._lines.append((_NUMBERS[formula.operation], *operands, -1, -1)[:4])
        return self._line_of.setdefault(formula, len(self._lines) - 1)


@lru_cache(maxsize=4096)
def program_of(*results: Formula) -> Program:
    """Compiles the formulas. The result is cached, so sentences with the same formulas share one program."""
    return Program(results)


def column_of(index: SampleIndex, field: Field) -> Singles:
    return _derived_columns(index, [field])[field] if isinstance(field, Derived) else index.column(field)


def truth(margins: Array) -> Array:
    """Converts margins to confidences. A margin of 0 gives 0.5, and a measure at twice its threshold gives 0.86."""
    margins = np.clip(margins, -1, 1)
    return np.asarray(0.5 + 0.62 * margins / (np.abs(margins) + 0.25))


def margin_for(confidence: float) -> float:
    """The inverse of `truth`. For a confidence of 0 it is below every margin."""
    return 0.25 * (confidence - 0.5) / (0.62 - abs(confidence - 0.5))


def _derived_columns(index: SampleIndex, fields: Sequence[Derived]) -> dict[Derived, Singles]:
    """Returns the derived columns.

    Uncached ones are computed together, only along the tracklets that their noun is ever true of.
    """
    kept: dict[Derived, Singles] = index.memo.setdefault(Derived, {})
    found, missing = dict[Derived, Singles](), defaultdict[Noun, list[Derived]](list)
    for field in fields:
        if (column := kept.get(field)) is not None:
            found[field] = column
        else:
            missing[field.noun].append(field)
    for noun, group in missing.items():
        tracklets = np.flatnonzero(np.maximum.reduceat(index.column(noun), index.bounds[:-1]) > 0).astype(np.int32)
        columns = [np.zeros(index.bounds[-1], np.float32) for _ in group]
        program_of(*(field.formula for field in group)).bound(index).fill_along(tracklets, columns, index.options)
        found.update(zip(group, columns, strict=True))
    if not missing:
        return found
    kept.update(found)
    for oldest in list(kept)[: -max(_MOST_DERIVED, _ROOM_FOR_DERIVED // (1 + int(index.bounds[-1])))]:
        kept.pop(oldest, None)
        # A bound program would keep the column in memory.
        index.memo.pop(Program, None)
    return found
