"""The matches of a whole sentence: of each of its readings, and of each choice that "or" offers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from pysentrack.grounding.counts import Census
from pysentrack.grounding.matches import matches_of
from pysentrack.grounding.occurrences import Occurrences, levels_of, rounds
from pysentrack.grounding.query import Query, Trial, count_of
from pysentrack.match import Match


def matches_by_level(queries: Sequence[Query], trial: Trial) -> Iterator[tuple[float, list[Match]]]:
    """Each round of a search: its level, and its new matches. A hit that several choices share is given once."""
    choices = choices_of(queries)
    searches = [rounds(readings, trial) for readings in choices if not count_of(readings[0].reading)]
    counts = [match for readings in choices if count_of(readings[0].reading) for match in Census(readings).matches()]
    if len(choices) > 1:
        counts = _each_once([((match.start, match.end, *_first_points(match)), match) for match in counts], set())
    seen: set[object] = set()
    for level in levels_of(trial):
        found = [occurrences for search in searches for occurrences in next(search)[1]]
        if trial.only_surest:
            found = [one[np.flatnonzero(one.confidence == one.confidence.max())] for one in found]
        matches = [match for occurrences in found for match in matches_of(occurrences)]
        if len(searches) > 1:
            keys = (key for occurrences in found for key in _keys(occurrences))
            matches = _each_once(list(zip(keys, matches, strict=True)), seen)
        yield level, counts + matches
        counts = []


def choices_of(queries: Sequence[Query]) -> list[list[Query]]:
    """For each choice that "or" offers, its readings, likeliest first. All of one choice have the same count.

    Choices that only limit a count from above are counted together, since "nobody ran or fell" denies both.
    """
    choices: dict[object, list[Query]] = defaultdict(list)
    for query in queries:
        for number, choice in enumerate(query.choices):
            count = (counted := count_of(choice.reading)) and counted[1]
            readings = choices[count if count and not count.bounds.least else number]
            if not readings or count == ((counted := count_of(readings[0].reading)) and counted[1]):
                readings.append(choice)
    # A less likely reading must not make the sentence true by a count of its own.
    return [readings for readings in choices.values() if readings[0].number == queries[0].number or _is_plain(readings)]


def _is_plain(readings: Sequence[Query]) -> bool:
    return not count_of(readings[0].reading)


def _keys(found: Occurrences) -> Iterator[tuple[int, ...]]:
    """For each occurrence, its steps and its participants' tracklets."""
    participants = sorted({participant for table in found.tables for participant in table.samples})
    columns = (*found.steps, *map(found.tracklets, participants))
    return zip(*(column.tolist() for column in columns), strict=True)


def _first_points(match: Match) -> Iterator[object]:
    return (point for participant in match.participants for point in participant.track[:1])


def _each_once(keyed: Sequence[tuple[object, Match]], seen: set[object]) -> list[Match]:
    """The surest match for each key that is not yet among those `seen`, to which it is added."""
    matches = []
    for key, match in sorted(keyed, key=lambda pair: (not pair[1].holds, -pair[1].confidence)):
        if key not in seen:
            seen.add(key)
            matches.append(match)
    return matches
