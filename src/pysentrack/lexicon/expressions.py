"""Evaluates the expressions of a lexicon file. A value is a box, a number, a condition or a pattern in time."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple, TypeVar

import lark

from pysentrack.lexicon import paraphrase
from pysentrack.lexicon.lazy import LazyMap
from pysentrack.lexicon.syntax import LexiconText, Tree, unquoted
from pysentrack.predicates import formula
from pysentrack.predicates.automaton import (
    LAPSE,
    MARKS,
    Choice,
    Condition,
    Pattern,
    Repeat,
    Requirement,
    Series,
    bridged,
    noisy,
)
from pysentrack.predicates.formula import Formula, apply, constant
from pysentrack.predicates.zones import zone_measure
from pysentrack.tracklets import STEP, ZONE_CONDITIONS, ZONE_MEASURES, Noun
from pysentrack.vocabulary import normalise


class Box(NamedTuple):
    """A reference to the box of one of a word's arguments, `shift` steps after the current step."""

    argument: int
    shift: int = 0


Value = Box | Formula | Pattern
Kind = TypeVar("Kind")

_KINDS: dict[object, str] = {Box: "a box", Formula: "a number", Condition: "a condition"}
_ARITHMETIC = ("add", "subtract", "multiply", "divide", "negate")
_FUNCTIONS = {"abs": 1, "sqrt": 1, "log": 1, "exp": 1, "atan2": 2, "min": 2, "max": 2, "if": 3}
_WINDOWS = {"most": "max", "least": "min", "mean": "add"}
_ARITIES = _FUNCTIONS | dict.fromkeys((*_WINDOWS, "earlier", "later", "lasting", *ZONE_MEASURES), 2)
_LONGEST_SHIFT = 3600
"""The furthest, in seconds, that `earlier`, `later` and the window functions may look."""
_MOST_STEPS = 2**28
"""The limit to which durations are clamped. It is about 300 days, which no clip reaches."""


@dataclass(frozen=True, eq=False)
class Function:
    """A `define` statement. A call evaluates its body for the given arguments, and caches the result."""

    parameters: tuple[str, ...]
    description: str | None
    body: Tree
    scope: "Scope"
    """The scope at the point of definition, so that later definitions do not change the function."""
    results: dict[tuple[Value, ...], Value] = field(default_factory=dict)

    def __call__(self, *arguments: Value) -> Value:
        if arguments not in self.results:
            given = dict(zip(self.parameters, arguments, strict=True))
            value = self.scope.within(given).value(self.body)
            if self.description and isinstance(value, Condition):
                value = _condition(
                    value.formula, self.marked([one.argument if isinstance(one, Box) else None for one in arguments])
                )
            self.results[arguments] = value
        return self.results[arguments]

    def marked(self, places: Sequence[int | None]) -> str:
        """Returns the description with each box parameter, such as "{a}", replaced by its placeholder in MARKS."""
        marks = {name: MARKS[place] for name, place in zip(self.parameters, places, strict=True) if place is not None}
        return re.sub(r"\{(\w+)\}", lambda found: marks.get(found[1], found[0]), self.description or "")


