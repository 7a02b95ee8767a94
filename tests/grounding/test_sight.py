"""Words that are checked in pixels, on a video of coloured blocks and with stand-ins for the two models."""

import zlib
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import videos

import pysentrack as pst
from pysentrack.batch import work
from pysentrack.errors import ModelUnavailableError, UncheckedWordsError
from pysentrack.formats import write_csv
from pysentrack.formats.hints import Hints
from pysentrack.grounding import sight
from pysentrack.loading import Loader
from pysentrack.tracklets.likeness import weighed
from pysentrack.vision.encoders import DualEncoder
from pysentrack.web.review import Review

FPS = 10
TINTS = {"green": (40, 200, 40), "blue": (220, 40, 40), "red": (40, 40, 220)}
SHOWN = {"green": ("green", "helmet", "suv"), "blue": ("blue", "hair", "sedan")}
"""The words that fit a crop of each colour. The red block, which the detector misses, is a ladder."""
LADDER = 150, 20, 180, 70
WALKS = (("green", 1), ("blue", 6), ("green", 11))
"""Who crosses the picture, and the second at which they come in. Each takes 3.6 s."""


def vector(*words):
    total = sum(np.random.default_rng(zlib.crc32(word.encode())).normal(size=512) for word in words)
    return (total / np.linalg.norm(total)).astype(np.float32)


def mask_of(picture, colour):
    return cv2.inRange(picture, np.subtract(TINTS[colour], 35), np.add(TINTS[colour], 35))


def fake_read(model, texts, threads):
    if model.architecture == "owlvit":
        return np.array([vector(text.split(" a ")[-1].replace("granny", "woman")) for text in texts])
    return np.array([sum(map(vector, text.split()[3:])) / 2 for text in texts])


def fake_see(model, picture):
    if model.architecture == "siglip":
        return [vector(*SHOWN[max(SHOWN, key=lambda colour: mask_of(picture, colour).sum())])[None]]
    x, y, width, height = cv2.boundingRect(mask_of(picture, "red"))
    box = np.array([x + width / 2, y + height / 2, width, height]) / np.tile(videos.SIZE, 2)
    # The second box fits "tripod" well enough, but fits a common noun better.
    embeddings = np.array([vector("ladder"), vector("tripod", "chair", "chair")])
    return [embeddings, np.full((2, 1), -0.4), np.full((2, 1), 10.0), np.array([box, (0.1, 0.1, 0.1, 0.1)])]


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    pictures, boxes = [], []
    for time in np.arange(0, 16, 1 / FPS):
        pictures.append(cv2.rectangle(videos.textured(), LADDER[:2], LADDER[2:], TINTS["red"], cv2.FILLED))
        boxes.append(None)
        for colour, start in WALKS:
            left, right = np.clip(round(100 * (time - start)) + np.array([-40, 0]), 0, videos.SIZE[0]).tolist()
            if right - left > 4:
                cv2.rectangle(pictures[-1], (left, 80), (right, 180), TINTS[colour], cv2.FILLED)
                boxes[-1] = [(left, 80, right, 180)]
    return videos.write(tmp_path_factory.mktemp("sight") / "walks.mp4", pictures, FPS), boxes


def clip_of(footage, label="person"):
    video, boxes = footage
    clip = pst.Clip.from_detections([box and (box, [0.9], [label]) for box in boxes], FPS, size=videos.SIZE)
    return replace(clip, video=video, columns=dict.fromkeys(("hue", "saturation"), np.ones(len(clip.scores))))


@pytest.fixture
def clip(footage):
    return clip_of(footage)


@pytest.fixture(autouse=True)
def runs(monkeypatch):
    """Counts the pictures that each model is given."""
    counts = Counter()
    monkeypatch.delenv("PYSENTRACK_PIXELS")
    monkeypatch.setattr(sight, "has_onnxruntime", lambda: True)
    monkeypatch.setattr(sight, "_failed_at", {})
    monkeypatch.setattr(DualEncoder, "files", lambda _: None)
    monkeypatch.setattr(DualEncoder, "read", fake_read)
    monkeypatch.setattr(
        DualEncoder, "see", lambda one, picture, _: counts.update([one.architecture]) or fake_see(one, picture)
    )
    return counts


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("PYSENTRACK_CACHE", str(tmp_path))


