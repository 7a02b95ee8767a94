"""Splits a sentence into pieces, and finds every lexicon entry or function word that matches at each position."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pysentrack.language import function_words
from pysentrack.vocabulary import Entry, normalise

PAUSE, STOP = ",", "."
_TERMINALS = {"noun": "N", "adjective": "A", "adverb": "ADV", "preposition": "P", "motion preposition": "PM"}
# Requiring an earlier vowel tells a participle such as "carrying" from a verb such as "bring".
_ING = re.compile(r"\w*[aeiouy]\w*ing\b")


class Piece(NamedTuple):
    """One unit of the text: a normalised word, a comma or full stop, or another single symbol."""

    text: str
    number: int
    """The number of the space-separated word that contains this piece, counting from 1."""


class Token(NamedTuple):
    terminal: str
    """The token's terminal in the grammar. It is empty for a comma that is ignored."""
    text: str
    entry: Entry | None = None
    rest: str = ""
    """The particle that a split verb still needs, such as "up" for "picked"."""
    start: int = 0
    end: int = 0
    """The token covers pieces[start:end]."""


Spellings = dict[str, list[Token]]
"""Token templates, which have no position yet, keyed by their first word."""


def split(sentence: str) -> list[Piece]:
    pieces: list[Piece] = []
    for number, typed in enumerate(unicodedata.normalize("NFKC", sentence).split(), 1):
        words = normalise(typed).split()
        pieces += [Piece(word, number) for word in words]
        ending = typed.rstrip("\"')\u2019\u201d")[-1:]
        if not words and any(sign in "&/" or unicodedata.category(sign)[0] == "S" for sign in typed):
            pieces.append(Piece(typed, number))
        elif ending in (",", ".", ";", "?", "!") and pieces and pieces[-1].text not in (PAUSE, STOP):
            pieces.append(Piece(PAUSE if ending == "," else STOP, number))
    return pieces[:-1] if pieces and pieces[-1].text in (PAUSE, STOP) else pieces


@lru_cache(maxsize=32)
def spellings_of(entries: tuple[Entry, ...]) -> Spellings:
    tokens = [Token(name, text) for name, texts in function_words.FUNCTION_WORDS.items() for text in texts]
    # An entry whose main spelling is this word comes before entries that list it only as another form.
    content = (token for entry in dict.fromkeys(entries) for token in _tokens_of(entry))
    tokens += sorted(content, key=lambda token: token.entry is not None and token.text != token.entry.word)
    spelt = {token.text: token for token in reversed(tokens)}
    for text, meant in function_words.STAND_INS.items():
        if text not in spelt and meant in spelt:
            tokens.append(spelt[meant]._replace(text=text))
    spellings: Spellings = {}
    for token in tokens:
        spellings.setdefault(token.text.partition(" ")[0], []).append(token)
    return spellings


@lru_cache(maxsize=4096)
def _tokens_of(entry: Entry) -> tuple[Token, ...]:
    tokens = []
    for text in filter(None, dict.fromkeys(map(normalise, (entry.word, *entry.forms)))):
        if entry.category == "verb":
            aspect = "_ING" if _ING.match(text) else ""
            stem, _, rest = text.partition(" ")
            if len(entry.roles) == 3:
                tokens.append(Token("V_OF_THREE" + aspect, stem, entry, rest))
                continue
            transitive = len(entry.roles) == 2
            tokens.append(Token(("V_TRANSITIVE" if transitive else "V_INTRANSITIVE") + aspect, text, entry))
            if transitive and rest:
                tokens.append(Token("V_SPLIT" + aspect, stem, entry, rest))
        elif entry.category == "noun" and text in function_words.INDEFINITE_NOUNS:
            tokens.append(Token("N_INDEFINITE", text, entry))
        elif entry.category == "adverb" and " " in text:
            # A multi-word adverb must follow its verb, so that "the person to the left ran" does not mean "ran
            # leftwards".
            tokens.append(Token("ADV_PHRASE", text, entry))
        else:
            tokens.append(Token("P_OF_THREE" if len(entry.roles) == 3 else _TERMINALS[entry.category], text, entry))
    return tuple(tokens)


def tokenise(pieces: list[Piece], spellings: Spellings) -> list[list[Token]]:
    """Returns, for each piece, the tokens that can begin there."""
    choices: list[list[Token]] = [[] for _ in pieces]
    for start, piece in enumerate(pieces):
        if piece.text == PAUSE:
            choices[start].append(Token("", PAUSE, start=start, end=start + 1))
        if piece.text in (PAUSE, STOP, "&"):
            choices[start].append(Token("AND", piece.text, start=start, end=start + 1))
        for token in spellings.get(piece.text, ()):
            end = _end_of(token.text, pieces, start)
            if end is None or (start and token.text in function_words.QUESTION_WORDS):
                continue
            rests = list(_rests(token.rest, pieces, end + 1)) if token.rest else []
            for rest in rests:
                if rest not in choices[rest.start]:
                    choices[rest.start].append(rest)
            if rests or not token.rest:
                choices[start].append(token._replace(start=start, end=end))
    return choices


def _rests(text: str, pieces: list[Piece], earliest: int) -> Iterator[Token]:
    terminal = "PRT" if text in function_words.PARTICLES else "PRT_PREPOSITION"
    for start in range(earliest, len(pieces)):
        if end := _end_of(text, pieces, start):
            yield Token(terminal, text, start=start, end=end)


def _end_of(text: str, pieces: list[Piece], start: int) -> int | None:
    """Returns where `text` ends if it occurs at `start`, or None. It may have punctuation, as "St. Bernard" does."""
    end = start
    for word in text.split():
        if start < end < len(pieces) and not pieces[end].text.isalnum():
            end += 1
        if end == len(pieces) or pieces[end].text != word:
            return None
        end += 1
    return end
