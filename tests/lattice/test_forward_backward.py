import numpy as np
import pytest
from hypothesis import given
from lattices import (
    AROUND_VECTOR_WIDTHS,
    TINY,
    enumerated_posteriors,
    flat_posteriors,
    random_lattice,
    reversed_in_time,
    tied,
)

from benchmarks import peers, workloads
from pysentrack.lattice import Lattice, Tracker, Word, forward_backward, forward_backward_batch, viterbi


def solve(lattice, threads=1, **options):
    return forward_backward(lattice.trackers, lattice.words, threads, terms=lattice.terms, **options)


def assert_close(found, expected, tolerance=1e-9):
    assert found.log_score == pytest.approx(expected.log_score, rel=tolerance, abs=tolerance)
    for tables, others in zip(found[1:], expected[1:], strict=True):
        for table, other in zip(tables, others, strict=True):
            np.testing.assert_allclose(table, other, rtol=0, atol=tolerance, strict=True)


@given(TINY)
def test_counts_equal_enumeration(kernel, lattice):
    assert_close(solve(lattice, kernel=kernel), enumerated_posteriors(lattice))


@given(AROUND_VECTOR_WIDTHS)
def test_forward_equals_backward(kernel, lattice):
    forward, backward = solve(lattice, kernel=kernel), solve(reversed_in_time(lattice), kernel=kernel)
    mirrored = backward._replace(
        states=[table[::-1] for table in backward.states],
        transitions=[table.T for table in backward.transitions],
        outputs=[table[::-1] for table in backward.outputs],
        detections=[table[::-1] for table in backward.detections],
        terms=[table[::-1] for table in backward.terms],
    )
    assert_close(forward, mirrored, 1e-8)
    assert forward.log_score >= viterbi(*lattice[:2], terms=lattice.terms).score - 1e-6


@pytest.mark.parametrize("spread", [1, 500], ids=["scaled", "in logs"])
@pytest.mark.parametrize(
    ("frames", "boxes", "states", "left_to_right"),
    [
        (4, [5, 6], [3, 3], True),
        (3, [7, 3], [2, 2, 2], True),
        (3, [12], [4, 2, 3], False),
        (3, [3, 2], [3, 2, 7], True),
        (5, [2], [3, 13], False),
        (110, [1], [11], False),
        (60, [1], [70], True),
    ],
    ids=["joined", "three joined", "too dense to join", "word last", "dense word last", "plain", "plain and sparse"],
)
def test_counts_equal_those_of_the_flat_lattice(kernel, frames, boxes, states, left_to_right, spread):
    lattice = tied(0, frames, boxes, states, spread=spread, left_to_right=left_to_right)
    assert_close(solve(lattice, kernel=kernel), flat_posteriors(lattice), 1e-8)


LARGE = [([12, 12, 12], [3, 3]), ([7, 5, 9], [4, 3, 3]), ([33, 17], [5, 4]), ([3, 3, 3], [7, 6, 10]), ([16, 8], [70])]


@pytest.mark.parametrize(("boxes", "states"), LARGE)
def test_single_precision_is_good_to_a_millionth(kernel, boxes, states):
    lattice = tied(1, 9, boxes, states)
    single, double = solve(lattice, kernel=kernel), solve(lattice, kernel=kernel, precision="double")
    assert single.log_score != double.log_score
    assert_close(single, double, 2e-6)
    assert_close(solve(lattice, 2, kernel=kernel), single, tolerance=0)


@pytest.mark.parametrize("spread", [2, 4, 6, 9, 14, 30])
def test_single_precision_gives_way_before_underflow_matters(spread):
    lattice = tied(2, 30, [12, 9, 10], [3, 4], spread=spread)
    assert_close(solve(lattice), solve(lattice, precision="double"), 5e-6)


@pytest.mark.parametrize("dip", [30, 60, 90, 120, 400])
def test_a_large_lattice_keeps_a_path_that_dips_far_below_the_best(dip):
    """The first tracker's boxes never swap, and its second box loses `dip` and later wins it back."""
    (_, *others), words, _ = tied(3, 12, [2, 24, 24], [3, 3])
    gains = np.repeat([-dip / 6, dip / 6], 6)
    lattice = Lattice([*two_lanes(gains).trackers, *others], words)
    found = solve(lattice)
    assert found.detections[0][:, 1].min() > 1e-4
    assert_close(found, solve(lattice, precision="double"), 5e-6)


