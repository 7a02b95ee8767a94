"""The library of measures, and the built-in words, which are compiled only when they are used."""

import pickle
import subprocess
import sys
from collections import Counter

import pytest

import pysentrack as pst
from pysentrack.lexicon import BUILT_IN
from pysentrack.lexicon.definitions import Definitions
from pysentrack.lexicon.expressions import Box
from pysentrack.lexicon.features import features_of, library_features, verb_features
from pysentrack.lexicon.library import copy_of, library, library_paths
from pysentrack.lexicon.outline import outline
from pysentrack.lexicon.sources import built_in_definitions
from pysentrack.lexicon.storage import Recipe
from pysentrack.lexicon.syntax import LexiconText, built_in_text


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_word_compiles_as_it_would_in_a_users_file(name):
    lexicon, whole = pst.load_lexicon(name), Definitions()
    if name == "everyday":
        whole = library().after(built_in_text(library_paths()[0]))
        built_in = built_in_definitions(name)
        functions, values = built_in.functions.stored, built_in.values.stored
        whole.values.stored |= {key: value for key, value in values.items() if key.startswith("odds_of_")}
        whole.functions.stored |= {key: value for key, value in functions.items() if key.startswith("fitted_")}
    for path in BUILT_IN[name]:
        whole = whole.after(built_in_text(path))
    expected = whole.lexicon(name, Recipe(name))
    assert lexicon.entries == expected.entries
    for entry in lexicon.entries:
        assert lexicon.formulas(entry) == expected.formulas(entry), entry.word
        assert entry.category != "noun" or lexicon.meanings[entry] == expected.meanings[entry]


def test_every_measure_compiles_and_is_defined_once():
    names = Counter(statement.name for path in library_paths()[1:] for statement in outline(path))
    assert [name for name, count in names.items() if count > 1] == []
    described = [name for name, function in library().functions.items() if "|" in (function.description or "")]
    assert list(library_features()) == described


def test_a_stored_copy_has_only_what_its_features_use():
    assert [line.split("(")[0] for line in copy_of(["course_speed"])] == ["define length", "define course_speed"]
    assert features_of(tuple(copy_of(library_features()))) == library_features()


def test_a_stored_copy_brings_its_constants_and_nouns():
    copied = Definitions().after(LexiconText("a copy", "\n".join(copy_of(["same", "affinity"]))))
    for name in ("same", "affinity"):
        assert copied.functions[name](Box(0), Box(1)) == library().functions[name](Box(0), Box(1))


def test_a_verb_is_fitted_on_its_own_participants_and_not_on_colour():
    assert {"course_speed", "brief_rise"} <= verb_features(1).keys()
    assert verb_features(1).keys().isdisjoint({"gap", "hue", "brightness"})
    assert "gap" in verb_features(2)


def test_redefining_a_measure_leaves_the_built_in_words_alone(tmp_path):
    (path := tmp_path / "mine.lexicon").write_text('define speed(a) = a.x\nadjective "odd" (a) holds speed(a) > 1')
    mine, built_in = pst.load_lexicon(path), pst.load_lexicon()
    walked = next(entry for entry in built_in.entries if entry.word == "walked")
    assert mine.formulas(walked) == built_in.formulas(walked)
    assert mine.formulas(mine.entries[-1])[0].operands[1].leaf.field == "x"


def test_a_pickled_lexicon_has_its_meanings():
    lexicon = pst.load_lexicon("paper")
    twin = pickle.loads(pickle.dumps(lexicon))
    assert list(map(twin.formulas, twin.entries)) == list(map(lexicon.formulas, lexicon.entries))


def test_a_search_compiles_only_the_verb_that_it_uses(tmp_path):
    (path := tmp_path / "clip.csv").write_text("frame,label,score,x1,y1,x2,y2\n0,person,0.9,10,10,40,90\n")
    program = f"""
import pysentrack as pst
pst.search(pst.load({str(path)!r}, fps=25), "A person walked")
stored = pst.load_lexicon().meanings.stored
print(*(entry.word for entry, meaning in stored.items() if entry.category == "verb" and "value" in vars(meaning)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["walked"]


def test_the_outline_knows_which_words_have_no_interest():
    lexicon = pst.load_lexicon("everyday")
    dull = {
        entry for entry in lexicon.entries if entry.category != "noun" and lexicon.meaning(entry).interest.leaf == 0
    }
    assert set(lexicon.entries) - set(lexicon.interesting_words()) == dull
