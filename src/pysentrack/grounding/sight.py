"""Looks in a clip's footage for what a sentence says and the clip's boxes cannot check.

Each step gives the clip a label or a column, and the lexicon a word that reads it. The sentence is then parsed again,
so that a word found this way is like any other under a negation, a count or an "or".
"""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from pysentrack.clip import COLOUR, Clip
from pysentrack.errors import ModelUnavailableError
from pysentrack.formats.coco_classes import CONTIGUOUS
from pysentrack.grounding import looks
from pysentrack.grounding.findable import is_findable
from pysentrack.grounding.needs import can_see, shows_colour
from pysentrack.grounding.omissions import returns_in
from pysentrack.language import Omission, Reading, read
from pysentrack.language.diagnosis import RefusedOmissionError
from pysentrack.language.thesaurus import kinds_of
from pysentrack.lexicon import Lexicon
from pysentrack.lexicon.lazy import LazyMap
from pysentrack.lexicon.lexicon import Meaning
from pysentrack.lexicon.regime import PAPER
from pysentrack.predicates.automaton import MARKS, Condition, Requirement
from pysentrack.predicates.formula import constant, load
from pysentrack.tracklets import Noun, TrackletIndex
from pysentrack.vision.runtime import has_onnxruntime
from pysentrack.vocabulary import Entry, normalise

_RETRY = 300
"""Seconds before a model that could not be downloaded is tried again, so that each clip does not wait for a timeout."""

_log = logging.getLogger(__name__)
_failed_at: dict[str, float] = {}


class Sight(NamedTuple):
    """A clip and a lexicon, with whatever has been added to them from the footage."""

    clip: Clip
    lexicon: Lexicon
    threads: int

    def noun(self, word: str) -> Noun:
        entry = next(entry for entry in self.lexicon.entries if entry.sense == (word, "noun", 1))
        noun = self.lexicon.meanings[entry]
        assert isinstance(noun, Noun)
        return noun

    def tracklets(self) -> TrackletIndex:
        index = self.lexicon.index_of(self.clip, self.threads)
        assert isinstance(index, TrackletIndex)
        return index


class _Step(NamedTuple):
    model: Literal["nouns", "appearance"]
    word: str
    take: Callable[[Sight], Sight]
    otherwise: Callable[[Sight], Sight] = lambda sight: sight
    """What is done in its place if the model cannot be had."""


_LATEST: WeakKeyDictionary[Clip, tuple[tuple[str, Lexicon], Sight]] = WeakKeyDictionary()


def sighted(clip: Clip, sentence: str, lexicon: Lexicon, threads: int) -> tuple[Clip, Lexicon]:
    """The clip and the lexicon, extended so that they check as much of a sentence as the clip's footage allows.

    The lexicon must already have the clip's labels. A sentence that needs nothing runs no model and downloads none.
    """
    if not _has_pixels(clip, lexicon) or are_pixels_off():
        return clip, lexicon
    return _looked(clip, sentence, lexicon, threads)[0][:2]


def is_seen_in_full(clip: Clip, sentence: str, lexicon: Lexicon, threads: int) -> bool:
    """False if the footage could tell more of a sentence, but a model that it needs is missing or is turned off."""
    if not _has_pixels(clip, lexicon):
        return True
    if are_pixels_off():
        return not any(_steps(Sight(clip, lexicon, threads), sentence))
    return _looked(clip, sentence, lexicon, threads)[1]


def left_to_pixels(reading: Reading, sentence: str, lexicon: Lexicon) -> list[Omission]:
    """The omissions of a reading that colour footage would check."""
    omissions = (omission for choice in (reading, *reading.alternatives) for omission in choice.omissions)
    is_on = lexicon.regime is not PAPER and not are_pixels_off() and has_onnxruntime()
    return [one for one in omissions if is_on and (_noun_step(one, sentence) or _look_of(one)[2])]


def are_pixels_off() -> bool:
    return os.environ.get("PYSENTRACK_PIXELS") == "off"


def _has_pixels(clip: Clip, lexicon: Lexicon) -> bool:
    return bool(clip.video and len(clip.frames)) and lexicon.regime is not PAPER


def _looked(clip: Clip, sentence: str, lexicon: Lexicon, threads: int) -> tuple[Sight, bool]:
    """Takes each step that the sentence needs, and says whether all of them could be taken."""
    if clip in _LATEST and _LATEST[clip][0] == (sentence, lexicon):
        return _LATEST[clip][1], True
    sight, tried, is_whole = Sight(clip, lexicon, threads), set[tuple[str, str]](), True
    while step := next((step for step in _steps(sight, sentence) if (step.model, step.word) not in tried), None):
        tried.add((step.model, step.word))
        taken = _taken(step, sight) if clip.video and clip.video.exists() and has_onnxruntime() else None
        sight, is_whole = taken or step.otherwise(sight), is_whole and taken is not None
    if is_whole and sight.clip is not clip:
        _LATEST[clip] = (sentence, lexicon), sight
    return sight, is_whole


def _taken(step: _Step, sight: Sight) -> Sight | None:
    if time.monotonic() < _failed_at.get(step.model, -np.inf) + _RETRY:
        return None
    try:
        return step.take(sight)
    except ModelUnavailableError as error:
        _failed_at[step.model] = time.monotonic()
        _log.warning("%s. Until then, the words that need it are unchecked", error)
        return None


