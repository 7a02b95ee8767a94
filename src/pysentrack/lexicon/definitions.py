"""Builds a `Lexicon` by executing the statements of lexicon files in order."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, cast, get_args

import lark

from pysentrack.errors import InputError
from pysentrack.lexicon.expressions import Box, Function, Scope, Value
from pysentrack.lexicon.lazy import Deferred, LazyMap
from pysentrack.lexicon.lexicon import DeferredWithoutInterest, Lexicon, Meaning, usual_interest
from pysentrack.lexicon.outline import Statement, roles_of
from pysentrack.lexicon.regime import EVERYDAY, PAPER
from pysentrack.lexicon.storage import Recipe
from pysentrack.lexicon.syntax import LexiconText, Tree, parse, unquoted
from pysentrack.predicates.automaton import (
    MOST_STATES,
    Automaton,
    Condition,
    NamedPattern,
    Series,
    Timing,
    TooLongError,
    automaton_of,
    may_be_empty,
    unrolled,
)
from pysentrack.predicates.formula import Formula, constant
from pysentrack.tracklets import Noun, Zone
from pysentrack.vocabulary import ARITIES, ROLES, Category, Entry, normalise

_TRACKER: dict[str, tuple[int, type[Formula | Condition]]] = {
    "detection": (1, Formula),
    "coherence": (2, Formula),
    "affinity": (2, Formula),
    "same": (2, Condition),
}
"""The functions that every lexicon must define for the tracker, with their numbers of parameters and their kinds."""


class Definitions:
    """Accumulates the constants, functions and words that statements define.

    `take` passes each statement to the method named after its rule in grammars/definitions.lark. Redefining a name
    affects only later statements: words that were already defined keep their meaning. `defer` does the same for a
    built-in statement, but puts off the work until something uses the result.
    """

    def __init__(self) -> None:
        self.values = LazyMap[str, Value]()
        self.functions = LazyMap[str, Function]()
        self._nouns = LazyMap[str, Noun]()
        self._words: dict[tuple[str, str, int], tuple[Entry, Meaning | Noun | Deferred[Meaning | Noun]]] = {}
        self._field_lines: dict[str, str] = {}
        self._regime = EVERYDAY
        self._source = LexiconText("", "")

    def take(self, source: LexiconText, statement: Tree) -> None:
        self._source = source
        try:
            getattr(self, f"_{statement.data}")(statement, *statement.children)
        except TooLongError:
            raise source.error(
                statement, f"the pattern needs more than {MOST_STATES} states; repeat its parts fewer times"
            ) from None
        except RecursionError:
            raise source.error(statement, "the definition is nested too deeply; simplify it") from None

    def defer(self, statement: Statement, sees_later: bool = False) -> None:
        """Defines a statement's function, constant or words, to be compiled on first use. Others are executed now.

        With `sees_later`, the statement may also use what is defined here after it.
        """
        if statement.keyword not in ("define", "constant") and not statement.entries:
            self.take(statement.source, statement.tree())
            return
        compiled, name = (
            Deferred(partial((self if sees_later else self.copy()).after, statement.source)),
            statement.name,
        )
        if statement.keyword == "define":
            self.functions[name] = Deferred(lambda: compiled.value.functions[name])
        elif statement.keyword == "constant":
            self.values[name] = Deferred(lambda: compiled.value.values[name])
        deferred = DeferredWithoutInterest if statement.has_no_interest else Deferred
        for entry in statement.entries:
            meaning: Deferred[Any] = deferred(partial(lambda sense: compiled.value._words[sense][1], entry.sense))
            self._words[entry.sense] = entry, meaning
            if entry.category == "noun":
                self._nouns[entry.word] = meaning

    def copy(self) -> "Definitions":
        twin = Definitions()
        twin.values, twin.functions, twin._nouns = self.values.copy(), self.functions.copy(), self._nouns.copy()
        twin._words, twin._field_lines, twin._regime = dict(self._words), dict(self._field_lines), self._regime
        return twin

    def after(self, source: LexiconText) -> "Definitions":
        """Returns a copy that has also executed the statements of a text."""
        twin = self.copy()
        for statement in parse(source):
            if statement.data != "extends":
                twin.take(source, statement)
        return twin

    def lexicon(self, name: str, recipe: Recipe) -> Lexicon:
        tracker = LazyMap[str, Formula]()
        for function, signature in _TRACKER.items():
            formula = partial(self._tracker_formula, name, function, *signature)
            # A user's file may have redefined the function, and a mistake in it must be reported now.
            tracker[function] = formula() if recipe.definitions or recipe.extends == "nothing" else Deferred(formula)
        meanings = LazyMap[Entry, Meaning | Noun](self._words.values())
        return Lexicon(name, meanings, tracker, regime=self._regime, recipe=recipe, field_lines=self._field_lines)

    def _tracker_formula(self, lexicon: str, name: str, arity: int, kind: type[Formula | Condition]) -> Formula:
        function = self.functions.get(name)
        value = function(*map(Box, range(arity))) if function and len(function.parameters) == arity else None
        if not isinstance(value, kind):
            wanted = f"{name}({'a, b'[: 3 * arity - 2]}) as {'a number' if kind is Formula else 'a condition'}"
            raise InputError(f'{lexicon} must define {wanted}, or leave that to `extends "everyday"`')
        return value.formula if isinstance(value, Condition) else value

    def _scope(self, body: Tree, parameters: Sequence[str] = ()) -> Scope:
        scope = Scope(
            self._source, self.values.copy(), self.functions.copy(), self._nouns.copy(), self._regime is EVERYDAY
        )
        scope.check_names(body, parameters)
        for field in (cast(lark.Token, tree.children[1]) for tree in body.find_data("field")):
            self._field_lines.setdefault(str(field), f"{self._source.name}, line {field.line}")
        return scope

    def _whole_clip(self, statement: Tree) -> None:
        if self._words or self.functions:
            raise self._source.error(statement, 'this must come first, after `extends "nothing"`')
        self._regime = PAPER

    def _constant(self, _: Tree, name: str, expression: Tree) -> None:
        self.values[str(name)] = self._scope(expression).expect(expression, Formula)

    def _define(self, _: Tree, name: str, names: Tree, description: str | None, body: Tree) -> None:
        parameters = self._distinct(names.children)
        scope = self._scope(body, parameters)
        self.functions[str(name)] = Function(parameters, description and unquoted(description), body, scope)

    def _distinct(self, names: Sequence[Any]) -> tuple[str, ...]:
        for index, name in enumerate(names):
            if name in names[:index]:
                raise self._source.error(name, f"two parameters are called {name}; rename one")
        return tuple(map(str, names))

    def _entry(self, name: lark.Token, category: Category, attributes: Sequence[Tree]) -> Entry:
        given = {one.data: one.children for one in attributes}
        spellings = [name, *cast(list[lark.Token], given.get("forms", []))]
        for spelling in spellings:
            if not normalise(spelling):
                raise self._source.error(spelling, f"{spelling} has no letters; give a word")
        word, *forms = map(normalise, spellings)
        return Entry(word, category, forms=tuple(forms), gloss=unquoted(str(given.get("gloss", [""])[0])))

    def _add_noun(self, entry: Entry, noun: Noun) -> None:
        self._nouns[entry.word] = noun
        self._words[entry.sense] = entry, noun

    def _nouns_of(self, statement: Tree, *names: lark.Token) -> None:
        for name in names:
            self._noun(statement, name, None)

    def _noun(self, _: Tree, name: lark.Token, body: Tree | None, *attributes: Tree) -> None:
        entry = self._entry(name, "noun", attributes)
        weights = dict.fromkeys((entry.word, *entry.forms), 1.0)
        if body and body.data == "anything":
            (exception,) = cast(list[lark.Token | None], body.children)
            if exception and normalise(exception) not in self._nouns:
                raise self._source.unknown(exception, "noun", self._nouns)
            excluded = self._nouns[normalise(exception)].weights if exception else ()
            self._add_noun(entry, Noun(tuple((label, 1 - weight) for label, weight in excluded), others=1))
            return
        for label, weight in (cast(Tree, one).children for one in (body.children if body else ())):
            if not 0 <= (number := float(str(weight or 1))) <= 1:
                raise self._source.error(name, f"the weight of {label} is {weight}; give one from 0 to 1")
            weights[normalise(str(label))] = number
        self._add_noun(entry, Noun(tuple(weights.items())))

    def _zone(self, statement: Tree, name: lark.Token, shape: Tree, *attributes: Tree) -> None:
        entry, given = self._entry(name, "noun", attributes), [cast(Tree, edge).children for edge in shape.children]
        shares = tuple(bool(percent) for *_, percent in given)
        edges = tuple(float(f"{sign or ''}{number}") / (100 if percent else 1) for sign, number, percent in given)
        if self._regime is PAPER:
            raise self._source.error(statement, 'words that span the clip have no zones; extend "everyday"')
        if shape.data == "rectangle":
            if any(shares[axis] == shares[axis + 2] and edges[axis] >= edges[axis + 2] for axis in (0, 1)):
                raise self._source.error(
                    statement, "the zone has no area; give its left, top, right and bottom, not a width and height"
                )
            corners = itemgetter(0, 1, 2, 1, 2, 3, 0, 3)
            edges, shares = corners(edges), corners(shares)
        if fault := (zone := Zone(entry.word, edges, shares)).fault():
            raise self._source.error(statement, f"the zone {fault}")
        self._add_noun(replace(entry, gloss=entry.gloss or "a zone of the picture"), Noun(zone=zone))

    def _word(self, statement: Tree, kind: Tree, name: lark.Token, parameters: Tree, *rest: Tree) -> None:
        category, (*attributes, body) = cast(Category, " ".join(map(str, kind.children))), rest
        declared = [cast(list[lark.Token], cast(Tree, one).children) for one in parameters.children]
        names = self._distinct([one[0] for one in declared])
        # An adverb's second parameter is its verb's other participant, which the grammar does not count.
        sees_verb = category == "adverb" and len(names) == 2 and self._regime is EVERYDAY
        # Only a written word that is searched for among tracklets can have a third participant.
        arities = ARITIES[category] + (3,) * (category in ("verb", "preposition") and self._regime is EVERYDAY)
        if len(names) - sees_verb not in arities:
            allowed = " or ".join(map(str, sorted(arities)))
            raise self._source.error(statement, f"{name} has {len(names)} parameters; every {category} has {allowed}")
        if unknown := [role for one in declared for role in one[1:] if role not in ROLES]:
            raise self._source.unknown(unknown[0], "role", ROLES)
        roles = roles_of(category, declared)
        chosen = {
            str(one.data): cast(lark.Token, one.children[0])
            for one in attributes
            if one.data in ("mover", "once_per", "takes")
        }
        if unknown := [token for token in chosen.values() if token not in names]:
            raise self._source.unknown(unknown[0], "parameter", names)
        places = {attribute: names.index(token) for attribute, token in chosen.items()}

        scope = self._scope(body, names).within({one: Box(place) for place, one in enumerate(names)})
        interest = constant(usual_interest(category, len(names)))
        for given in (cast(Tree, one.children[0]) for one in attributes if one.data == "interest"):
            scope.check_names(given, names)
            interest = scope.expect(given, Formula)
        entry = replace(self._entry(name, category, attributes), roles=roles, mover=places.get("mover", 0))
        if category == "verb" and len(names) == 3 and not all(" " in text for text in (entry.word, *entry.forms)):
            raise self._source.error(
                statement, f'{name} has 3 parameters, so end each of its forms with a preposition, as in "gave to"'
            )
        mutual = len(names) == 2 and any(one.data == "mutual" for one in attributes)
        pattern = self._pattern(scope, category, body)
        meaning = Meaning(pattern, places.get("once_per"), mutual, interest, places.get("takes"), sees_verb)
        self._words[entry.sense] = entry, meaning

    def _pattern(self, scope: Scope, category: Category, body: Tree) -> Automaton | Condition:
        if body.data == "holds":
            return scope.expect(cast(Tree, body.children[0]), Condition)
        if category != "verb" and self._regime is EVERYDAY:
            raise self._source.error(
                body, f"only a verb has phases, and the other words keep its time; say when this {category} `holds`"
            )
        parts = [cast(list[Any], cast(Tree, phase).children) for phase in body.children]
        phases = [
            NamedPattern(unquoted(name), timing.children[0].value, scope.pattern(pattern))
            for timing, name, pattern in parts
        ]
        timings = [phase.timing for phase in phases]
        if "during" not in timings or timings != sorted(timings, key=get_args(Timing).index):
            raise self._source.error(body, "give any `before` phases, then at least one `during`, then any `after`")
        automaton = automaton_of(Series(tuple(phases)))
        if may_be_empty(Series(tuple(phase for phase in phases if phase.timing == "during"))):
            raise self._source.error(body, "the `during` phases could take no time; make one last at least a step")
        return automaton if self._regime is EVERYDAY else unrolled(automaton)
