"""The words of place, manner, posture, relation, contact and traffic, on simulated scenes in perspective."""

import pytest
import staged
from staged_more import SCENES

import pysentrack as pst

CONDITIONS = {"clean": (25, 0, 0), "noisy": (25, 0.02, 0.1), "noisy at 10 fps": (10, 0.015, 0.05)}


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("name", SCENES)
def test_true_sentences_hold_and_false_ones_do_not(name, condition):
    bodies, true, false = SCENES[name]
    clip = staged.filmed(bodies, *CONDITIONS[condition])
    assert [sentence for sentence in true + false if pst.search(clip, sentence)] == true
