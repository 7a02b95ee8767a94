from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from pysentrack.translation.crf import BeliefPropagation, Crf

SIZES = (2, 4, 3, 3)
TREES = {"chain": [(0, 1), (1, 2), (2, 3)], "star": [(0, 2), (1, 2), (2, 3)], "forest": [(0, 3)], "none": []}


def graphs(pairs, seed, strength=2):
    random = np.random.default_rng(seed)
    unaries = [random.normal(size=(6, size)) for size in SIZES]
    edges = {(a, b): strength * random.normal(size=(SIZES[a], SIZES[b])) for a, b in pairs}
    states = np.array(list(product(*map(range, SIZES))))
    scores = sum(own[:, states[:, node]] for node, own in enumerate(unaries))
    scores += sum(own[states[:, a], states[:, b]] for (a, b), own in edges.items())
    marginals = [softmax(scores, axis=1) @ np.eye(size)[states[:, node]] for node, size in enumerate(SIZES)]
    return unaries, edges, states, scores, marginals


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("tree", TREES)
def test_belief_propagation_is_exact_on_a_tree(tree, seed):
    unaries, edges, states, scores, marginals = graphs(TREES[tree], seed)
    beliefs = BeliefPropagation(unaries, edges)
    assert np.hstack(beliefs.marginals()) == pytest.approx(np.hstack(marginals), abs=1e-6)
    assert beliefs.bethe()[0] == pytest.approx(logsumexp(scores, axis=1).sum())
    assert BeliefPropagation(unaries, edges, maximise=True).best().tolist() == states[scores.argmax(axis=1)].tolist()


def test_it_comes_close_where_loops_are_weak():
    unaries, edges, _, _, marginals = graphs(list(combinations(range(4), 2)), 0, strength=0.3)
    assert np.hstack(BeliefPropagation(unaries, edges).marginals()) == pytest.approx(np.hstack(marginals), abs=0.01)


def test_the_crf_gets_all_slots_right_more_often_than_separate_classifiers():
    random = np.random.default_rng(0)
    usual = random.integers(0, 5, (8, 4))
    states = usual[random.integers(0, 8, 500)]
    scores = np.eye(5)[states].reshape(500, 20) + random.normal(0, 0.6, (500, 20))
    joint = Crf.learn(scores[:200], states[:200], [0, 5, 10, 15, 20]).decode(scores[200:])
    separate = scores[200:].reshape(300, 4, 5).argmax(axis=2)
    assert (joint == states[200:]).all(axis=1).mean() > (separate == states[200:]).all(axis=1).mean() + 0.3
