"""Converts occurrences to the Match objects that users get."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, repeat

import numpy as np

from pysentrack.arrays import Array, ranges
from pysentrack.grounding.landmarks import ClauseRows
from pysentrack.grounding.occurrences import Occurrences
from pysentrack.grounding.query import Query, nouns_of
from pysentrack.grounding.reasons import changed_tracks, near_miss
from pysentrack.grounding.scoring import HEAD_DOUBT, OTHER_DOUBT, base_score, is_modified
from pysentrack.grounding.timing import seconds_of
from pysentrack.grounding.track_boxes import TrackSource, Visit
from pysentrack.match import Match, Participant, Phase, Track, WordEvidence
from pysentrack.system.garbage import paused_collector
from pysentrack.tracklets import STEP, Noun, TrackletIndex


@paused_collector()
def matches_of(found: Occurrences) -> list[Match]:
    query, (starts, ends) = found.query, _seconds(found.query, *found.steps)
    words: dict[int, list[WordEvidence]] = {}
    for table in found.tables:
        for number, evidence in _evidence(found, table):
            earlier = words.get(number)
            words[number] = list(map(_weaker, earlier, evidence)) if earlier else evidence
    for clause in (clause for clause in query.reading.clauses if clause.negated):
        word = query.reading.words[clause.head]
        denied = partial(WordEvidence, negated_name(word.word), word.arguments, 0.0, confidence=1.0)
        words[clause.head] = [denied((Phase("throughout", *times),)) for times in zip(starts, ends, strict=True)]
    untried = (repeat(WordEvidence(word.word, word.arguments, None, ())) for word in query.reading.words)
    of_words = zip(*(words.get(number, other) for number, other in enumerate(untried)), strict=False)
    rows = zip(
        found.confidence.tolist(), found.score.tolist(), starts, ends, _participants(found), of_words, strict=False
    )
    name, sentence, unchecked, matches = query.index.clip.name, query.sentence, query.reading.unchecked, []
    for row, (confidence, score, start, end, participants, evidence_of_words) in enumerate(rows):
        reason = None if confidence >= 0.5 else _reason(found, row, evidence_of_words)
        parts = participants, evidence_of_words, reason, query.number, unchecked
        matches.append(Match(name, sentence, confidence, score, start, end, *parts))
    return matches


def pathless(query: Query, confidence: float, reason: str | None = None, culprit: int | None = None) -> Match:
    """A match with no times and no tracks. `culprit` is the word, if any, that has its confidence."""
    reading, nouns = query.reading, nouns_of(query.reading, query.lexicon)
    return Match(
        clip=query.index.clip.name,
        sentence=query.sentence,
        confidence=confidence,
        score=None,
        start=None,
        end=None,
        participants=tuple(
            Participant(referent.noun, referent.role, (), _outline(query, nouns[number][1]))
            for number, referent in enumerate(reading.participants)
        ),
        words=tuple(
            WordEvidence(word.word, word.arguments, None, (), confidence if number == culprit else None)
            for number, word in enumerate(reading.words)
        ),
        reason=reason,
        reading=query.number,
        unchecked=reading.unchecked,
    )


def negated_name(word: str) -> str:
    """What a match calls the head of a negated clause."""
    return "without" if word == "with" else f"not {word}"


def _outline(query: Query, noun: Noun) -> tuple[tuple[float, float], ...] | None:
    return tuple((x, y) for x, y in noun.zone.outline(query.index.clip).tolist()) if noun.zone else None


def _seconds(query: Query, firsts: Array, lasts: Array) -> tuple[list[float], list[float]]:
    starts, ends = seconds_of(query.index, firsts, lasts)
    return starts.tolist(), ends.tolist()


def _evidence(found: Occurrences, table: ClauseRows) -> Iterator[tuple[int, list[WordEvidence]]]:
    """For each word of a clause, its evidence in each occurrence."""
    query, plan, hits = found.query, table.plan, table.hits

    def evidence(number: int, scores: Array, phases: Sequence[tuple[Phase, ...]], truths: Array) -> list[WordEvidence]:
        word = query.reading.words[number]
        return list(
            map(
                partial(WordEvidence, word.word, word.arguments), scores.tolist(), phases, found.graded(truths).tolist()
            )
        )

    def one_phase(name: str, firsts: Array, lasts: Array) -> list[tuple[Phase, ...]]:
        return [(Phase(name, start, end),) for start, end in zip(*_seconds(query, firsts, lasts), strict=True)]

    truths, doubts = hits.word_confidences[:, table.hit], STEP * hits.word_doubts[:, table.hit]
    bases = np.array([base_score(plan.search, state) for state in plan.search.automaton.states])
    earned = np.add.reduceat(bases[hits.states], hits.bounds[:-1])[table.hit]
    yield plan.head, evidence(plan.head, earned - HEAD_DOUBT * doubts[0], _head_phases(query, table), truths[0])

    starts, ends = (steps[table.hit] for steps in hits.action_steps)
    acting = one_phase("throughout", starts, ends) if plan.throughout else []
    seen = one_phase("seen", *_shown_steps(table))
    nouns = nouns_of(query.reading, query.lexicon)
    others = [
        *((word.word, acting) for word in plan.throughout),
        *((nouns[member][0], seen) for member in plan.members),
    ]
    for row, (number, phases) in enumerate(others, 1):
        if number != plan.head:
            yield number, evidence(number, -OTHER_DOUBT * doubts[row], phases, truths[row])
    for number, own in table.confidences.items():
        name = "seen" if query.reading.words[number].entry.category == "noun" else "as it begins"
        yield number, evidence(number, STEP * OTHER_DOUBT * (own - 1), one_phase(name, starts, starts), own)


def _shown_steps(table: ClauseRows) -> tuple[Array, Array]:
    firsts, lasts = (table.hits.steps(table.hit, rows) for rows in table.shown_rows)
    return firsts, lasts


def _head_phases(query: Query, table: ClauseRows) -> list[tuple[Phase, ...]]:
    hits, names = table.hits, [state.phase for state in table.plan.search.automaton.states]
    firsts, stops = hits.phase_bounds[table.hit], hits.phase_bounds[table.hit + 1]
    owners, numbers = ranges(firsts, stops)
    rows = hits.phase_rows[numbers]
    steps = hits.steps(table.hit[owners], rows), hits.steps(table.hit[owners], hits.phase_rows[numbers + 1] - 1)
    if table.cut is not None and query.reading.words[table.plan.head].entry.category == "noun":
        steps = table.cut[owners, 0], table.cut[owners, 1]
    phases = tuple(map(Phase, map(names.__getitem__, hits.states[rows].tolist()), *_seconds(query, *steps)))
    bounds = np.cumsum(stops - firsts).tolist()
    return [phases[first:stop] for first, stop in zip([0, *bounds], bounds, strict=False)]


def _weaker(first: WordEvidence, second: WordEvidence) -> WordEvidence:
    """Merges a noun's evidence from two clauses, adding the scores and keeping the lower confidence."""
    phases = (*first.phases, *second.phases)
    seen = Phase("seen", min(phase.start for phase in phases), max(phase.end for phase in phases))
    score, confidence = (first.score or 0) + (second.score or 0), min(first.confidence or 0, second.confidence or 0)
    return WordEvidence(first.word, first.arguments, score, (seen,), confidence)


