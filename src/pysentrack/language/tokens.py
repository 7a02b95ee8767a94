"""The `Token` type: one way to take a run of the sentence's words, with its category, its senses and its cost."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from pysentrack.language.reading import Bounds
from pysentrack.vocabulary import Entry

# The parser takes the tokens of least total cost. So a phrase beats its separate words, and a lexicon's word beats
# a synonym, which beats a word that is only known to be English.
LEXICON_COST = 10
VOCABULARY_COST = 11
DICTIONARY_COST = 16
UNKNOWN_COST = 30

Form = Literal["", "plural", "base", "third", "ing", "past", "passive"]


class Part(NamedTuple):
    """One word of the lexicon that a sense stands for."""

    entry: Entry
    noun: Entry | None = None
    """An object that the sense supplies itself, as "cyclist" supplies the bicycle for "rode"."""
    amount: float | None = None
    is_negated: bool = False


class Sense(NamedTuple):
    """What a word checks, which is all of its parts together."""

    parts: tuple[Part, ...] = ()
    is_partial: bool = False
    """Whether the word says more than its parts do, and so is unchecked."""
    condition: str = ""
    """If given, the sense is only for a context with this tag, such as a subject that is a "@motor" vehicle."""


UNCHECKED = Sense(is_partial=True)


class Token(NamedTuple):
    terminal: str
    """Its category. It is empty for what may be skipped, such as a comma."""
    text: str
    start: int = 0
    end: int = 0
    """The token covers pieces[start:end] of the text."""
    cost: int = LEXICON_COST
    senses: tuple[Sense, ...] = ()
    lemma: str = ""
    form: Form = ""
    role: str = ""
    """What a word does beyond its category, as "until" does among the words that join clauses."""
    rest: str = ""
    """The particle that a split verb still needs, such as "up" for "picked"."""
    bounds: Bounds | None = None
    """A count, or a number of seconds."""
    kinds: frozenset[str] = frozenset()
    """For a noun, all that it is a kind of, such as "car", "vehicle" and "@motor"."""
    words: tuple["Token", ...] = ()
    """For a chunk, the tokens that it is made of."""

    @property
    def entry(self) -> Entry | None:
        """The first word of the lexicon that it stands for."""
        return next((part.entry for sense in self.senses for part in sense.parts), None)

    def sense(self, tags: Collection[str] = ()) -> Sense:
        return fitting(self.senses, tags) or UNCHECKED


def fitting(senses: Collection[Sense], tags: Collection[str]) -> Sense | None:
    return next((sense for sense in senses if not sense.condition or sense.condition in tags), None)


Choices = list[list[Token]]
"""For each piece of the text, the tokens that can begin there."""


def starting_at(choices: Choices, start: int, *terminals: str) -> Iterator[Token]:
    return (token for token in (choices[start] if start < len(choices) else ()) if token.terminal in terminals)
