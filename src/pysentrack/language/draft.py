"""A reading under construction. Its participants are still mentions, and its clauses are not yet in order."""

from dataclasses import dataclass, field
from typing import Literal

from pysentrack.errors import InputError
from pysentrack.language.glossary import Glossary
from pysentrack.language.government import Node
from pysentrack.language.reading import Bounds, Count, Omission, Period
from pysentrack.language.text import Sentence
from pysentrack.language.tokens import Token
from pysentrack.vocabulary import Entry

Timing = Literal["then", "while", "ever"] | None
_CONTENT = ("N", "A", "V", "ADV", "DEGREE", "TIME", "COUNT")
_SMALL_WORDS = frozenset(["a", "an", "the", "of", "in", "on", "at", "to", "for", "s"])


class MisparseError(InputError):
    """The grammar allows a parse but its words do not, so a costlier parse is worth trying."""


@dataclass(eq=False)
class Event:
    """A clause. Its head is None while it asserts only that its subject is there."""

    position: float
    sentence: Node
    """The top-level clause of the parse that it comes from."""
    parent: "Event | None" = None
    """The clause that it is a part of, as a participle is."""
    head: "Fact | None" = None
    subject: "Mention | None" = None
    mover: "Mention | None" = None
    """The participant that its adverbs describe."""
    timings: tuple[Timing, ...] = ("while",)
    """Its possible timings, likeliest first."""
    describes_noun: bool = False
    is_ongoing: bool = True
    """Whether it is a state or a progressive, and not a verb in a simple tense."""
    negated: bool = False
    duration: Bounds | None = None
    delay: Bounds | None = None
    aspect: Literal["start", "end"] | None = None
    period: Period | None = None
    is_twin_of: "Event | None" = None
    """The event that says the same of another participant, as in "a person and a dog ran"."""

    @property
    def verb(self) -> str:
        return self.head.entry.word if self.head and self.head.entry.category == "verb" else ""

    @property
    def is_under_negation(self) -> bool:
        return self.negated or (self.parent is not None and self.parent.is_under_negation)


@dataclass(eq=False)
class Mention:
    """A noun or a pronoun, which may be one that the sentence leaves unsaid."""

    token: Token
    entry: Entry | None
    """It is None for a pronoun, and for "one"."""
    position: float
    event: Event
    node: Node | None = None
    determiner: str = ""
    count: Count | None = None
    peers: list["Mention"] = field(default_factory=list)
    """The others of which the sentence says the same: the dog in "a person and a dog", or the second of "two bags"."""
    original: "Mention | None" = None
    """The mention that this is a copy of."""
    apart_from: list["Mention"] = field(default_factory=list)
    antecedents: list["Mention"] = field(default_factory=list)
    """For an omitted subject, the earlier subjects that it may be."""

    @property
    def kinds(self) -> frozenset[str]:
        return self.antecedents[0].kinds if self.antecedents else self.token.kinds

    @property
    def is_several(self) -> bool:
        return bool(self.count or self.peers or self.token.form == "plural")


@dataclass(eq=False)
class Fact:
    """A word of the lexicon, other than a noun, applied to its arguments."""

    entry: Entry
    arguments: tuple[Mention, ...]
    event: Event
    position: float
    typed: str = ""
    amount: float | None = None
    describes_noun: bool = False


@dataclass(eq=False)
class Gap:
    """A phrase that cannot be checked."""

    start: int
    end: int
    pieces: list[int]
    """The pieces of the text that are its content words."""
    event: Event
    kind: Literal["noun", "appearance", "other"]
    mention: Mention | None
    noun: str | None
    verbs: list[Token]
    """Its verbs that have no meaning."""
    weight: int
    """Its words up to the first object that could have been checked. What follows may well describe that object."""
    adjective: str | None = None