def _steps(sight: Sight, sentence: str) -> Iterator[_Step]:
    """What pixels could add to the sentence as it is now read. Nouns come first, since adjectives describe them."""
    choices: Sequence[Reading] = ()
    try:
        likeliest = read(sentence, sight.lexicon.entries)[0]
        choices = likeliest, *likeliest.alternatives
        omissions = [omission for choice in choices for omission in choice.omissions]
    except RefusedOmissionError as refusal:
        omissions = list(refusal.omissions)

    # A class of COCO that no box has is absent, as any common detector would have found it.
    common = replace(sight.clip, detector_labels=(*sight.clip.detector_labels, *CONTIGUOUS))
    for entry in (word.entry for choice in choices for word in choice.words if word.entry.category == "noun"):
        if not can_see(common, sight.noun(entry.word)) and "person" not in kinds_of(entry.word):
            yield _Step("nouns", entry.word, partial(_with_noun, entry.word), partial(_without_word, entry))
    yield from filter(None, (_noun_step(omission, sentence) for omission in omissions))
    yield from _adjective_steps(sight, [omission for omission in omissions if omission.kind == "appearance"])
    for choice in () if sight.clip.keeps_ids else choices:
        for clause in returns_in(choice):
            noun = choice.participants[choice.words[choice.clauses[clause].head].arguments[0]].noun
            yield _Step("appearance", noun, partial(_with_embeddings, noun))


def _noun_step(omission: Omission, sentence: str) -> _Step | None:
    if omission.kind != "noun" or not omission.noun:
        return None
    if omission.subject and (look := looks.of_kind(omission.subject, omission.noun)):
        return _Step("appearance", omission.noun, partial(_with_kind, omission.noun, omission.subject, look))
    return (
        _Step("nouns", omission.noun, partial(_with_noun, omission.noun)) if is_findable(omission, sentence) else None
    )


def _look_of(omission: Omission) -> tuple[str, str, looks.Look | None]:
    """The noun that an omission describes, its adjective, and the captions that would check that."""
    subject, adjective = omission.subject or "person", omission.adjective or normalise(omission.phrase)
    look_for = looks.of_clothes if omission.adjective else looks.of_adjective
    return subject, adjective, look_for(subject, adjective) if omission.kind == "appearance" else None


def _adjective_steps(sight: Sight, omissions: list[Omission]) -> Iterator[_Step]:
    subjects: dict[str, dict[str, looks.Look | None]] = {}
    for subject, adjective, look in map(_look_of, omissions):
        is_blind = look and any(one.needs_colour for one in look.contests) and not shows_colour(sight.clip, COLOUR)
        subjects.setdefault(adjective, {})[subject] = None if is_blind else look
    for adjective, own in subjects.items():
        checkable = {subject: look for subject, look in own.items() if look}
        if len(checkable) == len(own):
            yield _Step("appearance", adjective, partial(_with_adjective, adjective, checkable))


def _with_noun(noun: str, sight: Sight) -> Sight:
    from pysentrack.vision.open_nouns import names_a_person, with_noun

    kinds = kinds_of(noun)
    if len(kinds) == 1 and names_a_person(noun, sight.threads):
        return sight
    clip = with_noun(sight.clip, noun, kinds, sight.threads)
    return sight._replace(clip=clip, lexicon=sight.lexicon.with_labels([noun]))


def _without_word(entry: Entry, sight: Sight) -> Sight:
    """Takes a noun that no label shows out of the lexicon, so that it is unchecked and not simply absent."""
    kept = {other: meaning for other, meaning in sight.lexicon.meanings.stored.items() if other != entry}
    return sight._replace(lexicon=replace(sight.lexicon, meanings=LazyMap(kept)))


def _with_embeddings(noun: str, sight: Sight) -> Sight:
    from pysentrack.grounding.appearance import with_appearances

    return sight._replace(clip=with_appearances(sight.tracklets(), sight.noun(noun), sight.threads))


def _with_kind(kind: str, noun: str, look: looks.Look, sight: Sight) -> Sight:
    """Gives the boxes that look like a kind a duplicate with that label, just as a detector that knew it would."""
    from pysentrack.grounding.appearance import judged

    clip, margins = judged(sight.tracklets(), sight.noun(noun), look, sight.threads)
    rows = np.flatnonzero(margins > 0)
    columns = {name: column[rows] for name, column in clip.columns.items()}
    scores = clip.scores[rows] * np.minimum((1 + margins[rows]) / 2, 0.99)
    clip = clip.adding(kind, clip.frames_of(rows), clip.boxes[rows], scores, columns)
    return sight._replace(clip=clip, lexicon=sight.lexicon.with_labels([kind]))


def _with_adjective(adjective: str, of_nouns: dict[str, looks.Look], sight: Sight) -> Sight:
    from pysentrack.grounding.appearance import judged

    column = f"looks {adjective}"
    for noun, look in of_nouns.items():
        clip, margins = judged(sight.tracklets(), sight.noun(noun), look, sight.threads)
        columns = {**clip.columns, column: np.fmax(margins, clip.columns.get(column, -1.0))}
        sight = sight._replace(clip=replace(clip, columns=columns))
    margin = load(column)
    meaning = Meaning(Condition(margin, (Requirement(f"{MARKS[0]} to be {adjective}", margin),)), interest=constant(0))
    entry = Entry(adjective, "adjective", gloss="as it looks in the footage")
    return sight._replace(lexicon=sight.lexicon.with_words({entry: meaning}))
