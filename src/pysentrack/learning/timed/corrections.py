"""Narrows a verb that a lexicon already has, from timed examples of where it is wrong."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.grounding.query import nouns_of, queries_of
from pysentrack.grounding.regimes import search_rounds
from pysentrack.language import Reading
from pysentrack.learning.examples import CaptionReader, Pair, labels_of
from pysentrack.learning.timed.captions import any_of, example_of
from pysentrack.learning.timed.steps import Candidates, TimedExample
from pysentrack.learning.timed.verb import fit_verb
from pysentrack.lexicon import Lexicon
from pysentrack.lexicon.learned_schema import Learned, Listed
from pysentrack.lexicon.sources import with_learned
from pysentrack.match import Match, TrackPoint
from pysentrack.tracklets.index import index_of
from pysentrack.vocabulary import Entry

_REACH = 8.0
"""Training skips the steps in which a hit's participants are further apart than this, in box sizes."""

_log = logging.getLogger(__name__)


def are_corrections(pairs: Sequence[Pair], reader: CaptionReader) -> bool:
    """Whether the captions correct a kept lexicon: they list no new word, all have times, and at least one is false."""
    is_timed = all(pair.span for pair in pairs)
    return bool(reader.keep and not reader.listed and is_timed and not all(pair.holds for pair in pairs))


def correct_verbs(pairs: Sequence[Pair], reader: CaptionReader, seed: int, threads: int) -> Iterator[Learned]:
    """For each verb with a false caption, learns a filter that rejects the hits marked wrong and keeps the others."""
    assert reader.keep
    vocabulary = reader.vocabulary(reader.keep.with_labels(labels_of(pairs)).entries)
    marks: dict[Entry, dict[Pair, Reading]] = defaultdict(dict)
    for pair in (pair for pair in pairs if not pair.holds):
        reading = vocabulary.reading(pair.sentence, pair.where)
        others = [word.entry for word in reading.words if word.entry.category != "noun"]
        if [entry.category for entry in others] != ["verb"]:
            raise InputError(f'{pair.where}: a correction must be one verb with its nouns, as in "A person ran"')
        marks[others[0]][pair] = reading
    clips = {clip: _numbered(clip, threads) for clip in dict.fromkeys(pair.clip for pair in pairs)}
    return (_corrected(verb, own, clips, reader.keep, seed, threads) for verb, own in marks.items())


def _corrected(
    verb: Entry, marks: Mapping[Pair, Reading], clips: Mapping[Clip, Clip], lexicon: Lexicon, seed: int, threads: int
) -> Learned:
    examples, labelled = (
        _judged_hits(marks, clips, lexicon, threads),
        lexicon.with_labels(label for clip in clips for label in clip.labels),
    )
    if not (wrong := sum(not example.holds for example in examples)):
        raise InputError(
            f'"{verb.word}" does not hold at any time that is marked false, so there is nothing to correct'
        )
    if wrong == len(examples):
        raise InputError(f'every hit of "{verb.word}" is marked false; add a clip in which it is true, with its times')
    nouns = [[nouns_of(reading, labelled)[one][1] for one in _arguments(reading)] for reading in marks.values()]
    candidates = Candidates(tuple(map(any_of, zip(*nouns, strict=True))), _REACH, only_examples=True)
    listed = Listed(*verb.sense)
    learned = fit_verb(listed, examples, list(clips.values()), candidates, lexicon, seed, threads=threads).learned
    learned.words[0].corrects, learned.words[0].states[0].reach = True, None
    marked = {pair.clip: clips[pair.clip] for pair in marks}
    after = _judged_hits(marks, marked, with_learned(lexicon, learned, lexicon.name), threads)
    if left := sum(not example.holds for example in after):
        _log.warning('"%s" still has %d hits at times marked false; they look like its other hits', verb.word, left)
    return learned


def _judged_hits(
    marks: Mapping[Pair, Reading], clips: Mapping[Clip, Clip], lexicon: Lexicon, threads: int
) -> list[TimedExample]:
    """Turns the sentences' hits into examples: negative if a caption marks the hit as wrong, and otherwise positive."""
    examples: dict[object, TimedExample] = {}
    for sentence, reading in {pair.sentence: reading for pair, reading in marks.items()}.items():
        for clip, numbered in clips.items():
            denials = [example_of(pair, _arguments(own)) for pair, own in marks.items() if pair.clip is clip]
            for hit in _hits(numbered, sentence, lexicon, threads):
                assert hit.start is not None
                assert hit.end is not None
                tracks = [hit.participants[argument].track for argument in _arguments(reading)]
                tracklets = tuple(map(_ids, tracks))
                is_denied = any(
                    all(ids & _given_ids(clip, numbered, track) for ids, track in zip(mark.ids, tracks, strict=False))
                    for mark in denials
                    if mark.start < hit.end and hit.start < mark.end
                )
                key = clip, hit.start, tracklets
                examples[key] = TimedExample(numbered, hit.start, hit.end, tracklets, holds=not is_denied)
    return list(examples.values())


def _hits(clip: Clip, sentence: str, lexicon: Lexicon, threads: int) -> list[Match]:
    return next(search_rounds(list(queries_of(clip, sentence, lexicon, threads))))[1]


def _numbered(clip: Clip, threads: int) -> Clip:
    """A copy of the clip with the linker's tracklet numbers as its ids, or the clip itself if `keeps_ids` is set."""
    index = index_of(clip, threads=threads)
    return clip if clip.keeps_ids else replace(index.clip, ids=index.links.numbers.astype(np.int64))


def _arguments(reading: Reading) -> tuple[int, ...]:
    return reading.words[reading.clauses[0].head].arguments


def _ids(track: Sequence[TrackPoint]) -> frozenset[int]:
    return frozenset(point.track_id for point in track if point.track_id is not None)


def _given_ids(clip: Clip, numbered: Clip, track: Sequence[TrackPoint]) -> set[int]:
    """The user's own ids of a track that was found in the numbered copy of a clip."""
    assert clip.ids is not None, "marks are checked as they are read"
    assert numbered.ids is not None
    first, last = np.searchsorted(clip.frames, (track[0].frame, track[-1].frame))
    rows = slice(clip.offsets[first], clip.offsets[last + 1])
    return set(clip.ids[rows][np.isin(numbered.ids[rows], list(_ids(track)))].tolist())
