"""Turns one parse into its readings, by combining argument linking, clause timing, coreference and roles."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from math import inf

from pysentrack.errors import InputError
from pysentrack.language import diagnosis
from pysentrack.language.alternatives import alternatives
from pysentrack.language.clauses import ordered, segments_of
from pysentrack.language.coreference import Individual, Resolved, resolve
from pysentrack.language.draft import Draft, Event, Fact, Mention, MisparseError
from pysentrack.language.function_words import DEFINITE, POSSESSIVES
from pysentrack.language.glossary import Glossary
from pysentrack.language.government import Node
from pysentrack.language.linking import link
from pysentrack.language.messages import listed, quoted
from pysentrack.language.questions import counts_occasions
from pysentrack.language.reading import Bounds, Clause, Count, LinkedWord, Period, Question, Reading, Referent
from pysentrack.language.text import Sentence
from pysentrack.language.times import shared_period
from pysentrack.vocabulary import ROLES, Role, shared_role

MAX_TIMINGS = 16
_UNEVEN_LIST = 8  # a penalty
_UNCHECKED_WORD = 1000  # a penalty above all others: in "in a hat near a car", it is the wearer who is near the car
_QUESTIONS: tuple[Question, ...] = ("how many", "how long", "when", "who", "whether")


def interpret(root: Node, text: Sentence, glossary: Glossary, *, uses_vocabulary: bool) -> list[tuple[int, Reading]]:
    """Returns (penalty, reading) pairs. A higher penalty means a less likely reading."""
    tree, question, oddness = root.tree(), _question(root), _oddness_of_lists(root)
    trees = alternatives(root)
    period = shared_period(root, has_choices=len(trees) > 1)
    first, *others = (
        _readings(choice, Draft(text, glossary, uses_vocabulary=uses_vocabulary), question, period) for choice in trees
    )
    choices = tuple(replace(next(readings)[1], tree=tree) for readings in others)
    found = [(oddness + penalty, replace(reading, tree=tree, alternatives=choices)) for penalty, reading in first]
    counts = [one.count for choice in (found[0][1], *choices) for one in choice.participants if one.count]
    if choices and any(count.bounds != (1, inf) or count.is_peak for count in counts):
        raise InputError('a count cannot be shared between the choices of "or"; ask about each choice by itself')
    return found


def _oddness_of_lists(root: Node) -> int:
    """A list most likely joins like with like: in "a person with a bag or a suitcase", the bag and the suitcase."""
    lists = {leaf.parent for leaf in root.leaves() if leaf.parent and leaf.parent.label == "NPS"}
    for phrase in lists:
        first, *_, last = phrase.all("NP")
        is_whole = phrase.parent is not None and phrase.parent.label == "S" and not phrase.siblings("VP")
        if is_whole and last.child("VP") and not first.child("VP"):
            raise MisparseError("the last verb must be said of the whole list; write a clause for each noun")
    return _UNEVEN_LIST * sum(any(one.child("PP", "VP") for one in phrase.children[:-1]) for phrase in lists)


def _question(root: Node) -> Question | None:
    roles = {leaf.token.role for leaf in root.leaves() if leaf.label in ("OPENER", "D", "N")}
    if (sentence := root.child("S")) and sentence.child("AUX", "BE"):
        roles.add("whether")
    return next((question for question in _QUESTIONS if question in roles), None)


def _readings(
    root: Node, draft: Draft, question: Question | None, period: Period | None
) -> Iterator[tuple[int, Reading]]:
    segments = segments_of(root)
    link(draft, segments)
    diagnosis.require_meanings(draft, segments)
    events = ordered(draft, segments)
    diagnosis.require_soundness(draft, events, root, question)
    diagnosis.require_clauses(draft, segments, events)
    _spread_periods(events, period)
    for mention in draft.mentions if question == "how many" and not counts_occasions(draft.text.source) else ():
        # In a statement "at once" needs two or more, but this question has no number of its own.
        if mention.count == Count(Bounds(2), 0):
            mention.count = Count(Bounds(1), 0, is_peak=True)
    roles = _roles(draft)
    for unlikelihood, individuals in resolve(draft):
        index = {one: number for number, one in enumerate(dict.fromkeys(individuals.values()))}
        participants = tuple(_referent(one, individuals, index, roles, events) for one in index)
        words = _words(draft, events, individuals, index)
        places = {item: number for number, item in enumerate(words)}
        heads = [places[event.head or individuals[_subject_of(event)].mention] for event in events]
        omissions = draft.omissions({mention: index[one] for mention, one in individuals.items()})
        for choice in islice(product(*(enumerate(event.timings) for event in events)), MAX_TIMINGS):
            timings = dict(zip(events, (timing for _, timing in choice), strict=True))
            clauses = tuple(
                Clause(
                    head,
                    timings[event.is_twin_of if event.negated and event.is_twin_of in timings else event],
                    *(event.describes_noun, event.negated, event.duration, event.delay, event.aspect, event.period),
                )
                for head, event in zip(heads, events, strict=True)
            )
            reading = Reading(
                participants, tuple(words.values()), clauses, omissions=omissions, interval=draft.interval
            )
            reading = replace(reading, question=question or ("how many" if draft.interval else None))
            lost = _UNCHECKED_WORD * sum(gap.weight for gap in draft.gaps)
            yield lost + draft.oddness + unlikelihood + sum(rank for rank, _ in choice), reading


def _spread_periods(events: list[Event], shared: Period | None) -> None:
    """Gives the sentence's own period to each main clause, and that of a negated verb to its subject.

    "A car did not stop in the first minute" speaks of the cars that were there then.
    """
    for event in events:
        if not event.period and not event.describes_noun:
            denied = (one.period for one in events if one.negated and one.sentence is event.sentence and not event.head)
            event.period = next(filter(None, denied), shared)


def _subject_of(event: Event) -> Mention:
    assert event.subject is not None
    return event.subject


def _referent(
    one: Individual,
    individuals: Resolved,
    index: dict[Individual, int],
    roles: dict[Mention, Role],
    events: list[Event],
) -> Referent:
    # Its role is its first other than "referent" (a landmark), or "referent" if it has no other.
    played = (roles[mention] for mention, individual in individuals.items() if individual is one)
    role: Role = next((role for role in played if role != "referent"), "referent")
    count = one.mention.count
    if count and count.within is None and all(event.is_ongoing for event in events if not event.describes_noun):
        count = replace(count, within=0)
    is_definite = one.mention.determiner in (*DEFINITE, *POSSESSIVES)
    distinct_from = tuple(index[other] for other in one.distinct_from)
    return Referent(one.entry.word, role, distinct_from, is_definite=is_definite, count=count)


def _words(
    draft: Draft, events: list[Event], individuals: Resolved, index: dict[Individual, int]
) -> dict[Fact | Mention, LinkedWord]:
    """Returns the linked words in sentence order. A second mention, such as "the red bag" again, adds no words."""
    clause_of = {event: number for number, event in enumerate(events)}
    words: dict[Fact | Mention, LinkedWord] = {}
    for one, number in index.items():
        mention = one.mention
        uses = [
            clause_of[fact.event] for fact in draft.facts if any(individuals[other] is one for other in fact.arguments)
        ]
        typed = draft.typed(mention.node) if mention.node else ""
        words[mention] = LinkedWord(one.entry, (number,), min([clause_of[mention.event], *uses]), typed=typed)
    for fact in draft.facts:
        first = fact.arguments[0]
        if not (
            fact.describes_noun and first.entry and len(fact.arguments) == 1 and individuals[first].mention is not first
        ):
            arguments = tuple(index[individuals[mention]] for mention in fact.arguments)
            words[fact] = LinkedWord(fact.entry, arguments, clause_of[fact.event], fact.amount, fact.typed)
    return {item: words[item] for item in sorted(words, key=lambda item: item.position)}


def _roles(draft: Draft) -> dict[Mention, Role]:
    """Gives each mention a role that all the words applied to it allow. Each clause is treated separately."""
    demands: dict[tuple[Mention, Event], list[tuple[str, tuple[Role, ...]]]] = {
        (mention, mention.event): [(mention.token.text, mention.entry.roles[0])] if mention.entry else []
        for mention in draft.mentions
    }
    for fact in draft.facts:
        for mention, allowed in zip(fact.arguments, fact.entry.roles, strict=True):
            demands.setdefault((mention, fact.event), []).append((fact.typed, allowed))

    roles: dict[Mention, Role] = {}
    for (mention, _), made in demands.items():
        if not (role := shared_role([allowed for _, allowed in made])):
            wants = (
                f"{quoted(word)} needs it to be the {listed(allowed)}"
                for word, allowed in made
                if set(allowed) != set(ROLES)
            )
            raise InputError(
                f"no role fits {quoted(mention.token.text)}: {', but '.join(wants)}; "
                "drop one of these words, or give each a clause of its own"
            )
        roles.setdefault(mention, role)
    return roles
