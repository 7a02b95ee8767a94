import tracemalloc

import pytest
from boxes import clip_of, lift, middle, thing

import pysentrack as pst

PICKED_UP = "A person picked up a bag."


def lifts(times, x=300):
    return [one for at in times for one in lift(x, at=at, start=at - 2, until=at + 3)]


def test_every_occurrence_is_found_once_wherever_the_windows_fall():
    times = [2 + 11.3 * number for number in range(30)]
    assert [match.start for match in pst.search(clip_of(*lifts(times)), PICKED_UP)] == pytest.approx(times, abs=0.3)


def test_simultaneous_occurrences_have_their_own_participants():
    matches = pst.search(clip_of(*lift(200), *lift(900)), PICKED_UP)
    assert sorted([middle(one.track[0]) for one in match.participants] for match in matches) == [[200, 240], [900, 940]]


def test_a_bystander_or_a_second_landmark_makes_no_second_hit():
    chairs = [thing("chair", (0, x, 600), (5, x, 600)) for x in (700, 900)]
    clip = clip_of(*lift(300), thing("person", (0, 385, 600), (5, 385, 600)), *chairs)
    assert len(pst.search(clip, "A person to the left of a chair picked up a bag")) == 1


def test_an_event_longer_than_any_window_is_one_hit():
    def comes_and_stays(start, stop):
        return thing("person", (0, start, 600), (3, stop, 600), (300, stop, 600), (303, start, 600))

    (match,) = pst.search(clip_of(comes_and_stays(100, 550), comes_and_stays(1100, 650)), "A person met another person")
    assert (match.start, match.end) == pytest.approx((3, 300), abs=0.5)


def test_a_long_action_is_followed_back_from_the_end_that_completes_it():
    walker = thing("person", (0, 0, 600), (5, 0, 600), (55, 7000, 600), (70, 7000, 600))
    clip = clip_of(walker, thing("chair", (0, 7100, 600), (70, 7100, 600)), size=None)
    (match,) = pst.search(clip, "A person approached the chair")
    assert (match.start, match.end) == pytest.approx((5, 55), abs=0.5)


def test_clauses_may_lie_far_apart():
    waits = thing("person", (100, 100, 600), (103, 500, 600), (150, 500, 600), (152, 1200, 600))
    clip = clip_of(waits, thing("chair", (0, 100, 200), (400, 100, 200)))
    (match,) = pst.search(clip, "A person walked and then ran")
    assert (match.start, match.end) == pytest.approx((100, 152), abs=0.5)


def test_two_actions_can_share_a_while():
    clip = clip_of(*lift(200), *lift(900), thing("car", (0, 100, 200), (5, 1100, 200)))
    assert len(pst.search(clip, "A person picked up a bag while a car moved")) == 2


def test_top_and_min_confidence_keep_the_best_in_time_order():
    clip = clip_of(
        *(one for at, score in ((2, 0.9), (12, 0.2), (22, 0.5)) for one in lift(300, at, at + 3, at - 2, score=score))
    )
    strong, weak, middling = pst.search(clip, PICKED_UP)
    assert weak.confidence < middling.confidence < strong.confidence
    assert pst.search(clip, PICKED_UP, top=2) == [strong, middling]
    assert pst.search(clip, PICKED_UP, min_confidence=middling.confidence) == [strong, middling]


@pytest.mark.parametrize("limit", [{"top": 0}, {"top": 1.5}, {"min_confidence": 50}])
def test_a_senseless_limit_is_refused(limit):
    with pytest.raises(pst.InputError, match="give a"):
        pst.search(clip_of(), PICKED_UP, **limit)


def test_a_label_of_one_clip_is_merely_absent_from_the_others():
    clips = [clip_of(*lift(300)), clip_of(*lift(300, label="crate"))]
    assert len(pst.search(clips, "A person picked up a crate")) == 1
    with pytest.raises(pst.InputError, match='unknown word "zorb"'):
        pst.search(clips, "A person picked up a zorb")


def test_working_memory_does_not_grow_with_the_clip():
    def peak(seconds):
        clip = clip_of(
            *(thing(label, (0, x, 600), (seconds, x, 600)) for label, x in (("person", 300), ("backpack", 340)))
        )
        pst.search(clip, PICKED_UP)
        tracemalloc.start()
        pst.search(clip, PICKED_UP)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(1000) < 1.2 * peak(100)


@pytest.mark.parametrize("start", range(0, 100, 13))
def test_a_word_that_takes_long_is_found_wherever_it_falls(start, tmp_path):
    lexicon = tmp_path / "patient.lexicon"
    lexicon.write_text('verb "waited" (a) during "still": still(a){35s,}')
    clip = clip_of(
        thing("person", (start, 300, 600), (start + 36, 300, 600)), thing("chair", (0, 900, 600), (150, 900, 600))
    )
    (match,) = pst.search(clip, "A person waited", lexicon=lexicon)
    assert (match.start, match.end) == pytest.approx((start, start + 36), abs=0.3)


def test_a_track_is_a_sequence_of_sightings():
    track = pst.track(clip_of(*lift(300)), PICKED_UP).participants[1].track
    listed = list(track)
    assert (len(track), track[0], track[-1], track[2:9:3]) == (len(listed), listed[0], listed[-1], listed[2:9:3])
    with pytest.raises(IndexError):
        track[len(listed)]


def test_a_noun_that_is_not_known_may_be_a_person():
    walker = clip_of(thing("person", (0, 100, 600), (4, 600, 600)))
    (hit,) = pst.search(walker, "A granny walked", partial=True)
    assert hit.is_possible
    assert hit.unchecked == ("granny",)
