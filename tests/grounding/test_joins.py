"""Sentences of several clauses, long gaps and durations, and events that must be reported once."""

from functools import cache
from itertools import permutations

import numpy as np
import pytest
from boxes import clip_of, lift, middle, thing

import pysentrack as pst

ACTIONS = {"stood": 1.0, "walked leftwards": 1.0, "walked rightwards": 1.0, "ran": 0.6}
"""With the least seconds that each takes. Nobody does two at once."""


@cache
def lanes(seed):
    """Three people who never meet, each in a lane of their own."""
    random, people = np.random.default_rng(seed), []
    for y in (200, 440, 680):
        keys = [(random.integers(0, 30) / 10, 3000, y)]
        for _ in range(7):
            seconds, speed = random.integers(20, 40) / 10, random.choice([0, 0, -80, 80, -330, 330])
            keys.append((keys[-1][0] + seconds, keys[-1][1] + speed * seconds, y))
        people.append(thing("person", *np.add(keys, (0, 5000, 0))))
    return clip_of(*people, size=(16000, 720))


def lane(hit, participant=0):
    return hit.participants[participant].track[0].box[3]


def pairs_of_actions(seed):
    hits = {action: pst.search(lanes(seed), f"A person {action}") for action in ACTIONS}
    assert sum(map(bool, hits.values())) >= 3
    return [(first, second, hits[first], hits[second]) for first, second in permutations(ACTIONS, 2)]


@pytest.mark.parametrize("seed", range(5))
def test_then_pairs_each_action_with_the_same_person_s_next(seed):
    count = 0
    for first, second, earlier, later in pairs_of_actions(seed):
        expected = []
        for one in earlier:
            if after := [other for other in later if lane(other) == lane(one) and other.start > one.start]:
                expected.append((lane(one), one.start, after[0].end, min(one.confidence, after[0].confidence)))
        hits = pst.search(lanes(seed), f"A person {first} and then {second}")
        assert sorted((lane(hit), hit.start, hit.end, hit.confidence) for hit in hits) == sorted(expected)
        count += len(hits)
    assert count >= 10


@pytest.mark.parametrize("seed", range(5))
def test_then_with_another_person_needs_time_for_one_action_after_the_other(seed):
    count = 0
    for first, second, earlier, later in pairs_of_actions(seed):
        needed = ACTIONS[first] + ACTIONS[second] - 1e-6
        expected = {
            (lane(one), one.start)
            for one in earlier
            for other in later
            if lane(other) != lane(one) and other.end - one.start >= needed
        }
        hits = pst.search(lanes(seed), f"A person {first} and then another person {second}")
        assert sorted((lane(hit), hit.start) for hit in hits) == sorted(expected)
        assert all(lane(hit, 0) != lane(hit, 1) for hit in hits)
        count += len(hits)
    assert count >= 10


@pytest.mark.parametrize("seed", range(5))
def test_while_pairs_each_action_with_the_surest_that_it_overlaps(seed):
    count = 0
    for first, second, mains, others in pairs_of_actions(seed):
        expected = []
        for one in mains:
            meeting = [other for other in others if other.start <= one.end and one.start <= other.end]
            if confidences := [other.confidence for other in meeting if lane(other) != lane(one)]:
                expected.append((lane(one), one.start, one.end, min(one.confidence, max(confidences))))
        hits = pst.search(lanes(seed), f"A person {first} while another person {second}")
        assert sorted((lane(hit), hit.start, hit.end, hit.confidence) for hit in hits) == sorted(expected)
        count += len(hits)
    assert count >= 10


@pytest.mark.parametrize("offset", [2, 29.5, 58.7, 61, 247.3])
def test_ten_minutes_between_two_events(offset):
    down, end = offset + 601, offset + 605
    bag = (0, 340, 600), (offset, 340, 600), (offset + 1, 340, 530), (down, 340, 530), (down + 1, 340, 600)
    clip = clip_of(thing("person", (0, 300, 600), (end, 300, 600)), thing("backpack", *bag, (end, 340, 600)))
    (hit,) = pst.search(clip, "A person picked up a bag and then put it down")
    assert (hit.start, hit.end) == pytest.approx((offset, down + 1), abs=0.3)
    assert not pst.search(clip, "A person put down a bag and then picked it up")


