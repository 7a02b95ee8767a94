"""Says in one plain line how a sentence was understood. The line is made from the reading, not from the typed text."""

import re
from math import inf
from typing import TYPE_CHECKING

from pysentrack.language.function_words import INDEFINITE_NOUNS
from pysentrack.language.messages import quoted

if TYPE_CHECKING:
    from pysentrack.language.reading import Bounds, Clause, Count, LinkedWord, Reading

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_PLURALS = {"person": "people", "someone": "people", "something": "things", "sheep": "sheep", "mouse": "mice"}
_JOINS = {"then": ", and then ", "while": ", while ", "ever": ", and at some time ", None: ""}
_NEGATED_JOINS = {"then": ", and after that ", "while": ", while ", "ever": ", and ", None: ""}


def summarise(reading: "Reading") -> str:
    choices = (reading, *reading.alternatives)
    line = "; or ".join(_Wording(choice).sentence() for choice in choices)
    if reading.question:
        interval = f" in each {reading.interval:g} s" if reading.interval else ""
        line = f"{reading.question}{interval}{' at once, at the most' * reading.asks_for_peak}: {line}"
    notes = [f"read {quoted(typed)} as {quoted(meant)}" for typed, meant in reading.corrections]
    if phrases := dict.fromkeys(omission.phrase for choice in choices for omission in choice.omissions):
        notes.append(f"not checked: {', '.join(map(quoted, phrases))}")
    return f"{line} ({'; '.join(notes)})" if notes else line


class _Wording:
    """Puts one reading into words. A participant is described in full where it is first named."""

    def __init__(self, reading: "Reading") -> None:
        self._reading = reading
        self._named: set[int] = set()
        self._said = {clause.head for clause in reading.clauses}
        self._told: set[int] = set()

    def sentence(self) -> str:
        clauses, text, lone = self._reading.clauses, "", None
        for number in sorted(range(len(clauses)), key=lambda number: clauses[number].describes_noun):
            if number not in self._told:
                self._told.add(number)
                clause = clauses[number]
                # A clause that describes the subject carries the timing of the main clause after it.
                timed = clause
                while number and clauses[number - 1].describes_noun and timed.joined_by == "while":
                    number -= 1
                    timed = clauses[number] if clauses[number].joined_by in ("then", None) else timed
                join = (_NEGATED_JOINS if clause.negated else _JOINS)[timed.joined_by or "while"] if text else ""
                delay = f"{_seconds(timed.delay)} later " if timed.delay else ""
                head = self._reading.words[clause.head]
                if clause.negated and lone == head.arguments[0]:
                    # "A car never stopped" has a clause for the car, and another for stopping.
                    text += self._clause(clause, "")
                else:
                    text += join + delay + self._clause(clause)
                lone = head.arguments[0] if head.entry.category == "noun" and not join else None
        left = [word for number, word in enumerate(self._reading.words) if self._is_unsaid(number)]
        return text + "".join(f", with {self._name(word.arguments[0])} {self._phrase(word)}" for word in left)

    def _is_unsaid(self, number: int) -> bool:
        return number not in self._said and self._reading.words[number].entry.category != "noun"

    def _is_of_action(self, number: int) -> bool:
        """Whether a word says how or where something is done, and does not describe a noun."""
        words = self._reading.words
        word, head = words[number], self._reading.clauses[words[number].clause].head
        if word.entry.category in ("adverb", "motion preposition"):
            return True
        is_named = any(one.entry.category == "noun" and one.arguments == word.arguments[:1] for one in words[:head])
        return number > head and is_named and word.arguments[0] == words[head].arguments[0]

    def _clause(self, clause: "Clause", subject: str | None = None) -> str:
        words = self._reading.words
        head = words[clause.head]
        modifiers = [
            number
            for number, word in enumerate(words)
            if self._is_unsaid(number) and self._reading.clauses[word.clause] is clause and self._is_of_action(number)
        ]
        self._said.update(modifiers)
        is_new = head.arguments[0] not in self._named
        said = [self._name(head.arguments[0]) if subject is None else subject]
        is_denied = clause.negated and not (is_new and subject is None)
        if clause.negated and not is_denied:
            said[0] = "no " + re.sub(r"^an? ", "", said[0].replace("someone", "one").replace("something", "thing"))
        if head.entry.category != "noun":
            said.append(self._phrase(head, _predicate(clause, head, is_denied=is_denied)))
        said += [self._phrase(words[number]) for number in modifiers]
        said += [f"for {_seconds(clause.duration)}"] if clause.duration else []
        # The subject of a negated verb has the same period, which is said once.
        is_said_later = head.entry.category == "noun" and any(
            one.negated and not one.describes_noun and one.period == clause.period for one in self._reading.clauses
        )
        return " ".join([*said, *([str(clause.period)] if clause.period and not is_said_later else [])])

    def _phrase(self, word: "LinkedWord", spelling: str = "") -> str:
        """A word with its objects."""
        text = spelling or word.word
        if word.amount is not None:
            text = text.replace("a distance", f"{word.amount:.3g} m").replace("a speed", f"{word.amount:.3g} m/s")
        objects = [self._name(argument) for argument in word.arguments[1:]]
        if len(objects) == 2 and word.entry.category == "verb":
            verb, _, preposition = text.rpartition(" ")
            return f"{verb} {objects[0]} {preposition} {objects[1]}"
        return f"{text} {' and '.join(objects)}".rstrip()

    def _name(self, index: int) -> str:
        participants, words = self._reading.participants, self._reading.words
        participant = participants[index]
        if index in self._named:
            if participant.count:
                return "they"
            alike = [other for other, one in enumerate(participants) if one.noun == participant.noun]
            place = alike.index(index)
            ordinal = f"{_ORDINALS[place]} " if len(alike) > 1 and place < len(_ORDINALS) else ""
            noun = {"someone": "person", "something": "thing"}.get(participant.noun, participant.noun)
            return f"the {ordinal}{noun}"
        self._named.add(index)
        own = [number for number, word in enumerate(words) if word.arguments[0] == index and self._is_unsaid(number)]
        own = [number for number in own if not self._is_of_action(number)]
        self._said.update(own)
        before = [words[n].word for n in own if words[n].entry.category == "adjective" and " " not in words[n].word]
        after = [self._phrase(words[number]) for number in own if words[number].word not in before]
        name = _introduced(participant.noun, before, participant.count, is_another=bool(participant.distinct_from))
        return " ".join([name, *([" and ".join(after)] if after else []), *self._descriptions(index)])

    def _descriptions(self, index: int) -> list[str]:
        texts = []
        for number, clause in enumerate(self._reading.clauses):
            head = self._reading.words[clause.head]
            if clause.describes_noun and number not in self._told and index in head.arguments:
                self._told.add(number)
                text = self._clause(clause, "that" if head.arguments[0] == index else None)
                texts.append(f"[{text.replace('that is with', 'with').replace('that is never with', 'without')}]")
        return texts