def walkers(clip, sentence, **options):
    """The indices in WALKS of the hits."""
    return [int(match.start // 5) for match in pst.search(clip, sentence, threads=1, **options)]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("A person in a green top entered", [0, 2]),
        ("A person wearing a blue shirt entered", [1]),
        ("A person in a red top", []),
        ("People in helmets", [0, 2]),
        ("A person without a helmet entered", [1]),
        ("A person with no helmet", [1]),
        ("A person who is not wearing a helmet", [1]),
        ("A person in a red top or a blue top entered", [1]),
        ("A person in a green top and a helmet entered", [0, 2]),
        ("A person in a blue top and a helmet entered", []),
        ("A person passed the ladder", [0, 1, 2]),
        ("A person in a blue top passed the ladder", [1]),
        ("A person passed the wheelbarrow", []),
        ("A person without a wheelbarrow", [0, 1, 2]),
        ("A tripod", []),
        ("A person without a wheelbarrow passed two lawnmowers", []),
    ],
)
def test_words_are_checked_in_the_footage(clip, sentence, expected):
    assert walkers(clip, sentence) == expected


def test_a_landmark_that_is_not_found_may_be_meant_as_a_zone(clip, caplog):
    assert walkers(clip, "A tripod is near a person") == walkers(clip, "A person approached a dog") == []
    assert "zone" not in caplog.text
    assert walkers(clip, "A person crossed the gate") == []
    assert 'If "gate" is a place, give a zone' in caplog.text


def test_a_kind_of_a_class_is_told_by_appearance(footage, runs):
    cars = clip_of(footage, "car")
    assert (walkers(cars, "An SUV entered"), walkers(cars, "A sedan entered")) == ([0, 2], [1])
    assert not runs["owlvit"]


def test_a_found_noun_has_its_box_and_colour_in_the_clip_s_own_pixels_and_frames(clip):
    larger = replace(clip, boxes=2 * clip.boxes, size=(640, 480), frames=clip.frames + 1, first_frame=1)
    match = pst.track(larger.between(2, 5), "A red ladder")
    assert (match.holds, match.start, match.end) == (True, 2, 5)
    assert match.participants[0].track[0].box == pytest.approx(2 * np.array(LADDER), abs=6)


