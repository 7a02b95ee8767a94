"""Reads counts, times, distances and speeds, as in "at least three", "for 10 s" and "within 2 metres of"."""

import re
from collections.abc import Iterator
from math import ceil, floor, inf
from typing import NamedTuple

from pysentrack.language.glossary import Glossary
from pysentrack.language.reading import Bounds
from pysentrack.language.text import Sentence
from pysentrack.language.tokens import UNCHECKED, Choices, Part, Sense, Token, starting_at

_ABOUT = 0.25  # the share by which "about 10 seconds" may be off
_EXACTLY = 0.05  # the same for "exactly 10 seconds"
_GROUP = 3  # the fewest objects in a group


def _table(meanings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in meanings.items() for spelling in spellings.split(", ")}


_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS: dict[str, float] = {word: number for number, word in enumerate(_SMALL.split())}
_NUMBERS |= {
    f"{tens} {unit}".removesuffix(" zero"): 10 * ten + number
    for ten, tens in enumerate(_TENS.split(), 2)
    for number, unit in enumerate(_SMALL.split()[:10])
}
_NUMBERS |= {"a dozen": 12, "a hundred": 100, "one hundred": 100, "a couple of": 2, "a pair of": 2, "a few": 2}
_NUMBERS |= {"several": 2, "multiple": 2, "both": 2, "both of": 2, "pair of": 2, "couple of": 2, "few": 2}
_NUMBERS |= {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5, "a half": 0.5}
_DIGITS = re.compile(r"[0-9]{1,9}(?:,[0-9]{3})*(?:\.[0-9]+)?")
_BEFORE = _table({
    "more": "more than, over, above, longer than, faster than, further than, farther than, greater than, beyond, "
            "exceeding, in excess of, >",
    "least": "at least, no less than, no fewer than, not less than, a minimum of, >=",
    "less": "less than, fewer than, under, below, shorter than, slower than, closer than, nearer than, <",
    "most": "at most, up to, no more than, not more than, no longer than, a maximum of, within, <=",
    "exactly": "exactly, only, just, precisely",
    "about": "about, around, roughly, approximately",
    "between": "between",
})  # fmt: skip
_AFTER = _table({"least": "or more, or longer, or faster, or over, plus", "most": "or less, or fewer, or under"})
_UNITS = {
    spelling: (dimension, size)
    for dimension, size, spellings in (
        ("time", 0.001, "ms, millisecond, milliseconds"),
        ("time", 1, "s, sec, secs, second, seconds"),
        ("time", 60, "min, mins, minute, minutes"),
        ("time", 3600, "h, hr, hrs, hour, hours"),
        ("time", 86400, "day, days"),
        ("distance", 0.01, "cm, centimetre, centimetres, centimeter, centimeters"),
        ("distance", 0.0254, "inch, inches"),
        ("distance", 0.3048, "ft, foot, feet"),
        ("distance", 0.9144, "yd, yards"),
        ("distance", 1, "m, metre, metres, meter, meters"),
        ("speed", 1, "m s, mps, metres per second, meters per second, metres a second, meters a second"),
        ("speed", 1 / 3.6, "km h, kmh, kph, kmph, km per hour, km an hour, kilometres per hour, kilometers per hour"),
        ("speed", 1 / 3.6, "kilometres an hour, kilometers an hour"),
        ("speed", 0.44704, "mph, miles per hour, miles an hour"),
    )
    for spelling in spellings.split(", ")
}
_GROUPS = _table({"group": "group, groups, crowd, crowds, herd, flock, pack, cluster, gang, bunch, swarm"})
_LINES = ("line", "row", "queue", "convoy")  # groups only before "of", since each has another sense
_EVERY = ("per", "every", "each")
_PERIODS = {
    f"{preposition} the {side}": (role, preposition != beyond)
    for role, beyond, sides in (("from the start", "after", ("first",)), ("from the end", "before", ("last", "final")))
    for preposition in ("in", "during", "within", beyond)
    for side in sides
}
"""For each opening of a period, the end of the clip that it counts from, and whether it lies within that length."""
_OF_THE_CLIP = dict.fromkeys(f"of the {noun}" for noun in ("clip", "video", "footage", "recording"))
_FROM = _table({"from": "of, from, to, away from"})

QUANTITY_WORDS = frozenset(" ".join((*_NUMBERS, *_BEFORE, *_AFTER, *_UNITS, *_GROUPS, *_LINES, "per")).split())


class _Quantity(NamedTuple):
    """A number with its qualifier, such as "more", and with its unit applied."""

    qualifier: str
    low: float
    high: float
    dimension: str
    end: int

    def bounds(self, plain: str) -> Bounds:
        """The range that it stands for. `plain` is the qualifier to assume if it has none."""
        qualifier, is_count = self.qualifier or plain, not self.dimension
        if self.high > self.low:
            return Bounds(self.low, self.high)
        if qualifier in ("more", "least"):
            return Bounds(floor(self.low) + 1 if is_count and qualifier == "more" else self.low)
        if qualifier in ("less", "most"):
            return Bounds(0, max(ceil(self.low) - 1, 0) if is_count and qualifier == "less" else self.low)
        slack = self.low * (_ABOUT if qualifier == "about" else _EXACTLY * (not is_count))
        return Bounds(
            self.low - (round(slack) if is_count else slack), self.low + (round(slack) if is_count else slack)
        )


