"""A lexicon: words, and what each means."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from pysentrack.lexicon.automaton import Automaton, Condition
from pysentrack.lexicon.formula import Formula
from pysentrack.scene import Noun, Zone
from pysentrack.vocabulary import Entry, normalise


@dataclass(frozen=True)
class Meaning:
    """Of a word other than a noun."""

    pattern: Automaton | Condition
    once_per: int | None = None
    """The argument that alone tells two occurrences at one time apart."""
    mutual: bool = False
    """Whether exchanging the arguments names the same occurrence."""


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    name: str
    meanings: Mapping[Entry, Meaning | Noun]
    detection: Formula
    """The log score of choosing a box in a step."""
    coherence: Formula
    """The log score of going on from one box to another in the next step."""
    same: Formula
    """Whether two boxes show one object."""
    whole_clip: bool = field(kw_only=True)
    """If so, as in the paper, a step is a frame and every word spans all of them. If not, words share a clock."""

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(self.meanings)

    @cached_property
    def zones(self) -> tuple[Zone, ...]:
        return tuple(meaning.zone for meaning in self.meanings.values() if isinstance(meaning, Noun) and meaning.zone)

    def formulas(self, entry: Entry) -> list[Formula]:
        """Of all the conditions of a word."""
        if isinstance(meaning := self.meanings[entry], Noun):
            return []
        if isinstance(meaning.pattern, Condition):
            return [meaning.pattern.formula]
        return [state.condition.formula for state in meaning.pattern.states]

    def with_labels(self, labels: Iterable[str]) -> Self:
        """With a noun for each label that is not yet one."""
        known = {text for entry in self.entries if entry.category == "noun" for text in (entry.word, *entry.forms)}
        fresh = [word for word in map(normalise, labels) if word and word not in known]
        return replace(self, meanings={**self.meanings, **{Entry(word, "noun"): Noun(((word, 1),)) for word in fresh}})

    def __repr__(self) -> str:
        return f"<Lexicon {self.name!r}: {len(self.entries)} words>"
