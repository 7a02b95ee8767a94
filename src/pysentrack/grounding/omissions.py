"""Leaves out of a reading what one clip cannot check, or refuses the reading where that could lose a hit."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

from pysentrack.clip import Clip
from pysentrack.errors import InputError, UnknownWordError
from pysentrack.grounding.needs import can_see, lack_of_colour, obstacle
from pysentrack.language import Bounds, LinkedWord, Omission, Reading
from pysentrack.lexicon import Lexicon
from pysentrack.tracklets import Noun
from pysentrack.tracklets.likeness import APPEARANCE

_GOING_OUT = {("exited", "verb", 1), ("left", "verb", 1)}
_ENTERED = ("entered", "verb", 1)
_RETURNED = ("returned", "verb", 1)
_COMING_IN = {_ENTERED, _RETURNED, ("appeared", "verb", 1)}


def checkable(reading: Reading, clip: Clip, lexicon: Lexicon) -> tuple[Reading, list[str]]:
    """The reading as far as the clip can check it, and the cause of each omission that the clip adds.

    Raises:
        InputError: If a word cannot be checked, and the sentence cannot do without it.
    """
    choices, causes = [], list[str]()
    for given in (replace(reading, alternatives=()), *reading.alternatives):
        lexicon.require_learned(word.entry for word in given.words)
        choice = _without_returns(_without_colour(given, clip, lexicon, causes), clip, lexicon, causes)
        if reason := next(filter(None, (obstacle(clip, lexicon, one.entry, one.amount) for one in choice.words)), None):
            raise InputError(reason)
        _require_labels(choice, clip, lexicon)
        choices.append(choice)
    return replace(choices[0], alternatives=tuple(choices[1:])), list(dict.fromkeys(causes))


def asserted_participants(reading: Reading) -> set[int]:
    """The participants that some clause that is not negated speaks of."""
    return {argument for word in _words_of(reading, negated=False) for argument in word.arguments}


def _words_of(reading: Reading, *, negated: bool) -> Iterator[LinkedWord]:
    """The heads and modifiers of the clauses that are negated, or of those that are not."""
    numbers = {number for number, clause in enumerate(reading.clauses) if clause.negated == negated}
    yield from (reading.words[reading.clauses[number].head] for number in numbers)
    yield from (word for word in reading.words if word.clause in numbers and word.entry.category != "noun")


def _has_upper_bound(reading: Reading) -> bool:
    return any(one.count and one.count.bounds.most < inf for one in reading.participants)


def _require_soundness(reading: Reading, clause: int, cause: str) -> None:
    """Leaving a word out lets more things match, which under a negation or an upper bound would lose hits."""
    if reading.clauses[clause].negated or _has_upper_bound(reading):
        where = "a negation" if reading.clauses[clause].negated else "an upper limit on a count"
        raise InputError(f"{cause}. It cannot be left out under {where}")


def _without_colour(reading: Reading, clip: Clip, lexicon: Lexicon, causes: list[str]) -> Reading:
    for number, word in reversed(list(enumerate(reading.words))):
        if word.entry.category != "verb" and (cause := lack_of_colour(clip, lexicon, word.entry)):
            _require_soundness(reading, word.clause, cause)
            # A landmark would be left with no word to choose it.
            if len(word.arguments) == 1:
                causes.append(cause)
                reading = _without_word(reading, number)
    return reading


def _without_word(reading: Reading, number: int) -> Reading:
    """The reading without a word of one argument. If it headed a clause, as in "the car is red", its noun does."""
    word, words = reading.words[number], reading.words[:number] + reading.words[number + 1 :]
    noun = next(n for n, one in enumerate(words) if one.entry.category == "noun" and one.arguments == word.arguments)
    clauses = tuple(
        replace(clause, head=noun, aspect=None, duration=clause.duration and Bounds(clause.duration.least))
        if clause.head == number
        else replace(clause, head=clause.head - (clause.head > number))
        for clause in reading.clauses
    )
    typed = word.typed or word.word
    omission = Omission((typed,), typed, "appearance", word.arguments[0])
    return replace(reading, words=words, clauses=clauses, omissions=(omission, *reading.omissions))


def returns_in(reading: Reading) -> Iterator[int]:
    """The clauses in which a participant comes into the picture after it has left."""
    gone: set[int] = set()
    for number, clause in enumerate(reading.clauses):
        word = reading.words[clause.head]
        if word.entry.sense in _GOING_OUT and not clause.negated:
            gone.add(word.arguments[0])
        if word.entry.sense in _COMING_IN and word.arguments[0] in gone and clause.joined_by == "then":
            yield number


def _without_returns(reading: Reading, clip: Clip, lexicon: Lexicon, causes: list[str]) -> Reading:
    """Lets anything of the same noun come back, unless ids or appearance tell that it is what left the picture."""
    for number in list(returns_in(reading)):
        word = reading.words[reading.clauses[number].head]
        # "Returned" follows one tracklet back to where it was. What has left the picture returns by entering it.
        if word.entry.sense == _RETURNED:
            entered = next((entry for entry in lexicon.entries if entry.sense == _ENTERED), word.entry)
            words = (replace(one, entry=entered) if one is word else one for one in reading.words)
            reading = replace(reading, words=tuple(words))
        if not (clip.keeps_ids or APPEARANCE in clip.columns):
            typed = word.typed or word.word
            cause = (
                f'"{typed}" needs to know that what left the picture is what came back, which boxes do not show; '
                "give the footage, or use a file with track ids and --keep-ids (keep_ids= in Python)"
            )
            _require_soundness(reading, number, cause)
            causes.append(cause)
            omissions = (*reading.omissions, Omission((typed,), typed, participant=word.arguments[0]))
            reading = replace(_with_a_stranger(reading, word.arguments[0], number), omissions=omissions)
    return reading


def _with_a_stranger(reading: Reading, participant: int, clause: int) -> Reading:
    """The reading with a new participant of the same noun in place of an old one, from some clause on."""
    stranger = len(reading.participants)
    noun = next(word for word in reading.words if word.entry.category == "noun" and word.arguments == (participant,))
    words = [
        replace(word, arguments=tuple(stranger if one == participant else one for one in word.arguments))
        if word.clause >= clause and word is not noun
        else word
        for word in reading.words
    ]
    referent = replace(reading.participants[participant], count=None, is_definite=True)
    return replace(
        reading,
        participants=(*reading.participants, referent),
        words=(*words, replace(noun, arguments=(stranger,), clause=clause)),
    )


def _require_labels(reading: Reading, clip: Clip, lexicon: Lexicon) -> None:
    """Refuses to find a thing absent that the clip's detector may not have looked for."""
    asserted = set() if _has_upper_bound(reading) else asserted_participants(reading)
    for word in reading.words:
        noun = lexicon.meanings[word.entry]
        if isinstance(noun, Noun) and word.arguments[0] not in asserted and not can_see(clip, noun):
            raise UnknownWordError(
                f'no box of {clip.name} is labelled as "{word.word}", so its detector may not look for one, and the '
                "lack of one cannot be checked; use detections that have that label, or ask whether there is one"
            )
