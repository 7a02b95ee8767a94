"""Rewrites the sentence of a `Match` in the wording of a translator's corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pysentrack.errors import InputError
from pysentrack.formats.cells import key_of
from pysentrack.language import Reading, read
from pysentrack.lexicon import LexiconSource, load_lexicon
from pysentrack.match import Match
from pysentrack.translation.bitext import literal
from pysentrack.translation.model import Translator
from pysentrack.translation.text import PEOPLE, Words, find, lemmas, lowered

_VERB_SLOTS = ("verb", "activity", "action")
_MODIFIER_SLOTS = {
    "adverb": ("adverb", "manner", "direction"),
    "motion preposition": ("direction",),
    "preposition": ("preposition",),
}
_PERSON: set[Words] = {(word,) for word in (*PEOPLE, "person", "someone", "somebody", "he", "she")}


class Phrasing:
    """Rewords matches with a translator.

    A match's verb, participants and modifiers fill the model's slots, and the decoder writes a new sentence. The
    original is kept if it has a count or several clauses, if a necessary word has no slot, or if the new sentence would
    drop or add a participant.

    Args:
        model: A translator with a slot named verb, activity or action.
        lexicon: The lexicon that the matches were found with.

    >>> reword = Phrasing(load_model("captions.model"))
    >>> [reword(match).sentence for match in pst.describe(clip)]
    """

    def __init__(self, model: Translator, lexicon: LexiconSource = None) -> None:
        self._model, self._lexicon = model, load_lexicon(lexicon)
        self._slot_indices = {key_of(slot): index for index, slot in enumerate(model.slots)}
        if self._slot_indices.keys().isdisjoint(_VERB_SLOTS):
            raise InputError(
                f"the model's slots are {', '.join(model.slots)}; to reword a match it needs one called verb"
            )
        self._known_values = [set(map(literal, column)) for column in zip(*model.memory.values, strict=True)]
        pairs = zip(model.memory.values, model.memory.sentences, strict=True)
        self._sentences = [(set(map(literal, values)), lowered(text)) for values, text in pairs]
        self._names: dict[Words, set[Words]] = {}

    def __call__(self, match: Match) -> Match:
        """Returns a copy of the match with the new sentence, or the match itself if it cannot be reworded."""
        lexicon = self._lexicon.with_labels([participant.noun for participant in match.participants])
        reading = read(match.sentence, lexicon.entries)[match.reading]
        if any(one.count for one in reading.participants) or not (values := self._values(reading)):
            return match
        # Try only the best sentence, since lower-ranked ones often omit a noun by ending early.
        [sentence] = self._model.speaker.say(values)
        nouns = [literal(participant.noun) for participant in reading.participants]
        all_nouns = {literal(entry.word) for entry in lexicon.entries if entry.category == "noun"}
        return replace(match, sentence=sentence) if self._names_only(lowered(sentence), nouns, all_nouns) else match

    def _values(self, reading: Reading) -> tuple[str, ...] | None:
        """Fills the model's slots from a reading. Returns None if a necessary word fits no free slot."""
        values = [""] * len(self._slot_indices)
        for word, slots, is_noun, is_needed in _facts(reading):
            free = [
                index for slot in slots if (index := self._slot_indices.get(slot)) is not None and not values[index]
            ]
            fitting = [index for index in free if literal(word) in self._known_values[index]] or (
                free if is_noun else []
            )
            if fitting:
                values[fitting[0]] = word
            elif is_needed:
                return None
        return tuple(values)

    def _names_only(self, words: Words, nouns: list[Words], all_nouns: set[Words]) -> bool:
        """Whether the sentence names each of `nouns`, and no other person or noun of the lexicon."""
        for noun in sorted(nouns, key=len, reverse=True):
            names = sorted(self._names_of(noun), key=lambda name: (-len(name), name))
            if not (name := next((name for name in names if find(words, name) >= 0), None)):
                return False
            words = (*words[: find(words, name)], "", *words[find(words, name) + len(name) :])
        allowed = set().union(*map(self._names_of, nouns))
        all_names = set().union(
            all_nouns, _PERSON, *(self._names_of(noun) for noun in all_nouns & set().union(*self._known_values))
        )
        singular = tuple(min(lemmas(word, "noun"), default=word) for word in words)
        return all(find(words, name) < 0 and find(singular, name) < 0 for name in all_names - allowed)

    def _names_of(self, noun: Words) -> set[Words]:
        """The noun and its synonyms in the corpus, such as "rucksack" for "backpack".

        A synonym is a word that occurs in sentences that are annotated with the noun but do not contain it, and
        seldom in other sentences.
        """
        if noun not in self._names:
            counts: dict[tuple[bool, bool], Counter[str]] = defaultdict(Counter)
            for values, words in self._sentences:
                counts[noun in values, noun in values and find(words, noun) >= 0].update(set(words))
            instead, rest = counts[True, False], counts[True, True] + counts[False, False]
            learned = {(word,) for word, count in instead.items() if count >= 2 and rest[word] <= count / 4}
            self._names[noun] = _PERSON if noun == ("person",) else {noun, *learned}
        return self._names[noun]


def _facts(reading: Reading) -> Iterator[tuple[str, tuple[str, ...], bool, bool]]:
    """Yields (word, the slots that may hold it, whether it is a noun, whether it is necessary) for a reading."""
    verb = reading.words[reading.clauses[0].head]
    yield verb.word, _VERB_SLOTS if len(reading.clauses) == 1 else (), False, True
    for index, participant in enumerate(reading.participants):
        general = ("subject", "object")[verb.arguments.index(index)] if index in verb.arguments else "landmark"
        # The subject is not necessary, since a corpus with the same subject throughout may have no slot for it.
        yield participant.noun, (general, participant.role), True, general != "subject"
    for word in reading.words:
        if word.entry.category in _MODIFIER_SLOTS:
            is_of_the_subject = word.entry.category != "preposition" or word.arguments[0] == verb.arguments[0]
            yield (
                word.word,
                _MODIFIER_SLOTS[word.entry.category] if is_of_the_subject else (),
                False,
                len(word.arguments) > 1,
            )
