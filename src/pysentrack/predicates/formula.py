"""Formulas over the boxes of a word's participants.

A truth value is a margin from -1 to 1, positive where true, so "and" is the minimum and "not" is negation. Equal
formulas are one object, so they compare quickly and a shared subexpression is computed once.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from math import inf
from typing import NamedTuple
from weakref import WeakValueDictionary

from pysentrack.tracklets import Noun, ZoneField


class Derived(NamedTuple):
    """A one-box formula that is cached as a column for a noun's tracklets, so it is not recomputed for each pair."""

    formula: "Formula"
    noun: Noun


Field = str | Noun | Derived | ZoneField
_WORTH_A_COLUMN = 10
"""A formula with at least this many operations costs more to recompute than to store as a column."""


class Load(NamedTuple):
    """One value of one participant's box."""

    field: Field
    argument: int
    shift: int
    """The time offset in steps along the box's tracklet, clamped to the tracklet's ends."""


@dataclass(frozen=True, eq=False)
class Formula:
    """A node of an expression. Make one with `apply`, `constant` or `load`.

    >>> apply("less", load("x", 0), load("x", 1))  # the margin by which the first box is left of the second
    """

    operation: str
    operands: tuple["Formula", ...]
    leaf: float | Load | None
    uses: int
    """A bit mask in which bit i is set if the formula reads argument i."""

    def __reduce__(self) -> tuple[object, ...]:
        """Unpickling goes through the functions below, so that equal formulas are one object there too."""
        if isinstance(self.leaf, Load):
            return load, tuple(self.leaf)
        return (apply, (self.operation, *self.operands)) if self.leaf is None else (constant, (self.leaf,))


_KNOWN: WeakValueDictionary[tuple[object, ...], Formula] = WeakValueDictionary()


def apply(operation: str, *operands: Formula) -> Formula:
    key = (operation, *map(id, operands))
    if (known := _KNOWN.get(key)) is not None:
        return known
    uses = 0
    for operand in operands:
        uses |= operand.uses
    return _KNOWN.setdefault(key, Formula(operation, operands, None, uses))


def constant(value: float) -> Formula:
    return _KNOWN.setdefault(("constant", value), Formula("constant", (), float(value), 0))


def load(field: Field, argument: int = 0, shift: int = 0) -> Formula:
    leaf = Load(field, argument, shift)
    return _KNOWN.setdefault(("load", leaf), Formula("load", (), leaf, 1 << argument))


def present(argument: int = 0) -> Formula:
    """Builds a test of whether an argument is present. An absent one has NaN fields, and NaN does not equal itself."""
    return apply("equal", load("strand", argument), load("strand", argument))


TRUE = constant(1)
FALSE = constant(-1)
AMOUNT = apply("amount")
"""The number that a sentence gives a word, as in "within 2 metres of". `with_amount` fills it in."""


def folded(operation: str, formulas: Iterable[Formula], empty: Formula = TRUE) -> Formula:
    """Combines the formulas with a binary operation, as in `folded("min", [a, b, c])`."""
    formulas = list(formulas)
    return reduce(partial(apply, operation), formulas) if formulas else empty


def conjuncts(formula: Formula) -> Iterator[Formula]:
    """Yields the operands of the formula's top-level "and" operations."""
    if formula.operation == "min":
        for operand in formula.operands:
            yield from conjuncts(operand)
    else:
        yield formula


@lru_cache(maxsize=4096)
def short_circuited(margin: Formula) -> Formula:
    """Returns a formula with the same sign, in which "and" and "or" evaluate their second side only if needed."""
    if margin.operation not in ("min", "max", "negate"):
        return margin
    first, *rest = map(short_circuited, margin.operands)
    if margin.operation == "negate":
        return apply("negate", first)
    return apply("if", first, *((rest[0], FALSE) if margin.operation == "min" else (TRUE, rest[0])))


@lru_cache(maxsize=4096)
def shifted(formula: Formula, steps: int) -> Formula:
    """Returns a formula for this formula's value `steps` steps later."""
    return _rewritten(formula, lambda leaf: load(leaf.field, leaf.argument, leaf.shift + steps), {})


@lru_cache(maxsize=4096)
def bound(formula: Formula, arguments: tuple[int, ...]) -> Formula:
    """Returns the formula with argument i renumbered as arguments[i]."""
    return _rewritten(formula, lambda leaf: load(leaf.field, arguments[leaf.argument], leaf.shift), {})


@lru_cache(maxsize=4096)
def hoisted(formula: Formula, nouns: tuple[Noun, ...]) -> Formula:
    """Replaces each costly part that reads only one argument with a derived column.

    `nouns` has each argument's noun.
    """
    done: dict[Formula, Formula] = {}

    def rewritten(part: Formula) -> Formula:
        if part not in done:
            if not part.uses or len(_parts_of([part], _WORTH_A_COLUMN)) < _WORTH_A_COLUMN:
                done[part] = part
            elif part.uses.bit_count() == 1:
                argument = part.uses.bit_length() - 1
                done[part] = load(Derived(bound(part, (0,) * (argument + 1)), nouns[argument]), argument)
            else:
                done[part] = apply(part.operation, *map(rewritten, part.operands))
        return done[part]

    return rewritten(formula)


def with_amount(formula: Formula, amount: float) -> Formula:
    """Returns the formula with a number in place of AMOUNT."""
    return rebuilt(formula, lambda part: constant(amount) if part is AMOUNT else part, {})


def needs_amount(formulas: Sequence[Formula]) -> bool:
    return AMOUNT in _parts_of(formulas)


def rebuilt(formula: Formula, change: Callable[[Formula], Formula], done: dict[Formula, Formula]) -> Formula:
    """Applies a change to each operation, from the leaves up."""
    if formula.leaf is not None:
        return formula
    if formula not in done:
        done[formula] = change(apply(formula.operation, *(rebuilt(part, change, done) for part in formula.operands)))
    return done[formula]


def fields_of(formulas: Sequence[Formula]) -> set[Field]:
    """Returns all the fields that the formulas read."""
    return {part.leaf.field for part in _parts_of(formulas) if isinstance(part.leaf, Load)}


def shifts_of(formulas: Sequence[Formula]) -> set[int]:
    """Returns 0 and every other time offset, in steps, at which the formulas read a box."""
    return {0, *(part.leaf.shift for part in _parts_of(formulas) if isinstance(part.leaf, Load))}


def _parts_of(formulas: Sequence[Formula], enough: float = inf) -> set[Formula]:
    """Returns the formulas and all their subexpressions. It may stop once it has found `enough` of them."""
    seen, waiting = set(formulas), list(formulas)
    while waiting and len(seen) < enough:
        fresh = set(waiting.pop().operands) - seen
        seen |= fresh
        waiting += fresh
    return seen


def _rewritten(formula: Formula, change: Callable[[Load], Formula], done: dict[Formula, Formula]) -> Formula:
    if not formula.uses:
        return formula
    if formula not in done:
        done[formula] = (
            change(formula.leaf)
            if isinstance(formula.leaf, Load)
            else apply(formula.operation, *(_rewritten(operand, change, done) for operand in formula.operands))
        )
    return done[formula]
