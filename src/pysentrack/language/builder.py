"""Builds sentences a word at a time, in the grammar of Table 11 of Yu et al. (2015).

A sentence that still lacks a noun already has a Reading, so it can be scored against a clip.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pysentrack.language.function_words import INDEFINITE_NOUNS
from pysentrack.language.reading import Clause, LinkedWord, Reading, Referent
from pysentrack.vocabulary import Category, Entry, shared_role

UNNAMED = Entry("\N{HORIZONTAL ELLIPSIS}", "noun")
"""The placeholder for a noun that has not been chosen yet. No typed sentence can contain it."""
MOST_PARTICIPANTS = 4

Vocabulary = Mapping[Category, Sequence[Entry]]


class Phrase(NamedTuple):
    """A noun phrase, such as "the red bag near the chair". Its rule is NP -> D [A] N [P NP]."""

    noun: Entry = UNNAMED
    adjective: Entry | None = None
    preposition: Entry | None = None
    referent: "Phrase | None" = None
    definite: bool = True

    def phrases(self) -> list["Phrase"]:
        return [self, *(self.referent.phrases() if self.referent else ())]

    def named(self, noun: Entry) -> "Phrase":
        """Returns the phrase with its first missing noun filled in."""
        if self.noun == UNNAMED or not self.referent:
            return self._replace(noun=noun)
        return self._replace(referent=self.referent.named(noun))

    def modified(self, vocabulary: Vocabulary, *, may_refer: bool) -> Iterator["Phrase"]:
        if not self.adjective:
            yield from (self._replace(adjective=one) for one in vocabulary.get("adjective", ()))
        if self.referent:
            yield from (self._replace(referent=one) for one in self.referent.modified(vocabulary, may_refer=False))
        elif may_refer:
            yield from (self._replace(preposition=one, referent=Phrase()) for one in vocabulary.get("preposition", ()))

    def neighbours(self, vocabulary: Vocabulary) -> Iterator["Phrase"]:
        yield from (self._replace(noun=one) for one in _others(self.noun, vocabulary))
        yield from (self._replace(adjective=one) for one in _others(self.adjective, vocabulary))
        yield from (self._replace(preposition=one) for one in _others(self.preposition, vocabulary))
        yield from (
            self._replace(referent=one) for one in (self.referent.neighbours(vocabulary) if self.referent else ())
        )


class Sketch(NamedTuple):
    """A sentence under construction. Its rule is S -> NP V [NP] [Adv] [PM NP], where PM is a motion preposition.

    `Sketch.of(verb)` starts with a placeholder for each noun, and `extensions` adds one word at a time. `text` gives
    the English, and `reading` gives the Reading without parsing it.
    """

    verb: Entry
    phrases: tuple[Phrase, ...]
    """The verb's arguments, and then the motion preposition's object if there is one."""
    adverb: Entry | None = None
    motion: Entry | None = None

    @classmethod
    def of(cls, verb: Entry, *nouns: Entry) -> "Sketch":
        return cls(verb, tuple(map(Phrase, nouns or [UNNAMED] * len(verb.roles))))

    def everyone(self) -> list[Phrase]:
        return [inner for phrase in self.phrases for inner in phrase.phrases()]

    def is_complete(self) -> bool:
        return all(phrase.noun != UNNAMED for phrase in self.everyone())

    def with_phrase(self, place: int, phrase: Phrase) -> "Sketch":
        return self._replace(phrases=(*self.phrases[:place], phrase, *self.phrases[place + 1 :]))

    def with_motion(self, preposition: Entry, phrase: Phrase) -> "Sketch":
        return self._replace(motion=preposition, phrases=(*self.phrases, phrase))

    def extensions(self, vocabulary: Vocabulary) -> Iterator["Sketch"]:
        """Yields each sketch with one more word. Missing nouns are filled first, which still reaches every sentence."""
        for place, phrase in enumerate(self.phrases):
            if any(inner.noun == UNNAMED for inner in phrase.phrases()):
                yield from (self.with_phrase(place, phrase.named(noun)) for noun in vocabulary.get("noun", ()))
                return
        has_room = len(self.everyone()) < MOST_PARTICIPANTS
        for place, phrase in enumerate(self.phrases):
            yield from (self.with_phrase(place, one) for one in phrase.modified(vocabulary, may_refer=has_room))
        if not self.adverb:
            yield from (self._replace(adverb=one) for one in vocabulary.get("adverb", ()))
        if has_room and not self.motion:
            yield from (self.with_motion(one, Phrase()) for one in vocabulary.get("motion preposition", ()))

    def neighbours(self, vocabulary: Vocabulary) -> Iterator["Sketch"]:
        """Yields each sketch with one word replaced by another of its category, or with the verb's nouns swapped."""
        verbs = [verb for verb in _others(self.verb, vocabulary) if len(verb.roles) == len(self.verb.roles)]
        yield from (self._replace(verb=verb) for verb in verbs)
        yield from (self._replace(adverb=adverb) for adverb in _others(self.adverb, vocabulary))
        yield from (self._replace(motion=motion) for motion in _others(self.motion, vocabulary))
        for place, phrase in enumerate(self.phrases):
            yield from (self.with_phrase(place, one) for one in phrase.neighbours(vocabulary))
        if len(self.verb.roles) == 2 and (first := self.phrases[0]).noun != (second := self.phrases[1]).noun:
            yield self.with_phrase(0, first._replace(noun=second.noun)).with_phrase(1, second._replace(noun=first.noun))

    def reading(self) -> Reading:
        """Returns the reading that the parser ranks first for this text. A repeated noun is another object."""
        phrases, words = self.everyone(), self._words()
        nouns = [phrase.noun for phrase in phrases]
        participants = []
        for index, noun in enumerate(nouns):
            demands = [word.entry.roles[word.arguments.index(index)] for word in words if index in word.arguments]
            role = shared_role(demands) or demands[-1][0]
            alike = [other for other in range(index) if nouns[other] == noun != UNNAMED]
            is_definite = phrases[index].definite and not alike and noun.word not in INDEFINITE_NOUNS
            participants.append(Referent(noun.word, role, tuple(alike), is_definite))
        head = [word.entry for word in words].index(self.verb)
        return Reading(tuple(participants), tuple(words), (Clause(head),))

    def text(self) -> str:
        everyone, said = self.everyone(), []
        for word in self._words():
            if word.entry.category == "noun":
                (index,) = word.arguments
                said.append(_noun_phrase(everyone[index], everyone[:index]))
            elif word.entry.category != "adjective":
                said.append(word.word)
        text = " ".join(said)
        return f"{text[0].upper()}{text[1:]}."

    def _words(self) -> list[LinkedWord]:
        firsts = [sum(len(one.phrases()) for one in self.phrases[:place]) for place in range(len(self.phrases))]
        subject, *others = map(_words_of, self.phrases, firsts)
        arity, mover = len(self.verb.roles), firsts[self.verb.mover]
        return [
            *subject,
            LinkedWord(self.verb, tuple(firsts[:arity])),
            *(others[0] if arity > 1 else ()),
            *([LinkedWord(self.adverb, (mover,))] if self.adverb else ()),
            *([LinkedWord(self.motion, (mover, firsts[-1])), *others[-1]] if self.motion else ()),
        ]


def _others(entry: Entry | None, vocabulary: Vocabulary) -> list[Entry]:
    return [other for other in vocabulary.get(entry.category, ()) if other != entry] if entry else []


def _words_of(phrase: Phrase, index: int) -> list[LinkedWord]:
    words = [LinkedWord(entry, (index,)) for entry in (phrase.adjective, phrase.noun) if entry]
    if phrase.preposition and phrase.referent:
        words += [LinkedWord(phrase.preposition, (index, index + 1)), *_words_of(phrase.referent, index + 1)]
    return words


def _noun_phrase(phrase: Phrase, earlier: Sequence[Phrase]) -> str:
    is_another = any(other.noun == phrase.noun for other in earlier)
    adjective = [phrase.adjective.word] if phrase.adjective else []
    if phrase.noun.word in INDEFINITE_NOUNS:
        return " ".join([phrase.noun.word, *["else"] * is_another, *adjective])
    words = [*adjective, phrase.noun.word]
    determiner = "another" if is_another else "the" if phrase.definite else "an" if words[0][0] in "aeiou" else "a"
    return " ".join([determiner, *words])
