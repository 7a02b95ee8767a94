"""Turns a phrase about appearance into contests between captions, since no one threshold on a caption's score works.

Only the words of grammars/pixels.toml make a contest. None of them tells sex, age or ethnicity.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pysentrack.language.thesaurus import kinds_of
from pysentrack.vision.pixel_words import pixel_words

_ARTICLES = ("a", "an", "the")


class Contest(NamedTuple):
    """A caption that is true of a crop if it fits better than all of its rivals.

    >>> Contest("a person wearing a red top", ("a person wearing a black top", "a person wearing a blue top"), True)
    """

    caption: str
    rivals: tuple[str, ...]
    needs_colour: bool = False


class Look(NamedTuple):
    """What a phrase asks of a crop: that it win all of these contests, or if it is denied, that it lose one."""

    contests: Sequence[Contest]
    is_denied: bool = False


def of_clothes(wearer: str, phrase: str) -> Look | None:
    """The look of "wearing a grey top and jeans" or "without a helmet", or None if some word cannot be checked."""
    verb, _, clothes = phrase.partition(" ")
    wearer = "person" if wearer == "someone" else wearer
    is_denied = (verb == "without") != clothes.startswith("no ")
    garments = [_of_garment(wearer, garment) for garment in clothes.removeprefix("no ").split(" and ")]
    if not all(garments) or (is_denied and len(garments) > 1):
        return None
    return Look([contest for contests in garments for contest in contests], is_denied)


def of_adjective(noun: str, adjective: str) -> Look | None:
    """The look of "a wooden chair" or "a striped bag". A whole thing's colour is left to the colour of its box."""
    if noun in ("person", "someone") or "@body" in kinds_of(noun):
        return None
    contests = _of_qualities(adjective.split(), f"a {{}} {noun}", ("pattern", "material"))
    return Look(contests) if contests else None


def of_kind(noun: str, kind: str) -> Look | None:
    """The look of a kind of a noun, as an SUV is of a car."""
    rivals = _rivals(kind, pixel_words()["kinds"].get(noun, ()), "a {}")
    return Look([Contest(f"a {kind}", rivals)]) if rivals else None


def _of_garment(wearer: str, garment: str) -> list[Contest]:
    """There are none if a word is not listed, or for a bare "top", which everyone wears."""
    words = [word for word in garment.split() if word not in _ARTICLES]
    for start in range(len(words)):
        if found := _garment(" ".join(words[start:])):
            name, otherwise = found
            is_plural = name.endswith(("s", "clothing")) and name != "dress"
            wearing = f"a {wearer} wearing{'' if is_plural else ' a'}"
            contests = _of_qualities(words[:start], f"{wearing} {{}} {name}", pixel_words()["qualities"])
            if contests is not None and otherwise:
                contests.append(Contest(f"{wearing} {name}", tuple(f"a {wearer} {rival}" for rival in otherwise)))
            return contests or []
    return []


def _garment(name: str) -> tuple[str, list[str]] | None:
    """A garment's name, in the singular for "people in hats", and how its wearer would otherwise look."""
    spellings = name, name.removesuffix("s"), name.removesuffix("es")
    garments = pixel_words()["garments"]
    return next(((one, kind["rivals"]) for one in spellings for kind in garments if one in kind["names"]), None)


def _of_qualities(words: Sequence[str], template: str, allowed: Iterable[str]) -> list[Contest] | None:
    families, contests = {name: pixel_words()["qualities"][name] for name in allowed}, []
    for place, word in enumerate(words):
        family = next((name for name, groups in families.items() if any(word in group for group in groups)), None)
        if family is None:
            return None
        # In "dark blue" the shade is judged among blues.
        following = words[place + 1 :][:1] if family == "shade" else ()
        caption = template.format(" ".join(["{}", *following]))
        contests.append(Contest(caption.format(word), _rivals(word, families[family], caption), family == "colour"))
    return contests


def _rivals(word: str, groups: Sequence[Sequence[str]], template: str) -> tuple[str, ...]:
    """A caption for each group but the word's own, or none if it has no group."""
    others = [group for group in groups if word not in group]
    return tuple(template.format(group[0]) for group in others) if len(others) < len(groups) else ()
