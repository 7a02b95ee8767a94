"""A sentence's readings, with no clip."""

import logging

from pysentrack.grounding.query import checked
from pysentrack.language import Reading, read
from pysentrack.language.thesaurus import is_place
from pysentrack.lexicon import LexiconSource, load_lexicon
from pysentrack.lexicon.zones import Zones, with_zones

_log = logging.getLogger(__name__)


def parse(sentence: str, *, lexicon: LexiconSource = None, zones: Zones | None = None) -> list[Reading]:
    """Shows how a sentence is understood, with no clip.

    Args:
        sentence: In plain English.
        lexicon: "everyday" (the default), "paper", a file of your own words, or the result of `load_lexicon`.
        zones: Named places that become nouns, as for `search`.

    Returns:
        Its readings, likeliest first. `track` and `search` let the clip choose among them.

    >>> [(word.word, word.arguments) for word in pst.parse("A dog chased a cat")[0].words]
    [('dog', (0,)), ('chased', (0, 1)), ('cat', (1,))]
    """
    vocabulary = load_lexicon(with_zones(lexicon, zones))
    readings = read(checked(sentence), vocabulary.entries)
    vocabulary.require_learned(word.entry for word in readings[0].words)
    warn_about(readings[0])
    return readings


def warnings_about(reading: Reading) -> list[str]:
    """Says how each typing slip was read, and where a place with no zone leaves only movement to check."""
    warnings = [f"read {typed!r} as {word!r}" for typed, word in reading.corrections]
    for choice in (reading, *reading.alternatives):
        movers = {word.arguments[0] for word in choice.words if word.word == "moved"}
        warnings += [
            f'there is no zone "{one.noun}", so for "{one.phrase}" any movement, anywhere in the picture, is a '
            f'possible hit; give the zone with --zone "{one.noun}=X,Y,X,Y,..." (zones= in Python, or Z on the page)'
            for one in choice.omissions
            if one.noun and one.participant in movers and is_place(one.noun)
        ]
    return list(dict.fromkeys(warnings))


def warn_about(reading: Reading) -> None:
    for warning in warnings_about(reading):
        _log.warning("%s", warning)
