import numpy as np
import pytest
from hypothesis import given
from lattices import AROUND_VECTOR_WIDTHS, TINY, best_score, chained, path_scores, random_lattice

from benchmarks import peers, workloads
from pysentrack.lattice import Lattice, Tracker, Word, kernels, viterbi, viterbi_batch

METHODS = ("dense", "pruned", "automatic")


def solve(lattice, threads=1, **options):
    path = viterbi(lattice.trackers, lattice.words, threads, terms=lattice.terms, **options)
    if path.score > -np.inf:
        assert path_scores(lattice, path.detections, path.states) == pytest.approx(path.score, rel=1e-12, abs=1e-9)
    else:
        assert (path.detections == -1).all()
        assert (path.states == -1).all()
    return path


def same(first, second):
    return all(np.array_equal(one, other) for one, other in zip(first, second, strict=True))


@given(TINY)
def test_the_score_is_the_best_of_every_path(kernel, lattice):
    expected = best_score(lattice)
    for method in METHODS:
        assert solve(lattice, method=method, kernel=kernel).score == pytest.approx(expected, rel=0, abs=1e-4)


@given(AROUND_VECTOR_WIDTHS)
def test_pruned_equals_unpruned(kernel, lattice):
    dense, pruned = (solve(lattice, method=method, kernel=kernel) for method in ("dense", "pruned"))
    assert pruned.optimal
    assert pruned.score == pytest.approx(dense.score, rel=0, abs=1e-4)


@pytest.mark.parametrize(
    "make",
    [
        lambda random: workloads.learning(random, frames=20),
        lambda random: workloads.learning(random, participants=4, frames=4),
        lambda random: workloads.long_sentence(random, frames=12),
        lambda random: workloads.crowd(random, frames=9, boxes=17),
    ],
    ids=["learning", "learning with four", "long sentence", "crowd"],
)
def test_large_lattices_agree_with_numpy_on_every_kernel_and_thread_count(make):
    lattice = make(np.random.default_rng(5))
    expected = peers.numpy_viterbi(lattice)
    assert expected > -np.inf
    for method in METHODS:
        paths = [solve(lattice, threads, method=method, kernel=kernel) for kernel in kernels() for threads in (1, 2, 5)]
        assert paths[0].score == pytest.approx(expected, rel=0, abs=1e-4)
        assert all(same(path, paths[0]) for path in paths)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("ties", [False, True])
def test_three_hundred_boxes(kernel, method, ties):
    lattice = random_lattice(3, 5, [300], [], forbidden=0.1, ties=ties)
    lattice.trackers[0].detection[2, :260] = -np.inf
    path = solve(lattice, method=method, kernel=kernel)
    assert path.detections[0, 2] >= 260
    assert path.score == pytest.approx(peers.numpy_viterbi(lattice), rel=0, abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("depth", [1e3, 1e9, 1e12])
def test_the_only_survivors_lie_far_below_the_best(method, depth):
    """Box 0 leads by far and then dies. The others differ by less than single precision sees at that depth."""
    detection = np.zeros((6, 4))
    detection[0, 1:] = -depth
    detection[1:, 2] = 0.002
    detection[-1, 0] = -np.inf
    stay = np.broadcast_to(np.where(np.eye(4), 0, -np.inf), (5, 4, 4))
    path = solve(Lattice([Tracker(detection, stay)]), method=method)
    assert path.detections.tolist() == [[2] * 6]


@pytest.mark.parametrize("method", METHODS)
def test_a_huge_cost_is_not_a_ban(method):
    detection = np.array([[0, -1e300], [-np.inf, 0]])
    path = solve(Lattice([Tracker(detection, np.where(np.eye(2), 0, -np.inf)[None])]), method=method)
    assert (path.score, path.detections.tolist()) == (-1e300, [[1, 1]])


def test_a_weak_box_that_fits_the_word_beats_a_strong_one():
    tracker = Tracker(np.log([[0.9, 0.2]] * 3), np.zeros((2, 2, 2)))
    word = Word((0,), [0], [[0]], [0], np.broadcast_to([-np.inf, 0], (3, 1, 2)))
    assert viterbi([tracker], []).detections.tolist() == [[0, 0, 0]]
    assert viterbi([tracker], [word]).detections.tolist() == [[1, 1, 1]]


def test_a_tracker_with_no_boxes_has_no_path():
    assert solve(random_lattice(0, 3, [2, 0], [2])).score == -np.inf


@pytest.mark.parametrize(
    ("lattice", "method", "memory_mb"),
    [
        (workloads.learning(np.random.default_rng(0), frames=100), "dense", 2.5),
        (workloads.long_sentence(np.random.default_rng(0), frames=400), "pruned", 3),
    ],
)
def test_little_memory_gives_the_same_path(lattice, method, memory_mb):
    assert same(solve(lattice, method=method, memory_mb=memory_mb), solve(lattice, method=method))


def test_a_beam_says_whether_it_found_the_optimum():
    lattice = chained(1, 30, 6, 4)
    exact, narrow, wide = solve(lattice), solve(lattice, beam=1), solve(lattice, beam=6**4)
    assert narrow.score < exact.score
    assert not narrow.optimal
    assert wide.optimal
    assert wide.score == pytest.approx(exact.score, rel=0, abs=1e-6)


@given(AROUND_VECTOR_WIDTHS)
def test_a_beam_never_claims_too_much(lattice):
    path, best = solve(lattice, beam=3), solve(lattice, method="dense").score
    assert path.score <= best + 1e-4
    assert not path.optimal or path.score == pytest.approx(best, rel=0, abs=1e-4)


def test_six_participants_among_twenty_boxes_need_little_memory():
    lattice = workloads.six_participants(np.random.default_rng(0))
    path = solve(lattice, memory_mb=100)
    planted = viterbi(
        [Tracker(one.detection[:, :1], one.coherence[:, :1, :1]) for one in lattice.trackers],
        [one._replace(output=one.output[(..., *[slice(1)] * len(one.args))]) for one in lattice.words],
    )
    assert path.optimal
    assert path.score >= planted.score > -np.inf


def test_a_lattice_of_nothing_but_ties_is_no_harder():
    trackers, words, _ = chained(0, 20, 30, 8)
    flat = Lattice(
        [Tracker(0 * one.detection - 0.1, 0 * one.coherence - 0.3) for one in trackers],
        [one._replace(output=0 * one.output - 0.7) for one in words],
    )
    assert solve(flat, memory_mb=50).score == pytest.approx(-(8 * 20 * 0.1 + 8 * 19 * 0.3 + 7 * 20 * 0.7))


@pytest.mark.parametrize("threads", [1, 2, 30])
def test_a_batch_equals_its_lattices_one_by_one(threads):
    batch = [random_lattice(seed, 6, [4, 5], [3, 2], forbidden=0.15, terms=1) for seed in range(12)]
    paths = viterbi_batch(batch, threads)
    assert all(same(path, solve(lattice)) for path, lattice in zip(paths, batch, strict=True))
    assert viterbi_batch([], threads) == []
