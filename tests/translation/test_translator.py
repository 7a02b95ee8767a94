import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import restaurants
from boxes import clip_of, lift

import pysentrack as pst
from pysentrack import translation
from pysentrack.formats.delimited import write_table
from pysentrack.simulation.captioned_corpus import Slots, captioned_corpus
from pysentrack.translation.corpus import read_corpus
from pysentrack.translation.matching import matched
from pysentrack.translation.text import without_gender

KEPT = Path(__file__).with_name("version-1.model")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return translation.train(restaurants.table(tmp_path_factory.mktemp("restaurants") / "train.csv"))


def trained(path, header, rows, **options):
    write_table(path / "train.csv", header, rows)
    return translation.train(path / "train.csv", **options)


def test_it_says_every_slot_and_no_other(model):
    said = model.say({"name": "Old Oak", "food": "Thai", "children": "no"})
    assert said in [f"Old Oak {one}. It is for adults only." for one in restaurants.FOODS["Thai"]]


def test_values_never_seen_are_carried_into_the_sentence(model):
    said = model.say({"name": "McTavish's No. 9", "food": "Peruvian", "area": "centre"})
    assert said.startswith("McTavish's No. 9 ")
    assert " Peruvian " in said
    assert said.endswith(" centre.")


def test_the_best_few_differ(model):
    best = model.best({"name": "Old Oak", "food": "Thai", "area": "centre"}, 4)
    assert len(set(best)) == 4
    assert best[0] == model.say({"name": "Old Oak", "food": "Thai", "area": "centre"})


def test_it_beats_its_baselines_on_unseen_rows(model, tmp_path):
    scores = translation.evaluate(model, restaurants.table(tmp_path / "test.csv", 150, seed=1))
    assert scores["translation"].accuracy["all slots"] == 1
    assert scores["translation"].bleu_4 > max(scores[one].bleu_4 for one in ("retrieval by slots", "n-gram generation"))


def test_threads_and_a_round_trip_change_nothing(model, tmp_path):
    table = restaurants.table(tmp_path / "train.csv")
    model.save(tmp_path / "one")
    translation.train(table, threads=1).save(tmp_path / "other")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "other").read_bytes()
    assert translation.load_model(tmp_path / "one").translate(table) == model.translate(table)


@pytest.mark.parametrize("part", ["bounds", "nodes", "counts"])
def test_a_damaged_consensus_is_refused(model, tmp_path, part):
    consensus = replace(model.speaker.consensus, **{part: getattr(model.speaker.consensus, part) + 10**6})
    replace(model, speaker=replace(model.speaker, consensus=consensus)).save(tmp_path / "m")
    with pytest.raises(pst.InputError, match="neighbours do not fit"):
        translation.load_model(tmp_path / "m")


def test_a_model_of_version_1_still_speaks_and_sees(tmp_path):
    kept = translation.load_model(KEPT)
    (tmp_path / "vectors.csv").write_text("feature1,feature2,feature3\n1,0,0\n0,0,1\n")
    assert kept.translate(tmp_path / "vectors.csv") == ["The person cuts a carrot.", "The person washes a plate."]


def test_ready_vectors_stand_for_videos(tmp_path):
    random, deeds = np.random.default_rng(0), [("cut", "carrot"), ("cut", "leek"), ("wash", "plate")]
    rows = [
        (
            *deeds[n % 3],
            f"She {'washes' if n % 3 == 2 else 'cuts'} a {deeds[n % 3][1]}",
            *random.normal(np.eye(3)[n % 3], 0.1),
        )
        for n in range(30)
    ]
    header = ("activity", "object", "sentence", "feature1", "feature2", "feature3")
    own = trained(tmp_path, header, rows, neutral=True, matching="predicted")
    (tmp_path / "vectors.csv").write_text('features\n"[0, 1, 0]"\n')
    assert own.translate(tmp_path / "vectors.csv") == ["The person cuts a leek."]
    (tmp_path / "vectors.csv").write_text("feature1\n1\n")
    with pytest.raises(pst.InputError, match="has 1 features; give 3"):
        own.translate(tmp_path / "vectors.csv")


