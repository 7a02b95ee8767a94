"""Splits sentences into lower-case words, and joins words back into cased and punctuated text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, pairwise

from pysentrack.language.dictionary import look_up

Words = tuple[str, ...]

STOPS = frozenset(".!?")
MARKS = STOPS | frozenset(",;:")
# Brackets and quotes are dropped, since a phrase could take one half of a pair without the other.
_LETTERS = '[^\\s.,;:!?()\\[\\]"“”]+'
_WORD = re.compile(rf"{_LETTERS}(?:(?<=\d)[.,:](?=\d){_LETTERS})*|[.,;:!?]")
PEOPLE = ("woman", "man", "lady", "gentleman", "girl", "boy", "guy", "gal", "female", "male")
_GENDERED = re.compile(
    rf"(?i)(^|[.!?]\s+)(?:(?:a|the|this|that) (?:young |old )?)?(?:{'|'.join(PEOPLE)})\b(?!-)|\b(?:he|she)\b(?!-)"
)
_VOWEL_SOUND = re.compile(r"(?i)(?!uni|us[aeiu]|eu|one\b)[aeiou]|hour|honest|8")


def words_of(text: str) -> Words:
    """Splits text into words and punctuation marks, keeping their case."""
    return tuple(_WORD.findall(unicodedata.normalize("NFC", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")))


def lowered(text: str) -> Words:
    """Splits text into lower-case words and punctuation marks."""
    return words_of(text.lower())


def sentence_words(text: str) -> Words:
    """Like `lowered`, but adds a full stop if the sentence has no final mark."""
    words = lowered(text)
    return words if words and words[-1] in STOPS else (*words, ".")


def without_gender(sentence: str) -> str:
    """Replaces gendered subjects by "the person", since the recogniser does not predict gender (section 5)."""

    def person(match: re.Match[str]) -> str:
        lead = match[1] or ""
        return lead + ("The person" if match[0][len(lead)].isupper() else "the person")

    return _GENDERED.sub(person, sentence)


def usual_spellings(sentences: Iterable[str]) -> dict[str, str]:
    """Maps a lower-case word to its commonest spelling in mid-sentence, where the two differ."""
    inner = (word for sentence in sentences for before, word in pairwise(words_of(sentence)) if before not in STOPS)
    usual = {word.lower(): word for word, _ in reversed(Counter(inner).most_common())}
    return {word: spelling for word, spelling in usual.items() if word != spelling}


def find(words: Sequence[object], part: Sequence[object]) -> int:
    """The index at which `part` first occurs in `words`, or -1. Both must be tuples, or both lists."""
    start = 0
    while part and part[0] in words[start:]:
        start = words.index(part[0], start)
        if words[start : start + len(part)] == part:
            return start
        start += 1
    return -1


def with_article(words: list[str], value: str) -> list[str]:
    """Appends a value to the words, and corrects a preceding "a" or "an" to suit it."""
    if words and words[-1] in ("a", "an"):
        return [*words[:-1], "an" if _VOWEL_SOUND.match(value) else "a", value]
    return [*words, value]


def as_sentence(words: Iterable[str]) -> str:
    """Joins words into text, with initial capitals and final punctuation. An item may be a value of several words."""
    text, is_first = "", True
    for word in words:
        if word not in MARKS:
            is_plain = word.partition(" ")[0].islower()
            text += " " + (word[:1].upper() + word[1:] if is_first and is_plain else word)
            is_first = False
        elif not is_first:
            text, is_first = _append_mark(text, word), word in STOPS
    return (text if is_first else _append_mark(text, ".")).strip()


def _append_mark(text: str, mark: str) -> str:
    return text if text[-1] in STOPS and mark in STOPS else text.rstrip(",;:") + mark


@lru_cache(maxsize=100_000)
def lemmas(word: str, category: str | None = None) -> frozenset[str]:
    """All the English lemmas that a lower-case word may be a form of: "leaf" and "leave" for "leaves"."""
    found = look_up(word)
    return frozenset(map(str.lower, found.get(category, ()) if category else chain.from_iterable(found.values())))
