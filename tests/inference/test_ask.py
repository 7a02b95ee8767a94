import gc
import pickle
import weakref
from dataclasses import replace
from datetime import timedelta

import cv2
import numpy as np
import pytest
from boxes import clip_of, lift, thing

import pysentrack as pst
from pysentrack.formats.webvtt import as_webvtt
from pysentrack.inference.intervals import seconds_in
from pysentrack.inference.search import most_confident

UP, STRIPED = "A person picked up a bag", "A person picked up a striped bag"
# One person walks twice with a long rest between, and another walks once.
WALKS = clip_of(
    thing("person", (0, 100, 600), (1, 100, 600), (4, 400, 600), (13, 400, 600), (16, 700, 600), (18, 700, 600)),
    thing("person", (0, 900, 400), (1, 900, 400), (4, 1200, 400), (18, 1200, 400)),
)
LIFT = clip_of(*lift(300))


@pytest.mark.parametrize(
    ("question", "value", "matches"),
    [
        ("Did anyone walk?", True, 3),
        ("A person walked", True, 3),
        ("Did a person pick up a bag?", False, 0),
        ("How many people walked?", 2, 2),
        ("How many people walked or moved?", 2, 2),
        ("How many times did a person walk?", 3, 3),
        ("Who walked?", 2, 2),
        ("How long did a person walk?", pytest.approx(9, abs=1), 3),
        ("When did a person walk?", pytest.approx(1, abs=0.3), 3),
        ("When did a person fall?", None, 0),
    ],
)
def test_each_kind_of_question(question, value, matches):
    answer = pst.ask(WALKS, question)
    assert (answer.value, len(answer.matches), bool(answer), answer.is_sure) == (value, matches, matches > 0, True)


def test_top_keeps_a_sure_hit_before_a_more_confident_possible_one():
    sure = replace(pst.track(LIFT, UP), confidence=0.6)
    possible = replace(sure, confidence=0.9, unchecked=("bag",))
    assert most_confident([(0, possible), (1, sure)], 1) == [(1, sure)]


def test_clips_are_pooled_and_every_interval_is_counted():
    answer = pst.ask([WALKS, LIFT, WALKS], "How many times did a person walk?", per="5s")
    of_walks = [(0, 5, 2), (5, 10, 0), (10, 15, 1), (15, 18, 0)]
    assert (answer.value, [interval[1:] for interval in answer.intervals]) == (6, [*of_walks, (0, 5, 0), *of_walks])
    assert [interval.hits for interval in pst.ask(WALKS, "people per minute").intervals] == [2]


def test_an_interval_is_a_length_of_time():
    assert list(map(seconds_in, (90, "90", "1.5m", "1.5 minutes", timedelta(seconds=90)))) == [90] * 5
    for wrong in (0, "", "-1s", "1 mile", float("nan"), [1], 1e-9):
        with pytest.raises(pst.InputError, match="interval"):
            pst.ask(LIFT, UP, per=wrong)


@pytest.mark.parametrize("call", [pst.track, pst.search, pst.ask])
def test_unchecked_words_must_be_accepted(call):
    with pytest.raises(pst.InputError, match="striped"):
        call(LIFT, STRIPED)


def test_a_possible_hit_never_holds_and_no_stays_sure():
    (hit,) = pst.search(LIFT, STRIPED, partial=True)
    assert hit == pst.track(LIFT, STRIPED, partial=True)
    assert (bool(hit), hit.is_possible, hit.reason, hit.to_dict()["unchecked"]) == (False, True, None, ["striped"])
    assert "(possible; unchecked: striped)" in as_webvtt([hit])
    maybe, no = (pst.ask(clip, STRIPED, partial=True) for clip in (LIFT, WALKS))
    assert (maybe.value, maybe.is_sure, bool(maybe)) == (True, False, False)
    assert (no.value, no.is_sure, no.unchecked) == (False, True, ("striped",))
    assert pst.track(WALKS, STRIPED, partial=True).unchecked == ("striped",)


def test_a_slip_is_said_once(caplog):
    assert len(pst.search([WALKS, WALKS], "A persn walked")) == 6
    assert caplog.messages == ["read 'persn' as 'person'"]


def test_several_sentences_take_one_pass_over_the_clips():
    sentences = ["A person walked", UP]
    apart = [hit for clip in (WALKS, LIFT) for sentence in sentences for hit in pst.search(clip, sentence)]
    assert pst.search(iter([WALKS, LIFT]), sentences) == apart
    assert [hit.sentence for hit in pst.search([WALKS, LIFT], sentences, top=1)] == sentences


