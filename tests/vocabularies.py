"""Small vocabularies for the tests of the parser, and a short notation for readings."""

from pysentrack.language import read
from pysentrack.vocabulary import ROLES, Entry

AGENT = ("agent",)
MOVERS = ("agent", "patient")


def nouns(*words):
    return tuple(Entry(word, "noun") for word in words)


def verb(word, forms="", second=None, mover=0):
    roles = (AGENT, (second,)) if second else (AGENT,)
    return Entry(word, "verb", roles, tuple(forms.split(", ")) if forms else (), mover)


def preposition(word, *forms):
    return Entry(word, "preposition", (ROLES, ("referent",)), forms)


_COMMON = (
    *nouns("person", "backpack", "chair", "trash can", "traffic cone", "stool", "object"),
    Entry("blue", "adjective"),
    Entry("red", "adjective"),
    Entry("quickly", "adverb"),
    Entry("slowly", "adverb"),
    preposition("to the left of", "left of"),
    preposition("to the right of"),
    Entry("towards", "motion preposition", (MOVERS, ("goal",)), ("toward",)),
    Entry("away from", "motion preposition", (MOVERS, ("source",))),
)

TABLE_11 = (
    *_COMMON,
    verb("approached", second="goal"),
    verb("carried", second="patient"),
    verb("picked up", second="patient"),
    verb("put down", second="patient"),
)

EVERYDAY = (
    *_COMMON,
    *nouns("bag", "dog", "car", "door", "vehicle", "orange", "scissors", "someone", "something"),
    Entry("bicycle", "noun", forms=("bike",)),
    Entry("big", "adjective"),
    Entry("orange", "adjective"),
    Entry("leftwards", "adverb", forms=("to the left",)),
    preposition("near", "by"),
    verb("approached", "approach, approaches, approaching", "goal"),
    verb("carried", "carry, carries, carrying", "patient"),
    verb("picked up", "pick up, picks up, picking up", "patient", mover=1),
    verb("put down", "put down, puts down, putting down", "patient", mover=1),
    verb("left", "leave, leaves, leaving", "patient"),
    verb("left", "leave, leaves, leaving"),
    verb("met", "meet, meets, meeting", "patient"),
    verb("passed", "pass, passes, passing", "referent"),
    verb("rode", "ride, rides, riding, ridden", "patient"),
    verb("brought", "bring, brings, bringing", "patient"),
    verb("moved", "move, moves, moving"),
    verb("moved away from", "move away from, moves away from, moving away from", "source"),
    verb("walked", "walk, walks, walking"),
    verb("walked with", "walk with, walks with, walking with", "patient"),
    verb("entered", "enter, enters, entering"),
    verb("ran", "run, runs, running, run"),
    verb("stood", "stand, stands, standing"),
    verb("stopped", "stop, stops, stopping"),
)


def notation(reading):
    """As in "person(0) picked up(0,1) bag(1) THEN left(0,1)"."""
    joins = {clause.head: f"{clause.joined_by.upper()} " for clause in reading.clauses if clause.joined_by}
    return " ".join(
        f"{joins.get(index, '')}{word.word}({','.join(map(str, word.arguments))})"
        for index, word in enumerate(reading.words)
    )


def meanings(sentence, entries=EVERYDAY):
    return [notation(reading) for reading in read(sentence, entries)]
