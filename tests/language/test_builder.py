import random

import pytest

import pysentrack as pst
from pysentrack.language.builder import Phrase, Sketch
from pysentrack.simulation.first_corpus import WORDS


def vocabulary(*words):
    found = {}
    for entry in pst.load_lexicon().entries:
        if entry.word in words:
            found.setdefault(entry.category, []).append(entry)
    return found


@pytest.mark.parametrize("seed", range(40))
def test_a_generated_sentence_parses_to_its_own_linking(seed):
    words, chooser = vocabulary(*WORDS, "ran", "someone", "umbrella"), random.Random(seed)
    sketch = Sketch.of(chooser.choice(words["verb"]))
    for _ in range(chooser.randrange(8)):
        sketch = chooser.choice([*sketch.extensions(words)] or [sketch])
    while not sketch.is_complete():
        sketch = chooser.choice([*sketch.extensions(words)])
    parsed, own = pst.parse(sketch.text())[0], sketch.reading()
    assert {(word.word, word.arguments) for word in parsed.words} == {(word.word, word.arguments) for word in own.words}
    assert [one.role for one in parsed.participants] == [one.role for one in own.participants]


def test_a_sequence_with_no_nouns_has_its_linking():
    words = vocabulary("carried", "towards")
    reading = Sketch.of(words["verb"][0]).with_motion(words["motion preposition"][0], Phrase()).reading()
    assert [one.role for one in reading.participants] == ["agent", "patient", "goal"]
    assert [word.arguments for word in reading.words if word.entry.category != "noun"] == [(0, 1), (0, 2)]


def test_articles():
    words = vocabulary("approached", "umbrella", "dog")
    dog, umbrella = words["noun"]
    (verb,) = (entry for entry in words["verb"] if len(entry.roles) == 2)
    assert Sketch(verb, (Phrase(dog), Phrase(umbrella, definite=False))).text() == "The dog approached an umbrella."
    assert Sketch(verb, (Phrase(dog, definite=False), Phrase(dog))).text() == "A dog approached another dog."
