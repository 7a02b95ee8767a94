import gc
import json
import pickle
import weakref
from dataclasses import replace

import numpy as np
import pytest
import scenes
from boxes import clip_from, clip_of, lift, middle, rows_of, thing

import pysentrack as pst

PICKED_UP = "The person picked up the backpack."


def test_a_match_has_the_documented_fields():
    found = json.loads(
        json.dumps(pst.track(clip_of(*lift(300)), "A person picks a backpack up").to_dict(), allow_nan=False)
    )
    assert list(found) == [
        "clip",
        "sentence",
        "holds",
        "confidence",
        "score",
        "start",
        "end",
        "participants",
        "words",
        "reason",
        "reading",
        "unchecked",
    ]
    assert (found["holds"], found["reason"]) == (True, None)
    assert (found["start"], found["end"]) == pytest.approx((2, 3), abs=0.25)
    assert [(one["noun"], one["role"]) for one in found["participants"]] == [
        ("person", "agent"),
        ("backpack", "patient"),
    ]
    assert {"frame": 25, "time": 2.5, "box": [320, 515, 360, 565], "label": "backpack", "score": 0.9} in found[
        "participants"
    ][1]["track"]
    assert [(word["word"], word["arguments"]) for word in found["words"]] == [
        ("person", [0]),
        ("picked up", [0, 1]),
        ("backpack", [1]),
    ]
    rest, lifted = found["words"][1]["phases"]
    assert (rest["name"], lifted["name"], rest["end"], lifted["end"]) == (
        "at rest",
        "lifted",
        found["start"],
        found["end"],
    )


def test_the_sentence_chooses_between_simultaneous_events():
    clip = clip_of(*lift(200), *lift(900), thing("chair", (0, 600, 600), (5, 600, 600)))
    for side, x in (("left", 200), ("right", 900)):
        person, _, bag = pst.track(clip, f"The person to the {side} of the chair picked up the backpack").participants
        assert ({middle(one) for one in person.track}, {middle(one) for one in bag.track}) == ({x}, {x + 40})


def test_a_weak_detection_that_fits_beats_a_strong_one_that_does_not():
    clip = clip_of(*lift(300, score=0.2), thing("backpack", (0, 255, 600), (5, 255, 600), score=0.99))
    assert {one.score for one in pst.track(clip, PICKED_UP).participants[1].track} == {0.2}
    assert {one.score for one in pst.track(clip, "A backpack").participants[0].track} == {0.99}


def test_a_track_does_not_hop_between_still_objects_to_fake_an_event():
    shelf = [thing("backpack", (0, 340, y), (5, 340, y)) for y in (600, 560, 520, 480)]
    assert not pst.track(clip_of(lift(300)[0], *shelf), PICKED_UP)


