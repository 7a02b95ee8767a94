"""The `Reading` type: the participants of a sentence, and the words that apply to each."""

from dataclasses import dataclass, field
from typing import Literal

from pysentrack.language.tree import Tree
from pysentrack.vocabulary import Entry, Role


@dataclass(frozen=True)
class Referent:
    """A participant as the sentence describes it, before it is matched to any track."""

    noun: str
    role: Role
    distinct_from: tuple[int, ...] = ()
    """The indices of earlier participants that must be different objects, because of "another"."""
    is_definite: bool = False
    """Whether it is introduced by "the", and so may be an earlier participant under another noun."""


@dataclass(frozen=True)
class LinkedWord:
    """A content word, which may be a noun. `arguments` are indices into `Reading.participants`."""

    entry: Entry
    arguments: tuple[int, ...]
    clause: int = 0

    @property
    def word(self) -> str:
        return self.entry.word


@dataclass(frozen=True)
class Clause:
    """One event or state that the sentence asserts."""

    head: int
    """The index in `Reading.words` of the clause's verb, or of the word after "is", or of a noun that stands alone."""
    joined_by: Literal["then", "while"] | None = None
    """The clause's timing relative to the previous clause."""
    describes_noun: bool = False
    """Whether it is a participle within a noun phrase, as in "a person carrying a bag"."""


@dataclass(frozen=True)
class Reading:
    """One interpretation of a sentence, as a conjunction of predicates over numbered participants.

    It is all that a search needs from the text. An ambiguous sentence has several readings.

    >>> reading = pst.parse("The person to the left of the chair picked up the backpack")[0]
    >>> [(word.word, word.arguments) for word in reading.words]
    [('person', (0,)), ('to the left of', (0, 1)), ('chair', (1,)), ('picked up', (0, 2)), ('backpack', (2,))]
    """

    participants: tuple[Referent, ...]
    """The participants, in the order in which their nouns appear."""
    words: tuple[LinkedWord, ...]
    """The content words, in sentence order."""
    clauses: tuple[Clause, ...]
    tree: Tree = field(default=Tree("S"), compare=False)
    """The parse tree. Equality ignores it, so two parses with the same meaning are one reading."""
