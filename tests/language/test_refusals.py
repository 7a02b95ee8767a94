import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pysentrack as pst


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("The persn picked up the bag", 'unknown word "persn" (word 2); did you mean "person"'),
        ("The person aproached the bag", 'did you mean "approached"'),
        ("The dog to the lefft of the car ran", 'did you mean "to the left of"'),
        ("The dog ran onto the car", "The prepositions are"),
        ("The person the bag", '"the" (word 3) cannot follow "person"; expected a verb'),
        ("The person picked up", 'stops short after "picked up" (word 4); expected a determiner'),
        ("Quickly", '"quickly" (word 1) cannot begin the sentence'),
        ("", "has no words"),
        ("A dog ran " + "and then ran " * 20, "shorten it to 50"),
        ("A person did not pick up the bag", '"not" (word 4): negation is not supported'),
        ("A person didn't run", "negation is not supported"),
        ("No person ran", "negation is not supported"),
        ("A person ran or walked", "a choice is not supported"),
        ("Two dogs ran", "a number is not supported"),
        ("The dogs ran", "a plural is not supported"),
        ("Every dog ran", "a quantifier is not supported"),
        ("A woman ran", 'say "person"'),
        ("A person carried her bag", "a possessive is not supported"),
        ("A person and a dog ran", "a list of nouns is not supported"),
        ("A person stopped running", "an action's start or end is not supported"),
        ("It ran", '"it" refers to nothing'),
    ],
)
def test_what_cannot_be_meant_is_refused_by_name(sentence, message):
    with pytest.raises(pst.InputError, match=re.escape(message)):
        pst.parse(sentence)


WORDS = """
    a the another it person bag red ran picked up carried carrying left
    is was by near towards quickly and then while , other
"""


@given(st.text(max_size=30) | st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(pst.InputError):
        for reading in pst.parse(text):
            assert all(len(word.arguments) == len(word.entry.roles) for word in reading.words)
