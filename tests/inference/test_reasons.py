import re

import pytest
import scenes
from boxes import clip_of, lift, thing

import pysentrack as pst
from pysentrack.lexicon import Meaning
from pysentrack.predicates.automaton import Condition


@pytest.mark.parametrize(
    ("sentence", "word", "reason"),
    [
        ("The person picked up the zebra", "zebra", "no zebra was detected"),
        ("The person picked up the chair", "picked up", 'in its phase "lifted"'),
        ("The person picked up the blue backpack", "blue", "needs the backpack to have that hue"),
        (
            "The person to the right of the chair picked up the backpack",
            "to the right of",
            "the person to be to the right of the chair",
        ),
        ("The person carried the backpack quickly", "quickly", "% of the way"),
        ("The person met another person", "met", "no person was seen with another person"),
        ("A person put down a bag and then picked it up", "picked up", 'happens, but not after "put down"'),
    ],
)
def test_a_failure_names_its_word(sentence, word, reason):
    match = pst.track(scenes.clip("errand"), sentence)
    assert match.reason.startswith(f'"{word}" fails')
    assert reason in match.reason
    assert [one.word for one in match.words if one.confidence is not None and one.confidence < 0.5] == [word]
    assert 0 <= match.confidence < 0.5


def test_confidence_is_graded_on_both_sides_of_a_half():
    clips = (clip_of(thing("person", (0, 100, 600), (2, 100 + 2 * speed, 600))) for speed in (100, 160, 205, 300, 500))
    confidences = [pst.track(clip, "A person ran").confidence for clip in clips]
    assert confidences == sorted(set(confidences))
    assert confidences[2] < 0.5 < confidences[3]


def test_the_nearest_miss_is_of_the_likeliest_candidate():
    slow, brisk = (thing("person", (0, 100, y), (2, 100 + 2 * speed, y)) for y, speed in ((250, 100), (600, 200)))
    match = pst.track(clip_of(slow, brisk), "A person ran")
    assert {one.box[3] for one in match.participants[0].track} == {600}
    # 200 pixels a second is 1.18 of its own heights, and a run is 1.3.
    assert "90% of the way" in match.reason


@pytest.mark.parametrize("name", ["everyday", "paper"])
def test_no_built_in_word_fails_in_code(name):
    patterns = [meaning.pattern for meaning in pst.load_lexicon(name).meanings.values() if isinstance(meaning, Meaning)]
    conditions = [
        condition
        for pattern in patterns
        for condition in (
            [pattern] if isinstance(pattern, Condition) else (state.condition for state in pattern.states)
        )
    ]
    texts = {requirement.text for condition in conditions for requirement in condition.requirements}
    assert len(texts) > 10
    assert [text for text in texts if re.search(r"[`<>=_*/()]|[a-z]\.[a-z]", text)] == []


@pytest.mark.parametrize(
    ("condition", "need"),
    [
        ("speed(a) > 2 * limit", "the speed of the person to be more than 2 times 3"),
        ("a.clip_remaining < 0s", "the time to the clip's end of the person to be less than 0 s"),
        ("not still(a)", "the person not to be still"),
    ],
)
def test_a_user_s_condition_with_no_text_fails_in_english(tmp_path, condition, need):
    (path := tmp_path / "mine.lexicon").write_text(f'constant limit = 3 verb "darted" (a) during "going": {condition}')
    assert f"it needs {need}," in pst.track(clip_of(*lift(300)), "A person darted", lexicon=path).reason


def test_a_faint_noun_says_so():
    assert "firmly enough" in pst.track(clip_of(*lift(300, score=0.08)), "A person picked up a backpack").reason
