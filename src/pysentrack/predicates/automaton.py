"""Regular expressions over conditions, and the automata that they compile to by Glushkov's construction."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Literal, NamedTuple

from pysentrack.arrays import Array
from pysentrack.predicates.formula import TRUE, Formula, with_amount

Timing = Literal["before", "during", "after"]
MOST_STATES = 400


class Requirement(NamedTuple):
    """One part of a condition, with English text to explain its failure. MARKS stand for the participants' names."""

    text: str
    formula: Formula


MARKS = ("\0", "\1", "\2")


@dataclass(frozen=True)
class Condition:
    """What must be true in one step."""

    formula: Formula
    requirements: tuple[Requirement, ...] = ()
    half_sure: int = 0
    """A phase that holds for this many steps keeps half of its confidence above 0.5, and a longer one keeps more."""

    def given(self, amount: float) -> "Condition":
        """The condition with a number in place of `amount`, in its formulas and in its texts."""
        requirements = tuple(
            Requirement(re.sub(r"{amount}|\bthe amount\b", f"{amount:.3g}", text), with_amount(formula, amount))
            for text, formula in self.requirements
        )
        return Condition(with_amount(self.formula, amount), requirements, self.half_sure)


def kept_share(steps: Array, half_sure: Array | int) -> Array:
    """The share of its confidence above 0.5 that a phase of some length keeps. See `Condition.half_sure`."""
    return steps / (steps + half_sure)


LAPSE = Condition(TRUE)
"""A condition that is always true, for steps such as a gap that a run may bridge."""


@dataclass(frozen=True)
class Series:
    parts: tuple["Pattern", ...]


@dataclass(frozen=True)
class Choice:
    options: tuple["Pattern", ...]


@dataclass(frozen=True)
class Repeat:
    body: "Pattern"
    least: int
    most: int | None


@dataclass(frozen=True)
class NamedPattern:
    """One phase of a verb."""

    name: str
    timing: Timing
    body: "Pattern"


Pattern = Condition | Series | Choice | Repeat | NamedPattern


def noisy(body: Pattern, least: int) -> Pattern:
    """Builds the paper's noise-tolerant repeat R[n,]: `least` or more copies of `body`.

    Any one step may follow each copy. In the paper's notation, this is (R [TRUE]){n,}.
    """
    return Repeat(Series((body, Repeat(LAPSE, 0, 1))), least, None)


def bridged(run: Repeat, steps: int) -> Pattern:
    """Builds a pattern for an unbroken run of the minimum length, which may extend either way across lapses.

    Each lapse lasts at most `steps`.
    """
    lapse = Repeat(LAPSE, 0, steps)
    lead, trail = (Repeat(Series(parts), 0, None) for parts in ((run.body, lapse), (lapse, run.body)))
    return Series((lead, replace(run, most=run.least), trail))


class State(NamedTuple):
    """A run of steps in which one condition holds.

    The state counts its steps, so even ten minutes need only one state.
    """

    condition: Condition
    phase: str
    timing: Timing
    least: int = 1
    most: int | None = 1
    """The most steps that the run may last, or None if there is no limit."""


@dataclass(frozen=True, eq=False)
class Automaton:
    """A word's pattern in time. A path begins in one of `firsts`, goes from state to state, and ends in `lasts`.

    >>> automaton_of(Series((Repeat(moving, 6, 6), Repeat(LAPSE, 0, 8), Repeat(still, 8, None))))  # three states
    """

    states: tuple[State, ...]
    follows: tuple[frozenset[int], ...]
    """For each state, the states that may come next."""
    firsts: frozenset[int]
    lasts: frozenset[int]

    def given(self, amount: float) -> "Automaton":
        """The automaton with a number in place of `amount`."""
        states = tuple(state._replace(condition=state.condition.given(amount)) for state in self.states)
        return replace(self, states=states)


class TooLongError(ValueError):
    """A pattern needs more than MOST_STATES states."""


def automaton_of(pattern: Pattern) -> Automaton:
    """Compiles a pattern to an automaton that accepts the same sequences of steps, except the empty sequence."""
    builder = _Builder()
    whole = builder.build(pattern, "", "during")
    return Automaton(tuple(builder.states), tuple(map(frozenset, builder.follows)), whole.firsts, whole.lasts)


