"""The plan for a reading: what each of its clauses asks of the matcher, and what is looked up on the hits."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from pysentrack import _core
from pysentrack.errors import InputError
from pysentrack.grounding.query import Trial, nouns_of
from pysentrack.language import Reading
from pysentrack.lexicon import Lexicon
from pysentrack.predicates.automaton import Automaton, Condition, NamedPattern, Repeat, automaton_of, bridged
from pysentrack.predicates.formula import Formula, bound, conjuncts, folded, load
from pysentrack.predicates.program import margin_for
from pysentrack.tracklets import Noun

_PLAINLY_SEEN = ("plainly seen", "adjective", 1)
STATE_STEPS = 5
"""How long a state such as "is near" must last, and how long it may lapse."""


class Modifier(NamedTuple):
    """A word that is neither a noun nor the head of its clause."""

    word: int
    arguments: tuple[int, ...]
    condition: Condition
    floor: float
    """The margin that it must exceed."""


class TupleSearch(NamedTuple):
    """The matcher's whole input. It does not refer to the sentence, so different sentences can share its result.

    Formulas read the members of the tuple by their places in it.
    """

    lexicon: Lexicon
    automaton: Automaton
    floor: float
    """The margin that the automaton's conditions must exceed."""
    core: int
    """How many members, from the first, are the automaton's arguments. The rest are landmarks."""
    nouns: tuple[Noun, ...]
    throughout: tuple[tuple[Formula, float], ...]
    """Conditions, with their floors, that must hold all through the action."""
    apart: tuple[tuple[int, int], ...]
    """Pairs that must be different objects."""
    least_edge: float
    """The confidence that an edge of the graph of tracklets must exceed."""
    takes_nearest: bool = False
    """Whether the last member is a landmark that no other part of the sentence mentions, so that any one will do."""
    keeps_to_objects: bool = False
    """Whether a path may take only the edges within an object. A bare noun has no action to choose another track by."""

    def prefix(self, arity: int) -> "TupleSearch":
        """Returns this search restricted to the first `arity` members, without the conditions on the others."""
        kept = [term for term in self.throughout if term[0].uses < 1 << arity]
        # What "between" asks of its first landmark alone narrows the search before the second is chosen.
        for margin, floor in (term for term in self.throughout if term not in kept):
            kept += [
                (part, floor) for part in conjuncts(margin) if part.uses < 1 << arity and part.uses.bit_count() == 2
            ]
        return self._replace(
            nouns=self.nouns[:arity],
            takes_nearest=self.takes_nearest and arity == len(self.nouns),
            throughout=tuple(kept),
            apart=tuple(pair for pair in self.apart if pair[1] < arity),
        )


@dataclass(frozen=True, eq=False)
class ClausePlan:
    """One clause of a reading.

    In "The person near the chair carried the bag towards the door", the matcher follows the tuple (person, bag, door),
    since "towards" must hold throughout. "Near" holds as the action begins, so the chair is looked up on each hit.
    """

    number: int
    """The clause's index in the reading."""
    head: int
    members: tuple[int, ...]
    """The participants in the tuple."""
    search: TupleSearch
    throughout: tuple[Modifier, ...]
    """The modifiers that hold all through the action, in the order of `search.throughout`."""
    at_onset: tuple[Modifier, ...]

    @property
    def participants(self) -> set[int]:
        return {*self.members, *(participant for word in self.at_onset for participant in word.arguments)}


@lru_cache(maxsize=4096)
def plan_clauses(reading: Reading, lexicon: Lexicon, trial: Trial, level: float) -> tuple[ClausePlan, ...]:
    """`level` is the confidence that each step of each word must exceed: 0.5, or less to find near misses."""

    def least(word: int | None) -> float:
        return level if trial.relaxed in (None, word) else 0.5

    nouns, plans = nouns_of(reading, lexicon), []
    for number, clause in enumerate(reading.clauses):
        if not trial.includes(clause.head):
            continue
        modifiers = [
            Modifier(
                word,
                arguments_of(reading, lexicon, word),
                condition_of(reading, lexicon, word),
                margin_for(least(word)),
            )
            for word in modifiers_of(reading, number)
            if trial.includes(word)
        ]
        throughout = [modifier for modifier in modifiers if not holds_at_onset(reading, modifier.word)]
        core = reading.words[clause.head].arguments
        members = _members(core, throughout)
        related = [core, *(modifier.arguments for modifier in throughout), *kept_apart(reading, lexicon)]
        places = (sorted({members.index(one) for one in group}) for group in related if set(group) <= set(members))
        search = TupleSearch(
            lexicon,
            automaton_for(reading, lexicon, clause.head),
            # A noun is never a near miss: it only says which tracklets are candidates.
            0 if reading.words[clause.head].entry.category == "noun" else margin_for(least(clause.head)),
            len(core),
            tuple(nouns[member][1] for member in members),
            tuple(
                (bound(word.condition.formula, tuple(map(members.index, word.arguments))), word.floor)
                for word in throughout
            ),
            tuple(sorted({pair for group in places for pair in combinations(group, 2)})),
            least(None),
            len(members) > len(core)
            and _is_confined(reading, lexicon, members, [nouns[members[-1]][0], *(word.word for word in throughout)]),
            reading.words[clause.head].entry.category == "noun",
        )
        at_onset = tuple(modifier for modifier in modifiers if modifier not in throughout)
        plans.append(ClausePlan(number, clause.head, members, search, tuple(throughout), at_onset))
    return tuple(plans)


