"""Which nouns are worth looking for in pixels. Any other stays unchecked, since not finding it would prove nothing."""

from pysentrack.language import Omission
from pysentrack.language.thesaurus import kinds_of
from pysentrack.vision.pixel_words import pixel_words
from pysentrack.vocabulary import normalise

_WIDEST = ("unknown thing", "object", "vehicle", "animal", "person")
"""A kind of any narrower noun, as a terrier is of a dog, cannot be told from the rest of that noun by a box's score."""
_THINGS = ("@thing", "@worn", "vehicle", "animal", "box", "weapon")
_IDIOMATIC = ("in", "at", "on", "with", "without", "for", "of", "by", "during", "like", "as", "after", "before")
"""After these a noun is often no thing, as in "in a hurry" and "with a limp"."""


def is_findable(omission: Omission, sentence: str) -> bool:
    """Whether the noun of an omission names a thing that has a box of its own, and is no kind of person."""
    noun, words = omission.noun or "", normalise(omission.phrase).split()
    kinds, listed, is_participant = kinds_of(noun), pixel_words(), len(words) == len(noun.split())
    if noun in listed["vague"] or (is_participant and omission.subject not in _WIDEST):
        return False
    if "@body" in kinds:
        return is_participant and noun in listed["body"] and not _has_a_colour(words[0], sentence)
    if len(kinds) > 1:
        return "person" not in kinds and (noun in listed["fixtures"] or not kinds.isdisjoint(_THINGS))
    return is_participant or words[0] not in _IDIOMATIC


def _has_a_colour(typed: str, sentence: str) -> bool:
    """Whether a colour comes before a word. On a part of the body it would be that of skin."""
    words, qualities = normalise(sentence).split(), pixel_words()["qualities"]
    colours = {word for family in ("colour", "shade") for group in qualities[family] for word in group}
    return any(word == typed and colours.intersection(words[:place][-2:]) for place, word in enumerate(words))