@pytest.mark.parametrize(
    "sentence",
    [
        PICKED_UP,
        "A person approached another person",
        "A person moved",
        "A person met another person",
        "A backpack moved",
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_still_scene_with_jitter_a_spike_and_a_doubled_box_holds_no_event(sentence, seed):
    still = [
        thing(label, (0, x, 600), (6, x, 600)) for label, x in (("person", 300), ("person", 306), ("backpack", 340))
    ]
    rows = rows_of(*still, fps=25, jitter=2, seed=seed)
    for frame, _, _, box in rows:
        box -= 40 * (frame == 70)
    assert not pst.track(clip_from(rows, 25), sentence)


def test_a_duplicate_box_is_not_another_object():
    walk = (0, 200, 600), (4, 800, 600)
    clip = clip_of(thing("person", *walk), thing("person", *walk, size=(70, 140), score=0.85), jitter=1)
    assert not pst.track(clip, "A person walked with another person")
    assert not pst.track(clip, "A person is near a person")
    assert len(pst.search(clip, "A person walked")) == 1


def test_misses_are_bridged_and_marked():
    rows = [row for row in rows_of(*lift(300)) if row[1] == "person" or row[0] not in (0, 1, 24, 25, 50)]
    track = pst.track(clip_from(rows), PICKED_UP).participants[1].track
    assert [(one.frame, one.box[3]) for one in track if not one.score] == [
        (24, pytest.approx(572)),
        (25, pytest.approx(565)),
    ]


def test_a_flickering_label_is_one_object():
    labels = ("backpack", "handbag", "suitcase")
    rows = [
        (frame, label if label == "person" else labels[frame % 3], *rest) for frame, label, *rest in rows_of(*lift(300))
    ]
    assert pst.track(clip_from(rows), "A person picked up a bag")
    assert pst.track(clip_from(rows), PICKED_UP)
    assert not pst.track(clip_of(*lift(300, label="suitcase", score=1)), PICKED_UP)


@pytest.mark.parametrize("first", [1, 372, 10**9])
def test_frames_keep_their_own_numbers_in_any_order(first):
    rows = rows_of(*lift(300), first=first)
    np.random.default_rng(0).shuffle(rows)
    plain, moved = pst.track(clip_of(*lift(300)), PICKED_UP), pst.track(clip_from(rows), PICKED_UP)
    assert (moved.start - first / 10, moved.confidence) == pytest.approx((plain.start, plain.confidence), abs=1e-3)
    assert [one.frame - first for one in moved.participants[1].track] == [
        one.frame for one in plain.participants[1].track
    ]


def test_a_year_between_two_frames_costs_nothing():
    clip = clip_from(rows_of(*lift(300)) + rows_of(*lift(300), first=315_360_000))
    assert [match.start for match in pst.search(clip, PICKED_UP)] == pytest.approx([2, 31_536_002], abs=0.25)


def test_a_file_of_every_fifth_frame_was_sampled_not_empty():
    match = pst.track(clip_from([row for row in rows_of(*lift(300), fps=30) if row[0] % 5 == 0], 30), PICKED_UP)
    assert match
    assert all(one.frame % 5 == 0 and one.score for one in match.participants[1].track)


@pytest.mark.parametrize("lexicon", ["everyday", "paper"])
@pytest.mark.parametrize("frames", [0, 1, 2])
def test_a_clip_too_short_for_a_verb_does_not_hold(frames, lexicon):
    clip = clip_from([row for row in rows_of(*lift(300)) if row[0] < frames])
    match = pst.track(clip, PICKED_UP, lexicon=lexicon)
    assert (match.holds, match.score, match.start) == (False, None, None)
    assert match.reason.startswith(('"person" fails', '"picked up" fails'))
    assert pst.search(clip, PICKED_UP, lexicon=lexicon) == []


@pytest.mark.parametrize("score", [0, 1])
def test_extreme_scores_give_finite_numbers(score):
    match = pst.track(clip_of(*lift(300, score=score)), PICKED_UP)
    assert match.holds == bool(score)
    assert json.dumps(match.to_dict(), allow_nan=False)


def test_the_picture_cutting_a_box_off_is_not_a_change_of_speed():
    rows = rows_of(thing("car", (0, 900, 600), (6, 1440, 600), size=(360, 120)))
    clip = clip_from([(*row[:3], np.minimum(row[3], 1280)) for row in rows])
    assert pst.track(clip, "A car exited")
    assert not pst.track(clip, "A car stopped")
    assert pst.track(clip, "A car moved").end > 5.5


def test_with_no_size_only_an_edge_that_something_crosses_is_one():
    inside = clip_of(thing("person", (0, 300, 600), (3, 700, 600)), size=None)
    leaving = clip_of(
        thing("person", (0, 300, 500), (3, 700, 500)), thing("chair", (0, 100, 600), (6, 100, 600)), size=None
    )
    assert not pst.track(inside, "A person exited")
    assert pst.track(leaving, "A person exited")


def test_the_camera_s_motion_is_taken_out():
    panned = clip_of(thing("person", (0, 600, 600), (4, 600, 600)), thing("chair", (0, 1000, 600), (4, 400, 600)))
    steadied = replace(panned, camera=np.column_stack([np.ones(41), 150 * panned.times, np.zeros(41)]))
    sentences = "The chair approached the person", "The person approached the chair"
    assert [[pst.track(clip, one).holds for one in sentences] for clip in (panned, steadied)] == [
        [True, False],
        [False, True],
    ]


def test_another_in_a_later_clause_is_somebody_else():
    twice = thing("person", (0, 100, 600), (2, 400, 600), (6, 400, 600), (8, 700, 600))
    sentence = "A person stopped and then another person walked"
    assert not pst.track(clip_of(twice), sentence)
    assert pst.track(clip_of(twice, thing("person", (6, 1200, 300), (8, 900, 300))), sentence)


def test_a_clip_s_own_labels_are_nouns():
    clip = clip_of(*lift(300, label="Fire_Extinguisher"))
    assert (
        pst.track(clip, "The person picked up the fire extinguisher").participants[1].track[0].label
        == "Fire_Extinguisher"
    )


def test_a_colour_word_needs_colour():
    clip = clip_of(*lift(300))
    with pytest.raises(pst.InputError, match='"red" needs colour'):
        pst.track(clip, "The person picked up the red backpack")
    hue_alone = replace(clip, columns={"hue": np.full(len(clip.scores), 355.0)})
    assert pst.track(hue_alone, "The person picked up the red backpack")
    assert not pst.track(hue_alone, "The person picked up the green backpack")
    with pytest.raises(pst.InputError, match='"white" needs colour'):
        pst.track(hue_alone, "The person picked up the white backpack")


def test_section_seven_s_sentence_has_six_tracks():
    match = pst.track(scenes.clip("section_seven"), scenes.SECTION_SEVEN)
    assert [{one.label for one in participant.track} for participant in match.participants] == [
        {"person"},
        {"chair"},
        {"backpack"},
        {"traffic cone"},
        {"stool"},
        {"person"},
    ]
    assert middle(match.participants[0].track[-1]) < middle(match.participants[5].track[0])


@pytest.mark.parametrize(("clip", "sentence"), [("hall.mp4", PICKED_UP), (clip_of(*lift(300)), None)])
def test_the_wrong_kind_of_argument_is_named(clip, sentence):
    with pytest.raises(pst.InputError, match=r"is a (str|NoneType)"):
        pst.track(clip, sentence)


def test_clips_lexicons_and_matches_can_go_to_other_processes():
    clip, lexicon = clip_of(*lift(300)), pst.load_lexicon()
    match = pst.track(clip, PICKED_UP)
    clip, lexicon, copy = pickle.loads(pickle.dumps((clip, lexicon, match)))
    assert pst.track(clip, PICKED_UP, lexicon=lexicon) == match == copy


def test_a_clip_that_was_asked_about_can_be_freed():
    clip = clip_of(*lift(300))
    pst.track(clip, PICKED_UP)
    boxes = weakref.ref(clip.boxes)
    del clip
    gc.collect()
    assert boxes() is None


@pytest.mark.parametrize("sentence", ["A person picked up a backpack", "A person is near a backpack"])
def test_the_spelling_and_order_of_labels_change_no_confidence(sentence):
    confidences = set()
    for spelling, other in (("backpack", "zebra"), ("Backpack", "apple"), ("backpack", "Zebra")):
        rows = rows_of(*lift(300, label=spelling), thing(other, (0, 1100, 100), (5, 1100, 100)))
        for person in ("person", "Person"):
            clip = clip_from([(frame, label.replace("person", person), *rest) for frame, label, *rest in rows])
            confidences.add(pst.track(clip, sentence).confidence)
    assert len(confidences) == 1