def _participants(found: Occurrences) -> Iterator[tuple[Participant, ...]]:
    """Yields the participants of each occurrence. A track is computed only when it is read."""
    index, tables = found.query.index, found.tables
    assert isinstance(index, TrackletIndex)
    shown = np.array(list(map(_shown_steps, tables)))
    firsts, lasts = shown[:, 0].min(axis=0), shown[:, 1].max(axis=0)
    clauses, mains = found.query.reading.clauses, [main.plan for main in found.mains]
    is_ever = [clauses[table.plan.number].joined_by == "ever" and table.plan not in mains for table in tables]
    source, nouns, columns = TrackSource(index), nouns_of(found.query.reading, found.query.lexicon), []
    for number, referent in enumerate(found.query.reading.participants):
        # What holds at any time may hold of a duplicate tracklet, so it adds nothing to a track that is already known.
        places = [place for place, table in enumerate(tables) if number in table.samples]
        visits = [_visit(tables[place], number) for place in places if place == places[0] or not is_ever[place]]
        if visits and len(tables) > 1:
            visits.append(_between_clauses(found, number))
        read = partial(source.boxes, visits, firsts, lasts)
        tracks = (Track(partial(read, row)) if visits else () for row in range(len(firsts)))
        outline = _outline(found.query, nouns[number][1])
        columns.append([Participant(referent.noun, referent.role, track, outline) for track in tracks])
    return zip(*columns, strict=True)


def _visit(table: ClauseRows, participant: int) -> Visit:
    if participant not in table.plan.members:
        rows = np.arange(len(table))
        return Visit(table.samples[participant], rows, rows + 1)
    samples = table.hits.samples[:, table.plan.members.index(participant)]
    firsts, lasts = table.shown_rows
    return Visit(samples, firsts, lasts + 1)


def _between_clauses(found: Occurrences, participant: int) -> Visit:
    routes = [[sample for who, sample in hops if who == participant] for hops in found.hops]
    bounds = np.cumsum([0, *map(len, routes)])
    return Visit(np.fromiter(chain.from_iterable(routes), np.int32), bounds[:-1], bounds[1:])


def _reason(found: Occurrences, row: int, words: Sequence[WordEvidence]) -> str:
    """Names the least confident word of a near miss, and says what it lacked."""
    query = found.query
    confidence, number = min(
        (word.confidence, number) for number, word in enumerate(words) if word.confidence is not None
    )
    for table in found.tables if confidence < 0.5 else ():
        plan, hits, hit = table.plan, table.hits, table.hit[row]
        states, rows = plan.search.automaton.states, np.arange(*hits.bounds[hit : hit + 2])
        if number == plan.head:
            first, stop = hits.phase_bounds[hit : hit + 2]
            weakest = first + np.argmin(hits.phase_confidences[first:stop])
            rows = np.arange(*hits.phase_rows[weakest : weakest + 2])
            conditions = [states[state].condition for state in hits.states[rows]]
            samples = hits.samples[rows, : plan.search.core].T
            return near_miss(
                query, number, hits.steps(hit, rows), samples, conditions, states[hits.states[rows[0]]].phase
            )
        for word in (word for word in plan.throughout if word.word == number):
            rows = rows[[is_modified(states[state]) for state in hits.states[rows]]]
            samples = hits.samples[rows][:, list(map(plan.members.index, word.arguments))].T
            return near_miss(query, number, hits.steps(hit, rows), samples, [word.condition] * len(rows))
        for word in (word for word in plan.at_onset if word.word == number):
            samples = np.array([table.samples[participant][[row]] for participant in word.arguments])
            return near_miss(query, number, hits.action_steps[0][[hit]], samples, [word.condition])
    return changed_tracks(query)