def test_a_dead_end_has_no_probability_in_single_precision_either():
    trackers, (word, other), _ = tied(4, 20, [12, 12, 12], [3, 3])
    found = solve(Lattice(trackers, [word._replace(final=np.array([0, 0, -np.inf])), other]))
    assert not found.states[0][:, 2].any()
    assert not found.transitions[0][:, 2].any()


def test_the_callers_arithmetic_is_left_as_it_was():
    solve(tied(5, 3, [24, 24, 24], [3, 3]), 2)
    assert np.float64(1e-300) / 1e10 > 0


@pytest.mark.parametrize("participants", [3, 4])
def test_the_learning_workload_agrees_with_numpy_on_any_thread_count(kernel, participants):
    lattice = workloads.learning(np.random.default_rng(2), participants, frames=8)
    log_score, states = peers.numpy_forward_backward(lattice)
    found = solve(lattice, kernel=kernel)
    assert_close(found, found._replace(log_score=log_score, states=states), 1e-6)
    double = solve(lattice, kernel=kernel, precision="double")
    assert_close(double, double._replace(log_score=log_score, states=states))
    assert_close(solve(lattice, 3, kernel=kernel), found, tolerance=0)


def test_three_hundred_boxes(kernel):
    lattice = random_lattice(1, 2, [300], [], forbidden=0.2)
    assert_close(solve(lattice, kernel=kernel), enumerated_posteriors(lattice))


def two_lanes(gains):
    """Two boxes that never swap. The second scores `gains` more than the first."""
    stay = np.broadcast_to(np.where(np.eye(2), 0, -np.inf), (len(gains) - 1, 2, 2))
    return Lattice([Tracker(np.column_stack([np.zeros(len(gains)), gains]), stay)])


@pytest.mark.parametrize(
    "gains",
    [
        [-2000, 0, 2000],
        [-10] * 100 + [10] * 100,
        [-10] * 100 + [10] * 200 + [-10] * 100,
        [-900] + [6] * 300 + [-900],
        [-300, 300] * 5,
    ],
    ids=["sudden", "gradual", "lost to both passes", "lost at both ends", "swinging"],
)
def test_a_path_that_scaled_sums_would_flush_still_counts(kernel, gains):
    found = solve(two_lanes(gains), kernel=kernel)
    assert found.log_score == pytest.approx(np.log(2), rel=0, abs=1e-9)
    np.testing.assert_allclose(found.detections[0], 0.5, rtol=0, atol=1e-9)


def test_the_only_survivor_lies_far_below_the_best():
    lattice = two_lanes([-5000, 0, 0])
    lattice.trackers[0].detection[2, 0] = -np.inf
    found = solve(lattice)
    assert (found.log_score, found.detections[0].tolist()) == (-5000, [[0, 1]] * 3)


def test_what_cannot_happen_has_no_probability_at_all():
    """State 1 is a dead end, which the forward pass alone would not know."""
    transition = np.array([[0, 0], [-np.inf, 0]])
    word = Word((0,), np.array([0, -np.inf]), transition, np.array([0, -np.inf]), np.zeros((5, 2, 2)))
    found = solve(Lattice(two_lanes([0] * 5).trackers, [word]))
    assert found.states[0].tolist() == [[1, 0]] * 5
    assert found.transitions[0].tolist() == [[4, 0], [0, 0]]


def test_little_memory_gives_the_same_counts():
    lattice = workloads.learning(np.random.default_rng(0), frames=60)
    assert_close(solve(lattice, memory_mb=3.5), solve(lattice), tolerance=0)


def test_a_batch_equals_its_lattices_one_by_one():
    batch = [random_lattice(seed, 6, [4, 5], [3, 2], forbidden=0.15) for seed in range(9)]
    for found, lattice in zip(forward_backward_batch(batch, 2), batch, strict=True):
        assert_close(found, solve(lattice), tolerance=0)
