"""The words of place, manner, posture, relation, contact and traffic, on simulated scenes in perspective."""

from itertools import product

import pytest
import staged
from staged_more import FAST_BALLS, SCENES

import pysentrack as pst

CONDITIONS = {"clean": (25, 0, 0), "noisy": (25, 0.02, 0.1), "noisy at 10 fps": (10, 0.015, 0.05)}


@pytest.mark.parametrize(
    ("name", "condition"),
    [case for case in product(SCENES, CONDITIONS) if case[0] not in FAST_BALLS or case[1] != "noisy at 10 fps"],
)
def test_true_sentences_hold_and_false_ones_do_not(name, condition):
    bodies, true, false = SCENES[name]
    clip = staged.filmed(bodies, *CONDITIONS[condition])
    assert [sentence for sentence in true + false if pst.search(clip, sentence)] == true


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize(
    ("definition", "true", "false"),
    [
        ("within_metres(a, b, {})", 7, 4),
        ("beyond_metres(a, b, {})", 4, 7),
        ("nearer_than(a, {})", 15, 9),
        ("further_than(a, {})", 9, 15),
        ("above_speed(b, {})", 6, 10),
        ("below_speed(b, {})", 10, 6),
    ],
)
def test_amounts_are_in_metres(definition, true, false, condition, tmp_path):
    # A car goes by at 8 m/s, 5 m beyond a person who is 12 m from the camera. The assumed lens adds a fifth to depths.
    bodies = staged.standing(0, 4, 12), staged.body("car", (0, -16, 17), (4, 16, 17))
    clip, holding = staged.filmed(bodies, *CONDITIONS[condition]), []
    for amount in true, false:
        (path := tmp_path / f"{amount}.lexicon").write_text(
            f'verb "matched" (a, b) during "level": (abs(a.x - b.x) < b.width and {definition.format(amount)}){{0.3s,}}'
        )
        holding.append(bool(pst.search(clip, "A person matched a car", lexicon=path)))
    assert holding == [True, False]


def test_a_persons_colour_is_that_of_their_clothes():
    rows = [(frame, "person", 0.9, (100, 100, 160, 280)) for frame in range(20)]
    colour = {"hue": [355] * 20, "saturation": [0.8] * 20, "brightness": [0.3] * 20}
    clip = pst.Clip.from_rows(*zip(*rows, strict=True), fps=10, size=(640, 480), columns=colour)
    words = "dressed in red", "dark", "dressed in blue", "dressed in white", "light"
    assert [word for word in words if pst.search(clip, f"A person is {word}")] == ["dressed in red", "dark"]
