"""Adds the zones that `zones=` and `--zone` give to a lexicon."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from math import isfinite
from numbers import Real

from pysentrack.arrays import Array
from pysentrack.errors import InputError
from pysentrack.lexicon.lexicon import Lexicon
from pysentrack.lexicon.regime import PAPER
from pysentrack.lexicon.sources import BUILT_IN, LexiconSource, load_lexicon
from pysentrack.lexicon.storage import Recipe, Text
from pysentrack.system.workers import WorkerCached
from pysentrack.tracklets import Noun, Zone
from pysentrack.vocabulary import Entry, normalise

Zones = Mapping[str, Sequence[Sequence[float]] | Array]
"""For each name, its (x, y) points in pixels."""


def with_zones(source: LexiconSource, zones: Zones | None) -> LexiconSource:
    """The lexicon with a noun for each zone, which replaces any noun of that name."""
    if zones is None:
        return source
    if not isinstance(zones, Mapping):
        raise InputError(f'zones is a {type(zones).__name__}; give a dict, as in {{"gate": [(900, 450), (900, 719)]}}')
    return _extended(load_lexicon(source), tuple(_zone(name, points) for name, points in zones.items()))


def with_zone_options(source: LexiconSource, options: Sequence[str] | None) -> Lexicon:
    """Like `with_zones`, but takes `--zone` options of the form NAME=x1,y1,x2,y2,..."""
    return _extended(load_lexicon(source), tuple(_zone(*_parsed(option)) for option in options or ()))


def for_workers(lexicon: Lexicon) -> WorkerCached[Lexicon]:
    """The lexicon in a form to send to workers.

    To pickle a lexicon compiles all its words, so a built-in one goes as its name and its zones.
    """
    if lexicon.name in BUILT_IN and _built_in(lexicon.name, lexicon.zones) is lexicon:
        return WorkerCached(partial(_built_in, lexicon.name, lexicon.zones))
    return WorkerCached.holding(lexicon)


def _built_in(name: str, zones: tuple[Zone, ...]) -> Lexicon:
    return _extended(load_lexicon(name), zones)


def _parsed(option: str) -> tuple[str, list[tuple[float, float]]]:
    name, _, listed = option.partition("=")
    try:
        numbers = list(map(float, listed.split(",")))
    except ValueError:
        raise InputError(f"--zone is {option!r}; give a name and pixels, as in gate=900,450,900,719") from None
    if len(numbers) % 2:
        raise InputError(
            f"--zone {name} has an odd count of numbers ({len(numbers)}); give an x and a y for each point"
        )
    return name, list(zip(numbers[::2], numbers[1::2], strict=True))


def _zone(name: object, points: object) -> Zone:
    if not isinstance(name, str) or not normalise(name):
        raise InputError(f'a zone is named {name!r}; give a word that a sentence can use, such as "gate"')
    if isinstance(points, str | Mapping) or not isinstance(points, Iterable):
        raise InputError(f'the zone "{name}" is {points!r}; give a list of (x, y) points')
    numbers: list[float] = []
    for point in points:
        pair = list(point) if isinstance(point, Iterable) else []
        if len(pair) != 2 or not all(isinstance(number, Real) and isfinite(number) for number in pair):
            raise InputError(f'the zone "{name}" has the point {point!r}; give each as two finite numbers, (x, y)')
        numbers += map(float, pair)
    zone = Zone(normalise(name), tuple(numbers), (False,) * len(numbers))
    if fault := zone.fault():
        raise InputError(f'the zone "{name}" {fault}')
    if all(0 <= number <= 1 for number in numbers):
        raise InputError(f'the zone "{name}" lies within one pixel; give pixels, not shares of the picture')
    return zone


@lru_cache(maxsize=16)
def _extended(base: Lexicon, zones: tuple[Zone, ...]) -> Lexicon:
    if not zones:
        return base
    if base.regime is PAPER:
        raise InputError(f'the words of "{base.name}" span the clip, and have no zones; use the lexicon "everyday"')
    names = [zone.name for zone in zones]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f'two zones are named "{repeated[0]}"; rename one')
    nouns = {Entry(zone.name, "noun", gloss="a zone of the picture"): Noun(zone=zone) for zone in zones}
    # The recipe gets the zones too, so that a batch run notices when they change.
    definitions = [*base.recipe.definitions, Text("zones", list(map(_statement, zones)))]
    return replace(base.with_words(nouns), recipe=Recipe(base.recipe.extends, definitions, base.recipe.learned))


def _statement(zone: Zone) -> str:
    points = zip(zone.coordinates[::2], zone.coordinates[1::2], strict=True)
    return f'zone "{zone.name}" = {", ".join(map(str, points))}'
