"""A sentence's readings, with no clip."""

from pysentrack.language import Reading, read
from pysentrack.lexicon import LexiconSource, load_lexicon
from pysentrack.tasks.query import checked


def parse(sentence: str, *, lexicon: LexiconSource = None) -> list[Reading]:
    """Likeliest first. `track` and `search` let the clip choose among them."""
    return read(checked(sentence), load_lexicon(lexicon).entries)
