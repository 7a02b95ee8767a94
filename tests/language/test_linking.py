import os
import subprocess
import sys

import pytest
from scenes import SECTION_SEVEN

import pysentrack as pst


def notation(reading):
    """As in "person(0) picked up(0,1) bag(1) THEN left(0,1)"."""
    joins = {clause.head: f"{clause.joined_by.upper()} " for clause in reading.clauses if clause.joined_by}
    return " ".join(
        f"{joins.get(index, '')}{word.word}({','.join(map(str, word.arguments))})"
        for index, word in enumerate(reading.words)
    )


def first(sentence, lexicon=None):
    return notation(pst.parse(sentence, lexicon=lexicon)[0])


@pytest.mark.parametrize("lexicon", ["paper", "everyday"])
@pytest.mark.parametrize(
    ("sentence", "links", "roles"),
    [
        (
            "The person to the left of the stool carried the traffic-cone towards the trash-can.",
            "person(0) to the left of(0,1) stool(1) carried(0,2) traffic cone(2) towards(0,3) trash can(3)",
            "agent referent patient goal",
        ),
        (
            "The person to the right of the chair picked up the backpack",
            "person(0) to the right of(0,1) chair(1) picked up(0,2) backpack(2)",
            "agent referent patient",
        ),
        (
            SECTION_SEVEN,
            "person(0) to the left of(0,1) chair(1) carried(0,2) backpack(2) to the right of(2,3) traffic cone(3) "
            "towards(0,4) stool(4) to the left of(4,5) person(5)",
            "agent referent patient referent goal referent",
        ),
        ("The person picked up an object quickly", "person(0) picked up(0,1) object(1) quickly(1)", "agent patient"),
        ("The red object approached the chair", "red(0) object(0) approached(0,1) chair(1)", "agent goal"),
        (
            "The person carried the backpack slowly away from the chair",
            "person(0) carried(0,1) backpack(1) slowly(0) away from(0,2) chair(2)",
            "agent patient source",
        ),
    ],
    ids=["Figure 10", "Equation 12", "section 7", "adverb", "adjective", "source"],
)
def test_the_paper_s_sentences(sentence, links, roles, lexicon):
    reading = pst.parse(sentence, lexicon=lexicon)[0]
    assert notation(reading) == links
    assert [one.role for one in reading.participants] == roles.split()


@pytest.mark.parametrize(
    "sentence",
    [
        "  the PERSON   picked up the Trash-Can .",
        "A person picks up a trash_can",
        "The person is picking up the trash can",
        "The person has picked the trash can up!",
        "Did a person pick up a trashcan?",
        "When did a person pick a trash can up?",
        "The person will pick up the trash\N{NO-BREAK SPACE}can",
        "a person picking up a trash can",
        "\N{LEFT DOUBLE QUOTATION MARK}The person picked up the trash can.\N{RIGHT DOUBLE QUOTATION MARK}",
    ],
)
def test_tense_case_and_spacing_do_not_matter(sentence):
    assert first(sentence) == "person(0) picked up(0,1) trash can(1)"


@pytest.mark.parametrize(
    ("sentence", "links"),
    [
        ("A person quickly picked up a big red bag", "person(0) quickly(1) picked up(0,1) big(1) red(1) bag(1)"),
        ("The bag was carried by a person", "bag(0) carried(1,0) person(1)"),
        ("Someone ran leftwards", "someone(0) ran(0) leftwards(0)"),
        ("The dog is to the left of the car", "dog(0) to the left of(0,1) car(1)"),
        ("The dog moved away from the car", "dog(0) moved away from(0,1) car(1)"),
        ("A person left", "person(0) left(0)"),
        ("An orange orange moved", "orange(0) orange(0) moved(0)"),
        ("A person put down a bag and then left it", "person(0) put down(0,1) bag(1) THEN left(0,1)"),
        ("A person stood while a dog ran", "person(0) stood(0) dog(1) WHILE ran(1)"),
        ("A person held a bag while the person walked", "person(0) held(0,1) bag(1) WHILE walked(0)"),
        ("A person carrying a bag entered", "person(0) carried(0,1) bag(1) WHILE entered(0)"),
        ("A dog chased a ball, then the ball stopped", "dog(0) chased(0,1) ball(1) THEN stopped(1)"),
    ],
)
def test_english_as_people_type_it(sentence, links):
    assert first(sentence) == links


def test_another_is_a_different_object():
    reading = pst.parse("A dog near a cat chased another dog")[0]
    assert [one.distinct_from for one in reading.participants] == [(), (), (0,)]


def test_the_tree_is_table_11_s():
    tree = pst.parse("The red chair approached the stool", lexicon="paper")[0].tree
    assert str(tree) == "[S [NP [D the] [A red] [N chair]] [VP [V approached] [NP [D the] [N stool]]]]"


def test_an_ambiguous_sentence_has_the_nearest_attachment_first():
    readings = pst.parse("A dog near a cat near a car ran")
    assert [[word.arguments for word in one.words if word.word == "near"] for one in readings] == [
        [(0, 1), (1, 2)],
        [(0, 1), (0, 2)],
    ]


def test_the_order_of_readings_does_not_depend_on_the_hash_seed():
    code = f"import pysentrack as p; print([[w.arguments for w in r.words] for r in p.parse({SECTION_SEVEN!r})])"
    outputs = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": str(seed)})
        for seed in range(4)
    }
    assert len(outputs) == 1
    assert outputs.pop().count(b"], [") > 1
