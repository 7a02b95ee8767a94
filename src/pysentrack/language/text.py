"""The typed sentence, split into normalised pieces that remember how they were typed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, TypeVar

from pysentrack.language.messages import quoted
from pysentrack.vocabulary import normalise

PAUSE = ","
STOP = "."
_LONGEST_PHRASE = 5  # words
_NEGATED = re.compile(
    r"(?:(did|does|do|is|was|are|were|has|have|had|could|would)n['\u2019]?t|(ca|wo)n['\u2019]t|(can)not)\b",
    re.IGNORECASE | re.ASCII,
)

Value = TypeVar("Value")


class Piece(NamedTuple):
    """One unit of the text: a normalised word, a comma or full stop, or another symbol."""

    text: str
    number: int
    """The number of the space-separated word that contains this piece, counting from 1."""
    start: int
    end: int
    """The piece was typed as source[start:end]."""


@dataclass(frozen=True)
class Sentence:
    source: str
    pieces: tuple[Piece, ...]

    def word(self, index: int) -> str:
        """The text of a piece, or nothing beyond either end of the sentence."""
        return self.pieces[index].text if 0 <= index < len(self.pieces) else ""

    def typed(self, start: int, end: int) -> str:
        return self.source[self.pieces[start].start : self.pieces[end - 1].end]

    def typed_words(self, indices: Iterable[int]) -> tuple[str, ...]:
        """The words that these pieces were typed as. The two pieces of "T-shirt" are one word."""
        runs = (list(run) for _, run in groupby(sorted(indices), key=lambda index: self.pieces[index].number))
        return tuple(self.typed(run[0], run[-1] + 1) for run in runs)

    def located(self, start: int, end: int) -> str:
        return f"{quoted(self.typed(start, end))} (word {self.pieces[start].number})"

    def phrase_at(self, start: int, table: Mapping[str, Value]) -> tuple[Value, int] | None:
        """Looks up the longest phrase that begins at a piece, and returns its value and its end."""
        for end in range(min(start + _LONGEST_PHRASE, len(self.pieces)), start, -1):
            if (phrase := " ".join(piece.text for piece in self.pieces[start:end])) in table:
                return table[phrase], end
        return None


def split(sentence: str) -> Sentence:
    source = " ".join(unicodedata.normalize("NFKC", sentence).split())
    pieces: list[Piece] = []
    for number, typed in enumerate(re.finditer(r"\S+", source), 1):
        words = _words(typed, number)
        pieces += words
        ending = typed[0].rstrip("\"')\u2019\u201d")[-1:]
        if not words and any(sign in "&/" or unicodedata.category(sign)[0] == "S" for sign in typed[0]):
            pieces.append(Piece(typed[0], number, *typed.span()))
        elif ending in (",", ".", ";", "?", "!") and pieces and pieces[-1].text not in (PAUSE, STOP):
            pieces.append(Piece(PAUSE if ending == "," else STOP, number, typed.end() - 1, typed.end()))
    return Sentence(source, tuple(pieces[:-1] if pieces and pieces[-1].text in (PAUSE, STOP) else pieces))


def _words(typed: re.Match[str], number: int) -> list[Piece]:
    offset = typed.start()
    if negated := _NEGATED.match(typed[0]):
        verb = next(filter(None, negated.groups())).lower()
        if not normalise(typed[0][negated.end() :]):
            span = offset, offset + negated.end()
            return [Piece({"ca": "can", "wo": "will"}.get(verb, verb), number, *span), Piece("not", number, *span)]
    return [
        Piece(word, number, offset + run.start(), offset + run.end())
        for run in re.finditer(r"[^\W_]+", typed[0])
        for word in normalise(run[0]).split()
    ]
