"""The `Reading` type: the participants of a sentence, and the words that apply to each."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from math import inf
from typing import Literal, NamedTuple

from pysentrack.language.summary import summarise
from pysentrack.language.tree import Tree
from pysentrack.vocabulary import Entry, Role

Question = Literal["whether", "how many", "how long", "when", "who"]


class Bounds(NamedTuple):
    """A range of counts or of seconds, which includes both of its ends."""

    least: float = 0
    most: float = inf


@dataclass(frozen=True)
class Count:
    """How many different objects must do what a sentence says of its subject. "Nobody" has a `most` of 0."""

    bounds: Bounds
    within: float | None = None
    """The seconds within which they must all do it. It is 0 for at once, and None for anywhere in the clip."""
    is_group: bool = False
    """Whether they must also be close together."""
    is_peak: bool = False
    """Whether the question is how many there are at the fullest moment, as in "How many people at once?"."""


class Period(NamedTuple):
    """A part of a clip, in seconds by its own times or back from its end. "The last minute" is 0 to 60 from the end."""

    seconds: Bounds
    is_from_end: bool = False

    def times(self, clip_end: float) -> tuple[float, float]:
        """When it starts and ends. A side on which it reaches the clip's own start or end is infinite."""
        near, far = self.seconds.least or -inf, self.seconds.most
        return (clip_end - far, clip_end - near) if self.is_from_end else (near, far)

    def __str__(self) -> str:
        side, beyond = ("last", "before") if self.is_from_end else ("first", "after")
        least, most = self.seconds
        return f"{beyond} the {side} {least:g} s" if most == inf else f"in the {side} {most:g} s"


@dataclass(frozen=True)
class Referent:
    """A participant as the sentence describes it, before it is matched to any track."""

    noun: str
    role: Role
    distinct_from: tuple[int, ...] = ()
    """The indices of earlier participants that must be different objects, because of "another"."""
    is_definite: bool = False
    """Whether it is introduced by "the", and so may be an earlier participant under another noun."""
    count: Count | None = None
    """At most one participant has a count. A bare plural has none, since it gives a hit for each object."""


@dataclass(frozen=True)
class LinkedWord:
    """A content word, which may be a noun. `arguments` are indices into `Reading.participants`."""

    entry: Entry
    arguments: tuple[int, ...]
    clause: int = 0
    amount: float | None = None
    """The number that the word was given, in metres or metres a second, as in "within 3 feet of"."""
    typed: str = field(default="", compare=False)
    """The word as it was typed, if a sentence had it."""

    @property
    def word(self) -> str:
        return self.entry.word


@dataclass(frozen=True)
class Clause:
    """One event or state that the sentence asserts or denies. Clauses come in order of time.

    The first is never negated: "The car did not stop" has the clause "car", and then the negated clause "stopped".
    """

    head: int
    """The index in `Reading.words` of the clause's verb, or of the word after "is", or of a noun that stands alone."""
    joined_by: Literal["then", "while", "ever"] | None = None
    """The clause's timing relative to the main clause before it.

    "Ever" is at any time at which the participants that they share are in view, as in "a person with a bag".
    """
    describes_noun: bool = False
    """Whether it is a participle or a relative clause within a noun phrase, as in "a person carrying a bag"."""
    negated: bool = False
    """Whether it must have no occurrence with that timing. Participants that only it mentions get no track."""
    duration: Bounds | None = None
    """How many seconds its action must last."""
    delay: Bounds | None = None
    """For "then", the seconds from the end of the previous action to the start of this one."""
    aspect: Literal["start", "end"] | None = None
    """Whether only the moment counts at which the action is seen to start or to end, as in "stopped running"."""
    period: Period | None = None
    """The part of the clip that its action must overlap, and to which it is cut."""


@dataclass(frozen=True)
class Omission:
    """A phrase that a reading leaves out because it cannot be checked. Without it there can only be more hits."""

    words: tuple[str, ...]
    """Its content words, as typed."""
    phrase: str
    """The whole phrase as typed, such as "in a grey top"."""
    kind: Literal["noun", "appearance", "other"] = "other"
    """Pixels could check it if it is a noun that no label matches, or if it says how a participant looks."""
    participant: int | None = None
    """The participant that it describes, or whose noun it is."""
    noun: str | None = None
    """For the kind "noun", the label that would make it checkable, in the singular, such as "door"."""
    adjective: str | None = None
    """For something worn, the adjective that would make it checkable, such as "wearing a grey top"."""
    subject: str | None = None
    """The lexicon's noun for the participant."""


@dataclass(frozen=True)
class Reading:
    """One interpretation of a sentence: predicates over numbered participants, grouped in clauses.

    It is all that a search needs from the text. An ambiguous sentence has several readings. A reading is a tree: "or"
    joins its `alternatives`, time joins each one's clauses, and a clause may be negated or have a duration.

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
    omissions: tuple[Omission, ...] = ()
    alternatives: tuple["Reading", ...] = ()
    """With "or", this reading is the first choice and these are the others. They have no alternatives themselves."""
    question: Question | None = None
    interval: float | None = None
    """The seconds in each interval that is to be counted, as in "cars per minute"."""
    corrections: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    """Each typing slip, with the word that it was read as."""

    @property
    def unchecked(self) -> tuple[str, ...]:
        """The words, as typed, that could not be checked."""
        omissions = (omission for choice in (self, *self.alternatives) for omission in choice.omissions)
        return tuple(dict.fromkeys(word for omission in omissions for word in omission.words))

    def without(self, omissions: Collection[Omission]) -> "Reading":
        """A copy that lacks some of its omissions, in every choice."""
        kept = tuple(omission for omission in self.omissions if omission not in omissions)
        return replace(self, omissions=kept, alternatives=tuple(one.without(omissions) for one in self.alternatives))

    @property
    def asks_for_peak(self) -> bool:
        return any(one.count and one.count.is_peak for one in self.participants)

    @property
    def summary(self) -> str:
        """One plain line that says how the sentence was understood, with its corrections and unchecked words.

        >>> pst.parse("A woman grabed a bag")[0].summary
        'a person picked up a bag (read "grabed" as "grabbed"; not checked: "woman")'
        """
        return summarise(self)
