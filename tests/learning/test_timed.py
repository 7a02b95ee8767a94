"""Learning a verb from timed examples in long clips."""

from dataclasses import replace

import numpy as np
import pytest
from corridor import corridor
from yard import yard

import pysentrack as pst

WORDS = {"hopped": "verb"}


def found(lexicon, sentence="A person hopped"):
    clip, events = yard(99)
    hits = pst.search(clip, sentence, lexicon=lexicon)
    return [(hit.participants[0].track[0].track_id, round((hit.start + hit.end) / 2)) for hit in hits], [
        (who, round((start + end) / 2)) for who, start, end in events
    ]


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_verb_is_learned_from_times_alone_and_gets_its_tenses(with_ids, tmp_path):
    pairs = [
        (clip, "A person hopped", True, (start, end), [who] if with_ids else [])
        for clip, events in map(yard, range(3))
        for who, start, end in events
    ]
    pst.learn(pairs, WORDS, keep="everyday").save(tmp_path / "mine.json")
    for sentence in ("A person hopped", "Someone is hopping", "A person hops"):
        hits, events = found(tmp_path / "mine.json", sentence)
        assert hits == events


def test_the_lexicon_does_not_depend_on_the_threads(tmp_path):
    pairs = [(clip, "A person hopped", True, span) for clip, events in map(yard, range(3)) for _, *span in events]
    for threads in (1, 3):
        pst.learn(pairs, WORDS, keep="everyday", threads=threads).save(tmp_path / f"{threads}.json")
    assert (tmp_path / "1.json").read_text() == (tmp_path / "3.json").read_text()


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (((9, 8),), "give .start, end."),
        (((8, 9), [1, 2]), "2 ids for 1 participants"),
        (((8, 9), ["x"]), "give a whole number for each noun"),
        (((500, 501),), "no example"),
        ((None, [1]), "gives ids"),
    ],
)
def test_a_bad_example_is_refused(extra, cause):
    with pytest.raises(pst.InputError, match=cause):
        pst.learn([(yard(0)[0], "A person hopped", True, *extra)], WORDS, keep="everyday")


def test_corrections_that_are_only_no_narrow_a_built_in_verb(tmp_path):
    clip = corridor(0)
    wrong = [(clip, "A person ran", False, (hit.start, hit.end)) for hit in pst.search(clip, "A person ran")[1::2]]
    pst.learn(wrong, keep="everyday").save(tmp_path / "mine.json")
    assert len(pst.search(corridor(1), "A person ran")) == 8
    hits = pst.search(corridor(1), "Someone is running", lexicon=tmp_path / "mine.json")
    assert [round(hit.start / 10) for hit in hits] == [0, 2, 4, 6]


def test_a_correction_with_ids_marks_only_those_participants():
    clip = corridor(0)
    clip = replace(clip, ids=70 + np.repeat(clip.frames, np.diff(clip.offsets)).astype(np.int64) // 100)
    lexicon = pst.learn([(clip, "A person ran", False, (0, 80), [[71, 73, 75, 77]])], keep="everyday")
    assert [round(hit.start / 10) for hit in pst.search(corridor(1), "A person ran", lexicon=lexicon)] == [0, 2, 4, 6]


@pytest.mark.parametrize(
    ("sentence", "span", "cause"),
    [
        ("A person ran", (5, 6), "nothing to correct"),
        ("A person ran", (0, 80), "every hit"),
        ("A person ran quickly", (0, 2), "one verb with its nouns"),
    ],
)
def test_a_correction_that_cannot_teach_is_refused(sentence, span, cause):
    with pytest.raises(pst.InputError, match=cause):
        pst.learn([(corridor(0), sentence, False, span)], keep="everyday")
