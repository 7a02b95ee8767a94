"""Loads the features that learned words use, and turns tables of per-bin values into formulas."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from pysentrack.clip import COLOUR
from pysentrack.lexicon.definitions import Definitions
from pysentrack.lexicon.expressions import Box, Function
from pysentrack.lexicon.learned_schema import Learned
from pysentrack.lexicon.library import library
from pysentrack.lexicon.syntax import LexiconText, built_in_text, parse
from pysentrack.predicates.formula import Formula, apply, constant, fields_of


class Feature(NamedTuple):
    formula: Formula
    phrases: tuple[str, ...]
    """Phrases that describe the feature's values from low to high, with MARKS as placeholders for the arguments."""


def library_features(names: Iterable[str] | None = None) -> dict[str, Feature]:
    """Returns the named features of the library of measures, or all of them."""
    functions = library().functions
    if names is None:
        names = (name for name, function in functions.items() if "|" in (function.description or ""))
    return _features({name: functions[name] for name in names})


def verb_features(arity: int) -> dict[str, Formula]:
    """Returns the formula of each feature that a verb with this many participants can be fitted on.

    Colour is left out, since a verb that read it would be refused on every clip that has none.
    """
    formulas = {name: feature.formula for name, feature in library_features().items()}
    return {
        name: formula
        for name, formula in formulas.items()
        if formula.uses < 1 << arity and fields_of([formula]).isdisjoint(COLOUR)
    }


def paper_definitions() -> list[str]:
    """Returns the lines that define the features of the paper's learner, which count pixels and frames."""
    return [line for line in built_in_text("features/paper.lexicon").text.splitlines() if line and line[0] != "#"]


def features_in(learned: Learned) -> dict[str, Feature]:
    return features_of(tuple(learned.features))


@lru_cache(maxsize=8)
def features_of(lines: tuple[str, ...]) -> dict[str, Feature]:
    """Returns the features that some lines of a lexicon file define."""
    source, definitions = LexiconText("the learned lexicon's features", "\n".join(lines)), Definitions()
    for statement in parse(source):
        if statement.data not in ("define", "constant", "noun", "nouns_of"):
            raise source.error(statement, "only `define`, `constant` and nouns may stand among features")
        definitions.take(source, statement)
    return _features(definitions.functions)


def _features(functions: Mapping[str, Function]) -> dict[str, Feature]:
    """Returns those of the functions that are features: numbers of one or two boxes, with a description."""
    found = {}
    for name, function in functions.items():
        places = range(len(function.parameters))
        if function.description and len(places) <= 2:
            value = function(*map(Box, places))
            if isinstance(value, Formula):
                found[name] = Feature(value, tuple(re.split(r"\s*\|\s*", function.marked(places))))
    return found


def looked_up(feature: Formula, cuts: Sequence[float], values: Sequence[float]) -> Formula:
    """Builds a formula that gives the entry of `values` for the feature's bin, or 0 where the feature is NaN."""
    result = constant(values[-1])
    for cut, value in zip(reversed(cuts), reversed(values[:-1]), strict=True):
        result = apply("if", apply("less", feature, constant(cut)), constant(value), result)
    return apply("if", apply("equal", feature, feature), result, constant(0))
