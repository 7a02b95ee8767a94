"""A query: one reading of a sentence, to be searched for in one clip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from pysentrack.clip import Clip
from pysentrack.errors import InputError, UncheckedWordsError
from pysentrack.grounding.omissions import checkable
from pysentrack.grounding.sight import sighted
from pysentrack.language import Count, Reading, read
from pysentrack.language.messages import ZONE_ADVICE
from pysentrack.language.thesaurus import is_place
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

    @property
    def choices(self) -> list["Query"]:
        """A query for each choice that "or" offers, or only this one."""
        if not self.reading.alternatives:
            return [self]
        readings = replace(self.reading, alternatives=()), *self.reading.alternatives
        return [replace(self, reading=reading) for reading in readings]


class Trial(NamedTuple):
    """A search with only some of a reading's words, which is how the word that fails is found."""

    words: frozenset[int] | None = None
    """Indices of words. None is all of them, and nouns always count."""
    relaxed: int | None = None
    """If given, the only word that may be false."""
    only_surest: bool = False
    """Whether a round may leave out all but its most confident matches, which saves building and explaining them."""

    def includes(self, word: int) -> bool:
        return self.words is None or word in self.words


WHOLE = Trial()


def queries_of(
    clip: Clip, sentence: str, lexicon: LexiconSource, threads: int = 1, *, partial: bool = False
) -> Iterator[Query]:
    """Each reading that can be put to the clip, likeliest first. If none can, the error is that of the first.

    Readings with unchecked words are given only if `partial`, and come after those that can be checked in full.
    """
    readings, labelled, index = readings_in(clip, sentence, lexicon, threads)
    return queries_for(readings, sentence, labelled, index, partial=partial)


def readings_in(
    clip: Clip, sentence: str, lexicon: LexiconSource, threads: int = 1
) -> tuple[list[Reading], Lexicon, SampleIndex]:
    """A sentence's readings, given a clip's labels and what its footage shows, with the lexicon and index for them."""
    labels = checked_clip(clip).labels
    clip, labelled = sighted(clip, checked(sentence), labelled_lexicon(load_lexicon(lexicon), labels), threads)
    index = labelled.index_of(clip, threads)
    return list(_readings_of(sentence, labelled)), labelled, index


def queries_for(
    readings: Sequence[Reading], sentence: str, lexicon: Lexicon, index: SampleIndex, *, partial: bool = False
) -> Iterator[Query]:
    """The same as `queries_of`, for a sentence that is already parsed."""
    objections, in_part, is_checked = list[InputError](), [], False
    for number, given in enumerate(readings):
        try:
            reading, causes = checkable(given, index.clip, lexicon)
            query = Query(sentence, reading, lexicon, index, number)
            for choice in query.choices:
                _require_names(choice)
            require_expressible(reading, lexicon)
        except InputError as objection:
            objections.append(objection)
            continue
        if not reading.unchecked:
            is_checked = True
            yield query
        elif not partial:
            objections.append(_unchecked_error(reading, causes))
        # A reading that is both less likely and less checked than another would only add doubtful hits.
        elif not is_checked:
            in_part.append(query)
    if not is_checked and not in_part:
        # The remedy of accepting possible hits is offered wherever it would work.
        raise next((error for error in objections if isinstance(error, UncheckedWordsError)), objections[0])
    yield from in_part


def _unchecked_error(reading: Reading, causes: list[str]) -> UncheckedWordsError:
    *others, last = (f'"{word}"' for word in reading.unchecked)
    words, them = (f"{', '.join(others)} and {last}", "them") if others else (last, "it")
    message = (
        f"{words} cannot be checked; give --partial (partial=True in Python) to accept possible hits without {them}"
    )
    if any(is_place(one.noun) for one in reading.omissions):
        causes = [*causes, ZONE_ADVICE]
    return UncheckedWordsError(". ".join([message, *causes]), reading.unchecked)


def lexicon_and_index(clip: Clip, lexicon: LexiconSource, threads: int = 1) -> tuple[Lexicon, SampleIndex]:
    """The lexicon with the clip's labels among its nouns, and the clip as that lexicon sees it."""
    labels = checked_clip(clip).labels
    labelled = labelled_lexicon(load_lexicon(lexicon), labels)
    return labelled, labelled.index_of(clip, threads)