def quantity_tokens(text: Sentence, choices: Choices, glossary: Glossary) -> Iterator[Token]:
    """The tokens for every quantity in the text. `choices` has the other tokens, which a distance may join."""
    for start, piece in enumerate(text.pieces):
        if piece.text == "no":
            yield Token("COUNT", "no", start, start + 1, bounds=Bounds(0, 0))
        elif piece.text in _GROUPS or (piece.text in _LINES and text.word(start + 1) == "of"):
            yield from _group(text, start, glossary)
        elif period := _period(text, start):
            yield period
        elif piece.text in _EVERY and (unit := text.phrase_at(start + 1, _UNITS)) and unit[0][0] == "time":
            yield _token("TIME", text, start, unit[1], "interval", Bounds(unit[0][1]))
        elif quantity := _quantity(text, start):
            yield from _measures(text, start, quantity, choices, glossary)


def _period(text: Sentence, start: int) -> Token | None:
    """Reads "in the first minute", "after the first 20 seconds" or "before the last hour of the video"."""
    opening = text.phrase_at(start, _PERIODS)
    if not opening:
        return None
    (role, is_inside), position = opening
    if (unit := text.phrase_at(position, _UNITS)) and unit[0][0] == "time":
        seconds, end = unit[0][1], unit[1]
    elif (quantity := _quantity(text, position)) and quantity.dimension == "time":
        # "The first 10 or 20 seconds" is a time, but not one that can be checked.
        seconds, end = quantity.low * (quantity.high == quantity.low and not quantity.qualifier), quantity.end
    else:
        return None
    if whole := text.phrase_at(end, _OF_THE_CLIP):
        end = whole[1]
    if not seconds or text.word(end) in ("of", "after", "before"):
        return _token("TIME", text, start, end)
    return _token("TIME", text, start, end, role, Bounds(0, seconds) if is_inside else Bounds(seconds))


def _measures(text: Sentence, start: int, quantity: _Quantity, choices: Choices, glossary: Glossary) -> Iterator[Token]:
    if quantity.dimension == "time":
        yield from _times(text, start, quantity)
    elif quantity.dimension == "distance":
        yield from _distances(text, start, quantity, choices, glossary)
    elif quantity.dimension == "speed":
        sense = _bounded(glossary, quantity.bounds("about"), "above a speed", "below a speed", 1)
        for first in range(start - (text.word(start - 1) == "at"), start + 1):
            yield _token("A_PHRASE", text, first, quantity.end)._replace(senses=(sense,))
    elif _is_count(text, start, quantity):
        bounds = quantity.bounds("least" if quantity.low else "most")
        yield _token("COUNT", text, start, quantity.end + (text.word(quantity.end) == "of"), "", bounds)


def _token(terminal: str, text: Sentence, start: int, end: int, role: str = "", bounds: Bounds | None = None) -> Token:
    return Token(terminal, text.typed(start, end).lower(), start, end, role=role, bounds=bounds)


def _number(text: Sentence, start: int) -> tuple[float, int, str] | None:
    """Returns a number, the index of the piece after it, and any letters that end its own piece, as in "10s"."""
    if found := text.phrase_at(start, _NUMBERS):
        return *found, ""
    if start >= len(text.pieces) or not (digits := _DIGITS.match(text.source, text.pieces[start].start)):
        return None
    sign = text.source[: digits.start()][-2:].rjust(2)
    if sign == " -" or sign[1] == ":" or (sign[1] in ".," and sign[0].isdigit()):
        return None
    last = next(index for index in range(start, len(text.pieces)) if text.pieces[index].end >= digits.end())
    number = float(("." if sign == " ." else "") + digits[0].replace(",", "").replace(".", "." * (sign != " .")))
    return number, last + 1, text.source[digits.end() : text.pieces[last].end].lower()


def _quantity(text: Sentence, start: int) -> _Quantity | None:
    qualifier, position = text.phrase_at(start, _BEFORE) or ("", start)
    if not (number := _number(text, position)):
        return None
    low, position, letters = number
    high = low
    is_dash = position < len(text.pieces) and text.source[text.pieces[position].start - 1] in "-\u2013"
    is_range = is_dash or text.word(position) in (("and",) if qualifier == "between" else ("to", "or"))
    if is_range and not letters and (upper := _number(text, position + (not is_dash))) and upper[0] > low:
        high, position, letters = upper
    qualifier, position = text.phrase_at(position, _AFTER) or (qualifier, position)
    if not letters:
        (dimension, size), position = text.phrase_at(position, _UNITS) or (("", 1), position)
    elif unit := _UNITS.get(f"{letters} {text.word(position)}"):
        (dimension, size), position = unit, position + 1
    elif unit := _UNITS.get(letters):
        dimension, size = unit
    else:
        return None
    qualifier, position = text.phrase_at(position, _AFTER) or (qualifier, position)
    return (
        None
        if qualifier == "between" and high == low
        else _Quantity(qualifier, low * size, high * size, dimension, position)
    )