def test_what_came_back_must_look_like_what_left(clip):
    (match,) = pst.search(clip, "A person left and then came back")
    assert (match.start // 5, match.end // 5) == (0, 2)
    assert pst.search(clip.between(0, 10.5), "A person left and then came back") == []


def test_appearance_weighs_a_continuation_only_where_it_is_telling():
    cosines = np.array([0.5, 0.8, 0.99, np.nan])
    afters = np.column_stack([cosines, np.sqrt(1 - cosines**2)])
    unlike, doubtful, alike, unknown = weighed(np.full(4, 0.625), np.array([[1, 0]] * 4), afters)
    assert unlike < 0.2 < doubtful == unknown == 0.625 < 0.9 < alike


@pytest.mark.usefixtures("empty_cache")
def test_each_picture_is_embedded_once_whatever_the_words(clip, runs):
    for sentence in ("A person passed the ladder", "A person in a green top"):
        pst.search(clip, sentence)
    # Nothing changes for about 5 s of the 16, and otherwise a look is taken every 0.3 s.
    assert 30 < runs.pop("owlvit") < 45
    assert runs.pop("siglip") == 2 * len(WALKS)
    for sentence in ("A wheelbarrow", "A person without a helmet"):
        pst.search(replace(clip), sentence)
    assert not runs


@pytest.mark.parametrize(
    "sentence",
    [
        "A person entered",
        "A dog ran",
        "A woman entered",
        "An old person entered",
        "An asian person entered",
        "A person in a woman's coat",
        "A person in a girlish top",
        "A person with a beard",
        "A black hand",
        "A thief entered",
        "A person walked on the road",
        "A person entered with a limp",
        "A person with a weapon",
    ],
)
def test_no_model_is_opened_for_these(clip, monkeypatch, sentence):
    monkeypatch.delattr(DualEncoder, "files")
    monkeypatch.delattr(DualEncoder, "read")
    found, plain = (pst.track(one, sentence, partial=True) for one in (clip, replace(clip, video=None)))
    assert (found.unchecked, found.confidence) == (plain.unchecked, plain.confidence)


@pytest.mark.usefixtures("empty_cache")
def test_an_unlisted_kind_of_person_is_not_looked_for(clip, runs):
    assert pst.track(clip, "A granny entered", partial=True).unchecked == ("granny",)
    assert not runs


def test_grey_footage_cannot_show_a_colour(clip):
    with pytest.raises(UncheckedWordsError, match='"green" and "top"'):
        pst.search(replace(clip, columns={}), "A person in a green top")


@pytest.mark.usefixtures("empty_cache")
def test_without_a_model_its_words_are_unchecked(clip, monkeypatch, caplog):
    def refuse(*_):
        raise ModelUnavailableError("cannot download it")

    monkeypatch.setattr(DualEncoder, "files", refuse)
    monkeypatch.setattr(DualEncoder, "read", refuse)
    matches = pst.search(clip, "A person in a green top entered near a ladder", partial=True)
    assert [{"green", "top", "ladder"} <= set(match.unchecked) for match in matches] == [True] * 3
    assert pst.track(clip, "A person passed a stool", partial=True).unchecked[-1] == "stool"
    with pytest.raises(pst.InputError, match="under a negation"):
        pst.search(clip, "A person without a helmet")
    assert caplog.text.count("cannot download it") == 2


def test_it_can_be_turned_off(clip, monkeypatch):
    monkeypatch.setenv("PYSENTRACK_PIXELS", "off")
    assert walkers(clip, "A person in a green top", partial=True) == [0, 1, 2]


def test_a_question_and_an_unchecked_word_beside_a_checked_one(clip):
    assert pst.ask(clip, "How many people without a helmet entered?").value == 1
    with pytest.raises(UncheckedWordsError, match=r'^"woman" cannot'):
        pst.search(clip, "A woman without a helmet entered")


@pytest.mark.parametrize("lack", ["a download", "permission"])
def test_a_batch_tries_again_what_lacked_a_model(clip, monkeypatch, tmp_path, empty_cache, lack):
    def refuse(_):
        raise ModelUnavailableError("there is no network")

    def verdicts():
        asked.clear()
        return [result.holds for result in pst.evaluate(manifest, tmp_path / "run", partial=True, threads=1).results]

    sentences, asked = ["A person in a red top", "A person in a blue top", "A woman entered"], []
    (manifest := tmp_path / "pairs.csv").write_text("\n".join(["clip,sentence", *(f"a.csv,{s}" for s in sentences)]))
    write_csv(clip, tmp_path / "a.csv")
    monkeypatch.setattr(work, "_loaded", lambda *_: clip)
    monkeypatch.setattr(work, "track", lambda one, text, **how: asked.append(text) or pst.track(one, text, **how))
    with monkeypatch.context() as patch:
        if lack == "a download":
            patch.setattr(DualEncoder, "files", refuse)
        else:
            patch.setenv("PYSENTRACK_PIXELS", "off")
        assert verdicts() == verdicts() == [None] * 3
        assert asked == (sentences[:2] if lack == "a download" else [])
    sight._failed_at.clear()
    assert (verdicts(), asked) == ([False, True, None], sentences[:2])
    assert (verdicts(), asked) == ([False, True, None], [])


def test_the_page_calls_unchecked_only_what_no_footage_checks(clip, tmp_path):
    def understood(loaded):
        review = Review(tmp_path, Loader(threads=1), None)
        review.shelf._loader = SimpleNamespace(parts=lambda file: {str(file): lambda: loaded}, hints=Hints())
        review.shelf._index(tmp_path / "a.csv")
        return review.understand("A woman in a green top passed the ladder")

    write_csv(clip, tmp_path / "a.csv")
    seen, unseen = understood(clip), understood(replace(clip, video=None))
    assert (seen["unchecked"], seen["in_footage"]) == (("woman",), ["in a green top", "ladder"])
    assert seen["summary"].endswith('(not checked: "woman")')
    assert (unseen["unchecked"], unseen["in_footage"]) == (("woman", "green", "top", "ladder"), [])
