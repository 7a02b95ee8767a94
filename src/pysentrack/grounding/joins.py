"""A sentence as a join of its clauses' occurrences, on their participants and their intervals of time."""

from collections.abc import Iterable, Sequence

from pysentrack.grounding.joiner import Joined, Joiner, occurrences_of, surest
from pysentrack.grounding.landmarks import ClauseRows
from pysentrack.grounding.negation import Denial
from pysentrack.grounding.planner import with_rivals
from pysentrack.grounding.query import Query
from pysentrack.language import Reading


def groups_of(reading: Reading, tables: Sequence[ClauseRows]) -> list[list[int]]:
    """The clauses that go together, by their places among the tables, with each group's main clause first.

    The groups follow one another. A main clause is the first of its group that does not merely describe a noun.
    """
    groups: list[list[int]] = []
    for place, table in enumerate(tables):
        if not groups or reading.clauses[table.plan.number].joined_by == "then":
            groups.append([])
        groups[-1].append(place)
    return [
        sorted(group, key=lambda place: reading.clauses[tables[place].plan.number].describes_noun) for group in groups
    ]


def main_before(reading: Reading, tables: Sequence[ClauseRows], clause: int) -> int:
    """The place among the tables of the main clause that a negated clause is timed against."""
    return [group[0] for group in groups_of(reading, tables) if tables[min(group)].plan.number < clause][-1]


def joined(query: Query, tables: Sequence[ClauseRows], denials: Sequence[Denial] = ()) -> list[Joined]:
    """The occurrences of all the clauses together. There is no limit on the time between two of them."""
    reading, joiner = query.reading, Joiner(query, tables[0].plan.search.least_edge)
    groups, clauses = groups_of(reading, tables), [reading.clauses[table.plan.number] for table in tables]
    own = [occurrences_of(reading, table, place) for place, table in enumerate(tables)]
    asserted = {participant for table in tables for participant in table.samples}
    pending = {denial: main_before(reading, tables, denial.number) for denial in denials}

    def needed_by(places: Iterable[int]) -> set[int]:
        """The participants whose choice affects the clauses at the given places, or a negated clause."""
        spoken_of = {participant for place in places for participant in tables[place].samples}
        return with_rivals(reading, query.lexicon, spoken_of.union(*(denial.participants for denial in denials)))

    waiting, following, delay = set(range(len(tables))), list[Joined](), None
    # Groups are joined last to first, so that in "A then B then C", A is paired only with a B that a C follows.
    for main, *others in reversed(groups):
        waiting.remove(main)
        found = own[main]
        for place in others:
            waiting.remove(place)
            needed = needed_by(waiting | {later for occurrence in following[:1] for later in occurrence.rows})
            # A clause that describes a noun may come before the main one, which then says how the two are timed.
            is_ever = clauses[place if place > min(main, *others) else main].joined_by == "ever"
            options = joiner.ever(found, own[place]) if is_ever else joiner.overlapping(found, own[place])
            found = list(surest(options, own[place], needed))
        if following:
            pairs = joiner.following(found, following, needed_by(waiting), delay)
            found = [occurrence for _, merged in pairs for occurrence in merged]
        # A denial is applied as soon as its participants are chosen, so that an earlier clause may pass over a hit.
        for denial, anchor in list(pending.items()):
            if found and anchor >= main and denial.rivals & asserted <= found[0].stays.keys():
                del pending[denial]
                later = next((group[0] for group in groups if group[0] > anchor), None)
                found = denial.sparing(found, own, anchor, later)
        if not found:
            return []
        following, delay = found, clauses[min([main, *others])].delay
    return following