def _is_count(text: Sentence, start: int, quantity: _Quantity) -> bool:
    """Whether a number with no unit counts the noun after it. In "jumped over two dogs", "over" is no part of it."""
    first = text.word(start)
    if quantity.low % 1 or text.word(quantity.end - 1) in ("a", "an") or (first == "one" and quantity.end == start + 1):
        return False
    is_preposition = first in (
        "over",
        "under",
        "above",
        "below",
        "beyond",
        "around",
        "within",
        "up",
        "faster",
        "slower",
    )
    return not is_preposition or text.word(start - 1) in ("", "are", "were", "there", "when", "of", "with", "did")


def _group(text: Sentence, start: int, glossary: Glossary) -> Iterator[Token]:
    """Reads "a group of five cars" as a count, and "a group" or "a group of five" as a noun for people."""
    end, bounds = start + 1, Bounds(_GROUP)
    if text.word(end) == "of":
        end += 1
        if (quantity := _quantity(text, end)) and not quantity.dimension and text.word(end) not in ("a", "an"):
            end, bounds = quantity.end, quantity.bounds("least")
        yield _token("COUNT", text, start, end, "group", bounds)
    if text.word(end - 1) != "of" and not glossary.noun(text.word(start)):
        noun = "animal" if text.word(start) in ("herd", "flock", "pack", "swarm") else "person"
        if sense := glossary.noun_sense(noun):
            token = _token("N", text, start, end, "group", bounds)
            yield token._replace(senses=(sense,), lemma=noun, kinds=frozenset([noun, "@mover"]))


def _times(text: Sentence, start: int, quantity: _Quantity) -> Iterator[Token]:
    before, end, after = text.word(start - 1), quantity.end, text.word(quantity.end)
    if before in _EVERY and quantity.low:
        yield _token("TIME", text, start - 1, end, "interval", Bounds(quantity.low))
    elif after in ("after", "before") or (after == "of" and text.word(start) == "within"):
        yield _token("JOIN", text, start, end + 1, "before" if after == "before" else "after", quantity.bounds("about"))
    elif after in ("later", "afterwards") or before in ("after", "in") or text.word(start) == "within":
        bounds = quantity.bounds({"after": "least", "in": "most"}.get(before, "about"))
        span = start - (before in ("after", "in")), end + (after in ("later", "afterwards"))
        yield _token("TIME", text, *span, "delay", bounds)
        yield _token("JOIN", text, *span, "then", bounds)
    elif before == "for" or after not in ("ago", "earlier"):
        yield _token(
            "TIME", text, start - (before == "for"), end + (after == "long"), "duration", quantity.bounds("least")
        )


def _distances(
    text: Sentence, start: int, quantity: _Quantity, choices: Choices, glossary: Glossary
) -> Iterator[Token]:
    bounds, end = quantity.bounds("about"), quantity.end
    between = _bounded(glossary, bounds, "beyond a distance of", "within a distance of", 2)
    from_camera = _bounded(glossary, bounds, "beyond a distance of the camera", "within a distance of the camera", 1)
    if found := text.phrase_at(end, _FROM):
        yield _token("P", text, start, found[1])._replace(senses=(between,))
    if text.word(end) in ("away", "apart"):
        sense = from_camera if text.word(end) == "away" else between._replace(condition="@pair")
        yield _token("A_PHRASE", text, start, end + 1)._replace(senses=(sense,))
    # "Within 5 m behind a car" says both how far and where.
    for place in starting_at(choices, end, "P", "A_PHRASE"):
        distance, sense = between if place.terminal == "P" else from_camera, place.sense(["@motor"])
        if (
            sense.parts
            and place.text not in _FROM
            and (place.terminal == "A_PHRASE" or " " in place.text or place.text == "behind")
        ):
            both = Sense((*sense.parts, *distance.parts), sense.is_partial or distance.is_partial)
            yield _token(place.terminal, text, start, place.end)._replace(senses=(both,))
    # A bare distance, as in "walked 5 metres", is one that was travelled, which no word measures.
    is_range = text.word(start) in ("within", "closer", "nearer", "beyond")
    yield _token("A_PHRASE", text, start, end)._replace(senses=(from_camera if is_range else UNCHECKED,))


def _bounded(glossary: Glossary, bounds: Bounds, above: str, below: str, arity: int) -> Sense:
    limits = [(word, limit) for word, limit in zip((above, below), bounds, strict=True) if 0 < limit < inf]
    parts = [Part(entry, amount=limit) for word, limit in limits if (entry := glossary.entry(word, arity))]
    return Sense(tuple(parts)) if len(parts) == len(limits) > 0 else UNCHECKED
