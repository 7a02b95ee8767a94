"""Counts of objects: in all, within a time, at once, and in a group."""

from dataclasses import replace

import numpy as np
import pytest
from boxes import clip_of, middle, thing
from grounding.readings import clause, counting, hits, reading, reason, spans

from pysentrack.grounding.tally import Tally
from pysentrack.language import Bounds

CHAIR = thing("chair", (0, 1200, 200), (9, 1200, 200))
"""It shows that frames with nobody in them were looked at."""


def standing(x, start, end, **more):
    return thing("person", (start, x, 600), (end, x, 600), **more)


def people(count, head=None, **more):
    return reading("person", clause(head, **more), count=count)


def walks_at(*times):
    """People in lanes of their own, who each stand for a while, and walk for 2 s from one of the times."""
    places = [(100 + 400 * (number % 3), 200 + 250 * (number // 3)) for number in range(len(times))]
    keys = (
        [(0, x, y), (at, x, y), (at + 2, x + 200, y), (60, x + 200, y)]
        for (x, y), at in zip(places, times, strict=True)
    )
    return clip_of(*(thing("person", *own) for own in keys))


def test_events_come_in_batches_and_the_last_takes_any_left_over():
    clip = walks_at(2, 10, 20, 30, 40)
    found = hits(clip, people(counting(2), "walked"))
    assert [len(hit.participants) for hit in found] == [2, 3]
    assert spans(clip, people(counting(2), "walked")) == pytest.approx([2, 12, 20, 42], abs=0.4)
    assert len(hits(clip, people(counting(5, 5), "walked"))) == 1
    assert reason(clip, people(counting(6), "walked")) == "the count fails: it is true of 5 people; it needs at least 6"
    assert "5 people; it needs none" in reason(clip, people(counting(0, 0), "walked"))
    assert spans(clip, people(counting(0, 0), "jumped")) == [0, 60]


def test_within_a_time():
    clip = walks_at(2, 20, 25, 28, 50)
    assert spans(clip, people(counting(3, within=10), "walked")) == pytest.approx([20, 30], abs=0.4)
    assert "at most 3 people within 10 s" in reason(clip, people(counting(4, within=10), "walked"))
    assert spans(clip, people(counting(0, 0, within=18), "walked")) == pytest.approx([30, 50], abs=0.4)


def test_nobody_denies_every_choice():
    def nobody(first, second):
        return replace(people(counting(0, 0), first), alternatives=(people(counting(0, 0), second),))

    assert [len(hits(walks_at(2), nobody("jumped", verb))) for verb in ("walked", "ran")] == [0, 1]


def test_one_object_counts_once_however_many_hits_and_tracklets_it_has():
    twice = thing("person", (0, 100, 300), (2, 300, 300), (5, 300, 300), (7, 500, 300))
    hidden = thing("person", (0, 200, 600), (3, 500, 600)), thing("person", (6, 800, 600), (9, 1100, 600))
    clip = clip_of(twice, *hidden, CHAIR)
    assert len(hits(clip, people(None, "walked"))) == 4
    assert [len(hit.participants) for hit in hits(clip, people(counting(1, 9), "walked"))] == [2]


@pytest.mark.parametrize("keys", [[(0, 200, 600), (4, 590, 600)], [(2, 610, 600), (8, 1100, 600)]])
def test_someone_who_goes_behind_another_or_comes_out_is_not_that_other(keys):
    clip = clip_of(standing(600, 0, 8), thing("person", *keys))
    assert [len(hit.participants) for hit in hits(clip, people(counting(1, 9)))] == [2]
    assert spans(clip, people(counting(2, within=0))) == pytest.approx([keys[0][0], keys[1][0]], abs=0.2)


def test_at_once():
    clip = clip_of(standing(100, 0, 10), standing(400, 3, 12), standing(700, 6, 8), standing(1000, 20, 25))
    assert spans(clip, people(counting(2, within=0))) == pytest.approx([3, 10], abs=0.2)
    assert spans(clip, people(counting(2, 2, within=0))) == pytest.approx([3, 6, 8, 10], abs=0.2)
    assert spans(clip, people(counting(0, 0, within=0))) == pytest.approx([12, 20], abs=0.2)
    (hit,) = hits(clip, people(counting(3, within=0)))
    assert [middle(one.track[0]) for one in hit.participants] == [100, 400, 700]
    assert "at most 3 people at once" in reason(clip, people(counting(4, within=0)))
    assert hits(clip, people(counting(0, 0, within=0), duration=Bounds(7)))
    assert "7.9 s at the longest" in reason(clip, people(counting(0, 0, within=0), duration=Bounds(9)))


def test_a_long_time_with_no_boxes_keeps_its_length():
    clip = clip_of(*(thing("person", (at, 100, 600), (at + 3, 400, 600)) for at in (0, 3600)))
    assert spans(clip, people(counting(0, 0, within=0))) == pytest.approx([3, 3600], abs=0.2)
    assert [len(hits(clip, people(counting(2, within=seconds), "walked"))) for seconds in (60, 3600)] == [0, 1]
    walks = (clause("walked"), clause("walked", 1, joined_by="then", delay=Bounds(0, 60)))
    assert "3596.9 s at the shortest" in reason(clip, reading("person person", *walks))


def test_flicker_does_not_split_a_count():
    missed = standing(400, 0, 5), standing(400, 8, 20)
    clip = clip_of(standing(100, 0, 20), *missed, standing(900, 12, 12.8))
    assert len(hits(clip, people(counting(3, within=0)))) == 1
    assert spans(clip, people(counting(2, 2, within=0))) == [0, 20]


def test_the_other_participants_follow_the_counted_ones():
    clip = clip_of(standing(500, 0, 5), standing(700, 0, 5), thing("chair", (0, 600, 600), (5, 600, 600)))
    (hit,) = hits(clip, reading("person chair", clause("near", 0, 1), count=counting(2, within=0)))
    assert [one.noun for one in hit.participants] == ["person", "person", "chair"]
    assert [word.arguments for word in hit.words] == [(0,), (2,), (0, 2)]


def test_a_group_is_close_together():
    group = people(counting(3, within=0, is_group=True))
    assert "no group" in reason(clip_of(*(standing(x, 0, 9) for x in (100, 600, 1100))), group)
    joiner = thing("person", (0, 800, 600), (5, 300, 600), (9, 300, 600))
    clip = clip_of(*(standing(x, 0, 9) for x in (100, 200, 1200)), joiner)
    (hit,) = hits(clip, group)
    assert sorted(middle(one.track[-1]) for one in hit.participants) == [100, 200, 300]
    assert (hit.start, hit.end) == pytest.approx((4, 9), abs=0.5)


@pytest.mark.parametrize("window", [0, 7])
def test_the_tally_agrees_with_counting_each_step(window):
    random = np.random.default_rng(window)
    for _ in range(30):
        starts = np.sort(random.integers(0, 180, 12))
        tally = Tally(random.integers(0, 5, 12), starts, starts + random.integers(0, 20, 12), 200, bridged=0)

        def objects_at(step, tally=tally):
            return set(tally.objects[(tally.starts <= step + window) & (tally.ends >= step)])

        edges, counts = tally.counts(window)
        assert np.repeat(counts, np.diff(edges)).tolist() == [len(objects_at(step)) for step in range(200 - window)]
        for rows, start, end in tally.stretches(Bounds(2), window, 1):
            fullest = max(map(objects_at, range(start, end + 1 - window)), key=len)
            assert sorted(tally.objects[rows]) == sorted(fullest)
