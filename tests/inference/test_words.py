"""What the everyday words mean, on simulated scenes."""

import manoeuvres
import pinhole
import pytest
import scenes
import staged
import staged_more

import pysentrack as pst
from pysentrack.simulation import CLEAN, Noise

CONDITIONS = {
    "clean": (CLEAN, 25, (640, 360)),
    "5 fps, large": (CLEAN, 5, (1920, 1080)),
    "60 fps, small": (CLEAN, 60, (320, 180)),
    "noisy": (Noise(), 23.976, (640, 360)),
    "a third missed": (Noise(misses=0.3, fleeting_ghosts=3), 25, (640, 360)),
}


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("name", scenes.CASES)
def test_true_sentences_hold_and_false_ones_do_not(name, condition):
    case, clip = scenes.CASES[name], scenes.clip(name, *CONDITIONS[condition])
    assert [sentence for sentence in case.true + case.false if pst.track(clip, sentence, partial=True)] == list(
        case.true
    )


@pytest.mark.parametrize("verb", ["picked up", "carried", "put down", "left"])
def test_an_event_has_the_same_time_under_every_condition(verb):
    event = next(event for event in scenes.scene("errand").events if event.verb == verb)
    matches = [pst.track(scenes.clip("errand", *one), f"A person {verb} the backpack") for one in CONDITIONS.values()]
    for match in matches:
        assert event.start - 0.5 <= match.start < match.end <= event.end + 0.5
        assert (match.start, match.end) == pytest.approx((matches[0].start, matches[0].end), abs=0.5)


def test_every_word_has_a_gloss_and_a_scene():
    entries = [entry for entry in pst.load_lexicon().entries if entry.category != "noun"]
    sentences = [sentence for case in scenes.CASES.values() for sentence in case.true] + list(pinhole.SENTENCES)
    sentences += [f"A person {verb}" for verb in manoeuvres.VERBS]
    tried = {word.word for sentence in sentences for word in pst.parse(sentence)[0].words}
    for name, (_, true, _) in staged.SCENES.items():
        lexicon = pst.load_lexicon().with_labels(staged.clip(name).labels)
        tried |= {word.word for sentence in true for word in pst.parse(sentence, lexicon=lexicon)[0].words}
    for bodies, true, _ in staged_more.SCENES.values():
        lexicon = pst.load_lexicon().with_labels([label for label, *_ in bodies])
        tried |= {word.word for sentence in true for word in pst.parse(sentence, lexicon=lexicon)[0].words}
    tried |= {*staged_more.AMOUNTS, *(f"dressed in {colour}" for colour in staged_more.COLOURS), "dark", "light"}
    tried |= {"facing us", "slower than us"}  # Their scenes are in test_driving.py.
    assert [entry.word for entry in entries if not entry.gloss or entry.word not in tried] == []
