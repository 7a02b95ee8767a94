"""Turns one parse into its readings, by combining argument linking, roles, coreference and clause timing."""

from collections.abc import Iterator
from itertools import islice, product

from pysentrack.language.clauses import Clauses, check_verbs, find_clauses, supply_unsaid
from pysentrack.language.coreference import Individual, Resolved, resolve
from pysentrack.language.function_words import PEOPLE
from pysentrack.language.government import NOUNS, Node, governor
from pysentrack.language.linking import Link, assign_roles, link
from pysentrack.language.reading import Clause, LinkedWord, Reading, Referent
from pysentrack.vocabulary import Entry, Role

MAX_TIMINGS = 16
# The penalty for an inanimate actor. It ranks "(a person near the door) carrying a bag" above "a person near (the door
# carrying a bag)".
_INANIMATE_ACTOR = 8


def interpret(root: Node, someone: Entry | None) -> Iterator[tuple[int, Reading]]:
    """Yields (penalty, reading) pairs. A higher penalty means a less likely reading."""
    check_verbs(root)
    supply_unsaid(root, someone)
    clauses = find_clauses(root)
    leaves = root.leaves()
    nouns = [leaf for leaf in leaves if leaf.label in NOUNS]
    links = link(leaves, clauses.clause_of)
    roles = assign_roles(nouns, links, clauses.clause_of)
    oddness = _INANIMATE_ACTOR * sum(map(_is_participle_of_a_thing, leaves))
    tree = root.tree()

    for unlikelihood, individuals in resolve(nouns, links, clauses.clause_of):
        everyone = list(dict.fromkeys(individuals.values()))
        participants = tuple(
            Referent(
                one.entry.word,
                _role(one, individuals, roles),
                tuple(map(everyone.index, one.distinct_from)),
                one.is_definite,
            )
            for one in everyone
        )
        words = _words(leaves, links, individuals, clauses)
        heads = [list(words).index(head) for head in clauses.heads]
        for choice in islice(product(*map(enumerate, clauses.timings)), MAX_TIMINGS):
            timed = tuple(map(Clause, heads, (timing for _, timing in choice), map(_is_within_a_noun, clauses.heads)))
            reading = Reading(participants, tuple(words.values()), timed, tree)
            yield oddness + unlikelihood + sum(rank for rank, _ in choice), reading


def _words(leaves: list[Node], links: list[Link], individuals: Resolved, clauses: Clauses) -> dict[Node, LinkedWord]:
    """Returns the linked words in sentence order. A second mention, such as "the red bag" again, adds no words."""
    index = {one: number for number, one in enumerate(dict.fromkeys(individuals.values()))}
    words = {}
    for one, number in index.items():
        uses = [clause for _, _, arguments, clause in links if one.noun in arguments]
        words[one.noun] = LinkedWord(one.entry, (number,), min([clauses.clause_of[one.noun], *uses]))
    for word, entry, arguments, clause in links:
        if not any(individuals[noun].noun is not noun for noun in word.siblings("N")):
            words[word] = LinkedWord(entry, tuple(index[individuals[noun]] for noun in arguments), clause)
    return {leaf: words[leaf] for leaf in leaves if leaf in words}


def _role(one: Individual, individuals: Resolved, roles: dict[Node, Role]) -> Role:
    """Returns a participant's first role other than "referent" (a landmark), or "referent" if it has no other."""
    played = (roles[noun] for noun, individual in individuals.items() if individual is one)
    return next((role for role in played if role != "referent"), "referent")


def _is_within_a_noun(head: Node) -> bool:
    return head.label == "V" and any(phrase.label == "NP" for phrase in head.ancestors())


def _is_participle_of_a_thing(word: Node) -> bool:
    noun = governor(word) if word.token.terminal.endswith("_ING") else None
    if noun is None or noun.token.entry is None:
        return False
    return word.parent in noun.siblings("VP") and noun.token.entry.word not in PEOPLE