def checked_clip(clip: Clip) -> Clip:
    if not isinstance(clip, Clip):
        raise InputError(f"the clip is a {type(clip).__name__}; make one with pysentrack.load or Clip.from_detections")
    return clip


def nouns_of(reading: Reading, lexicon: Lexicon) -> dict[int, tuple[int, Noun]]:
    """For each participant, the index of its noun among the reading's words, and that noun's meaning."""
    meanings = ((number, word, lexicon.meanings[word.entry]) for number, word in enumerate(reading.words))
    return {word.arguments[0]: (number, noun) for number, word, noun in meanings if isinstance(noun, Noun)}


def count_of(reading: Reading) -> tuple[int, Count] | None:
    """The participant that is counted, if any, and its count."""
    return next(((number, one.count) for number, one in enumerate(reading.participants) if one.count), None)


def with_count(query: Query, count: Count) -> Query:
    """The query with a count on its first participant."""
    first, *others = query.reading.participants
    return replace(query, reading=replace(query.reading, participants=(replace(first, count=count), *others)))


def checked(sentence: str) -> str:
    if not isinstance(sentence, str):
        raise InputError(f"the sentence is a {type(sentence).__name__}; give one as text")
    return sentence


def checked_sentences(given: str | list[str] | tuple[str, ...]) -> list[str]:
    """One sentence or several, as a list."""
    sentences = list(map(checked, given if isinstance(given, list | tuple) else [given]))
    if not sentences:
        raise InputError("the list of sentences is empty; give at least one")
    return sentences


def require_expressible(reading: Reading, lexicon: Lexicon) -> None:
    """Refuses a reading that the paper's regime has no way to say: its one lattice is a plain conjunction of words."""
    if lexicon.regime is not PAPER:
        return
    has_order = any(clause.joined_by == "then" for clause in reading.clauses)
    has_ever = any(clause.joined_by == "ever" for clause in reading.clauses)
    timing = 'nothing comes "then"' if has_order else "nothing holds at only some time" if has_ever else None
    if lack := beyond_a_conjunction(reading) or timing:
        raise InputError(
            f'every word of the lexicon "{lexicon.name}" spans the whole clip, so {lack}; '
            'ask about each clause by itself, or use the lexicon "everyday"'
        )


def beyond_a_conjunction(reading: Reading) -> str | None:
    """If a reading says more than that each of its clauses holds, the rule that it breaks, as an error would say it."""
    rules = {
        "nothing can be negated": any(clause.negated for clause in reading.clauses),
        "nothing has a duration": any(clause.duration for clause in reading.clauses),
        "nothing starts or stops": any(clause.aspect for clause in reading.clauses),
        "nothing has a time of its own": any(clause.period for clause in reading.clauses),
        "nothing can be counted": count_of(reading),
        'there is no "or"': reading.alternatives,
    }
    return next((rule for rule, is_broken in rules.items() if is_broken), None)


def _require_names(query: Query) -> None:
    """Raises an error if the labels are only class numbers, since a noun would then fail without being tested."""
    clip = query.index.clip
    if clip.labels and all(map(str.isdecimal, clip.labels)):
        nouns = (noun for _, noun in nouns_of(query.reading, query.lexicon).values())
        if not all(noun.zone or noun.prominent or query.index.weights(noun).any() for noun in nouns):
            raise InputError(f"the labels of {clip.name} are numbers; give their names with --names (names= in Python)")


@lru_cache(maxsize=1024)
def _readings_of(sentence: str, lexicon: Lexicon) -> list[Reading]:
    """The parser's own cache has to hash every word of the lexicon, which takes as long as a search of a short clip."""
    return read(sentence, lexicon.entries)


@lru_cache(maxsize=256)
def labelled_lexicon(lexicon: Lexicon, labels: tuple[str, ...]) -> Lexicon:
    """The lexicon with a noun for each label. It is cached, since parses and plans are cached by their lexicon."""
    return lexicon.with_labels(labels)
