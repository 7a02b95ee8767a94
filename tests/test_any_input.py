"""Whatever is done to an input, it gives a result or an InputError. The mutations are seeded."""

import io
import re
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import exports
import numpy as np
import pytest
import restaurants
from boxes import clip_of, lift
from hypothesis import given, settings
from hypothesis import strategies as st

import pysentrack as pst
from pysentrack import translation
from pysentrack.batch.manifest import read_manifest
from pysentrack.translation.corpus import read_corpus

TESTS = Path(__file__).parent
CLIP = clip_of(*lift(300, until=4))
ODD = ["", " ", "-1", "0", "1", "0.5", "2000", "1e30", "-1e308", "1e999", "nan", "NaN", "9" * 30, "null", "true", "é"]
ODD += [
    "[]",
    "{}",
    '""',
    '"',
    ",",
    ";",
    "\n",
    "\r",
    "\0",
    "(",
    ")",
    "<",
    "#",
    "=",
    "\\",
    "²",
    "\N{ARABIC-INDIC DIGIT TWO}",
]
LEXICON = """zone "door" = 0%, 0%, 20%, 100%
constant soon = 0.5s
define rises(a) "{a} to rise" = later(a.y, soon) < a.y - 0.1 * a.size
noun "luggage" = "backpack", "suitcase" 0.5 forms "baggage"
verb "raised" (a, b: patient) forms "raise" mover b interest 7
  before "rest": near(a, b){2,}
  during "lifting": (rises(b) and near(a, b)){0.3s,} bridging 0.2s
"""

edits = st.lists(st.tuples(st.integers(0, 10**6), st.sampled_from(ODD) | st.integers(0, 10**6)), min_size=1, max_size=3)


@cache
def tokens_of(text):
    return re.findall(r'"\w*"|-?[\d.]+|\w+|\W', text)


def mutated(text, changes):
    """Each puts in a token's place an odd one, or another of the text's own."""
    tokens = tokens_of(text).copy()
    for place, new in changes:
        # Half go to the first lines, where headers are.
        span = len(tokens) if place % 2 else min(len(tokens), 80)
        tokens[place // 2 % span] = new if isinstance(new, str) else tokens[new % len(tokens)]
    return "".join(tokens)


def is_sound(match):
    return 0 <= match.confidence <= 1 and (match.score is None or np.isfinite(match.score))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("inputs")


@pytest.mark.parametrize("writer", exports.WRITERS, ids=lambda one: one.__name__)
def test_detections(writer, tmp_path):
    path, options = writer(tmp_path)
    texts = {file: file.read_text() for file in sorted(tmp_path.rglob("*.*"))[:2]}

    @settings(max_examples=80)
    @given(st.sampled_from(list(texts)), edits, st.booleans())
    def check(chosen, changes, keep_ids):
        for file, text in texts.items():
            # Writing over a file makes ext4 flush it to the disk, and a new one does not.
            file.unlink()
            file.write_text(mutated(text, changes) if file == chosen else text, newline="")
        with suppress(pst.InputError):
            assert is_sound(pst.track(pst.load(path, **options, keep_ids=keep_ids), "A person picked up a bag."))

    check()


@given(st.sampled_from(["csv", "txt", "json", "xml"]), st.binary(max_size=60))
def test_any_bytes(folder, suffix, content):
    (path := folder / f"any.{suffix}").write_bytes(content)
    with suppress(pst.InputError):
        assert np.isfinite(pst.load(path, fps=10).boxes).all()


@given(edits)
def test_manifests_and_slots(folder, changes):
    path = folder / "table.csv"
    path.write_text(
        mutated("clip,sentence,holds,fps,size,start,end,verb\na.csv,A dog ran.,yes,10,64x48,1,2,ran\n", changes)
    )
    for read in (read_manifest, lambda path: read_corpus(path).captions()):
        with suppress(pst.InputError):
            assert read(path)


@given(edits)
def test_sentences(changes):
    sentence = (
        "The big person to the left of a chair quickly picked the bag up and then left it while another person ran"
    )
    with suppress(pst.InputError):
        assert is_sound(pst.track(CLIP, mutated(sentence, changes)))


def test_the_lexicons_that_are_mutated_work(folder):
    assert all(map(is_sound, pst.describe(CLIP, lexicon=TESTS / "learning/version-1.json")))
    (folder / "clean.lexicon").write_text(LEXICON)
    assert pst.track(CLIP, "A person raised the luggage.", lexicon=folder / "clean.lexicon")


@given(edits)
def test_definitions(folder, changes):
    (path := folder / "any.lexicon").write_text(mutated(LEXICON, changes))
    with suppress(pst.InputError):
        assert is_sound(pst.track(CLIP, "A person raised the luggage.", lexicon=path))


@given(edits)
def test_learned_lexicons(folder, changes):
    (path := folder / "any.json").write_text(mutated((TESTS / "learning/version-1.json").read_text(), changes))
    with suppress(pst.InputError):
        assert all(map(is_sound, pst.describe(CLIP, lexicon=path)))


@settings(max_examples=300)
@given(st.integers(0, 10**6), edits)
def test_translation_models(folder, part, changes):
    with zipfile.ZipFile(TESTS / "translation/version-1.model") as kept:
        parts = {name: kept.read(name) for name in kept.namelist()}
    name = list(parts)[part // 2 % len(parts)] if part % 2 else "model.json"
    if name.endswith(".json"):
        parts[name] = mutated(parts[name].decode(), changes).encode()
    else:
        array = np.load(io.BytesIO(parts[name]))
        for place, _ in changes:
            array.flat[place // 5 % array.size] = (-1, 0, 1, 7, 2**40)[place % 5]
        np.save(stored := io.BytesIO(), array)
        parts[name] = stored.getvalue()
    with zipfile.ZipFile(folder / "any.model", "w") as file:
        for item in parts.items():
            file.writestr(*item)
    (folder / "vectors.csv").write_text("features\n1 0 0\n")
    with suppress(pst.InputError):
        model = translation.load_model(folder / "any.model")
        assert len([*model.translate(folder / "vectors.csv"), model.say(dict.fromkeys(model.slots, "new"))]) == 2


@settings(max_examples=25)
@given(edits)
def test_small_corpora_train(folder, changes):
    path = restaurants.table(folder / "corpus.csv", 4)
    path.write_text(mutated(path.read_text(), changes))
    with suppress(pst.InputError):
        assert all(translation.train(path).translate(path))