class Draft:
    """What linking gathers from one parse: its mentions, facts and events, and the gaps that cannot be checked.

    "A woman carried a bag" has two mentions, one fact (carried), and a gap for "woman", whose mention is a person.
    """

    def __init__(self, text: Sentence, glossary: Glossary, *, uses_vocabulary: bool) -> None:
        self.text, self.glossary, self.uses_vocabulary = text, glossary, uses_vocabulary
        self.mentions: list[Mention] = []
        self.facts: list[Fact] = []
        self.events: list[Event] = []
        self.gaps: list[Gap] = []
        self.mention_of: dict[Node, Mention] = {}
        """The mention of each noun of the parse, and of each clause's omitted subject."""
        self.event_of: dict[Node, Event] = {}
        """The event of each verb phrase, and for each top-level clause the event that holds its subject."""
        self.settled: set[Node] = set()
        """The phrases that need no more linking, because they are omitted or another word has taken them in."""
        self.meaningless: list[Token] = []
        """The words that the sentence cannot do without, and that have no meaning."""
        self.interval: float | None = None
        """The seconds of an interval to count in, as in "per minute"."""
        self.oddness = 0
        """A penalty for what is grammatical but unlikely, such as a door that carries a bag."""

    def home(self, node: Node) -> Event:
        """The event of the nearest verb phrase or clause around a node."""
        return next(self.event_of[phrase] for phrase in (node, *node.ancestors()) if phrase in self.event_of)

    def add_event(self, position: float, parent: Event, *, describes_noun: bool) -> Event:
        self.events.append(Event(position, parent.sentence, parent, describes_noun=describes_noun))
        return self.events[-1]

    def add_fact(
        self, entry: Entry, arguments: tuple[Mention, ...], event: Event, word: Node, amount: float | None = None
    ) -> Fact:
        # Several facts may come from one word, and keep the order in which they are made.
        position = word.start + len(self.facts) / 1000
        self.facts.append(Fact(entry, arguments, event, position, self.typed(word), amount))
        return self.facts[-1]

    def add_unsaid(self, entry: Entry, position: float, event: Event) -> Mention:
        """Adds a participant that the sentence implies, such as the agent of a passive."""
        self.mentions.append(Mention(Token("N", f"({entry.word})", lemma=entry.word), entry, position, event))
        return self.mentions[-1]

    def typed(self, node: Node) -> str:
        return self.text.typed(node.start, node.end) if node.end > node.start else ""

    def omit(
        self,
        phrase: Node,
        kind: Literal["noun", "appearance", "other"] = "other",
        mention: Mention | None = None,
        noun: str | None = None,
    ) -> None:
        """Leaves a phrase out, and records its words as unchecked."""
        self.settled.add(phrase)
        leaves = [leaf for leaf in phrase.leaves() if leaf.end > leaf.start]
        content = [leaf for leaf in leaves if leaf.label in _CONTENT or leaf.token.role == "possessive"]
        if kind == "other":
            content += [leaf for leaf in leaves if leaf.label in ("P", "PM", "PRT")]
        pieces = [index for leaf in content or leaves for index in range(leaf.start, leaf.end)]
        pieces = [index for index in pieces if self.text.word(index) not in _SMALL_WORDS] or pieces
        verbs = [leaf.token for leaf in leaves if leaf.label == "V" and not leaf.token.senses]
        reach = min((leaf.end for leaf in leaves if leaf.label == "N" and leaf.token.entry), default=phrase.end)
        weight = sum(index < reach for index in pieces)
        if pieces:
            event = self.home(phrase)
            self.gaps.append(Gap(phrase.start, phrase.end, pieces, event, kind, mention, noun, verbs, weight))

    def omissions(self, participant_of: dict[Mention, int]) -> tuple[Omission, ...]:
        return tuple(
            Omission(
                self.text.typed_words(gap.pieces),
                self.text.typed(gap.start, gap.end),
                gap.kind,
                participant_of.get(gap.mention) if gap.mention else None,
                gap.noun,
                gap.adjective,
                _noun_of(gap.mention),
            )
            for gap in sorted(self.gaps, key=lambda gap: gap.start)
        )

    def merge(self, old: Event, new: Event) -> None:
        """Moves all that belongs to one event into another."""
        items: list[Fact | Mention | Gap] = [*self.facts, *self.mentions, *self.gaps]
        for item in items:
            if item.event is old:
                item.event = new
        for event in self.events:
            if event.parent is old:
                event.parent = old.parent if event is new else new
            if event.is_twin_of is old:
                event.is_twin_of = new
        new.period = new.period or old.period
        self.events.remove(old)


def _noun_of(mention: Mention | None) -> str | None:
    """The noun of a mention, or for an omitted subject that of the earlier one."""
    if mention and mention.entry:
        return mention.entry.word
    return _noun_of(mention.antecedents[0]) if mention and mention.antecedents else None
