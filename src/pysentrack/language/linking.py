"""Decides which noun or pronoun fills each argument of each word, and in what role (Yu et al. 2015, Appendix A)."""

from collections.abc import Sequence
from typing import NamedTuple

from pysentrack.errors import InputError
from pysentrack.language.government import NOUNS, Node, governor
from pysentrack.language.messages import either, quoted
from pysentrack.vocabulary import ROLES, Entry, Role, shared_role


class Link(NamedTuple):
    """A word other than a noun, and the nouns or pronouns that are its arguments."""

    word: Node
    entry: Entry
    arguments: tuple[Node, ...]
    clause: int


def is_passive(verb: Node) -> bool:
    return verb.token.terminal == "V_TRANSITIVE" and not verb.siblings("NP")


def link(words: Sequence[Node], clause_of: dict[Node, int]) -> list[Link]:
    """Links each word to its arguments: first the noun that governs it, and then the nouns that it governs.

    In "the dog near the door", this gives near(dog, door). A word that a verb governs, such as an adverb, takes its
    first argument from the verb.
    """
    governors = {word: governor(word) for word in words}

    def arguments(word: Node) -> tuple[Node, ...]:
        first = governors[word]
        assert first is not None, "the grammar puts every word under a noun"
        if first.label == "V" and first.token.entry:
            first = arguments(first)[first.token.entry.mover]
        objects = [noun for noun in words if noun.label in NOUNS and governors[noun] is word]
        return (*objects, first) if is_passive(word) else (first, *objects)

    return [
        Link(word, word.token.entry, arguments(word), clause_of[word])
        for word in words
        if word.token.entry and word.label not in NOUNS
    ]


def assign_roles(nouns: Sequence[Node], links: Sequence[Link], clause_of: dict[Node, int]) -> dict[Node, Role]:
    """Gives each noun a role that all the words applied to it allow. Each clause is treated separately."""
    demands: dict[tuple[Node, int], list[tuple[Node, tuple[Role, ...]]]] = {
        (noun, clause_of[noun]): [(noun, noun.token.entry.roles[0])] if noun.token.entry else [] for noun in nouns
    }
    for word, entry, arguments, clause in links:
        for noun, allowed in zip(arguments, entry.roles, strict=False):
            demands.setdefault((noun, clause), []).append((word, allowed))

    roles: dict[Node, Role] = {}
    for (noun, _), made in demands.items():
        if not (role := shared_role([allowed for _, allowed in made])):
            wants = (
                f"{quoted(word.token.text)} needs it to be the {either(allowed)}"
                for word, allowed in made
                if set(allowed) != set(ROLES)
            )
            raise InputError(
                f"no role fits {quoted(noun.token.text)}: {', but '.join(wants)}; "
                "drop one of these words, or give each a clause of its own"
            )
        roles.setdefault(noun, role)
    return roles
