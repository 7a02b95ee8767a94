"""Accuracy on real footage, which must not drop. The events are model-labelled."""

import pytest

import pysentrack as pst
from benchmarks import caviar, descriptions, events, footage

pytestmark = pytest.mark.usefixtures("data")


def test_stored_detections():
    score = events.score(pixels=False)
    assert score.events >= 30
    assert (score.missed, score.held, score.extra) == ([], [], [])


def test_descriptions():
    score = descriptions.score(pixels=False)
    assert len(score.missed) <= 0.1 * score.events
    assert score.asserted == []


@pytest.mark.detector
@pytest.mark.usefixtures("data", "default_model")
@pytest.mark.parametrize("name", ["two-bottles", "cars"])
def test_from_pixels_with_the_default_detector(name):
    clip = footage.clip(name, pixels=True)
    own = {sentence: labelled for (other, sentence), labelled in footage.labelled().items() if other == name}
    assert len(own) >= 3
    for sentence, labelled in own.items():
        match = pst.track(clip, sentence)
        assert any(event.is_met_by(match) for event in labelled) if labelled else not match, sentence


@pytest.mark.parametrize(("situation", "least"), [("moving", 0.75), ("interacting", 0.8)])
def test_caviar(situation, least):
    assert caviar.frame_scores(situation, caviar.lobby())[2] >= least


def test_caviar_bags_left():
    """Two of the six labels mark a bag being picked up."""
    assert caviar.event_scores("leaving object") == (4, 6, 0)
