"""A sentence as it can be put to a source whose labels are still coming in."""

import logging
from collections.abc import Callable
from copy import copy
from dataclasses import replace

from pysentrack.clip import Clip
from pysentrack.errors import InputError, UncheckedWordsError, UnknownWordError
from pysentrack.grounding.query import Query, lexicon_and_index, queries_for
from pysentrack.inference.parse import warn_about
from pysentrack.language import Reading, read
from pysentrack.lexicon import Lexicon
from pysentrack.live.certainty import certainty_of

_log = logging.getLogger(__name__)


class StandingQuestion:
    """Gives a sentence's queries for each window.

    An unknown noun may be a label that no box has had yet, and a camera that turns grey at night will have colour
    again. So such a sentence is held back, with one warning, until it can be checked. Any other fault is raised as soon
    as it shows. If `on_unchecked` is given, it is told of unchecked words instead, and possible hits are searched for.
    """

    def __init__(
        self, sentence: str, lexicon: Lexicon, *, partial: bool, on_unchecked: Callable[[InputError], None] | None
    ) -> None:
        self.sentence, self._lexicon, self._partial, self._on_unchecked = sentence, lexicon, partial, on_unchecked
        self._was_answered, self._warnings = False, set[str]()
        self._refusal: InputError | None = None
        self.was_tried = False
        """Whether it has been put to a window with boxes."""
        self._labels: tuple[str, ...] | None = None
        self._parsed: list[tuple[Reading, Lexicon]] = []

    def check(self, labels: tuple[str, ...], *, are_all: bool) -> None:
        """Raises what is wrong with the sentence if the source has these labels, and perhaps others."""
        labelled = self._lexicon.with_labels(labels)
        try:
            reading = read(self.sentence, labelled.entries)[0]
        except UnknownWordError:
            if are_all:
                raise
            return
        warn_about(reading)
        for choice in (reading, *reading.alternatives):
            certainty_of(choice, labelled)
        if are_all:
            nothing = replace(Clip.from_detections([None], 1, name="the source", size=(1, 1)), detector_labels=labels)
            if not self.queries(nothing, 1) and self._refusal:
                raise self._refusal

    def choices(self, labels: tuple[str, ...]) -> list[tuple[Reading, Lexicon]]:
        """Each choice of each reading that can be watched for, with its lexicon. Empty while a word is unknown."""
        if labels != self._labels:
            self._labels, labelled = labels, self._lexicon.with_labels(labels)
            try:
                readings = [one for one in read(self.sentence, labelled.entries) if _is_watchable(one, labelled)]
            except UnknownWordError:
                readings = []
            self._parsed = [(choice, labelled) for one in readings for choice in (one, *one.alternatives)]
        return self._parsed

    def queries(self, clip: Clip, threads: int) -> list[Query]:
        """The readings that can be put to a window now."""
        labelled, index = lexicon_and_index(clip, self._lexicon, threads)
        readings: list[Reading] = []
        self.was_tried |= bool(len(clip.scores))
        try:
            readings = read(self.sentence, labelled.entries)
            for choice in (readings[0], *readings[0].alternatives):
                certainty_of(choice, labelled)
            queries = list(queries_for(readings, self.sentence, labelled, index, partial=self._partial))
        except InputError as error:
            if isinstance(error, UncheckedWordsError) and self._on_unchecked:
                self._on_unchecked(error)
                queries = list(queries_for(readings, self.sentence, labelled, index, partial=True))
            else:
                self._hold_back(error, clip, readings)
                return []
        self._was_answered |= bool(len(clip.scores))
        self._refusal = None
        return [query for query in queries if _is_watchable(query.reading, labelled)]

    def finish(self) -> None:
        """Raises the reason why the sentence was held back, if it was until the source ended."""
        if self._refusal and not self._was_answered:
            raise self._refusal

    def _hold_back(self, error: InputError, clip: Clip, readings: list[Reading]) -> None:
        omissions = [one for first in readings[:1] for own in (first, *first.alternatives) for one in own.omissions]
        lacks_label = isinstance(error, UnknownWordError) or (
            isinstance(error, UncheckedWordsError) and {one.kind for one in omissions} == {"noun"}
        )
        may_get_label = lacks_label and not clip.detector_labels
        if len(clip.scores) and not self._was_answered and not may_get_label:
            raise error
        # A copy has no traceback, which would keep the window in memory.
        self._refusal = copy(error)
        if (len(clip.scores) or may_get_label) and str(error) not in self._warnings:
            self._warnings.add(str(error))
            _log.warning("%r is held back until it can be checked: %s", self.sentence, error)


def _is_watchable(reading: Reading, lexicon: Lexicon) -> bool:
    try:
        return all(certainty_of(choice, lexicon) for choice in (reading, *reading.alternatives))
    except InputError:
        return False
