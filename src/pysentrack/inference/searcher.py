"""The one loop over clips and sentences, for `search` and `ask`, in Python and on the command line."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from pysentrack.clip import Clip
from pysentrack.errors import InputError, UncheckedWordsError, UnknownWordError
from pysentrack.grounding.query import Query, lexicon_and_index, queries_of
from pysentrack.grounding.regimes import search_rounds
from pysentrack.inference.failure import undetected_noun
from pysentrack.inference.parse import slips_in
from pysentrack.language import read
from pysentrack.lexicon import LexiconSource
from pysentrack.match import Match
from pysentrack.system.progress import announcing
from pysentrack.system.threads import thread_count

_MOST_LABELS = 20
"""How many of a clip's labels a warning lists."""

_log = logging.getLogger(__name__)


class SentenceHits(NamedTuple):
    """The hits of one sentence in one clip, in time order, with the query of its likeliest reading."""

    query: Query
    matches: list[Match]


Finder = Callable[[Sequence[Query], float], list[Match]]
"""Takes the queries of a sentence's readings and the least confidence, and gives the matches."""


def every_hit(queries: Sequence[Query], min_confidence: float) -> list[Match]:
    matches = []
    for level, found in search_rounds(queries):
        matches += [match for match in found if match.confidence >= min_confidence]
        if level <= min_confidence:
            break
    return matches


@dataclass
class Searcher:
    """Puts some sentences to some clips. Each clip is loaded and linked once, and each warning is given once."""

    lexicon: LexiconSource
    min_confidence: float = 0.5
    threads: int | None = None
    partial: bool = False
    """Whether words that cannot be checked are accepted."""
    on_error: Callable[[InputError], None] | None = None
    """If given, it is told of each error and the rest go on. Possible hits then come even if they are not accepted."""
    is_cancelled: Callable[[], bool] = lambda: False
    """Asked after each clip. Once it returns True, no more are loaded."""
    find: Finder = every_hit
    _warnings: set[str] = field(default_factory=set)

    def each_clip(
        self, clips: Clip | Iterable[Clip], sentences: Sequence[str]
    ) -> Iterator[tuple[Clip, list[SentenceHits]]]:
        """Yields each clip with the hits of each sentence that could be put to it, as soon as they are known.

        A word that is unknown in one clip may be a label of another, so it is an error only if no clip has it.
        """
        is_one = isinstance(clips, str) or not isinstance(clips, Iterable)
        unknown: dict[str, list[tuple[InputError, str]]] = {sentence: [] for sentence in sentences}
        answered: set[str] = set()
        for number, clip in enumerate(cast("Iterable[Clip]", [clips] if is_one else clips), 1):
            found = []
            with announcing(f"Clip {number:,}, {clip.name}" if isinstance(clip, Clip) and not is_one else ""):
                for sentence, refusals in unknown.items():
                    hits, error = self._attempt(clip, sentence)
                    found += [hits] if hits else []
                    if error is None:
                        answered.add(sentence)
                    elif self._depends_on_labels(error, clip, sentence):
                        warning = f"{clip.name}: a word of the sentence is not among its labels; {_labels_of(clip)}"
                        # A copy has no traceback, which would keep the clip in memory.
                        refusals.append((copy(error), warning))
                    else:
                        self._fail(error)
            if not is_one:
                _release_clip(match for hits in found for match in hits.matches)
            yield clip, found
            if self.is_cancelled():
                return
        for sentence, refusals in unknown.items():
            if sentence in answered:
                self._warn(*(warning for _, warning in refusals))
            elif refusals:
                self._fail(refusals[-1][0])

    def _attempt(self, clip: Clip, sentence: str) -> tuple[SentenceHits | None, InputError | None]:
        try:
            try:
                return self._hits(clip, sentence, partial=self.partial), None
            except UncheckedWordsError as error:
                return self._hits(clip, sentence, partial=True) if self.on_error else None, error
        except InputError as error:
            return None, error

    def _hits(self, clip: Clip, sentence: str, *, partial: bool) -> SentenceHits:
        queries = list(queries_of(clip, sentence, self.lexicon, thread_count(self.threads), partial=partial))
        self._warn(*slips_in(queries[0].reading))
        matches = self.find(queries, self.min_confidence)
        if not matches and (lack := undetected_noun(queries[0])):
            self._warn(f"{clip.name}: {lack}; {_labels_of(clip)}")
        return SentenceHits(queries[0], clip.stamped(sorted(matches, key=lambda match: (match.start, match.end))))

    def _depends_on_labels(self, error: InputError, clip: Clip, sentence: str) -> bool:
        """Whether the parser found a word to be neither in the lexicon nor among this clip's labels."""
        if isinstance(error, UncheckedWordsError):
            return bool(read(sentence, lexicon_and_index(clip, self.lexicon)[0].entries)[0].unchecked)
        return isinstance(error, UnknownWordError)

    def _warn(self, *warnings: str) -> None:
        for warning in warnings:
            if warning not in self._warnings:
                self._warnings.add(warning)
                _log.warning("%s", warning)

    def _fail(self, error: InputError) -> None:
        if not self.on_error:
            raise error
        self.on_error(error)


def _release_clip(matches: Iterable[Match]) -> None:
    """Reads the matches' lazy tracks, which then let go of their clip, so that its memory can be freed."""
    for match in matches:
        for participant in match.participants:
            len(participant.track)


def _labels_of(clip: Clip) -> str:
    """Lists the clip's labels, as in "it has person, car", for a warning about a noun."""
    labels = clip.commonest_labels()
    more = f" and {len(labels) - _MOST_LABELS} more" * (len(labels) > _MOST_LABELS)
    return f"it has {', '.join(labels[:_MOST_LABELS]) or 'no boxes'}{more}"
