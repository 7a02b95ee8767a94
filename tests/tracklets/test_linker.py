"""The linker, judged against who each box really shows."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from boxes import clip_from, rows_of, thing
from grounding.random_scenes import crowd

import pysentrack as pst
from pysentrack import _core
from pysentrack.tracklets.index import index_of
from pysentrack.tracklets.linking import Linker, link


def clip_with_truth(*things, fps=10, missed=0.0, jitter=0.0, seed=0):
    """Each box's id is the number of its thing. The linker does not read it."""
    random = np.random.default_rng(seed)
    numbered = [
        (number, row)
        for number, one in enumerate(things)
        for row in rows_of(one, fps=fps, jitter=jitter, seed=[seed, number])
        if random.random() >= missed
    ]
    ids, rows = zip(*numbered, strict=True)
    return clip_from(rows, fps, ids=ids, frames=range(max(row[0] for row in rows)))


def things_of_tracklets(clip):
    tracklets = index_of(clip).tracklets
    return sorted(
        sorted(set(clip.ids[tracklets.rows[first:stop]].tolist())) for first, stop in pairwise(tracklets.bounds)
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("fps", [10, 30])
def test_it_follows_steady_walkers_through_misses_and_jitter(seed, fps):
    random = np.random.default_rng(seed)
    ends = [random.permutation([random.uniform(100, 300), random.uniform(900, 1180)]) for _ in range(5)]
    walkers = [thing("person", (0, a, 250 + 100 * row), (10, b, 250 + 100 * row)) for row, (a, b) in enumerate(ends)]
    clip = clip_with_truth(*walkers, fps=fps, missed=0.2, jitter=2, seed=seed)
    assert things_of_tracklets(clip) == [[0], [1], [2], [3], [4]]
    assert len(index_of(clip).tracklets.rows) >= 0.98 * len(clip.ids)


def test_it_bridges_a_second_in_which_a_walker_is_hidden():
    rows = [row for row in rows_of(thing("person", (0, 200, 600), (8, 900, 600))) if not 35 <= row[0] < 45]
    assert index_of(clip_from(rows, frames=range(81))).counts.tolist() == [81]


@pytest.mark.parametrize("pause", [0.5, 1, 3])
@pytest.mark.parametrize("fps", [10, 25])
@pytest.mark.parametrize(("inside", "outside"), [(300, -20), (980, 1300)])
def test_someone_who_leaves_is_not_someone_who_then_enters_there(pause, fps, inside, outside):
    leaving = thing("person", (0, inside, 600), (3, outside, 600))
    entering = thing("person", (3 + pause, outside, 600), (6 + pause, inside, 600))
    clip = clip_with_truth(leaving, entering, fps=fps)
    clip = replace(clip, boxes=clip.boxes.clip(0, 1280))
    assert things_of_tracklets(clip) == [[0], [1]]
    assert not any(pst.search(clip, "A person exited and then entered", partial=True))
    assert pst.search(clip, "A person exited and then another person entered")


@pytest.mark.parametrize("seed", range(6))
def test_it_cuts_at_a_change_of_shot(seed):
    """Each person of the second shot is close enough to one of the first to be taken for them."""
    random, places = np.random.default_rng(seed), np.array([200, 500, 800, 1100])
    moved = places + random.choice([-1, 1], 4) * random.uniform(20, 45, 4)
    first = [thing("person", (0, x - 60, 600), (3, x, 600)) for x in places]
    second = [thing("person", (3.04, x, 590), (6, x + 30, 590)) for x in moved]
    clip = clip_with_truth(*first, *second, fps=25, jitter=0.5, seed=seed)
    index = index_of(clip)
    assert index.tracklets.shot_frames.tolist() == [76]
    assert things_of_tracklets(clip) == [[number] for number in range(8)]
    assert not len(index.graph.samples)


@pytest.mark.parametrize(("label", "score"), [("person", 0.5), ("person", 0.9), ("dog", 0.4)])
def test_duplicates_are_one_tracklet(label, score):
    keys = (0, 200, 600), (6, 700, 600)
    clip = clip_with_truth(thing("person", *keys), thing(label, *keys, size=(61, 168), score=score), jitter=0.3)
    assert index_of(clip).counts.tolist() == [61]
    assert len(pst.search(clip, "A person walked")) == 1


def test_two_people_who_overlap_are_not_duplicates():
    walkers = (thing("person", (0, 200 + ahead, 600), (6, 700 + ahead, 600)) for ahead in (0, 25))
    assert things_of_tracklets(clip_with_truth(*walkers, jitter=0.5)) == [[0], [1]]


@pytest.mark.parametrize("threads", [1, 3])
def test_pieces_and_threads_change_no_link(threads):
    clip, options = crowd(1, 30, 25), _core.Options()
    options.threads = 1
    whole = link(clip, options)
    options.threads = threads
    linker = Linker(clip.size, options)
    for start, stop in pairwise([-1, 0.05, 0.15, 0.16, *np.sort(np.random.default_rng(threads).uniform(1, 8, 9)), 99]):
        linker.update(clip.between(start, stop))
        assert len(linker.links().numbers) == len(clip.between(0, stop).scores)
    assert (whole.numbers < 0).any(), "no duplicates"
    for found, expected in zip(linker.links(), whole, strict=True):
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(("fps", "speed"), [(1, 200), (2, 500)])
def test_a_fast_car_is_followed_at_a_low_frame_rate(fps, speed):
    frames = np.arange(1600 * fps // speed)
    boxes = np.array([100, 540, 220, 600]) + np.outer(frames * speed / fps, [1, 0, 1, 0])
    clip = pst.Clip.from_rows(
        frames, ["car"] * len(frames), np.full(len(frames), 0.9), boxes, fps=fps, size=(1920, 1080)
    )
    assert np.diff(index_of(clip).tracklets.bounds).tolist() == [len(frames)]
