"""A detector's range of scores, its false boxes and its frame rate must not change what is found."""

import numpy as np
import pytest
from boxes import clip_from, clip_of, rows_of, thing

import pysentrack as pst
from pysentrack.tracklets import index_of


def supports(*things):
    index = index_of(clip_of(*things))
    return index.tracklet_means(index.column("support"))


def standing(x, score, start=0, end=5):
    return thing("person", (start, x, 600), (end, x, 600), score=score)


@pytest.mark.parametrize("sure", [0.65, 0.95])
def test_scores_are_judged_against_the_sure_ones_and_reported_as_given(sure):
    things = standing(200, sure), standing(900, sure / 2)
    assert supports(*things) == pytest.approx([1, 0.5])
    hits = pst.search(clip_of(*things), "A person stood")
    assert {point.score for hit in hits for point in hit.participants[0].track} == {sure, sure / 2}


def test_junk_is_not_promoted():
    assert supports(standing(200, 0.45)) == pytest.approx([0.45])
    assert supports(standing(200, 0.3), standing(900, 0.7, 2, 2.1)) == pytest.approx([0.3])
    assert supports(standing(200, 0.65), standing(900, 1, 6, 9)) == pytest.approx([0.65, 1])


def test_a_surer_box_much_later_changes_nothing():
    assert supports(standing(200, 0.65), standing(900, 1, 20, 25)) == pytest.approx([1, 1])


def test_stray_boxes_make_no_tracklet_but_a_quick_weak_object_does():
    def tracklets(lefts):
        rows = [(frame, "person", 0.5, (left, 300, left + 200, 600)) for frame, left in enumerate(lefts)]
        return len(index_of(clip_from(rows, fps=3)).counts)

    assert tracklets([400, 520, 410, 540, 430]) == 0
    assert tracklets([400, 520, 640, 760, 880]) == 1


def test_a_faint_still_box_meets_nobody():
    walker = thing("person", (0, 200, 600), (3, 600, 600), (7, 600, 600))
    assert pst.search(clip_of(walker, standing(680, 0.5, 0, 7)), "A person met another person")
    assert not pst.search(clip_of(walker, standing(680, 0.15, 0, 7)), "A person met another person")


@pytest.mark.parametrize(("fps", "kept"), [(4, 25), (30, 0)])
def test_a_shift_in_one_frame_is_motion_only_where_frames_are_far_apart(fps, kept):
    rows = rows_of(standing(200, 0.9, 0, 2), fps=fps)
    rows[-1] = (*rows[-1][:3], np.add(rows[-1][3], (25, 0, 25, 0)))
    assert np.ptp(index_of(clip_from(rows, fps)).column("x")) == pytest.approx(kept, abs=1)


def test_repeated_frames_count_once_and_still_have_their_boxes_in_a_track():
    rows = rows_of(thing("person", (0, 200, 600), (3, 600, 600)), jitter=2)
    twice = [(2 * frame + copy, *rest) for frame, *rest in rows for copy in (0, 1)]
    (hit,), (again,) = (pst.search(clip, "A person walked") for clip in (clip_from(rows), clip_from(twice, fps=20)))
    assert (again.start, again.end, again.confidence) == pytest.approx((hit.start, hit.end, hit.confidence))
    assert [(one.frame, one.box) for one in again.participants[0].track] == [
        (2 * one.frame + copy, one.box) for one in hit.participants[0].track for copy in (0, 1)
    ]
