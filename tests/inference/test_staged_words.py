"""What words apply to, what they imply, and the words that have no labels, on scenes in perspective."""

import pytest
import staged
from boxes import clip_of, thing

import pysentrack as pst
from pysentrack.lexicon.distances import distances
from pysentrack.predicates.formula import folded
from pysentrack.predicates.paths import always_meets, unavoidable
from pysentrack.predicates.reach import reach_of
from pysentrack.predicates.zones import for_nouns
from pysentrack.tracklets import Noun
from pysentrack.tracklets.carriers import CONVEYANCES

CONDITIONS = {"clean": (25, 0, 0), "noisy": (25, 0.02, 0.1), "noisy at 10 fps": (10, 0.015, 0.05)}


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("name", staged.SCENES)
def test_true_sentences_hold_and_false_ones_do_not(name, condition):
    (_, true, false), clip = staged.SCENES[name], staged.clip(name, *CONDITIONS[condition])
    assert [sentence for sentence in true + false if pst.search(clip, sentence)] == true


@pytest.mark.parametrize(("score", "is_a_cat"), [(0.25, False), (0.7, True)])
def test_a_weak_second_label_makes_no_second_kind(score, is_a_cat):
    keys = (0, 100, 500), (4, 500, 500)
    clip = clip_of(thing("dog", *keys, size=(120, 80), score=0.95), thing("cat", *keys, size=(120, 80), score=score))
    assert pst.search(clip, "A dog walked")
    assert bool(pst.search(clip, "A cat walked")) == is_a_cat


def test_every_vehicle_and_mount_can_have_someone_aboard():
    nouns = [noun for entry, noun in pst.load_lexicon().meanings.items() if entry.word in ("vehicle", "mount")]
    assert {label for noun in nouns for label, _ in noun.weights} <= CONVEYANCES


def test_a_definition_replaces_the_built_in_word_and_its_forms(tmp_path):
    (path := tmp_path / "mine.lexicon").write_text('verb "jumped" (a) during "still": still(a){1s,}')
    assert pst.search(staged.clip("lying down"), "A person jumped", lexicon=path)
    assert not pst.search(staged.clip("jump"), "A person jumped", lexicon=path)


@pytest.mark.parametrize("sentence", ["A person ran", "A fox walked", "A person appeared", "A person picked up a bag"])
@pytest.mark.parametrize("seconds", [0, 0.3])
def test_the_fields_of_a_clip_with_next_to_nothing(sentence, seconds):
    keys = (0, 100, 500), (seconds, 110, 500)
    clip = clip_of(*(thing(label, *keys) for label in ("person", "fox", "backpack", "bicycle")))
    assert not pst.search(clip, sentence)


def test_a_zone_is_a_place_to_wait_at(tmp_path):
    (path := tmp_path / "mine.lexicon").write_text(
        'zone "door" = 500, 380, 620, 580\nzone "lawn" = 900, 400, 1200, 700'
    )
    sentences = "A person waited at the door", "A person waited on the lawn", "The door appeared", "The door waited"
    holding = [sentence for sentence in sentences if pst.search(staged.clip("waiting"), sentence, lexicon=path)]
    assert holding == ["A person waited at the door"]


def test_every_verb_of_two_participants_is_tried_only_on_those_that_come_close():
    lexicon = pst.load_lexicon()
    for entry in (entry for entry in lexicon.entries if entry.category == "verb" and len(entry.roles) == 2):
        automaton = lexicon.meaning(entry).pattern
        acting = [state.condition for state in automaton.states if state.timing == "during"]
        acting = [condition for condition in acting if condition.formula.uses & 3 == 3]
        required = [condition.formula for condition in unavoidable(automaton)]
        required += [folded("max", (condition.formula for condition in acting))] * always_meets(automaton, acting)
        formulas = (for_nouns(formula, (Noun(), Noun())) for formula in required)
        assert min(reach_of(formula, 0, distances()) for formula in formulas) <= 5, entry.word


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_passenger_is_picked_up_only_by_a_vehicle_that_they_did_not_come_in(condition):
    names = "passenger gets in", "passenger gets out", "driver stretches", "walks behind a waiting car"
    clips = (staged.clip(name, *CONDITIONS[condition]) for name in names)
    assert [len(pst.search(clip, "A car picked up a person")) for clip in clips] == [1, 0, 0, 0]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_gift_is_one_event_from_the_giver_to_the_receiver(condition):
    (hit,) = pst.search(staged.clip("handover", *CONDITIONS[condition]), "A person gave a bag to another person")
    giver, _, receiver = (participant.track[0].box[0] for participant in hit.participants)
    assert giver < receiver
    assert 3.5 < hit.start < 4.5 < hit.end < 5.5


@pytest.mark.parametrize(
    "sentence",
    [
        "A person is between a chair and a chair",
        "A person stood between a chair and a chair",
        "A person between a chair and a chair stood",
    ],
)
def test_a_thing_is_between_the_two_that_flank_it_and_is_reported_once(sentence):
    chairs = (thing("chair", (0, x, y), (3, x, y), size=(60, 90)) for x, y in ((300, 540), (900, 540), (560, 200)))
    (hit,) = pst.search(clip_of(thing("person", (0, 500, 500), (3, 500, 500)), *chairs), sentence)
    assert sorted(round(chair.track[0].box[0], -2) for chair in hit.participants[1:]) == [300, 900]


def test_each_landmark_of_a_word_of_three_has_its_own_reach(tmp_path):
    (path := tmp_path / "mine.lexicon").write_text(
        'preposition "amid" (a, b, c) holds gap(a, b) < 0.9 and gap(a, c) > 1.5'
    )
    for sentence in "A person is amid {}", "A person stood amid {}", "A person amid {} stood":
        assert pst.search(staged.clip("in a row"), sentence.format("a chair and a suitcase"), lexicon=path)
        assert not pst.search(staged.clip("in a row"), sentence.format("a suitcase and a chair"), lexicon=path)


def test_a_verb_of_three_needs_its_preposition(tmp_path):
    (path := tmp_path / "mine.lexicon").write_text('verb "showed" (a, b, c) during "near": near(a, b) and near(a, c)')
    with pytest.raises(pst.InputError, match="end each of its forms with a preposition"):
        pst.load_lexicon(path)
