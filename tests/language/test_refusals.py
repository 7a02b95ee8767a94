import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pysentrack as pst
from pysentrack.errors import UnknownWordError


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("The zorb ran", 'unknown word "zorb" (word 2)'),
        ("A person stole a bag", '"stole" (word 3) has no meaning in this lexicon; the nearest in sense: "took X"'),
        ("A person waved", "give examples of it (docs/learning.md) or define it (docs/lexicons.md)"),
        ("A child in red waves", '"waves" (word 5) has no meaning'),
        ("A man who is smoking", '"smoking" (word 5) has no meaning'),
        ("A person passed out", '"passed out" (word 3) has no meaning'),
        ("The person picked up", '"picked up X"'),
        ("A person lowered her hand", "boxes do not show"),
        ("The person the bag", '"the" (word 3) cannot follow "person"; expected a verb'),
        ("A dog is near", 'stops short after "near" (word 4); expected a noun'),
        ("", "has no words"),
        ("A dog ran " + "and then ran " * 20, "shorten it to 50"),
        ("A person without a cane", '"cane" cannot be checked, and cannot be left out because it is under a negation'),
        ("A person did not run nervously", '"nervously" cannot be checked'),
        ("A person entered and then was in the kitchen while a dog ran", "the next clause is timed from it"),
        ("A person did not run wearing a hat", "it is under a negation"),
        ("A car did not stop while a dog barked", "it is under a negation"),
        ("Nobody entered the shop", "give a zone of that name"),
        ("Exactly two women entered", "the count has an upper limit"),
        ("A person carried at most two bags", "only the subject's count can have a limit"),
        ("Nobody ran or fell", "a count cannot be shared"),
        ("A person almost fell", "leaving it out would change the meaning"),
        ("Every dog ran", "what holds of all cannot be searched for"),
        ("The ego vehicle stopped", "is not an object in the picture"),
        ("Where did the person go?", "asks for a place"),
        ("What happened?", "`pysentrack describe`"),
        ("How fast was the car going?", "asks for a speed"),
        ("How long did people stay on average?", "needs arithmetic"),
        ("What is the maximum number of people?", '"How many people at once?"'),
        ("The dog was out of view", "speaks of what is not there"),
        ("It ran", '"it" refers to nothing'),
    ],
)
def test_what_cannot_be_meant_is_refused_by_name(sentence, message):
    with pytest.raises(pst.InputError, match=re.escape(message)):
        pst.parse(sentence)


def test_every_word_in_the_way_is_named():
    with pytest.raises(pst.InputError, match=r'"zorb".*"waved".*"sang"'):
        pst.parse("A zorb waved and then sang")


def test_a_label_could_help_only_a_noun():
    with pytest.raises(UnknownWordError):
        pst.parse("A person without a cane")
    with pytest.raises(pst.InputError) as refusal:
        pst.parse("A person waved")
    assert not isinstance(refusal.value, UnknownWordError)


WORDS = """
    a the another it person bag red ran picked up carried carrying left
    is was by near towards quickly and then while , other
    not or two people with without who after man waved room for 5 s together each in black her
"""


@given(st.text(max_size=30) | st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(pst.InputError):
        for reading in pst.parse(text):
            assert all(len(word.arguments) == len(word.entry.roles) for word in reading.words)
