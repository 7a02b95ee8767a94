"""Why a sentence does not hold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pysentrack.grounding.matching import JUST_SHORT
from pysentrack.grounding.occurrences import LEVELS
from pysentrack.grounding.query import Query, Trial, nouns_of
from pysentrack.grounding.regimes import search_rounds
from pysentrack.lexicon.regime import PAPER
from pysentrack.match import Match, Participant, WordEvidence
from pysentrack.match_text import failed
from pysentrack.predicates.program import truth
from pysentrack.tracklets import Noun


def explain_failure(queries: Sequence[Query], nearest: Match | None) -> Match:
    """The nearest miss, with a reason that names the word that really fails.

    The weakest word of the nearest miss need not be that one: the verb may have been true elsewhere, with an adverb
    that was further from true. So unless only one word fails there, the words are added one at a time, verbs first.
    The first that leaves no occurrence is named.
    """
    query = next((query for query in queries if nearest is not None and query.number == nearest.reading), queries[0])
    nouns = dict(nouns_of(query.reading, query.lexicon).values())
    if nearest is None and (
        missing := [miss for item in nouns.items() if (miss := _missing(query, *item)) is not None]
    ):
        return missing[0]
    heads = [clause.head for clause in query.reading.clauses]
    order = heads + [number for number in range(len(query.reading.words)) if number not in (*heads, *nouns)]
    if nearest is not None and (len(order) == 1 or not any(map(failed, nearest.words))):
        return nearest
    count = 1
    while count < len(order) and next(search_rounds([query], Trial(frozenset(order[:count]))))[1]:
        count += 1
    culprit = order[count - 1]
    if culprit in heads[1:] and next(search_rounds([query], Trial(frozenset([culprit]))))[1]:
        reason = _out_of_turn(query, heads.index(culprit))
        return _no_path(query, culprit, 0, reason) if nearest is None else replace(nearest, reason=reason)
    if nearest is not None and [number for number, word in enumerate(nearest.words) if failed(word)] == [culprit]:
        return nearest
    misses = next((found for _, found in search_rounds([query], Trial(frozenset(order[:count]), culprit)) if found), [])
    miss = max(misses, key=lambda match: match.confidence, default=_no_path(query, culprit, 0, _never(query, culprit)))
    if nearest is not None:
        return replace(nearest, reason=miss.reason)
    # The whole sentence was not even a near miss, so its confidence is scaled to be below that of any near miss.
    scale = 1 if query.lexicon.regime is PAPER or miss.confidence < LEVELS[-1] else 2 * LEVELS[-1]
    return replace(miss, confidence=scale * min(miss.confidence, float(np.nextafter(0.5, 0))))


def undetected_noun(query: Query) -> str | None:
    """Returns a message such as "no dog was detected" for the first noun that matches nothing in the clip, or None."""
    nouns = nouns_of(query.reading, query.lexicon).values()
    return next(filter(None, (_undetected(query, number, noun) for number, noun in nouns)), None)


def _undetected(query: Query, number: int, noun: Noun) -> str | None:
    index, word = query.index, query.reading.words[number].word
    if (best := index.column(noun).max(initial=-1)) > 0:
        return None
    was_seen = index.weights(noun)[index.clip.classes].any()
    how = " firmly enough" if best > -1 else " for long enough to follow" if was_seen else ""
    return f"no {word} was detected{how}"


def _missing(query: Query, number: int, noun: Noun) -> Match | None:
    """Returns a failed Match if a noun has no candidate or, in the paper's regime, has none in some frame."""
    index, word = query.index, query.reading.words[number].word
    margins = index.column(noun)
    if lack := _undetected(query, number, noun):
        best = margins.max(initial=-1)
        return _no_path(
            query, number, min(float(truth(best)), JUST_SHORT) if best > -1 else 0, f'"{word}" fails: {lack}'
        )
    if query.lexicon.regime is PAPER and (lacking := len(index.times) - len(np.unique(index.steps[margins > 0]))):
        reason = f'"{word}" fails: it must hold throughout, and {lacking} of {len(index.times)} frames have no {word}'
        return _no_path(query, number, 0.5 * (1 - lacking / len(index.times)), reason)
    return None


def _never(query: Query, number: int) -> str:
    """The reason where a word's participants are never in view when it needs them."""
    word = query.reading.words[number]
    first, *second = (query.reading.participants[argument].noun for argument in word.arguments)
    company = "".join(f" with {'another' if noun == first else 'any'} {noun}" for noun in second)
    is_first = number == query.reading.clauses[0].head
    when = "for as long as it takes" if is_first else "when the rest of the sentence needs it"
    return f'"{word.word}" fails: no {first} was seen{company} {when}'


def _out_of_turn(query: Query, number: int) -> str:
    """The reason where a clause holds by itself, but not together with the clauses before it."""
    before, clause = query.reading.clauses[number - 1 : number + 1]
    first, second = (query.reading.words[head].word for head in (before.head, clause.head))
    when = "after" if clause.joined_by == "then" else "at the same time as"
    return f'"{second}" fails: it happens, but not {when} "{first}" with the same participants'


def _no_path(query: Query, culprit: int, confidence: float, reason: str) -> Match:
    return Match(
        clip=query.index.clip.name,
        sentence=query.sentence,
        confidence=confidence,
        score=None,
        start=None,
        end=None,
        participants=tuple(Participant(referent.noun, referent.role, ()) for referent in query.reading.participants),
        words=tuple(
            WordEvidence(word.word, word.arguments, None, (), confidence if number == culprit else None)
            for number, word in enumerate(query.reading.words)
        ),
        reason=reason,
        reading=query.number,
    )