def modifiers_of(reading: Reading, clause: int) -> list[int]:
    """The words of a clause other than its head and its nouns."""
    heads = {clause.head for clause in reading.clauses}
    return [
        number
        for number, word in enumerate(reading.words)
        if word.clause == clause and number not in heads and word.entry.category != "noun"
    ]


def others_in(reading: Reading) -> list[tuple[int, int]]:
    """The pairs of participants that "another" keeps apart, the earlier first."""
    return [(first, second) for second, later in enumerate(reading.participants) for first in later.distinct_from]


@lru_cache(maxsize=4096)
def kept_apart(reading: Reading, lexicon: Lexicon) -> tuple[tuple[int, int], ...]:
    """The pairs of participants that must be different objects though no word relates them, the earlier first.

    Besides "another", a new noun brings a new object: "a suitcase" after "a bag" is not that bag. Nouns that share no
    label are left out, since each pair makes the search keep more choices open.
    """
    nouns = {participant: noun for participant, (_, noun) in nouns_of(reading, lexicon).items()}
    renamed = [
        (first, second)
        for first, second in combinations(sorted(nouns), 2)
        if not reading.participants[second].is_definite
        and nouns[first] != nouns[second]
        and nouns[first].shares_a_label(nouns[second])
        and not any({first, second} <= set(word.arguments) for word in reading.words)
    ]
    return tuple(sorted({*others_in(reading), *renamed}))


def with_rivals(reading: Reading, lexicon: Lexicon, participants: set[int]) -> set[int]:
    """Some participants, and those that are kept apart from any of them."""
    pairs = (pair for pair in kept_apart(reading, lexicon) if not participants.isdisjoint(pair))
    return participants.union(*pairs)


def holds_at_onset(reading: Reading, number: int) -> bool:
    """Whether a word is checked only as the action begins.

    A word that describes a noun is checked then. A word that describes the action must hold all through it.
    """
    word = reading.words[number]
    head = reading.clauses[word.clause].head
    verb = reading.words[head]
    if verb.entry.category != "verb" or word.entry.category in ("adverb", "motion preposition"):
        return False
    says_where = word.entry.category == "preposition" and number > head and word.arguments[:1] == verb.arguments
    return not says_where


def arguments_of(reading: Reading, lexicon: Lexicon, number: int) -> tuple[int, ...]:
    """Returns a modifier's arguments. A learned adverb takes its verb's other participant as a second argument."""
    word = reading.words[number]
    if not lexicon.meaning(word.entry).sees_verb:
        return word.arguments
    verb = reading.words[reading.clauses[word.clause].head]
    return (*word.arguments, *(other for other in verb.arguments if other not in word.arguments), *word.arguments)[:2]


def condition_of(reading: Reading, lexicon: Lexicon, number: int) -> Condition:
    condition = lexicon.meaning(reading.words[number].entry, reading.words[number].amount).pattern
    assert isinstance(condition, Condition), "only verbs have phases"
    return condition


def automaton_for(reading: Reading, lexicon: Lexicon, head: int) -> Automaton:
    """Returns a verb's automaton. For any other head, builds one in which the head's condition holds for a while."""
    word = reading.words[head]
    if isinstance(noun := lexicon.meanings[word.entry], Noun):
        # With no action to bear it out, a faint box is more likely a false one.
        plain = [lexicon.formulas(entry)[0] for entry in lexicon.entries if entry.sense == _PLAINLY_SEEN]
        return _lasting(Condition(folded("min", [load(noun), *plain])), "seen")
    pattern = lexicon.meaning(word.entry, word.amount).pattern
    return _lasting(pattern, "holds") if isinstance(pattern, Condition) else pattern


@lru_cache(maxsize=1024)
def _lasting(condition: Condition, name: str) -> Automaton:
    return automaton_of(NamedPattern(name, "during", bridged(Repeat(condition, STATE_STEPS, None), STATE_STEPS)))


def _is_confined(reading: Reading, lexicon: Lexicon, members: tuple[int, ...], words: list[int]) -> bool:
    """Whether the choice of the last member depends only on the given words and on the other members."""
    mentions = {number for number, word in enumerate(reading.words) if members[-1] in word.arguments}
    others = {participant for pair in kept_apart(reading, lexicon) if members[-1] in pair for participant in pair}
    return mentions <= set(words) and others <= set(members)


def _members(core: tuple[int, ...], throughout: list[Modifier]) -> tuple[int, ...]:
    """The head's arguments, and then the landmarks, each if possible after a member that a word relates it to."""
    members, waiting = dict.fromkeys(core), list(throughout)
    while waiting:
        word = max(waiting, key=lambda word: not members.keys().isdisjoint(word.arguments))
        members |= dict.fromkeys(word.arguments)
        waiting.remove(word)
    if len(members) > _core.MOST_PARTICIPANTS:
        raise InputError(
            f"one clause has {len(members)} participants to follow at once; the most is {_core.MOST_PARTICIPANTS}"
        )
    return tuple(members)