def unrolled(automaton: Automaton) -> Automaton:
    """Returns an equivalent automaton with a separate state for each counted step, as the dense lattice needs."""
    ends = list(accumulate(state.most or state.least for state in automaton.states))
    if max(ends, default=0) > MOST_STATES:
        raise TooLongError
    starts, states, follows, lasts = [0, *ends], list[State](), list[frozenset[int]](), set[int]()
    for number, state in enumerate(automaton.states):
        for copy in range(starts[number], ends[number]):
            may_leave = copy + 1 - starts[number] >= state.least
            onward = {copy + 1} if copy + 1 < ends[number] else set() if state.most else {copy}
            states.append(state._replace(least=1, most=1))
            follows.append(frozenset(onward | {starts[after] for after in automaton.follows[number] if may_leave}))
            lasts |= {copy} if may_leave and number in automaton.lasts else set()
    return Automaton(
        tuple(states), tuple(follows), frozenset(starts[first] for first in automaton.firsts), frozenset(lasts)
    )


def fully_connected(conditions: Sequence[Condition]) -> Automaton:
    """Builds the automaton of a hidden Markov model, in which a path may begin in, move to and end in any state."""
    everywhere = frozenset(range(len(conditions)))
    states = tuple(State(condition, f"state {number}", "during") for number, condition in enumerate(conditions, 1))
    return Automaton(states, (everywhere,) * len(states), everywhere, everywhere)


def may_be_empty(pattern: Pattern) -> bool:
    return _Builder().build(pattern, "", "during").may_be_empty


class _Fragment(NamedTuple):
    firsts: frozenset[int] = frozenset()
    lasts: frozenset[int] = frozenset()
    may_be_empty: bool = True


@dataclass
class _Builder:
    states: list[State] = field(default_factory=list)
    follows: list[set[int]] = field(default_factory=list)

    def build(self, pattern: Pattern, phase: str, timing: Timing) -> _Fragment:
        match pattern:
            case NamedPattern():
                return self.build(pattern.body, pattern.name, pattern.timing)
            case Series(parts):
                whole = _Fragment()
                for part in parts:
                    whole = self._joined(whole, self.build(part, phase, timing))
                return whole
            case Choice(options):
                firsts, lasts, empties = zip(*(self.build(option, phase, timing) for option in options), strict=True)
                return _Fragment(frozenset().union(*firsts), frozenset().union(*lasts), any(empties))
            case Repeat(Condition() as condition, least, most) if most != 0:
                run = self._added(State(condition, phase, timing, max(least, 1), most))
                return run._replace(may_be_empty=least == 0)
            case Repeat():
                return self._repeated(pattern, phase, timing)
        return self._added(State(pattern, phase, timing))

    def _added(self, state: State) -> _Fragment:
        if len(self.states) == MOST_STATES:
            raise TooLongError
        self.states.append(state)
        self.follows.append(set())
        only = frozenset([len(self.states) - 1])
        return _Fragment(only, only, may_be_empty=False)

    def _repeated(self, repeat: Repeat, phase: str, timing: Timing) -> _Fragment:
        count = max(repeat.least, 1) if repeat.most is None else repeat.most
        copies = [self.build(repeat.body, phase, timing) for _ in range(min(count, MOST_STATES + 1))]
        if repeat.most is None:
            self._joined(copies[-1], copies[-1])
        # The copies are joined from last to first, so that an optional copy can only follow the one before it.
        whole = _Fragment()
        for index in reversed(range(len(copies))):
            whole = self._joined(copies[index], whole)
            whole = whole._replace(may_be_empty=True) if index >= repeat.least else whole
        return whole

    def _joined(self, first: _Fragment, second: _Fragment) -> _Fragment:
        for state in first.lasts:
            self.follows[state] |= second.firsts
        return _Fragment(
            first.firsts | second.firsts if first.may_be_empty else first.firsts,
            second.lasts | first.lasts if second.may_be_empty else second.lasts,
            first.may_be_empty and second.may_be_empty,
        )
