"""Facts about all the paths through an automaton, which tell a search where it need not look."""

from collections.abc import Callable, Collection
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from math import inf
from typing import NamedTuple

from pysentrack.predicates.automaton import LAPSE, Automaton, Condition, State

_SHORT = 8
"""A state that can last more than this many steps is worth evaluating, to see how far a path may reach."""


class ActionShape(NamedTuple):
    """How far an occurrence's action can be shortened and still match."""

    least_steps: int
    may_start_later: bool
    may_end_earlier: bool


@lru_cache(maxsize=1024)
def unavoidable(automaton: Automaton) -> list[Condition]:
    """The conditions that every path meets in at least one step."""
    conditions = dict.fromkeys(state.condition for state in automaton.states if state.condition != LAPSE)
    return [one for one in conditions if always_meets(automaton, [one])]


def always_meets(automaton: Automaton, conditions: Collection[Condition]) -> bool:
    """Whether every path meets one or more of these conditions."""
    return _cheapest(automaton, lambda state: state.condition in conditions) > 0


@lru_cache(maxsize=1024)
def sustaining(automaton: Automaton) -> tuple[frozenset[int], int]:
    """Returns the states in which a path can stay long, and the most steps that a path can spend outside them."""
    states = automaton.states
    lasting = {
        state.condition
        for number, state in enumerate(states)
        if state.condition != LAPSE and (_repeats(automaton, number) or (state.most or inf) > _SHORT)
    }
    chosen = frozenset(number for number, state in enumerate(states) if state.condition in lasting or not state.most)
    others = {number: automaton.follows[number] - chosen for number in range(len(states)) if number not in chosen}
    longest: dict[int, int] = {}
    try:
        for number in TopologicalSorter(others).static_order():
            longest[number] = (states[number].most or 0) + max((longest[after] for after in others[number]), default=0)
    # Lapses can follow one another for ever.
    except CycleError:
        return frozenset(range(len(states))), 0
    return chosen, max(longest.values(), default=0)


@lru_cache(maxsize=1024)
def action_shape(automaton: Automaton) -> ActionShape:
    states = automaton.states

    def is_elastic(ends: Collection[int]) -> bool:
        return all(states[number].timing == "during" for number in ends) and any(
            states[number].most != states[number].least or _repeats(automaton, number) for number in ends
        )

    least = _cheapest(automaton, lambda state: state.least * (state.timing == "during"))
    return ActionShape(least, is_elastic(automaton.firsts), is_elastic(automaton.lasts))


def _repeats(automaton: Automaton, state: int) -> bool:
    reached, waiting = set[int](), [state]
    while waiting:
        fresh = automaton.follows[waiting.pop()] - reached
        reached |= fresh
        waiting += fresh
    return state in reached


def _cheapest(automaton: Automaton, cost: Callable[[State], int]) -> int:
    """The least total cost of a whole path."""
    costs = list(map(cost, automaton.states))
    least = {state: costs[state] for state in automaton.firsts}
    waiting = list(least)
    while waiting:
        state = waiting.pop()
        for later in automaton.follows[state]:
            if least[state] + costs[later] < least.get(later, inf):
                least[later] = least[state] + costs[later]
                waiting.append(later)
    return min(least[state] for state in automaton.lasts)
