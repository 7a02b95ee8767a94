"""Decides which nouns and pronouns refer to the same participant, and which must differ because of "another"."""

from dataclasses import dataclass
from typing import NamedTuple

from pysentrack.errors import InputError
from pysentrack.language.draft import Draft, Mention
from pysentrack.language.function_words import ANOTHER, DEFINITE, FIRST, PEOPLE, POSSESSIVES, THE_OTHER, THEY
from pysentrack.language.government import governor
from pysentrack.language.messages import quoted
from pysentrack.vocabulary import Entry

MAX_RESOLUTIONS = 16
_ANYBODY = ("person", "someone", "somebody")


@dataclass(frozen=True)
class Individual:
    """A participant, identified by the noun that first mentions it."""

    mention: Mention
    entry: Entry
    distinct_from: tuple["Individual", ...] = ()

    @property
    def is_person(self) -> bool:
        return self.entry.word in PEOPLE


Resolved = dict[Mention, Individual]


class Resolution(NamedTuple):
    unlikelihood: int
    individuals: Resolved


def resolve(draft: Draft, most: int = MAX_RESOLUTIONS) -> list[Resolution]:
    """Returns the ways to assign an individual to every noun and pronoun, likeliest first."""
    resolutions = [Resolution(0, {})]
    for mention in sorted(draft.mentions, key=lambda mention: mention.position):
        # No word relates a thing to itself, so "it" in "the dog chased it" is not the dog.
        partners = {other for fact in draft.facts if mention in fact.arguments for other in fact.arguments}
        extended = [
            Resolution(unlikelihood + rank, earlier | {mention: individual})
            for unlikelihood, earlier in resolutions
            for rank, individual in enumerate(_candidates(mention, earlier, partners))
        ]
        if not extended:
            text = FIRST if mention.determiner == FIRST else mention.token.text
            raise InputError(f"{quoted(text)} refers to nothing earlier in the sentence, or to several; use a noun")
        resolutions = sorted(extended, key=lambda resolution: resolution.unlikelihood)[:most]
    return resolutions


def _candidates(mention: Mention, earlier: Resolved, partners: set[Mention]) -> list[Individual]:
    if mention.antecedents:
        return list(dict.fromkeys(earlier[subject] for subject in mention.antecedents if subject in earlier))
    if mention.entry and (mention.original or mention.apart_from):
        return [Individual(mention, mention.entry, tuple(earlier[one] for one in mention.apart_from if one in earlier))]
    everyone = list(dict.fromkeys(earlier.values()))
    if mention.entry and not any(_is_same_noun(one.entry, mention.entry) for one in everyone):
        is_another = mention.determiner in ANOTHER
        rivals = [one for one in everyone if is_another and one.is_person == (mention.entry.word in PEOPLE)]
        return [Individual(mention, mention.entry, tuple(rivals))]

    by_salience = sorted(earlier, key=lambda other: (_obscurity(other, mention), -other.position))
    taken = {earlier[partner] for partner in partners if partner in earlier}
    free = [one for one in dict.fromkeys(earlier[other] for other in by_salience) if one not in taken]
    if mention.token.terminal == "PRO":
        return _agreeing(mention.token.text, free)
    # "One" and a bare "another" repeat the most salient noun.
    entry = mention.entry or next((earlier[other].entry for other in by_salience), None)
    return _named(mention, entry, everyone, free) if entry else []


def _named(mention: Mention, entry: Entry, everyone: list[Individual], free: list[Individual]) -> list[Individual]:
    determiner, node = mention.determiner, mention.node
    alike = [one for one in everyone if _is_same_noun(one.entry, entry)]
    # "A man" and "a woman" are both checked as people, but they are two.
    contrasted = [one for one in alike if _are_different_kinds(one.mention, mention)]
    known = [one for one in free if one in alike and one not in contrasted]
    known = [one for one in known if _adjectives(mention) <= _adjectives(one.mention)]
    if determiner == FIRST:
        return [one for one in alike[:1] if one in known]
    # A noun with its own location or action, as in "the dog near the door", introduces a new object.
    is_described = node is not None and node.siblings("PP", "VP", "RELATIVE")
    known = [one for one in known if one.mention.event is not mention.event and not is_described]
    if determiner in (*DEFINITE, *POSSESSIVES) and known:
        return known
    if determiner in THE_OTHER and (others := [one for one in known if one is not alike[0]]):
        return others
    return [Individual(mention, entry, tuple(alike if determiner in ANOTHER else contrasted))]


def _obscurity(antecedent: Mention, mention: Mention) -> tuple[bool, bool]:
    """Returns a sort key that puts the likeliest antecedent first.

    A subject most likely refers to an earlier subject, and an object to an earlier object. Landmarks come last.
    """
    above, own = (_governor_label(one) for one in (antecedent, mention))
    return above == "P", (above is None) != (own is None)


def _governor_label(mention: Mention) -> str | None:
    if mention.node is None:
        return None if mention.antecedents else "V"
    above = governor(mention.node)
    return above.label if above else None


def _agreeing(pronoun: str, individuals: list[Individual]) -> list[Individual]:
    if pronoun == "it":
        return [one for one in individuals if not one.is_person]
    if pronoun in THEY and (plurals := [one for one in individuals if one.mention.token.form == "plural"]):
        return [one for one in plurals if not one.mention.peers and not one.mention.original]
    fitting = [one for one in individuals if one.is_person] or individuals
    return [] if pronoun in THEY and len(fitting) > 1 else fitting


def _adjectives(mention: Mention) -> set[str]:
    return {word.token.lemma for word in mention.node.siblings("A")} if mention.node else set()


def _is_same_noun(first: Entry, second: Entry) -> bool:
    names = {first.word, second.word}
    return len(names) == 1 or (names <= PEOPLE and not names.isdisjoint(_ANYBODY))


def _are_different_kinds(first: Mention, second: Mention) -> bool:
    """Whether both nouns are narrower than what is checked, and neither is a kind of the other."""
    are_narrow = all(one.token.terminal == "N" and one.node and one.token.sense().is_partial for one in (first, second))
    return are_narrow and first.token.lemma not in second.kinds and second.token.lemma not in first.kinds