def test_the_ways_to_match_annotations(tmp_path):
    steps = [(5, 6, "wash", "hand"), (0, 2, "take out", "knife"), (2, 5, "cut", "carrot")]
    write_table(
        tmp_path / "t.csv",
        ("clip", "sentence", "start", "end", "activity", "object"),
        [("kitchen", "She is cutting carrots.", *step) for step in steps],
    )
    [caption] = read_corpus(tmp_path / "t.csv").captions()
    assert matched(caption, "all") == [("take out", "knife"), ("cut", "carrot"), ("wash", "hand")]
    assert matched(caption, "last") == [("wash", "hand")]
    assert matched(caption, "overlap") == [("cut", "carrot")]


def test_two_values_that_always_come_together_are_said_once(tmp_path):
    rows = [
        (*clip.annotations[-1].slots, caption)
        for clip in captioned_corpus(200, 1000)
        for caption in dict.fromkeys(clip.captions)
    ]
    model = trained(tmp_path, (*Slots._fields, "sentence"), rows, neutral=True)
    said = model.say({"activity": "rode", "object": "bicycle", "direction": "leftwards"})
    assert re.fullmatch(r"The person (cycles|(rides|pedals) \w+ \w+) to\w* the left.", said)


def test_only_subjects_lose_their_gender():
    assert (
        without_gender("A woman fed the man, and then she left.") == "The person fed the man, and then the person left."
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("sentence,food\n", "has a header and no rows"),
        ("food,area\nThai,centre\n", "has no column sentence"),
        ("sentence\nIt is good.\n", "has 0 columns of slots"),
        ("sentence,food\nIt is good.,\n", "every slot is empty"),
        ("sentence,food\nIt is Thai.,Thai\n,Greek\n", "line 3: the sentence is missing"),
        ("sentence,food,clip\nIt is Thai.,Thai,gone.mp4\n", "line 2: there is no video 'gone.mp4'"),
    ],
)
def test_a_bad_table_gets_its_cause(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(pst.InputError, match=cause):
        translation.train(tmp_path / "t.csv")


def test_one_row_is_enough(tmp_path):
    assert trained(tmp_path, ("food", "sentence"), [("Thai", "It is Thai.")]).say({"food": "Thai"}) == "It is Thai."


def test_captions_that_say_little_still_train(tmp_path):
    assert (
        trained(tmp_path, ("food", "sentence"), [("Thai", "It is."), ("", "It is.")] * 9).say({"food": "Greek"})
        == "Greek."
    )


def test_an_input_needs_the_models_slots(model, tmp_path):
    (tmp_path / "t.csv").write_text("name,food\nOld Oak,Thai\n")
    with pytest.raises(pst.InputError, match="has no column area, children"):
        model.translate(tmp_path / "t.csv")
    with pytest.raises(pst.InputError, match="no slot 'price'"):
        model.say({"price": "low"})


def repacked(name, content):
    with zipfile.ZipFile(KEPT) as kept, zipfile.ZipFile(packed := io.BytesIO(), "w") as file:
        for one in kept.namelist():
            file.writestr(one, content if one == name else kept.read(one))
    return packed.getvalue()


def stored(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda: b"", "is damaged"),
        (lambda: KEPT.read_bytes()[:-200], "is damaged"),
        (lambda: repacked("1.npy", stored(np.array([10**6]))), "do not fit the rest"),
        (lambda: repacked("1.npy", stored(np.array([print], object))), "is damaged"),
        (lambda: repacked("heading.json", b'{"format":"pysentrack translation model","version":3}'), "upgrade"),
    ],
)
def test_a_damaged_model_gets_its_cause(tmp_path, damage, cause):
    (tmp_path / "m").write_bytes(damage())
    with pytest.raises(pst.InputError, match=cause):
        translation.load_model(tmp_path / "m")


@pytest.mark.parametrize(
    ("wording", "expected"),
    [
        ("Someone hoists {} off the floor.", "Someone hoists the rucksack off the floor."),
        ("Someone hoists something.", None),
        ("Someone hoists {} off the chair.", None),
    ],
    ids=["faithful", "drops one", "adds one"],
)
def test_phrasing_keeps_the_trackers_participants(tmp_path, wording, expected):
    things = {"backpack": "the rucksack", "suitcase": "the suitcase"}
    rows = [
        (verb, thing, text.format(words))
        for verb, text in (("picked up", wording), ("put down", "Someone drops something."))
        for thing, words in things.items()
    ]
    [match] = pst.describe(clip_of(*lift(300)))
    worded = translation.Phrasing(trained(tmp_path, ("verb", "object", "sentence"), rows * 10))(match)
    assert worded.sentence == (expected or match.sentence)
    assert worded.participants == match.participants