def test_a_table_has_room_for_every_hit():
    table = pst.to_dataframe(pst.search(LIFT, ["Nobody ran", UP]))
    assert table[["sentence", "holds"]].to_numpy().tolist() == [["Nobody ran", True], [UP, True]]
    assert (table["x1_1"].isna().tolist(), table["x1_1"][1], table["frame_0"].dtype) == ([True, False], 320, "Int64")
    assert pst.to_dataframe([]).shape == (0, 8)


@pytest.mark.parametrize("sentence", [UP, "Nobody ran"])
def test_a_match_draws_itself_after_its_clip_is_gone(sentence):
    clip = clip_of(*lift(300))
    (hit,), reference = pst.search([clip], sentence), weakref.ref(clip)
    del clip
    gc.collect()
    assert reference() is None
    picture = cv2.imdecode(np.frombuffer(pickle.loads(pickle.dumps(hit))._repr_png_(), np.uint8), cv2.IMREAD_COLOR)
    has_a_patient = (picture == (255, 148, 72)).all(axis=2).any()
    assert (picture.shape[1], has_a_patient) == (1000, sentence == UP)


def standing(*things):
    """A clip of boxes that keep still. Each is a label, a score, a column, and its first and last second."""
    rows = [
        (frame, label, score, (x, 100, x + 60, 280))
        for frame in range(200)
        for label, score, x, start, end in things
        if start <= frame / 10 < end
    ]
    return pst.Clip.from_rows(*zip(*rows, strict=True), fps=10, size=(1280, 480))


def test_a_faint_box_that_does_nothing_is_not_counted():
    clip = standing(("person", 0.95, 100, 0, 20), ("person", 0.5, 400, 0, 20), ("person", 0.22, 700, 0, 20))
    assert [pst.ask(clip, f"How many people{verb}?").value for verb in ("", " stayed", " waited")] == [2, 2, 2]
    assert pst.ask(standing(("person", 0.95, 100, 0, 20), ("cup", 0.22, 700, 0, 20)), "How many cups?").value == 1


def test_how_many_at_once_is_the_peak_of_any_clip():
    stays = [(100, 0, 6), (400, 2, 8), (700, 3, 12), (1000, 10, 20)]
    busy, quiet = standing(*(("person", 0.9, *stay) for stay in stays)), standing(("person", 0.9, 100, 0, 20))
    assert pst.ask(busy, "How many people?").value == 4
    assert [pst.ask(clips, "How many people at once?").value for clips in (busy, quiet, [quiet, busy])] == [3, 1, 3]
    with pytest.raises(pst.InputError, match="leave out the interval"):
        pst.ask(busy, "How many people at once?", per="5s")


def test_a_stay_is_found_once_and_for_the_time_asked():
    clip = standing(("person", 0.9, 100, 0, 15), ("dog", 0.9, 180, 0, 15))
    assert len(pst.search(clip, "A dog stayed near a person for 2 s")) == 1
    assert [bool(pst.search(clip, f"A person loitered for {time} s")) for time in (10, 18)] == [True, False]


def test_things_on_a_crowded_shelf_are_not_held():
    def held(columns):
        cups = [(x, y) for x in columns for y in (150, 165, 180)]
        rows = [(frame, "person", 0.9, (100, 100, 160, 280)) for frame in range(40)]
        rows += [
            (frame, "cup", 0.8, (x, y, x + 14, y + 14)) for frame in range(40) for x, y in cups[: len(columns) ** 2]
        ]
        clip = pst.Clip.from_rows(*zip(*rows, strict=True), fps=10, size=(640, 480))
        return [bool(pst.search(clip, sentence)) for sentence in ("A person held a cup", "A person with a cup")]

    assert (held([120]), held([75, 90, 105, 120, 135, 150, 165])) == ([True, True], [False, False])


@pytest.mark.parametrize(("pace", "walks"), [(140, True), (450, False)])
def test_a_runner_does_not_walk_in(pace, walks):
    lefts = [(frame, pace * (frame - 10) / 10 - 50) for frame in range(10, 40)]
    rows = [(frame, "person", 0.9, (max(left, 0), 100, left + 60, 280)) for frame, left in lefts]
    rows += [(frame, "chair", 0.9, (600, 400, 660, 460)) for frame in range(40)]
    clip = pst.Clip.from_rows(*zip(*rows, strict=True), fps=10, size=(1400, 480))
    assert [pst.ask(clip, f"How many people {verb} in?").value for verb in ("came", "walked")] == [1, walks]
