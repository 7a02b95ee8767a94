"""Standing and setting off before a travelling camera, and companions among strangers."""

import numpy as np
import pytest
from pinhole import Thing, filmed, going, seconds_of

import pysentrack as pst
from pysentrack.tracklets import index_of

TOGETHER = "A person walked with another person"


def from_a_car(person, speed=4, seconds=6, **options):
    clip = filmed([person], seconds, height=1.4, tilt=0, travel=(0, speed), **{"noise": 0.01} | options)
    return clip.with_camera("moving")


def striding(start):
    """The shape of someone whose legs open and close from a given time."""
    return lambda time: (0.55 + 0.3 * (time > start) * abs(np.sin(1.8 * np.pi * (time - start))), 1.72)


def route(*points):
    """A person who is at each (seconds, metres right, metres ahead) in turn."""
    times, xs, zs = np.transpose(points)
    return Thing("person", lambda time: (np.interp(time, times, xs), np.interp(time, times, zs)))


def test_the_fields_leave_out_the_camera_s_travel():
    waits, crosses = (
        index_of(from_a_car(person, noise=0.005))
        for person in (going("person", 4, 40), going("person", 4, 40, -1.4)._replace(shape=striding(0)))
    )
    assert np.median(waits.column("sidestep")) == pytest.approx(0, abs=0.05)
    assert np.median(crosses.column("sidestep")) == pytest.approx(-1.4 / 1.72, abs=0.05)
    assert waits.column("nearing")[30] == pytest.approx(4 / 28, abs=0.03)
    assert np.median(waits.column("gait")) < 0.02 < 0.08 < np.median(crosses.column("gait"))


def test_the_fields_are_unknown_under_a_fixed_camera():
    index = index_of(filmed([going("person", -3, 15, 1.3)], 2))
    assert all(np.isnan(index.column(field)).all() for field in ("sidestep", "nearing", "gait"))


@pytest.mark.parametrize("speed", [0, 4])
@pytest.mark.parametrize("shape", [None, striding(3)], ids=["rigid box", "striding"])
def test_someone_waits_at_the_kerb_and_then_crosses(speed, shape):
    clip = from_a_car(route((3, 3, 16 + 5 * speed), (6, -1.2, 16 + 5 * speed))._replace(shape=shape), speed)
    (stood,), (started,) = (pst.search(clip, f"A person {verb}") for verb in ("stood", "started walking"))
    # A box that keeps its shape shows no gait, so the end of the standing is found up to a second late.
    assert (stood.start, stood.end) == pytest.approx((0, 3), abs=0.8 if shape else 1.2)
    assert (started.start + started.end) / 2 == pytest.approx(3, abs=0.8)


@pytest.mark.parametrize("speed", [0, 3, 7])
@pytest.mark.parametrize("pace", [0, -1.3])
def test_a_track_that_begins_and_ends_in_mid_picture_is_no_setting_off(speed, pace):
    clip = from_a_car(going("person", 3, 14 + 6 * speed, pace), speed)
    clip = clip.keeping(np.flatnonzero(np.abs(np.repeat(clip.times, np.diff(clip.offsets)) - 3) < 2))
    assert not pst.search(clip, "A person started walking")
    assert seconds_of(clip, "A person stood") == pytest.approx(0 if pace else 4, abs=1)


@pytest.mark.parametrize(("distance", "pace"), [(20, -1.4), (12, 1.4)])
def test_a_walk_along_the_road_before_a_camera_that_waits_is_no_standing(distance, pace):
    clips = [from_a_car(going("person", 3, distance, 0, pace), 0, seed=seed) for seed in range(4)]
    assert not any(pst.search(clip, "A person stood") for clip in clips)


def test_a_reason_under_a_fixed_camera_says_nothing_of_a_travelling_one():
    match = pst.track(filmed([going("person", 3, 25, -1.3)], 5), "A person started walking")
    assert "the person to be still" in match.reason


def street(*people, seconds=10):
    return filmed(people, seconds, height=12, tilt=35, noise=0.01)


def test_companions_are_found_once_among_strangers_who_draw_level():
    companions = [route((0, -6, z), (4, -1.6, z), (5, -1.6, z), (10, 3.9, z)) for z in (17, 18.1)]
    strangers = [going("person", -8.5, 19.3, 1.6), going("person", -3.5, 15.9, 0.6), going("person", 6, 15, -1.2)]
    (match,) = pst.search(street(*companions, *strangers), TOGETHER)
    assert match.end - match.start > 8
    assert all(one.track[0].box[0] == pytest.approx(340, abs=25) for one in match.participants)


def test_two_who_meet_walk_a_little_way_and_part_were_together():
    first = route((0, -2, 12.5), (4, -2, 17), (8, 2.5, 17), (12, 2.5, 12.5))
    second = route((0, -2, 22.5), (4, -2, 18.1), (8, 2.5, 18.1), (12, 2.5, 22.5))
    (match,) = pst.search(street(first, second, seconds=12), TOGETHER)
    assert (match.start, match.end) == pytest.approx((4, 8), abs=1.3)


def test_crowding_counts_the_other_people_nearby():
    places = [("person", 0), ("person", 1), ("person", 2), ("person", 9), ("bench", -1)]
    index = index_of(street(*(going(label, x, 17) for label, x in places), seconds=2))
    firsts = index.bounds[:-1]
    assert index.column("crowding")[firsts[np.argsort(index.column("x")[firsts])]].tolist() == [0, 2, 2, 2, 0]
