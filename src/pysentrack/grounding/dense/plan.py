"""A reading as a dense lattice: automata, and for each of their states the conditions to check."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import inf, isnan, log, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysentrack.arrays import Flags
from pysentrack.grounding.query import nouns_of
from pysentrack.language import Reading
from pysentrack.lattice import Word
from pysentrack.lexicon import Lexicon
from pysentrack.predicates.automaton import LAPSE, Condition
from pysentrack.predicates.formula import Formula, apply, bound, constant, load, present, short_circuited
from pysentrack.predicates.program import Program, program_of
from pysentrack.tracklets import Noun


class Weights(NamedTuple):
    """How a margin becomes a log score.

    What is true scores the base, plus the reward for each unit of log confidence. What is false loses the penalty for
    each unit below a half, and a little more. A base of NaN says that the formula gives log scores already.
    """

    base: float = 0
    reward: float = 0
    penalty: float = inf


class Demand(NamedTuple):
    """The condition that a word requires in one state, and how it is scored."""

    condition: Condition
    weights: Weights = Weights()
    phase: str = ""
    """If empty, the word shows no phase here, and its confidence does not depend on this state."""


DETECTION = 0
"""The row of a participant's own table that has its detection scores."""
AS_GIVEN = Weights(nan)


@dataclass(frozen=True)
class ScoreTable:
    """Every condition on one participant, or on one pair."""

    participants: tuple[int, ...]
    margins: tuple[Formula, ...]
    scores: tuple[Formula, ...]
    """For each margin, its log score."""

    @cached_property
    def program(self) -> Program:
        """Gives the margins, and then the scores."""
        return program_of(*self.margins, *self.scores)


@dataclass(frozen=True)
class Check:
    """One word's conditions for each state of one automaton (an axis of the lattice)."""

    word: int | None
    """The word's index in the reading, or None for a check that only keeps two participants apart."""
    arguments: tuple[int, ...]
    axis: int
    table: int
    rows: NDArray[np.int64]
    """For each state, the table's row or -1."""
    demands: tuple[Demand | None, ...]
    phases: NDArray[np.int64]
    """For each state, an index of `phase_names` or -1."""
    phase_names: tuple[str, ...]
    judged: NDArray[np.bool_]
    """The states that count towards the word's confidence."""


@dataclass(frozen=True)
class Plan:
    """The structure of a reading's lattice. It does not depend on the clip; `SentenceLattice` fills in its tables."""

    reading: Reading
    lexicon: Lexicon
    nouns: tuple[Noun, ...]
    """The noun of each participant."""
    axes: tuple[Word, ...]
    """The automata. Their outputs are to be filled in."""
    tables: tuple[ScoreTable, ...]
    """The score tables. The tables of single participants come first."""
    coherence: Program
    checks: tuple[Check, ...]
    actions: dict[int, Flags]
    """For the check of each clause's head, which of its states are the action."""


@dataclass
class Builder:
    reading: Reading
    lexicon: Lexicon
    axes: list[Word] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    actions: dict[int, Flags] = field(default_factory=dict)
    _rows: dict[tuple[int, ...], dict[tuple[Formula, Weights, object], int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        detection = apply("if", present(), self.lexicon.detection, constant(0))
        for participant in range(len(self.reading.participants)):
            self._rows[(participant,)] = {(detection, AS_GIVEN, None): DETECTION}

    def add_axis(self, firsts: Iterable[int], follows: Sequence[Iterable[int]], lasts: Iterable[int]) -> int:
        allowed = np.full((len(follows) + 2, len(follows)), -inf)
        for row, states in zip(allowed, (firsts, *follows, lasts), strict=True):
            row[list(states)] = 0
        self.axes.append(Word((), allowed[0], allowed[1:-1], allowed[-1], ()))
        return len(self.axes) - 1

    def add_check(
        self, word: int | None, arguments: tuple[int, ...], axis: int, demands: Sequence[Demand | None]
    ) -> int:
        participants = tuple(sorted(set(arguments)))
        table, places = (self._rows.setdefault(participants, {}), tuple(map(participants.index, arguments)))
        rows: dict[Demand | None, int] = {None: -1}
        for demand in demands:
            if demand and demand not in rows:
                key = bound(demand.condition.formula, places), demand.weights, (word, demand.phase)
                rows[demand] = table.setdefault(key, len(table))
        names = tuple(dict.fromkeys(demand.phase for demand in demands if demand and demand.phase))
        phases = np.array([names.index(demand.phase) if demand and demand.phase else -1 for demand in demands])
        judged = (phases >= 0) & [not demand or demand.condition != LAPSE for demand in demands]
        number, row_of_state = (list(self._rows).index(participants), np.array([rows[demand] for demand in demands]))
        self.checks.append(Check(word, arguments, axis, number, row_of_state, tuple(demands), phases, names, judged))
        return len(self.checks) - 1

    def keep_apart(self, pairs: Iterable[tuple[int, ...]]) -> None:
        both = apply("min", present(0), present(1))
        score = apply(
            "if",
            both,
            apply("if", short_circuited(self.lexicon.same), constant(-inf), self.lexicon.affinity),
            constant(0),
        )
        apart = Demand(Condition(score), AS_GIVEN)
        for pair in sorted({tuple(sorted(pair)) for pair in pairs if len(set(pair)) == 2}):
            self.add_check(None, pair, 0, [apart] * len(np.asarray(self.axes[0].initial)))

    def plan(self) -> Plan:
        is_held = apply("equal", load("identity", 0), load("identity", 1))
        onward = apply("if", is_held, self.lexicon.coherence, constant(-inf))
        coherence = apply("if", apply("min", present(0), present(1)), onward, constant(0))
        tables = (
            ScoreTable(participants, tuple(key[0] for key in rows), tuple(_log_score(*key[:2]) for key in rows))
            for participants, rows in self._rows.items()
        )
        nouns = tuple(noun for _, (_, noun) in sorted(nouns_of(self.reading, self.lexicon).items()))
        parts = tuple(self.axes), tuple(tables), program_of(coherence), tuple(self.checks), self.actions
        return Plan(self.reading, self.lexicon, nouns, *parts)


@lru_cache(maxsize=4096)
def _log_score(margin: Formula, weights: Weights) -> Formula:
    base, reward, penalty = weights
    if isnan(base):
        return margin
    confidence = apply("log", apply("truth", apply("min", margin, constant(1))))

    def linear(offset: float, slope: float) -> Formula:
        return (
            apply("add", constant(offset), apply("multiply", constant(slope), confidence))
            if slope
            else constant(offset)
        )

    false = constant(-inf)
    if penalty < inf:
        # An unknown margin is NaN, and stays forbidden.
        false = apply(
            "if", apply("at most", constant(-1), margin), linear(base + penalty * (log(2) - 0.1), penalty), false
        )
    return apply("if", margin, linear(base, reward), false)
