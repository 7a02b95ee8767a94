"""Decides which nouns and pronouns refer to the same participant, and which must differ because of "another"."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pysentrack.errors import InputError
from pysentrack.language.clauses import OMITTED, timings_of
from pysentrack.language.function_words import ANOTHER, DEFINITE, FIRST, PEOPLE, THE_OTHER, THEY
from pysentrack.language.government import Node, governor, head
from pysentrack.language.linking import Link
from pysentrack.language.messages import quoted
from pysentrack.vocabulary import Entry

MAX_RESOLUTIONS = 16


@dataclass(frozen=True)
class Individual:
    """A participant, identified by the noun that first mentions it."""

    noun: Node
    entry: Entry
    distinct_from: tuple["Individual", ...] = ()

    @property
    def is_definite(self) -> bool:
        return _determiner(self.noun) in DEFINITE

    @property
    def is_person(self) -> bool:
        return self.entry.word in PEOPLE


Resolved = dict[Node, Individual]


class Resolution(NamedTuple):
    unlikelihood: int
    individuals: Resolved


def resolve(nouns: Sequence[Node], links: Sequence[Link], clause_of: dict[Node, int]) -> list[Resolution]:
    """Returns the ways to assign an individual to every noun and pronoun, likeliest first."""
    resolutions = [Resolution(0, {})]
    for noun in nouns:
        # No word relates a thing to itself, so "it" in "the dog chased it" is not the dog.
        partners = {other for link in links if noun in link.arguments for other in link.arguments}
        extended = [
            Resolution(unlikelihood + rank, earlier | {noun: individual})
            for unlikelihood, earlier in resolutions
            for rank, individual in enumerate(_candidates(noun, earlier, partners, clause_of))
        ]
        if not extended:
            raise InputError(_unresolved(noun))
        resolutions = sorted(extended, key=lambda resolution: resolution.unlikelihood)[:MAX_RESOLUTIONS]
    return resolutions


def _candidates(noun: Node, earlier: Resolved, partners: set[Node], clause_of: dict[Node, int]) -> list[Individual]:
    if noun.token is OMITTED:
        return list(dict.fromkeys(earlier[subject] for subject in _open_subjects(noun)))
    by_salience = list(reversed(earlier))
    by_salience.sort(key=lambda other: _obscurity(other, noun))
    taken = {earlier[partner] for partner in partners if partner in earlier}
    free = [one for one in dict.fromkeys(earlier[other] for other in by_salience) if one not in taken]
    if noun.label == "PRO":
        return _agreeing(noun.token.text, free)

    # "One" and a bare "another" repeat the most salient noun.
    entry = noun.token.entry or next((earlier[other].entry for other in by_salience), None)
    if entry is None:
        return []
    determiner = _determiner(noun)
    everyone = list(dict.fromkeys(earlier.values()))
    alike = [one for one in everyone if _same_kind(one.entry, entry)]
    known = [one for one in free if one in alike and _adjectives(noun) <= _adjectives(one.noun)]
    if determiner == FIRST:
        return [one for one in alike[:1] if one in known]
    # A noun with its own location or action, as in "the dog near the door", introduces a new object.
    known = [one for one in known if clause_of[one.noun] != clause_of[noun] and not noun.siblings("PP", "VP")]
    if determiner in DEFINITE and known:
        return known
    if determiner in THE_OTHER and (others := [one for one in known if one is not alike[0]]):
        return others
    if determiner in ANOTHER:
        rivals = alike or [one for one in everyone if one.is_person == (entry.word in PEOPLE)]
        return [Individual(noun, entry, tuple(rivals))]
    return [Individual(noun, entry)]


def _open_subjects(omitted: Node) -> list[Node]:
    """Returns the earlier subjects that an omitted subject may refer to.

    In "A stood while B ran and then left", both B and A may be the one who left.
    """
    *_, sentence, root = omitted.ancestors()
    subjects = []
    for previous in reversed(root.children[: root.children.index(sentence)]):
        if previous.label == "S" and (subject := head(previous)):
            subjects.append(subject)
            if timings_of(previous) != ("while",):
                break
    return subjects


def _obscurity(antecedent: Node, noun: Node) -> tuple[bool, bool]:
    """Returns a sort key that puts the likeliest antecedent first.

    A subject most likely refers to an earlier subject, and an object to an earlier object. Landmarks come last.
    """
    above = governor(antecedent)
    return above is not None and above.label == "P", (above is None) != (governor(noun) is None)


def _agreeing(pronoun: str, individuals: list[Individual]) -> list[Individual]:
    if pronoun == "it":
        return [one for one in individuals if not one.is_person]
    fitting = [one for one in individuals if one.is_person] or individuals
    return [] if pronoun in THEY and len(fitting) > 1 else fitting


def _determiner(noun: Node) -> str:
    return next((word.token.text for word in noun.siblings("D", "ELSE")), "" if noun.token.entry else noun.token.text)


def _adjectives(noun: Node) -> set[Entry | None]:
    return {adjective.token.entry for adjective in noun.siblings("A")}


def _same_kind(first: Entry, second: Entry) -> bool:
    names = {first.word, second.word}
    return len(names) == 1 or (names <= PEOPLE and not names.isdisjoint(("person", "someone", "somebody")))


def _unresolved(noun: Node) -> str:
    text = noun.token.text
    if text in THEY:
        return f"{quoted(text)} must be one participant named earlier (plurals are not supported); use its noun"
    if _determiner(noun) == FIRST:
        return f'"{FIRST}" refers to nothing earlier in the sentence (counting is not supported); use "a"'
    return f"{quoted(text)} refers to nothing earlier in the sentence; use a noun in its place"
