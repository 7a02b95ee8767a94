"""Formulas that measure a box against a zone.

Each zone has a column of its own for each measure, so such a formula must learn which zone it is about. A sentence's
nouns usually tell (`for_nouns`). Otherwise it chooses among all zones by the other box's label (`for_zones`).
"""

from functools import lru_cache

from pysentrack.predicates.formula import FALSE, TRUE, Formula, Load, apply, constant, load, rebuilt
from pysentrack.tracklets import ZONE_CONDITIONS, Noun, Zone, ZoneField

OF_ZONE = "of zone"
"""The name of the operation that measures a box against a zone.

Its operands are a load of the measure, the other box's label, and the value to use if that box is not a zone.
"""


def zone_measure(measure: str, argument: int, shift: int, zone_argument: int) -> Formula:
    otherwise = FALSE if measure in ZONE_CONDITIONS else constant(0)
    return apply(OF_ZONE, load(ZoneField(measure), argument, shift), load("label", zone_argument), otherwise)


def zone_tested(formula: Formula) -> int | None:
    """Returns the index of argument `a` if the formula is the zone test `a.label < 0`, and otherwise None."""
    if formula.operation != "less" or formula.operands[1].leaf != 0:
        return None
    leaf = formula.operands[0].leaf
    return leaf.argument if isinstance(leaf, Load) and leaf.field == "label" else None


@lru_cache(maxsize=4096)
def for_nouns(formula: Formula, nouns: tuple[Noun, ...]) -> Formula:
    """Simplifies the formula's zone tests and measures, using the nouns to tell which arguments are which zones."""

    def settled(part: Formula) -> Formula:
        if part.operation == "if" and part.operands[0] in (TRUE, FALSE):
            return part.operands[1 if part.operands[0] is TRUE else 2]
        argument = part.operands[1].uses.bit_length() - 1 if part.operation == OF_ZONE else zone_tested(part)
        if argument is None or nouns[argument].prominent:
            return part
        zone = nouns[argument].zone
        if part.operation == OF_ZONE:
            return _column(part, zone) if zone else part.operands[2]
        return TRUE if zone else FALSE

    return rebuilt(formula, settled, {})


@lru_cache(maxsize=4096)
def for_zones(formula: Formula, zones: tuple[Zone, ...]) -> Formula:
    """Rewrites each zone measure as a choice among the columns of an index's zones, whose labels count down from -1."""

    def chosen(part: Formula) -> Formula:
        if part.operation != OF_ZONE:
            return part
        _, label, otherwise = part.operands

        # A binary search among the zones keeps the formula shallow however many there are.
        def among(first: int, stop: int) -> Formula:
            if stop - first == 1:
                return _column(part, zones[first - 1]) if first else otherwise
            middle = (first + stop) // 2
            return apply("if", apply("less", label, constant(0.5 - middle)), among(middle, stop), among(first, middle))

        return among(0, len(zones) + 1)

    return rebuilt(formula, chosen, {})


def _column(measure: Formula, zone: Zone) -> Formula:
    leaf = measure.operands[0].leaf
    assert isinstance(leaf, Load)
    assert isinstance(leaf.field, ZoneField)
    return load(leaf.field._replace(zone=zone), leaf.argument, leaf.shift)
