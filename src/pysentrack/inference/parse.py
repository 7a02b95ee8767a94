"""A sentence's readings, with no clip."""

import logging

from pysentrack.grounding.query import checked
from pysentrack.language import Reading, read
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
    warn_of_slips(readings[0])
    return readings


def slips_in(reading: Reading) -> list[str]:
    """Says how each typing slip was read."""
    return [f"read {typed!r} as {word!r}" for typed, word in reading.corrections]


def warn_of_slips(reading: Reading) -> None:
    for slip in slips_in(reading):
        _log.warning("%s", slip)
