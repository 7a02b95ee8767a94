"""A query: one reading of a sentence, to be searched for in one clip."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.grounding.needs import obstacle
from pysentrack.language import Reading, read
from pysentrack.lexicon import Lexicon, LexiconSource, load_lexicon
from pysentrack.lexicon.regime import PAPER
from pysentrack.tracklets import Noun, SampleIndex


@dataclass(frozen=True)
class Query:
    """One reading of a sentence, with the lexicon that gives its words meaning and the clip to search."""

    sentence: str
    reading: Reading
    lexicon: Lexicon
    index: SampleIndex
    number: int = 0
    """The index of this reading, in the parser's order."""


class Trial(NamedTuple):
    """A search with only some of a reading's words, which is how the word that fails is found."""

    words: frozenset[int] | None = None
    """Indices of words. None is all of them, and nouns always count."""
    relaxed: int | None = None
    """If given, the only word that may be false."""

    def includes(self, word: int) -> bool:
        return self.words is None or word in self.words


WHOLE = Trial()


def queries_of(
    clip: Clip, sentence: str, lexicon: LexiconSource, threads: int = 1, *, partial: bool = False
) -> Iterator[Query]:
    """Each reading that can be put to the clip, likeliest first. If none can, the error is that of the first."""
    labelled, index = lexicon_and_index(clip, lexicon, threads)
    readings, objections = read(checked(sentence), labelled.entries), []
    for number, reading in enumerate(readings):
        query = Query(sentence, reading, labelled, index, number)
        try:
            if reading.unchecked and not partial:
                raise InputError(f"these words cannot be checked: {', '.join(reading.unchecked)}")
            labelled.require_learned(word.entry for word in reading.words)
            if reason := next(
                filter(None, (obstacle(clip, labelled, word.entry, word.amount) for word in reading.words)), None
            ):
                raise InputError(reason)
            _require_names(query)
            require_order_of_clauses(reading, labelled)
        except InputError as objection:
            objections.append(objection)
        else:
            yield query
    if len(objections) == len(readings):
        raise objections[0]


def lexicon_and_index(clip: Clip, lexicon: LexiconSource, threads: int = 1) -> tuple[Lexicon, SampleIndex]:
    """The lexicon with the clip's labels among its nouns, and the clip as that lexicon sees it."""
    if not isinstance(clip, Clip):
        raise InputError(f"the clip is a {type(clip).__name__}; make one with pysentrack.load or Clip.from_detections")
    labelled = _labelled(load_lexicon(lexicon), clip.labels)
    return labelled, labelled.index_of(clip, threads)


def nouns_of(reading: Reading, lexicon: Lexicon) -> dict[int, tuple[int, Noun]]:
    """For each participant, the index of its noun among the reading's words, and that noun's meaning."""
    meanings = ((number, word, lexicon.meanings[word.entry]) for number, word in enumerate(reading.words))
    return {word.arguments[0]: (number, noun) for number, word, noun in meanings if isinstance(noun, Noun)}


def checked(sentence: str) -> str:
    if not isinstance(sentence, str):
        raise InputError(f"the sentence is a {type(sentence).__name__}; give one as text")
    return sentence


def require_order_of_clauses(reading: Reading, lexicon: Lexicon) -> None:
    """Refuses a reading in which one clause follows another, if the lexicon's words cannot express that."""
    if lexicon.regime is PAPER and any(clause.joined_by == "then" for clause in reading.clauses):
        raise InputError(
            f'every word of the lexicon "{lexicon.name}" spans the whole clip, so nothing comes "then"; '
            'ask about each clause by itself, or use the lexicon "everyday"'
        )


def _require_names(query: Query) -> None:
    """Raises an error if the labels are only class numbers, since a noun would then fail without being tested."""
    clip = query.index.clip
    if clip.labels and all(map(str.isdecimal, clip.labels)):
        nouns = (noun for _, noun in nouns_of(query.reading, query.lexicon).values())
        if not all(noun.zone or noun.prominent or query.index.weights(noun).any() for noun in nouns):
            raise InputError(f"the labels of {clip.name} are numbers; give their names with --names (names= in Python)")


@lru_cache(maxsize=256)
def _labelled(lexicon: Lexicon, labels: tuple[str, ...]) -> Lexicon:
    return lexicon.with_labels(labels)
