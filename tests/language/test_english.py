"""What sentences are understood as. The summary is made from the reading, so it shows the links and the timing."""

import contextlib
import re
import subprocess
import sys
from math import inf

import pytest

import pysentrack as pst
from pysentrack.language import read
from pysentrack.language.dictionary import look_up
from pysentrack.language.function_words import FUNCTION_WORDS
from pysentrack.language.quantities import QUANTITY_WORDS

UNDERSTOOD = {
    "a person ran out of the room": "a person ran, while the person exited",
    "a person ran into the room": "a person ran, while the person entered",
    "a person ran into a dog": "a person collided with a dog",
    "someone walked into the room": "someone entered at a walk",
    "a bike moving left": "a bicycle moved leftwards",
    "a bag left alone": "someone abandoned a bag",
    "a bag left on the floor": 'someone left a bag (not checked: "on the floor")',
    "a person with a bag left": "a person [with a bag] left",
    "a bag with nobody near it": "an unattended bag",
    "a queue of more than 3 people": "a group of at least 4 people",
    "a dog was never near a person": "a dog is never near a person",
    "someone loitered for 10 s": "someone kept to one spot for at least 10 s",
    "the second person entered": 'a person entered (not checked: "the second")',
    "When did the first person enter?": "when: a person entered",
    "someone entered in the first minute": "someone entered in the first 60 s",
    "How much time did the dog spend running?": "how long: a dog ran",
    "only one person entered": "exactly 1 person entered",
    "someone came in": "someone entered",
    "a shopper grabbed an item": "a person picked up an object",
    "the dog left the frame": "a dog left",
    "Person is going towards right side": "a person moved rightwards",
    "a car turned slowly left": "a car turned left slowly",
    "a car turned to the left": "a car turned left",
    "cars in left": "a car on the left",
    "a lorry goes past a bus": "a truck passed a bus",
    "a bag was left unattended": "someone abandoned a bag",
    "a person puts a cup on the table": "a person put down a cup [that is on a dining table]",
    "a cyclist passed a parked car": "a person [that rode a bicycle] passed a parked car",
    "cars which are faster than ours": "a car is faster than us",
    "a car with a bus ahead": "a car behind a bus",
    "a person in white clothes": "a person dressed in white",
    "the bag that a person carried fell": "a bag [a person carried the bag] fell",
    "two people with bags met": "a person [with a bag] met another person [with a bag]",
    "a person and a dog walking together": "a person walked with a dog",
    "a person carried two bags": "a person carried a bag, while the person carried another bag",
    "a person between two cars": "a person between a car and another car",
    "a person without a bag or a suitcase": "a person [without a bag] [without a suitcase]",
    "a car didn't stop or turn": "a car never stopped, and the car never turned",
    "a car turned left or right": "a car turned left; or a car turned right",
    "After entering, a person sat down": "a person entered, and then the person sat down",
    "a person entered while no car was moving": "a person entered, while no car moved",
    "a person stood for 5-10s": "a person stood for 5 to 10 s",
    "a dog within 3 feet of a car": "a dog within 0.914 m of a car",
    "What did the person pick up?": "who: a person picked up something",
    "show me a persn runing": 'a person ran (read "persn" as "person"; read "runing" as "running")',
    "A red SUV runs down the street": 'a red car drove (not checked: "SUV", "down the street")',
    "a person in a hat near a car": 'a person near a car (not checked: "in a hat")',
    "a person in a crowd": 'a person (not checked: "in a crowd")',
    "a dog vanished from the left side": "a dog disappeared on the left",
    "a car with a dog within 3 m": "a car within 3 m of a dog",
    "a car or bus near a dog": "a car near a dog; or a bus near a dog",
    "a person ran wearing a hat": 'a person ran (not checked: "a hat")',
    "a person entered wearing a hat for 5 s": 'a person entered (not checked: "a hat", "for 5 s")',
    "a person entered in a hat": 'a person entered (not checked: "in a hat")',
    "a person entered and she was nervous": 'a person entered (not checked: "nervous")',
    "a dog ran and then a person entered wearing a hat in the first minute": (
        'a dog ran, and then a person entered in the first 60 s (not checked: "a hat")'
    ),
    "a dog ran while barking": 'a dog ran (not checked: "barking")',
}


@pytest.mark.parametrize("sentence", UNDERSTOOD)
def test_how_a_sentence_is_understood(sentence):
    assert pst.parse(sentence)[0].summary == UNDERSTOOD[sentence]


@pytest.mark.parametrize(
    ("sentence", "clauses"),
    [
        ("a person with a bag entered", [("entered", None, False), ("with", "ever", False)]),
        ("a person without a bag", [("person", None, False), ("with", "ever", True)]),
        ("a car did not stop", [("car", None, False), ("stopped", "ever", True)]),
        ("a car that never stopped", [("car", None, False), ("stopped", "ever", True)]),
        ("the dog is not moving", [("dog", None, False), ("moved", "while", True)]),
        ("a person entered and never left", [("entered", None, False), ("left", "then", True)]),
        ("moving cars", [("moved", None, False)]),
        ("a dog ran after a car stopped", [("stopped", None, False), ("ran", "then", False)]),
    ],
)
def test_clauses_come_in_order_of_time(sentence, clauses):
    reading = pst.parse(sentence)[0]
    assert [(reading.words[one.head].word, one.joined_by, one.negated) for one in reading.clauses] == clauses