@pytest.mark.parametrize("bridging", ["", "bridging 1s"])
def test_a_verb_that_lasts_ten_minutes(tmp_path, bridging):
    (lexicon := tmp_path / "own.lexicon").write_text(f'verb "waited" (a) during "still": still(a){{600s,}} {bridging}')

    def waiter(x, start, seconds):
        stop = start + 2 + seconds
        return thing("person", (start, x - 160, 600), (start + 2, x, 600), (stop, x, 600), (stop + 2, x + 160, 600))

    clip = clip_of(waiter(300, 0, 598), waiter(900, 35, 603))
    (hit,) = pst.search(clip, "A person waited", lexicon=lexicon)
    assert (hit.start, hit.end) == pytest.approx((37, 640), abs=0.5)
    assert middle(hit.participants[0].track[100]) == pytest.approx(900)


def standing(label, x, **more):
    return thing(label, (0, x, 600), (5, x, 600), **more)


@pytest.mark.parametrize("verb", ["stood", "is"])
def test_a_symmetric_state_is_reported_once(verb):
    clip = clip_of(*(standing("person", x) for x in (200, 275, 600, 900, 975)))
    hits = pst.search(clip, f"A person {verb} next to another person")
    pairs = [sorted(middle(one.track[0]) for one in hit.participants) for hit in hits]
    assert sorted(pairs) == [[200, 275], [900, 975]]


@pytest.mark.parametrize("x", [100, 430, 520, 1200])
@pytest.mark.parametrize("score", [0.5, 0.99])
def test_a_second_chair_erases_no_hit(x, score):
    sentence, things = (
        "The person to the left of the chair picked up the backpack",
        [*lift(500), standing("chair", 900)],
    )
    (alone,) = pst.search(clip_of(*things), sentence)
    (hit,) = pst.search(clip_of(*things, standing("chair", x, score=score)), sentence)
    assert (hit.start, hit.end) == (alone.start, alone.end)
    assert hit.confidence >= alone.confidence
    assert [middle(one.track[0]) > 500 for one in hit.participants if one.noun == "chair"] == [True]


def test_two_people_who_each_carry_something_meet():
    def carrier(label, start, stop, side):
        keys = np.array([(0, start, 600), (4, stop, 600), (7, stop, 600)])
        return thing("person", *keys), thing(label, *np.add(keys, (0, side, -60)))

    left, right = carrier("backpack", 250, 600, -35), carrier("suitcase", 1030, 680, 35)
    sentence = "A person carrying a bag met a person carrying a suitcase"
    (hit,) = pst.search(clip_of(*left, *right), sentence)
    assert hit.start == pytest.approx(4, abs=0.4)
    assert [middle(one.track[-1]) for one in hit.participants] == pytest.approx([600, 565, 680, 715])
    assert not pst.search(clip_of(left[0], *right), sentence.replace("bag", "backpack"))
    assert not pst.search(clip_of(*left, right[0]), sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "A person carried a bag and then carried a suitcase",
        "A person carried a bag while a suitcase moved",
        "A person carrying a suitcase walked while a person carried a bag",
        "A person near a bag carried a suitcase",
    ],
)
def test_a_new_noun_is_a_new_object_unless_it_is_definite(sentence):
    keys = np.array([(0, 200, 600), (3, 500, 600), (6, 500, 600), (9, 800, 600)])
    one = thing("person", *keys), thing("suitcase", *np.add(keys, (0, 35, -60)))
    assert not pst.search(clip_of(*one), sentence)
    assert pst.search(clip_of(*one, thing("backpack", *np.add(keys, (0, -45, -60)))), sentence)
    assert pst.search(clip_of(*one), "A person carried a suitcase and then carried the bag")