def _predicate(clause: "Clause", head: "LinkedWord", *, is_denied: bool) -> str:
    never = clause.joined_by == "ever"
    if head.entry.category != "verb":
        return f"is {('never ' if never else 'not ') * is_denied}{head.word}"
    forms = head.entry.forms
    ongoing = forms[2] if len(forms) > 2 else head.word
    if clause.aspect:
        return f"{'never ' * is_denied}{'started' if clause.aspect == 'start' else 'stopped'} {ongoing}"
    if is_denied:
        return f"is not {ongoing}" if clause.joined_by == "while" and len(forms) > 2 else f"never {head.word}"
    return head.word


def _introduced(noun: str, adjectives: list[str], count: "Count | None", *, is_another: bool) -> str:
    if count and not count.is_peak:
        number = "no" if count.bounds.most == 0 else _range(count.bounds)
        ending = "es" if noun.endswith(("s", "x", "ch", "sh")) else "s"
        plural = noun.removeprefix("some") if number == "no" else _PLURALS.get(noun, noun + ending)
        if number in ("exactly 1", "at least 1", "at most 1"):
            plural = noun.replace("someone", "person").removeprefix("some")
        timing = "" if count.within is None else f" within {count.within:g} s" if count.within else " at once"
        group = "a group of " if count.is_group else ""
        is_timing_implied = count.is_group or (number == "no" and not count.within)
        return f"{group}{' '.join([number, *adjectives, plural])}{'' if is_timing_implied else timing}"
    if noun in INDEFINITE_NOUNS:
        return " ".join([noun, *["else"] * is_another, *adjectives])
    text = " ".join([*adjectives, noun])
    return f"{'another' if is_another else 'an' if text[0] in 'aeiou' else 'a'} {text}"


def _range(bounds: "Bounds") -> str:
    least, most = bounds
    if most == inf:
        return f"at least {least:g}"
    return f"exactly {most:g}" if least == most else f"{least:g} to {most:g}" if least else f"at most {most:g}"


def _seconds(bounds: "Bounds") -> str:
    return f"{_range(bounds)} s"
