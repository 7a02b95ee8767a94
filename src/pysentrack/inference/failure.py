"""Why a sentence does not hold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pysentrack.grounding.alternatives import choices_of
from pysentrack.grounding.matches import pathless
from pysentrack.grounding.matching import JUST_SHORT
from pysentrack.grounding.occurrences import LEVELS
from pysentrack.grounding.omissions import asserted_participants
from pysentrack.grounding.planner import modifiers_of
from pysentrack.grounding.query import Query, Trial, count_of, nouns_of
from pysentrack.grounding.regimes import search_rounds, surest_match
from pysentrack.inference.shortfalls import miscount, plainly, shortfall
from pysentrack.lexicon.regime import PAPER
from pysentrack.match import Match
from pysentrack.match_text import failed
from pysentrack.predicates.program import truth
from pysentrack.tracklets import Noun


def explain_failure(queries: Sequence[Query], nearest: Match | None) -> Match:
    """The nearest miss, with the reason that it is one. With "or", the reason has that of each choice."""
    if nearest is not None and nearest.is_possible:
        return nearest
    if len(choices := choices_of(queries)) == 1:
        return _explained(choices[0], nearest)
    misses = [_explained(readings, surest_match(readings)) for readings in choices]
    reason = "; and ".join(dict.fromkeys(miss.reason or "" for miss in misses))
    return replace(max(misses, key=lambda miss: miss.confidence) if nearest is None else nearest, reason=reason)


def _explained(queries: list[Query], nearest: Match | None) -> Match:
    """The words are tried first, then the limits on times and the negations, and last of all the count."""
    query = next((query for query in queries if nearest is not None and query.number == nearest.reading), queries[0])
    plain, counted = plainly(query), count_of(query.reading)
    if plain.reading == query.reading:
        return _failing_word(query, nearest)
    if counted and not counted[1].bounds.least:
        return miscount(queries)
    if (miss := shortfall(query)) is None:
        miss = surest_match([plain])
        if miss is not None and miss.confidence >= 0.5:
            return miscount(queries) if counted else _failing_word(plain, nearest)
        miss = _failing_word(plain, miss)
        miss = replace(miss, confidence=min(miss.confidence, LEVELS[-1] / 2))
    return miss if nearest is None else replace(nearest, reason=miss.reason)


def _failing_word(query: Query, nearest: Match | None) -> Match:
    """The nearest miss, with a reason that names the word that really fails.

    The weakest word of the nearest miss need not be that one: the verb may have been true elsewhere, with an adverb
    that was further from true. So unless only one word fails there, the words are added one at a time, verbs first.
    The first that leaves no occurrence is named.
    """
    nouns = _needed_nouns(query)
    if nearest is None and (
        missing := [miss for item in nouns.items() if (miss := _missing(query, *item)) is not None]
    ):
        return missing[0]
    heads = [clause.head for clause in query.reading.clauses]
    order = heads + sorted(word for clause in range(len(heads)) for word in modifiers_of(query.reading, clause))
    if nearest is not None and (len(order) == 1 or not any(map(failed, nearest.words))):
        return nearest
    count = 1
    while count < len(order) and _holds_with(query, order[:count]):
        count += 1
    culprit = order[count - 1]
    if culprit in heads[1:] and _holds_with(query, [culprit]):
        reason = _out_of_turn(query, heads.index(culprit))
        return pathless(query, 0, reason, culprit) if nearest is None else replace(nearest, reason=reason)
    if nearest is not None and [number for number, word in enumerate(nearest.words) if failed(word)] == [culprit]:
        return nearest
    if (miss := surest_match([query], Trial(frozenset(order[:count]), culprit))) is None:
        miss = pathless(query, 0, _never(query, culprit), culprit)
    if nearest is not None:
        return replace(nearest, reason=miss.reason)
    # The whole sentence was not even a near miss, so its confidence is scaled to be below that of any near miss.
    scale = 1 if query.lexicon.regime is PAPER or miss.confidence < LEVELS[-1] else 2 * LEVELS[-1]
    return replace(miss, confidence=scale * min(miss.confidence, float(np.nextafter(0.5, 0))))


def _holds_with(query: Query, words: Sequence[int]) -> bool:
    """Whether the first round finds anything, with only the nouns and these words."""
    return bool(next(search_rounds([query], Trial(frozenset(words), only_surest=True)))[1])


def undetected_noun(query: Query) -> str | None:
    """Returns a message such as "no dog was detected" for the first noun that matches nothing in the clip, or None."""
    lacks = [
        next(filter(None, (_undetected(choice, *item) for item in _needed_nouns(choice).items())), None)
        for choice in query.choices
    ]
    return lacks[0] if all(lacks) else None


def _needed_nouns(query: Query) -> dict[int, Noun]:
    """The nouns that a hit must have, by their indices among the words."""
    nouns = nouns_of(query.reading, query.lexicon)
    return dict(nouns[participant] for participant in sorted(asserted_participants(query.reading)))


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
        return pathless(
            query, min(float(truth(best)), JUST_SHORT) if best > -1 else 0, f'"{word}" fails: {lack}', number
        )
    if query.lexicon.regime is PAPER and (lacking := len(index.times) - len(np.unique(index.steps[margins > 0]))):
        reason = f'"{word}" fails: it must hold throughout, and {lacking} of {len(index.times)} frames have no {word}'
        return pathless(query, 0.5 * (1 - lacking / len(index.times)), reason, number)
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
    if clause.joined_by == "ever":
        return f'"{second}" fails: it happens, but not to the participants of "{first}"'
    when = "after" if clause.joined_by == "then" else "at the same time as"
    return f'"{second}" fails: it happens, but not {when} "{first}" with the same participants'
