"""What a lexicon tells the parser about a word: everything but its meaning."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

Category = Literal["noun", "adjective", "verb", "adverb", "preposition", "motion preposition"]
Role = Literal["agent", "patient", "source", "goal", "referent"]
ROLES: tuple[Role, ...] = get_args(Role)

ARITIES: dict[Category, tuple[int, ...]] = dict.fromkeys(get_args(Category), (1,))
ARITIES |= {"verb": (2, 1), "preposition": (2,), "motion preposition": (2,)}

_USUAL_ROLES: dict[Category, tuple[tuple[Role, ...], ...]] = {
    "verb": (("agent",), ("patient",), ("goal",)),
    "preposition": (ROLES, ("referent",), ("referent",)),
    "motion preposition": (("agent", "patient"), ("goal",)),
}


def usual_roles(category: Category, arity: int) -> tuple[tuple[Role, ...], ...]:
    """The roles that each argument of a word may have, unless its definition lists others."""
    return _USUAL_ROLES.get(category, (ROLES,))[:arity]


def shared_role(demands: Sequence[Collection[Role]]) -> Role | None:
    """Returns the first role that all the words applied to a participant allow, or None if there is none."""
    return next((role for role in ROLES if all(role in allowed for allowed in demands)), None)


@dataclass(frozen=True)
class Entry:
    """One sense of a word (Table 11b of the paper). Spellings are as `normalise` gives them."""

    word: str
    """The word's main spelling. For a verb it is the past tense, such as "picked up"."""
    category: Category
    roles: tuple[tuple[Role, ...], ...] = (ROLES,)
    """The roles that each argument may have, so one tuple for each argument."""
    forms: tuple[str, ...] = ()
    """Other spellings, such as "toward" or "bike". A verb lists its base, third-person and -ing forms first."""
    mover: int = 0
    """The index of the verb's argument that its adverbs and motion prepositions describe."""
    gloss: str = ""

    def __hash__(self) -> int:
        """Every parse hashes all of a lexicon's entries, and few of them share a spelling."""
        return hash(self.word)

    @property
    def sense(self) -> tuple[str, Category, int]:
        """The word's spelling, category and arity. A lexicon has at most one entry for each such triple."""
        return self.word, self.category, len(self.roles)


def normalise(text: str) -> str:
    """Returns a standard spelling, which is the same for "Trash-Can", "trash_can" and "trash  can"."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))
