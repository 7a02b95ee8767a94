"""The search that goes with each regime."""

from collections.abc import Callable, Iterator, Sequence

from pysentrack.grounding import alternatives
from pysentrack.grounding.dense import paper_matches
from pysentrack.grounding.query import WHOLE, Query, Trial
from pysentrack.lexicon.regime import EVERYDAY, PAPER, Regime
from pysentrack.match import Match

Rounds = Iterator[tuple[float, list[Match]]]

_SEARCHES: dict[Regime, Callable[[Sequence[Query], Trial], Rounds]] = {
    EVERYDAY: alternatives.matches_by_level,
    PAPER: paper_matches.matches_by_level,
}


def search_rounds(queries: Sequence[Query], trial: Trial = WHOLE) -> Rounds:
    """The matches of a sentence's readings in time order, a round at a time, and each round only when it is asked for.

    With each comes a confidence that no match of a later round reaches.
    """
    for level, found in _SEARCHES[queries[0].lexicon.regime](queries, trial):
        yield level, sorted(found, key=lambda match: (match.start, match.end))


def surest_match(queries: Sequence[Query], trial: Trial = WHOLE) -> Match | None:
    """The best match of the first round that has any. One that holds is better than any that is only possible."""
    rounds = search_rounds(queries, trial._replace(only_surest=True))
    surest = next((found for _, found in rounds if found), [])
    return max(surest, key=lambda match: (match.holds, match.confidence), default=None)
