"""The parser's entry point, which takes a sentence through every stage to its readings."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from pysentrack.errors import InputError
from pysentrack.language.chunks import chunked
from pysentrack.language.diagnosis import unparsed
from pysentrack.language.draft import MisparseError
from pysentrack.language.glossary import Glossary, glossary_of
from pysentrack.language.government import build
from pysentrack.language.interpretation import interpret
from pysentrack.language.lookup import english_tokens, lexicon_tokens
from pysentrack.language.questions import require_answerable
from pysentrack.language.ranking import Ranking
from pysentrack.language.reading import Reading
from pysentrack.language.spelling import corrected
from pysentrack.language.text import Sentence, split
from pysentrack.vocabulary import Entry

MAX_CHARACTERS = 1000
MAX_WORDS = 50
MAX_READINGS = 16
_MOST_INTERPRETED = 1500  # pieces of text, summed over the parses that are interpreted
_MOST_EXTRA_COST = 20  # over that of the cheapest parse, if its words do not fit it


def read(sentence: str, entries: Sequence[Entry]) -> list[Reading]:
    """The distinct readings of a sentence, likeliest first, and at most `MAX_READINGS` of them.

    All of them leave the same words unchecked. Raises InputError if there is none.
    """
    return list(_read(sentence, tuple(entries)))


@lru_cache(maxsize=1024)
def _read(sentence: str, entries: tuple[Entry, ...]) -> tuple[Reading, ...]:
    text, glossary = _text(sentence), glossary_of(entries)
    require_answerable(text)
    # The lexicon's own words come first, so no synonym or idiom can change a sentence that is made of them.
    plain = lexicon_tokens(text, glossary)
    if len({index for own in plain for token in own for index in range(token.start, token.end)}) == len(plain):
        with suppress(InputError):
            readings = _best(Ranking(chunked(plain), is_open=False), text, glossary, uses_vocabulary=False)
            if readings and not readings[0].unchecked:
                return readings

    text, corrections = corrected(text, glossary)
    choices = english_tokens(text, glossary)
    ranking = Ranking(chunked(choices), is_open=True)
    if readings := _best(ranking, text, glossary, uses_vocabulary=True):
        return tuple(replace(reading, corrections=corrections) for reading in readings)
    raise unparsed(text, choices, ranking, glossary)


def _best(ranking: Ranking, text: Sentence, glossary: Glossary, *, uses_vocabulary: bool) -> tuple[Reading, ...]:
    """The readings of the cheapest parses whose words fit them.

    If those are refused, no costlier parse is tried, since it would get round the refusal by misreading the sentence.
    """
    misparses: list[tuple[int, MisparseError]] = []
    room = _MOST_INTERPRETED // len(text.pieces)
    for cost, candidates in ranking.tiers():
        if misparses and (cost > misparses[0][0] + _MOST_EXTRA_COST or len(misparses) >= room):
            break
        ranked: list[tuple[int, Reading]] = []
        refusals: list[InputError] = []
        for tokens, parse, rank in candidates[:room]:
            try:
                found = interpret(build(parse, iter(tokens))[0], text, glossary, uses_vocabulary=uses_vocabulary)
                ranked += [(rank + penalty, reading) for penalty, reading in found]
            except MisparseError as error:
                misparses.append((cost, error))
            except InputError as error:
                refusals.append(error)
        if ranked:
            return _distinct([reading for _, reading in sorted(ranked, key=lambda item: item[0])])
        if refusals:
            raise refusals[0]
    if misparses:
        raise InputError(*misparses[0][1].args)
    return ()


def _distinct(readings: list[Reading]) -> tuple[Reading, ...]:
    """Drops the readings that check less than the first, or that differ only in where an unchecked phrase attaches."""
    distinct: dict[Reading, Reading] = {}
    for reading in readings:
        # A search finds the hits of every reading, so a second guess at what "or" joins would find far too much.
        if set(reading.unchecked) == set(readings[0].unchecked) and _choices(reading) == _choices(readings[0]):
            distinct.setdefault(replace(reading, omissions=()), reading)
    return tuple(distinct.values())[:MAX_READINGS]


def _choices(reading: Reading) -> list[list[str]]:
    return [[one.noun for one in choice.participants] for choice in reading.alternatives]


def _text(sentence: str) -> Sentence:
    length = len(" ".join(sentence.split()))
    if length > MAX_CHARACTERS:
        raise InputError(f"the sentence has {length} characters; shorten it to {MAX_CHARACTERS}")
    text = split(sentence)
    words = sum(piece.text.isalnum() for piece in text.pieces)
    if not words:
        raise InputError('the sentence has no words; type one such as "A person picked up a bag"')
    if words > MAX_WORDS:
        raise InputError(f"the sentence has {words} words; shorten it to {MAX_WORDS}")
    return text
