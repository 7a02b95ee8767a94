"""The words of place, manner, posture, relation, contact and traffic, on simulated scenes in perspective."""

from dataclasses import replace
from itertools import product

import pytest
import staged
from boxes import clip_of, thing
from grounding.readings import hits
from staged_more import AMOUNTS, COLOURS, FAST_BALLS, PASSING, SCENES

import pysentrack as pst
from pysentrack.lexicon.distances import distances
from pysentrack.predicates.reach import reach_of
from pysentrack.predicates.zones import for_nouns
from pysentrack.tracklets import Noun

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
@pytest.mark.parametrize("word", AMOUNTS)
def test_amounts_are_in_metres(word, condition):
    clip, (sentence, true, false) = staged.filmed(PASSING, *CONDITIONS[condition]), AMOUNTS[word]
    entry = next(entry for entry in pst.load_lexicon().entries if entry.word == word)
    reading = pst.parse(sentence)[0]
    for amount, holds in (true, True), (false, False):
        words = [
            replace(one, entry=entry, amount=amount) if one.word in ("near", "big") else one for one in reading.words
        ]
        found = hits(clip, replace(reading, words=tuple(words)))
        assert any(hit.start < 2 < hit.end for hit in found) == holds


@pytest.mark.parametrize("colour", COLOURS)
def test_a_persons_colour_is_that_of_their_clothes(colour):
    rows = [(frame, "person", 0.9, (100, 100, 160, 280)) for frame in range(20)]
    *values, shade = COLOURS[colour]
    columns = {name: [value] * 20 for name, value in zip(("hue", "saturation", "brightness"), values, strict=True)}
    clip = pst.Clip.from_rows(*zip(*rows, strict=True), fps=10, size=(640, 480), columns=columns)
    words = [*(f"dressed in {one}" for one in COLOURS), "dark", "light"]
    assert [word for word in words if pst.search(clip, f"A person is {word}")] == [f"dressed in {colour}", shade]


def test_only_the_prepositions_that_hold_at_any_distance_are_tried_on_every_pair():
    lexicon = pst.load_lexicon()
    unlimited = [
        entry.word
        for entry in lexicon.entries
        if entry.category == "preposition"
        and reach_of(for_nouns(lexicon.meaning(entry, 5).pattern.formula, (Noun(),) * 3), 0, distances()) > 24
    ]
    assert unlimited == ["to the left of", "to the right of", "above", "below", "far from"]


@pytest.mark.parametrize("label", ["person", "cyclist"])
def test_a_cyclist_is_no_pedestrian(label):
    rider = thing(label, (0, 100, 580), (5, 1100, 580), size=(60, 150))
    bicycle = thing("bicycle", (0, 100, 610), (5, 1100, 610), size=(130, 90))
    clip = clip_of(rider, bicycle, thing("person", (0, 1000, 300), (5, 400, 300)))
    assert len(pst.search(clip, "A person moved")) == 2
    for sentence in ("A pedestrian", "A pedestrian moved", "A person on foot", "A person moved on foot"):
        assert [hit.participants[0].track[0].box[3] for hit in pst.search(clip, sentence)] == [300]