@dataclass(frozen=True)
class Scope:
    """The names that are visible at one point of a lexicon file, and the evaluator for expressions there.

    `value` passes each node to the method named after its rule in grammars/definitions.lark. For example, `a.width`
    gives a Formula, `a.width > 10` a Condition, and `(a.width > 10){1s,}` a Repeat.
    """

    source: LexiconText
    values: LazyMap[str, Value]
    functions: Mapping[str, Function]
    nouns: Mapping[str, Noun]
    has_seconds: bool

    def within(self, given: Mapping[str, Value]) -> "Scope":
        return Scope(
            self.source, LazyMap({**self.values.stored, **given}), self.functions, self.nouns, self.has_seconds
        )

    def check_names(self, body: Tree, parameters: Sequence[str]) -> None:
        """Raises an error for any undefined name, even in a function that is never called. Call it before `value`."""
        known = {
            "name": ("constant or parameter", 0, {*self.values, *parameters, "true", "amount"}),
            "call": ("function", 0, {*self.functions, *_ARITIES}),
        }
        for tree in body.find_pred(lambda tree: tree.data in known):
            kind, place, names = known[tree.data]
            if isinstance(name := tree.children[place], lark.Token) and name not in names:
                raise self.source.unknown(name, kind, names)

    def value(self, tree: Tree) -> Value:
        if tree.data in _ARITHMETIC:
            return apply(str(tree.data), *(self.expect(child, Formula) for child in tree.children))
        value: Value = getattr(self, f"_{tree.data}")(tree, *tree.children)
        return value

    def expect(self, tree: Tree, kind: type[Kind]) -> Kind:
        value = self.value(tree)
        if not isinstance(value, kind):
            found = _KINDS.get(type(value), "a pattern in time")
            raise self.source.error(tree, f"`{self.source.excerpt(tree)}` is {found}; expected {_KINDS[kind]}")
        return value

    def pattern(self, tree: Tree) -> Pattern:
        value = self.value(tree)
        return self.expect(tree, Condition) if isinstance(value, Box | Formula) else value

    def _number(self, _: Tree, token: str) -> Value:
        return constant(float(token.removesuffix("s")))

    def _name(self, _: Tree, name: lark.Token) -> Value:
        return self.values.get(name, formula.AMOUNT if name == "amount" else LAPSE)

    def _field(self, _: Tree, box: Tree, name: lark.Token) -> Value:
        return formula.load(str(name), *self.expect(box, Box))

    def _is_a(self, _: Tree, box: Tree, name: lark.Token) -> Value:
        if (word := normalise(name)) not in self.nouns:
            raise self.source.unknown(name, "noun", self.nouns)
        subject = self.expect(box, Box)
        margin = formula.load(self.nouns[word], *subject)
        return _condition(margin, f"{MARKS[subject.argument]} to be labelled {unquoted(name)}")

    def _comparison(self, _: Tree, left: Tree, sign: str, right: Tree) -> Value:
        sides = [self.expect(left, Formula), self.expect(right, Formula)][:: -1 if sign.startswith(">") else 1]
        margin = apply("equal" if sign in ("==", "!=") else "at most" if sign.endswith("=") else "less", *sides)
        text = paraphrase.comparison(left, str(sign), right, self._spoken_names(left, right))
        return _condition(apply("negate", margin) if sign == "!=" else margin, text)

    def _spoken_names(self, *trees: Tree) -> dict[str, str]:
        """Maps names to their text in a failure's reason: a placeholder for a box, and the value for a constant."""
        names = {str(found.children[0]) for tree in trees for found in tree.find_data("name")}
        values = {name: self.values.get(name) for name in names}
        boxes = {name: MARKS[value.argument] for name, value in values.items() if isinstance(value, Box)}
        leaves = {name: value.leaf for name, value in values.items() if isinstance(value, Formula)}
        return boxes | {name: f"{leaf:g}" for name, leaf in leaves.items() if isinstance(leaf, float)}

    def _conjunction(self, _: Tree, *sides: Tree) -> Value:
        left, right = (self.expect(side, Condition) for side in sides)
        half_sure = max(left.half_sure, right.half_sure)
        return Condition(apply("min", left.formula, right.formula), left.requirements + right.requirements, half_sure)

    def _disjunction(self, _: Tree, *sides: Tree) -> Value:
        left, right = (self.expect(side, Condition) for side in sides)
        return _condition(apply("max", left.formula, right.formula), f"{_text(left)}, or {_text(right)}")

    def _denial(self, _: Tree, operand: Tree) -> Value:
        denied = self.expect(operand, Condition)
        return _condition(apply("negate", denied.formula), paraphrase.denial(_text(denied)))

    def _call(self, tree: Tree, name: lark.Token, *arguments: Tree) -> Value:
        arity = len(self.functions[name].parameters) if name in self.functions else _ARITIES[name]
        if len(arguments) != arity and not (name in ("min", "max") and len(arguments) > arity):
            raise self.source.error(tree, f"{name} is given {len(arguments)} arguments; it takes {arity}")
        if name in self.functions:
            return self.functions[name](*map(self.value, arguments))
        if name == "if":
            return self._choose(*arguments)
        if name in ZONE_MEASURES:
            box, zone = (self.expect(argument, Box) for argument in arguments)
            measure = zone_measure(str(name), *box, zone.argument)
            if name not in ZONE_CONDITIONS:
                return measure
            return _condition(measure, f"{MARKS[box.argument]} to {ZONE_CONDITIONS[name]} {MARKS[zone.argument]}")
        if name in _FUNCTIONS:
            first, *rest = (self.expect(argument, Formula) for argument in arguments)
            return reduce(lambda a, b: apply(str(name), a, b), rest, first) if rest else apply(str(name), first)
        return self._at_other_times(name, *arguments)

    def _choose(self, test: Tree, *branches: Tree) -> Value:
        margin = self.expect(test, Condition).formula
        if isinstance(self.value(branches[0]), Condition):
            options = [self.expect(branch, Condition) for branch in branches]
            text = ", or else ".join(filter(None, map(_text, options)))
            return _condition(apply("if", margin, *(option.formula for option in options)), text)
        return apply("if", margin, *(self.expect(branch, Formula) for branch in branches))

    def _at_other_times(self, name: lark.Token, subject: Tree, reach: Tree) -> Value:
        seconds = self.expect(reach, Formula).leaf
        if not self.has_seconds or not isinstance(seconds, float) or seconds > _LONGEST_SHIFT:
            raise self.source.error(
                name, f"{name} needs a plain number of seconds, in a lexicon whose words do not span the clip"
            )
        steps, value = round(seconds / STEP), self.value(subject)
        if name == "lasting":
            return replace(self.expect(subject, Condition), half_sure=steps)
        shifts = (
            sorted({-steps, -(steps // 2), 0, steps // 2, steps})
            if name in _WINDOWS
            else [steps if name == "later" else -steps]
        )
        if isinstance(value, Box) and name not in _WINDOWS:
            return value._replace(shift=value.shift + shifts[0])
        body = value.formula if isinstance(value, Condition) else self.expect(subject, Formula)
        result = reduce(lambda a, b: apply(_WINDOWS[name], a, b), (formula.shifted(body, shift) for shift in shifts))
        result = apply("divide", result, constant(len(shifts))) if name == "mean" else result
        return _condition(result, _text(value)) if isinstance(value, Condition) else result

    def _series(self, _: Tree, *parts: Tree) -> Value:
        return Series(tuple(map(self.pattern, parts)))

    def _choice(self, _: Tree, *options: Tree) -> Value:
        return Choice(tuple(map(self.pattern, options)))

    def _optional(self, _: Tree, body: Tree) -> Value:
        return Repeat(self.pattern(body), 0, 1)

    def _exactly(self, tree: Tree, body: Tree, length: lark.Token) -> Value:
        return self._between(tree, body, length, length)

    def _between(self, tree: Tree, body: Tree, least: lark.Token, most: lark.Token) -> Value:
        if self._steps(most) < max(self._steps(least), 1):
            raise self.source.error(tree, f"{{{least},{most}}} allows nothing; put the shorter length first")
        return Repeat(self.pattern(body), self._steps(least), self._steps(most))

    def _at_least(self, _: Tree, body: Tree, least: lark.Token, lapse: lark.Token | None = None) -> Value:
        run = Repeat(self.pattern(body), self._steps(least), None)
        return bridged(run, self._steps(lapse)) if lapse else run

    def _noisy(self, _: Tree, body: Tree, least: lark.Token) -> Value:
        return noisy(self.pattern(body), self._steps(least))

    def _steps(self, length: lark.Token) -> int:
        if length.type == "SECONDS" and self.has_seconds:
            seconds = min(float(length.removesuffix("s")), _MOST_STEPS * STEP)
            return max(round(seconds / STEP), seconds > 0)
        if not length.isdecimal():
            remedy = f"write {length}s for seconds" if self.has_seconds else "words that span the clip count frames"
            raise self.source.error(length, f"{length} is not a whole number of steps; {remedy}")
        return int(min(float(length), _MOST_STEPS))


def _condition(margin: Formula, text: str) -> Condition:
    return Condition(margin, (Requirement(text, margin),))


def _text(condition: Condition) -> str:
    return " and ".join(requirement.text for requirement in condition.requirements)
