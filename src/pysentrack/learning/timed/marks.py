"""Tells whether a sentence, marked right or wrong at some time, is one that `learn` can take as a timed example."""

from collections.abc import Iterable

from pysentrack.errors import InputError
from pysentrack.learning.examples import CaptionReader, Words
from pysentrack.lexicon import Lexicon


def verb_taught_by(sentence: str, words: Words, keep: Lexicon, labels: Iterable[str]) -> str | None:
    """The sentence's verb, if it is just one verb with its nouns. `words` and `keep` are as for `learn`."""
    vocabulary = CaptionReader(words, keep).vocabulary(keep.with_labels(labels).entries)
    try:
        reading = vocabulary.reading(sentence, "")
    except InputError:
        return None
    others = [word.entry for word in reading.words if word.entry.category != "noun"]
    return others[0].word if [entry.category for entry in others] == ["verb"] else None
