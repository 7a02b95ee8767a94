"""The figures on simulated clips must not drop. The seed is not among those that the words were tuned on."""

import numpy as np
import pytest

import pysentrack as pst
from pysentrack.experiments import generation, inference
from pysentrack.experiments.marking import depicts
from pysentrack.experiments.systems import EQUATION_4, EQUATION_10, EVERYDAY
from pysentrack.simulation import second_corpus
from pysentrack.simulation.ambiguities import ambiguous_corpus
from pysentrack.simulation.first_corpus import SENTENCES, first_corpus
from pysentrack.simulation.truth import Verdict


@pytest.fixture(scope="module")
def takes():
    return first_corpus(94, seed=1000)


def test_minimal_pairs_are_tracked(takes):
    pairs, _ = inference.minimal_pairs(EVERYDAY, takes)
    assert pairs >= 0.95


def test_minimal_pairs_need_joint_tracking(takes):
    (_, joint), (_, pipeline) = (inference.minimal_pairs(system, takes[:24]) for system in (EQUATION_10, EQUATION_4))
    assert joint > 2 * pipeline


def test_the_clip_chooses_the_reading():
    corpus = ambiguous_corpus(48, seed=1000)
    true = [[take.judge.verdict(one) == Verdict.TRUE for one in pst.parse(take.about[0])] for take in corpus]
    assert {tuple(one[:2]) for one in true} == {(True, False), (False, True)}
    assert inference.right_readings(corpus) >= 0.9


def test_descriptions_are_true_and_name_the_events(takes):
    true, named = generation.every_event(takes, 1)
    assert true >= 0.95
    assert named >= 0.9


def test_false_sentences_do_not_hold(takes):
    figures = generation.ranking(EVERYDAY, takes[:36])
    assert figures[generation.FALSE_HELD] <= 0.02
    assert figures["F1"] >= 0.95


@pytest.mark.parametrize(
    ("strengths", "count", "chance"),
    [([9, 1, 1, 1], 1, 1), ([1, 9, 1, 1], 1, 0), ([1, 1, 1, 1], 1, 1 / 4), ([1, 9, 1, 1], 3, 2 / 3)],
)
def test_a_tie_gives_the_first_sentence_no_advantage(strengths, count, chance):
    is_true = np.array([True, False, False, False])
    assert generation.true_among_best(np.array(strengths), is_true, count) == pytest.approx(chance)


def test_a_true_sentence_on_the_wrong_actors_is_marked_wrong(takes):
    take = takes[2]
    left, right = take.about
    match = pst.track(take.clip, left)
    assert [depicts(take, match, pst.parse(sentence)[0]) for sentence in (left, right)] == [True, False]


def test_the_first_corpus_shows_what_it_was_staged_to(takes):
    assert len(set(SENTENCES)) == 21
    assert {take.judge.verdict(*pst.parse(one)) for take in takes for one in take.about} == {Verdict.TRUE}
    assert takes[6].judge.verdict(*pst.parse("The person carried an object.")) == Verdict.FALSE
    assert len({take.footage.fps for take in takes}) > 3


def test_a_corpus_follows_its_seed():
    first, again, other = (second_corpus.second_corpus(1, seed)[0].clip.boxes.tobytes() for seed in (1, 1, 2))
    assert first == again != other
