"""The `Lexicon` type, which maps words to their meanings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self

from pysentrack.arrays import Floats
from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.lexicon.lazy import Deferred, LazyMap
from pysentrack.lexicon.learned_schema import Calibration
from pysentrack.lexicon.regime import Regime
from pysentrack.lexicon.storage import Recipe, write
from pysentrack.predicates.automaton import Automaton, Condition
from pysentrack.predicates.formula import TRUE, Formula
from pysentrack.system.files import PathLike
from pysentrack.tracklets import Noun, SampleIndex, Zone
from pysentrack.tracklets.index import cached_index
from pysentrack.vocabulary import Category, Entry, normalise

EVENTFUL = 5
"""A description omits a verb with less interest than this if a better verb has the same agent at the same time."""


def usual_interest(category: Category, arity: int) -> float:
    return EVENTFUL if category == "verb" and arity > 1 else 1


@dataclass(frozen=True, eq=False)
class Odds:
    """The log probabilities that make a pattern a hidden Markov model. Its conditions are then log scores too."""

    initial: Floats
    transitions: Floats
    prior: float
    """The word's term in the sentence-length prior of Yu et al. (2015), section 5.5."""


@dataclass(frozen=True)
class Meaning:
    """The meaning of any word but a noun, as a test on the boxes of its arguments.

    The pattern of a word such as "near" is a Condition, which is tested one step at a time. The pattern of a verb is an
    Automaton over such conditions. For example, "picked up"(a, b) requires b to be at rest and then to rise while a
    touches it. Arguments are numbered from 0, so its `once_per` and `takes`, which both name b, are 1.
    """

    pattern: Automaton | Condition
    once_per: int | None = None
    """If set, simultaneous occurrences count as one event unless they differ in this argument."""
    mutual: bool = False
    """Whether swapping the two arguments gives the same event."""
    interest: Formula = TRUE
    """How strongly `describe` prefers this word for the given boxes. At 0 it never uses the word."""
    takes: int | None = None
    """The argument that the action moves along, such as a carried bag. `describe` gives it no action of its own."""
    sees_verb: bool = False
    """Whether an adverb also reads the verb's other participant, as a second argument."""
    odds: Odds | None = None
    is_known: bool = True
    """False during training, when the conditions are only placeholders for scores that the trainer fills in."""


@lru_cache(maxsize=1024)
def _given(meaning: Meaning, amount: float) -> Meaning:
    """It is cached because an automaton is compared by identity, and searches with the same one share their hits."""
    return replace(meaning, pattern=meaning.pattern.given(amount))