@pytest.mark.parametrize(
    ("sentence", "count"),
    [
        ("three people entered", ((3, inf), None, False)),
        ("more than 3 cars are moving", ((4, inf), 0, False)),
        ("fewer than three cars stopped", ((0, 2), None, False)),
        ("exactly two people entered within a minute", ((2, 2), 60, False)),
        ("nobody entered", ((0, 0), None, False)),
        ("nobody came in for 5 minutes", ((0, 0), 300, False)),
        ("no one is near a car", ((0, 0), 0, False)),
        ("a group of people", ((3, inf), 0, True)),
        ("a crowd", ((3, inf), 0, True)),
        ("people entered", None),
        ("two people met", None),
        ("How many people came in?", None),
        ("a grey four door sedan stopped", None),
    ],
)
def test_counts(sentence, count):
    found = pst.parse(sentence)[0].participants[0].count
    assert (found and (found.bounds, found.within, found.is_group)) == count


@pytest.mark.parametrize(
    ("sentence", "question", "interval"),
    [
        ("Did anyone leave?", "whether", None),
        ("How long did each person stay?", "how long", None),
        ("When did a dog run?", "when", None),
        ("Who left a bag?", "who", None),
        ("cars per minute", "how many", 60),
        ("How many cars stopped every 5 minutes?", "how many", 300),
        ("A dog ran", None, None),
    ],
)
def test_questions(sentence, question, interval):
    reading = pst.parse(sentence)[0]
    assert (reading.question, reading.interval) == (question, interval)


def test_a_label_or_a_zone_checks_what_was_unchecked():
    sentence = "A guy walked from the pavement into the yard"
    assert pst.parse(sentence)[0].unchecked == ("guy", "pavement", "yard")
    entries = pst.load_lexicon().with_labels(["man", "sidewalk", "yard"]).entries
    assert read(sentence, entries)[0].summary == (
        "a man walked, while the man exited a sidewalk, and then the man entered a yard"
    )


def test_a_place_with_no_zone_leaves_the_verb_unchecked_too_and_asks_for_the_zone(caplog):
    assert pst.parse("A person entered the shop", zones={"shop": [(0, 0), (9, 0), (9, 9)]})[0].unchecked == ()
    assert not caplog.text
    assert pst.parse("A person entered the shop")[0].unchecked == ("entered", "shop")
    assert re.search(r'"entered the shop" any movement.*--zone "shop=', caplog.text)


def test_a_synonym_needs_its_target():
    assert pst.parse("A person grabbed a backpack", lexicon="paper")[0].words[1].word == "picked up"
    with pytest.raises(pst.InputError, match="has no meaning"):
        pst.parse("A person tossed a backpack", lexicon="paper")


def test_a_word_of_english_is_never_taken_for_a_slip():
    reading = pst.parse("A dog approached a cart")[0]
    assert (reading.corrections, reading.unchecked) == ((), ("cart",))


SUBJECTS = ("a person", "two old men", "a dog with a ball", "the Toyota van", "nobody", "a lone cyclist or a jogger")
PREDICATES = (
    "ran",
    "is near a wooden bench",
    "grabbed a heavy parcel",
    "did not stop",
    "crossed the muddy field",
    "sat down after a tall waiter left",
    "hurried past a bus while whistling",
    "made a sharp turn and then fell",
)
ENDINGS = ("", "nervously", "beside the fountain", "to catch a tram", "in a woollen coat")


def test_no_word_is_ignored():
    spellings = (spelling for spellings in FUNCTION_WORDS.values() for spelling in spellings)
    small = {*" ".join(spellings).split(), *QUANTITY_WORDS, "beside", "made"}
    answered = 0
    for sentence in (f"{a} {b} {c}" for a in SUBJECTS for b in PREDICATES for c in ENDINGS):
        with contextlib.suppress(pst.InputError):
            for reading in pst.parse(sentence):
                checked = (word.typed for choice in (reading, *reading.alternatives) for word in choice.words)
                accounted = set(re.findall(r"\w+", " ".join((*checked, *reading.unchecked))))
                assert set(sentence.split()) - small <= accounted, sentence
            answered += 1
    assert answered > 150


def test_words_beside_the_dictionary_s_entries_of_two_words_are_found():
    assert [look_up(word)["verb"] for word in ("clung", "clubbed")] == [("cling",), ("club",)]


def test_the_dictionary_is_read_only_for_other_words_and_imports_nothing():
    code = (
        "import sys, pysentrack as p; from pysentrack.language.dictionary import _table as t;"
        "p.parse('Two people picked up bags'); print(t.cache_info().misses);"
        "p.parse('A man grabbed a bag'); print(t.cache_info().misses, 'lemminflect' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["0", "1", "False"]
