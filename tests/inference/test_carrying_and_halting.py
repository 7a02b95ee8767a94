"""A bag that starts and stops with whoever carries it is neither picked up nor put down."""

import numpy as np
import pytest
from manoeuvres import FPS, filmed, seen

import pysentrack as pst
from pysentrack.simulation import CLEAN, Footage, Noise, Script, detect

TIMES = np.arange(12 * FPS) / FPS


def starts_of(verb, clip):
    return [hit.start for hit in pst.search(clip, f"A person {verb} a backpack")]


def walk_with_a_bag(heading, lifts, seed):
    """A person stands, walks from 4 s to 8 s, and stands again. `lifts` are the bag's metres above the ground."""
    places = 14j + np.interp(TIMES, [4, 8], [-2.4, 2.4]) * np.exp(1j * np.radians(heading))
    frames, labels, boxes = seen("backpack", places + 0.25, 0.35, 0.45)
    boxes[:, 1::2] -= (lifts * 1200 / places.imag)[:, None]
    return filmed(seen("person", places, 0.6, 1.7), (frames, labels, boxes), seed=seed)


@pytest.mark.parametrize("heading", range(0, 360, 45))
def test_setting_off_and_halting_with_a_bag_in_hand(heading):
    clip = walk_with_a_bag(heading, np.full(len(TIMES), 0.5), seed=heading)
    assert (starts_of("picked up", clip), starts_of("put down", clip)) == ([], [])


@pytest.mark.parametrize("heading", range(0, 360, 90))
def test_lifting_a_bag_just_before_a_walk_and_lowering_it_just_after(heading):
    clip = walk_with_a_bag(heading, np.interp(TIMES, [3, 4, 8, 9], [0, 0.5, 0.5, 0]), seed=heading)
    assert starts_of("picked up", clip) == pytest.approx([3], abs=0.7)
    assert [hit.end for hit in pst.search(clip, "A person put down a backpack")] == pytest.approx([9], abs=0.7)


@pytest.mark.parametrize("noise", [CLEAN, Noise()], ids=["clean", "noisy"])
@pytest.mark.parametrize(("goal", "depth"), [(8, 0), (1, 0), (7, 2)])
def test_a_bag_is_picked_up_once_and_never_put_down(goal, depth, noise):
    script = Script(width=10)
    script.add("person", 3).pick_up(script.add("backpack", 4)).wait(2).walk_to(goal, depth=depth).wait(2)
    clip = detect(Footage(script.scene()), noise)
    assert starts_of("picked up", clip) == pytest.approx([1.4], abs=0.7)
    assert starts_of("put down", clip) == []
