"""Refuses the questions that have no answer among the hits of a sentence, and says what to ask instead.

They are recognised before parsing, since many of them would otherwise parse as some other question.
This also tells what a question of "how many" counts.
"""

import re

from pysentrack.errors import InputError
from pysentrack.language.messages import quoted
from pysentrack.language.text import Sentence

_IS = r"(?:is|was|are|were)"
_ADVICE = {
    r"^what (?:happen(?:s|ed)|(?:is|was|s) (?:happening|going on))$"
    r"|^what (?:did|does|do|is|was|are|were) .* do(?:ing)?$": (
        "asks for a description; `pysentrack describe` (`describe` in Python) gives one"
    ),
    r"^where (?:did|does|do)\b": 'asks for a place; name one, as in "Did a person enter the yard?" (docs/zones.md)',
    r"^how fast\b|^what speed\b|^what .* speed of\b": (
        'asks for a speed; give a limit, as in "a car drove faster than 30 km/h"'
    ),
    r"^how (?:far|close)\b": 'asks for a distance; give a limit, as in "a dog within 2 m of a person"',
    r"\bon average\b|\b(?:average|mean|median) (?:\w+ )?(?:time|duration|stay|wait|number)\b"
    r"|^what (?:percentage|percent|share|fraction|proportion)\b": (
        'needs arithmetic; ask "how long" or "how many", which also list each hit'
    ),
    r"^(?:who|which|what)\b.* (?:longest|shortest)\b": 'compares times; ask "how long", which lists each of them',
    r"\b(?:maximum|max|peak|highest|largest|greatest) (?:number of|occupancy)\b": (
        'asks for a peak; ask it as in "How many people at once?"'
    ),
    rf"\b(?:room|frame|scene|picture) (?:{_IS} )?empty$|\b{_IS} (?:out of (?:view|sight|shot|frame)|absent)$"
    r"|^how long .* (?:out of (?:view|sight|shot|frame)|absent)$": (
        'speaks of what is not there; ask it as in "nobody" or "How long was there no dog?"'
    ),
}
"""What to say of each kind of question, by a pattern in its normalised words."""

_OF_OCCASIONS = re.compile(r"\b(how\s+many\s+times|how\s+often|number\s+of\s+times)\b", re.IGNORECASE)


def counts_occasions(sentence: str) -> bool:
    """Whether a question of "how many" counts events, and not objects."""
    return bool(_OF_OCCASIONS.search(sentence))


def require_answerable(text: Sentence) -> None:
    words = " ".join(piece.text for piece in text.pieces)
    for pattern, advice in _ADVICE.items():
        if found := re.search(pattern, words):
            raise InputError(f"{quoted(found[0])} {advice}")
