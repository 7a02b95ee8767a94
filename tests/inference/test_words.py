"""What the everyday words mean, on simulated scenes."""

import manoeuvres
import pinhole
import pytest
import scenes
import staged
import staged_more

import pysentrack as pst
from pysentrack.simulation import CLEAN, Footage, Noise, Script, detect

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


@pytest.mark.parametrize("metres", [0.15, 0.5])
@pytest.mark.parametrize(("pace", "adverbs"), [(0.45, ["slowly"]), (1.1, []), (2.2, ["quickly"])])
def test_the_pace_of_handling_does_not_depend_on_the_size_of_the_thing(metres, pace, adverbs):
    def said(verb):
        clip = detect(Footage(script.scene(), 25, (1280, 720)), CLEAN)
        return [adverb for adverb in ("slowly", "quickly") if pst.search(clip, f"A person {verb} a bag {adverb}")]

    script = Script(12)
    person, bag = script.add("person", 2), script.add("backpack", 2.5, size=(0.8 * metres, metres))
    person.wait(1).pick_up(bag, pace=pace).wait(2).put_down(pace=pace)
    assert said("picked up") == said("put down") == adverbs
    person.wait(2).pick_up(bag).wait(2).walk_to(8, pace=pace)
    assert said("carried") == adverbs


@pytest.mark.parametrize("verb", ["picked up", "put down"])
def test_a_stoop_is_neither_sitting_down_nor_standing_up(verb):
    script = Script(8)
    person, bag = script.add("person", 2), script.add("backpack", 2.55)
    script.add("person", 6.5)  # The fitted verbs are readier to hold of someone who has company.
    if verb == "picked up":
        person.wait(1.2).pick_up(bag, pace=0.85)
    else:
        person.holding(bag).wait(1.2).put_down(pace=1.1)
    clip = detect(Footage(script.scene(rest=1.2), 25, (1280, 720)), CLEAN)
    assert pst.search(clip, f"A person {verb} a bag")
    assert [posture for posture in ("sat down", "stood up") if pst.search(clip, f"A person {posture}")] == []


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
