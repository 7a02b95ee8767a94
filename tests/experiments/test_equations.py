"""Equations 4, 5 and 10 of Yu et al. (2015), on cases worked out by hand and against trying every path."""

from itertools import product
from math import exp, inf, log

import numpy as np
import pytest
from boxes import middle
from lattices import path_scores, random_lattice

from pysentrack import Clip
from pysentrack.experiments.equations import equation_4, equation_5, equation_10, match_by
from pysentrack.lattice import Lattice, Tracker, Word

EQUATIONS = equation_4, equation_5, equation_10
WALK = [100, 100, 200, 300, 400, 500, 500]
"""A person's x in each frame: at rest far from the chair, walking for four frames, and at rest close to it."""
STILL = [900] * len(WALK)
CHAIR_SCORE = 0.8


def test_the_three_equations_give_three_answers():
    # Over two frames, box 0 has f = -1 and h = -5, and box 1 has f = -2 and h = -1. Staying has g = -1, jumping -9.
    tracker = Tracker([[-1, -2]] * 2, [[[-1, -9], [-9, -1]]])
    word = Word([0], [0], [[-0.5]], [0], [[[-5, -1]]] * 2)
    paths = [equation(Lattice([tracker], [word])) for equation in EQUATIONS]
    assert [path.score for path in paths] == [-10.5, -3 - 10.5, -5 - 2.5]
    assert [path.detections.tolist() for path in paths] == [[[0, 0]], [[0, 0]], [[1, 1]]]


def every_sequence(sizes, frames):
    """(len(sizes), sequences, frames) every way to choose one of each size in each frame."""
    return np.array(list(product(product(*map(range, sizes)), repeat=frames))).transpose(2, 0, 1)


@pytest.mark.parametrize("forbidden", [0, 0.15])
@pytest.mark.parametrize("seed", range(10))
def test_each_equation_equals_its_brute_force_value(seed, forbidden):
    frames, boxes, states = 3, (3, 2), (2, 2)
    lattice = random_lattice(seed, frames, boxes, states, forbidden=forbidden, terms=1)
    tracks, sequences = every_sequence(boxes, frames), every_sequence(states, frames)
    tracking = path_scores(Lattice(lattice.trackers), tracks, sequences[:0])
    unscored = lattice._replace(trackers=[Tracker(*map(np.zeros_like, tracker)) for tracker in lattice.trackers])
    words = path_scores(unscored, *np.broadcast_arrays(tracks[:, :, None], sequences[:, None])).max(axis=1)
    best = tracking.argmax()
    expected = words[best], tracking[best] + words[best], (tracking + words).max()
    assert [equation(lattice).score for equation in EQUATIONS] == pytest.approx(expected)


def approaches(*people):
    """Each equation's match in a clip of a chair and some people. A person is a score and an x for each frame."""
    rows = [
        (frame, label, score, (x - 20, 200, x + 20, 300), (flow * (flow < 1000), 0))
        for label, score, xs in [("chair", CHAIR_SCORE, [600] * len(WALK)), *(("person", *one) for one in people)]
        for frame, (x, flow) in enumerate(zip(xs, np.diff(xs, append=xs[-1]), strict=True))
    ]
    *columns, flow = zip(*rows, strict=True)
    clip = Clip.from_rows(*columns, fps=6, flow=flow)
    return [match_by(equation, clip, "The person approached the chair.", "paper") for equation in EQUATIONS]


def tracks_score(score):
    """Equation 1 for a person and the chair. Each box lands where its flow said, so g is the log of sigmoid(2)."""
    return len(WALK) * log(score * CHAIR_SCORE) + 2 * (len(WALK) - 1) * -log(1 + exp(-2))


@pytest.mark.parametrize("score", [0.9, 0.1])
def test_only_equation_4_cannot_tell_a_faint_walker_from_a_clear_one(score):
    matches = approaches((score, WALK))
    assert all(matches)
    assert [match.score for match in matches] == pytest.approx([0, tracks_score(score), tracks_score(score)])


def test_only_equation_10_passes_over_a_clearer_bystander():
    *pipelines, joint = approaches((0.4, WALK), (0.9, STILL))
    assert [(match.holds, match.score) for match in pipelines] == [(False, -inf)] * 2
    assert joint.score == pytest.approx(tracks_score(0.4))
    assert [middle(point) for point in joint.participants[0].track] == WALK


def test_the_best_track_is_coherent_and_not_the_clearest_box_of_each_frame():
    # These clear boxes are each 1,000 pixels from where their flow said, since `approaches` gives a leap no flow.
    for match in approaches((0.6, WALK), (0.99, range(2000, 9000, 1000))):
        assert [middle(point) for point in match.participants[0].track] == WALK