class DeferredWithoutInterest(Deferred[Any]):
    """A built-in word with `interest 0`, which `describe` can pass over without compiling it."""


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    """A vocabulary with a meaning for each word. Get one from `load_lexicon` or `learn`.

    `meanings` maps each Entry (a word's spelling, category and roles) to a Noun, which is a weighted set of detector
    labels, or to a Meaning. The lexicon also holds the formulas that score tracks, its `regime` (how clips are
    sampled), and its `recipe` (the sources that `save` writes). It is immutable: the `with_` methods return copies.

    >>> lexicon = pst.load_lexicon("everyday")
    >>> [(entry.word, entry.gloss) for entry in lexicon.entries if entry.category == "verb"]
    >>> pst.track(clip, "A person picked up a bag", lexicon=lexicon)
    """

    name: str
    meanings: LazyMap[Entry, Meaning | Noun]
    """A built-in word is compiled when its meaning is first looked up, so avoid going through all the values."""
    tracker: LazyMap[str, Formula]
    """The formulas of `detection`, `coherence`, `affinity` and `same`."""
    regime: Regime = field(kw_only=True)
    recipe: Recipe = field(kw_only=True)
    field_lines: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """Where each field is first read, as in "mine.lexicon, line 3", for the error if a clip has no such column."""
    unlearned: tuple[Entry, ...] = ()
    """Words that were listed for learning, but that no true caption used."""
    calibration: Calibration | None = None
    """Maps a sentence's likelihood to a confidence, if the words are hidden Markov models."""

    def save(self, path: PathLike) -> None:
        """Writes the lexicon to a JSON file that `load_lexicon` reads."""
        write(self.recipe, path)

    @property
    def detection(self) -> Formula:
        """The log score of choosing a box in a step."""
        return self.tracker["detection"]

    @property
    def coherence(self) -> Formula:
        """The log score of a transition from one box to another in the next step."""
        return self.tracker["coherence"]

    @property
    def affinity(self) -> Formula:
        """The log score, in each step, of a pair of boxes that a word relates. It lets the nearer of two win."""
        return self.tracker["affinity"]

    @property
    def same(self) -> Formula:
        """Whether two boxes show one object."""
        return self.tracker["same"]

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        return (*self.meanings, *self.unlearned)

    @cached_property
    def zones(self) -> tuple[Zone, ...]:
        # A zone is never deferred.
        stored = self.meanings.stored.values()
        return tuple(meaning.zone for meaning in stored if isinstance(meaning, Noun) and meaning.zone)

    def index_of(self, clip: Clip, threads: int = 1) -> SampleIndex:
        """Returns the clip's samples under this lexicon's regime and zones. The index is cached with the clip."""
        return cached_index(self.regime.make_index, clip, self.zones, threads)

    def meaning(self, entry: Entry, amount: float | None = None) -> Meaning:
        """A word's meaning, with the number that a sentence gave it, if any, in place of `amount`."""
        meaning = self.meanings[entry]
        assert isinstance(meaning, Meaning), "a noun is only a set of labels"
        return meaning if amount is None else _given(meaning, amount)

    def prior(self, entry: Entry) -> float:
        meaning = self.meanings[entry]
        return (meaning.prior or 0) if isinstance(meaning, Noun) else meaning.odds.prior if meaning.odds else 0

    def formulas(self, entry: Entry) -> list[Formula]:
        """Returns the formulas of all of a word's conditions. A noun has none."""
        if isinstance(meaning := self.meanings[entry], Noun):
            return []
        if isinstance(meaning.pattern, Condition):
            return [meaning.pattern.formula]
        return [state.condition.formula for state in meaning.pattern.states]

    def with_labels(self, labels: Iterable[str]) -> Self:
        """Returns a lexicon that also has a noun for each detector label that is not already one."""
        known = {text for entry in self.entries if entry.category == "noun" for text in (entry.word, *entry.forms)}
        fresh = [word for word in map(normalise, labels) if word and word not in known]
        return self.with_words({Entry(word, "noun"): Noun(((word, 1),)) for word in fresh})

    def interesting_words(self) -> dict[Entry, Meaning | Noun]:
        """The words that `describe` may use: the nouns, and the others unless their interest is always 0."""
        stored = self.meanings.stored.items()
        words = ((entry, self.meanings[entry]) for entry, own in stored if not isinstance(own, DeferredWithoutInterest))
        return {entry: meaning for entry, meaning in words if isinstance(meaning, Noun) or meaning.interest.leaf != 0}

    def with_words(self, meanings: Mapping[Entry, Meaning | Noun], unlearned: Sequence[Entry] = ()) -> Self:
        """Returns a lexicon with these words added. Each replaces any word of the same spelling, category and arity."""
        if not meanings and not unlearned:
            return self
        taken = {entry.sense for entry in (*meanings, *unlearned)}
        kept = {
            entry: meaning
            for entry, meaning in self.meanings.stored.items()
            if entry.sense not in taken or entry in meanings
        }
        idle = (*(entry for entry in self.unlearned if entry.sense not in taken), *unlearned)
        return replace(self, meanings=LazyMap({**kept, **meanings}), unlearned=idle)

    def without_words(self) -> Self:
        return replace(self, meanings=LazyMap(), unlearned=())

    def require_learned(self, entries: Iterable[Entry]) -> None:
        if unlearned := [entry for entry in entries if entry in self.unlearned]:
            raise InputError(
                f'"{unlearned[0].word}" has no meaning in {self.name}, since no caption used it; '
                "learn with some that do"
            )

    def __repr__(self) -> str:
        return f"<Lexicon {self.name!r}: {len(self.entries)} words>"
