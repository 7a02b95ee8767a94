"""The Earley parser. Its input is categories, not words, so one parser and one cache serve every lexicon."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import Any, NamedTuple

import lark
from lark.lexer import Lexer
from lark.parsers.earley_forest import SymbolNode, TokenNode

EDGE = "$"
"""Stands for the start of the sentence, and for its end."""

# The number of parses grows exponentially with a sentence's length, so only the best are kept.
_MOST_PARSES = 48
_MOST_PARSES_IF_LONG = 3
_LONG = 18  # terminals
_RULE_COSTS = {"also": 3, "fronted": 5, "purpose": 4}
"""Added to the cost of the tokens for each use of a rule that is a last resort."""


class Parse(NamedTuple):
    """A node of a parse: a rule with its children, or a terminal. The leaves, in order, correspond to the tokens."""

    symbol: str
    children: tuple["Parse", ...] = ()


class Stuck(NamedTuple):
    """A failed parse: the index of the first token that the grammar rejects, and the terminals that it expected."""

    position: int
    expected: frozenset[str]


class _Categories(Lexer):
    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, text: str) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token(name, name, position) for position, name in enumerate(text.split()))


@cache
def _parser() -> lark.Lark:
    grammar = files("pysentrack.grammars").joinpath("english.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, parser="earley", lexer=_Categories, ambiguity="forest")


@cache
def successors() -> dict[str, set[str]]:
    """For each terminal, those that the grammar ever lets follow it. No other sequence is worth parsing."""
    rules = [(str(rule.origin.name), [symbol.name for symbol in rule.expansion]) for rule in _parser().rules]

    def outermost(side: int) -> dict[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        found |= {name: {name} for _, names in rules for name in names if name.isupper()}
        size = 0
        while size < (size := sum(map(len, found.values()))):
            for origin, names in rules:
                found[origin] |= found[names[side]]
        return found

    first, last = outermost(0), outermost(-1)
    following: dict[str, set[str]] = defaultdict(set)
    first[EDGE] = last[EDGE] = {EDGE}
    for before, after in {pair for _, names in [*rules, ("", [EDGE, "start", EDGE])] for pair in pairwise(names)}:
        for terminal in last[before]:
            following[terminal] |= first[after]
    return following


@lru_cache(maxsize=4096)
def parse(terminals: tuple[str, ...]) -> tuple[tuple[int, Parse], ...] | Stuck:
    """Returns the parses with the costs of their rules, or where parsing failed.

    The cheapest come first, and among them those that attach phrases to the nearest word.
    """
    try:
        forest: Any = _parser().parse(" ".join(terminals))
    except lark.UnexpectedToken as error:
        return Stuck(error.token.start_pos, frozenset(error.expected))
    except lark.UnexpectedEOF as error:
        return Stuck(len(terminals), frozenset(map(str, error.expected)))
    most = _MOST_PARSES if len(terminals) < _LONG else _MOST_PARSES_IF_LONG
    return tuple((cost, run[0]) for cost, _, run in _best(forest, most, {}))


_Ranked = list[tuple[int, int, tuple[Parse, ...]]]


def _best(node: SymbolNode | TokenNode, most: int, known: dict[int, _Ranked]) -> _Ranked:
    """Returns the best child sequences under a node of the parse forest, with their costs and negated depths.

    Lark's own order of ambiguous parses depends on the hash seed. This order is deterministic.
    """
    if isinstance(node, TokenNode):
        return [(0, 0, (Parse(node.token.type),))]
    if id(node) not in known:
        runs: _Ranked = []
        for derivation in node:
            firsts, seconds = (
                _best(child, most, known) if child else [(0, 0, ())] for child in (derivation.left, derivation.right)
            )
            # The pair of the i-th and the j-th is no better than i times j other pairs.
            for rank, (cost, depth, run) in enumerate(firsts, 1):
                runs += [(cost + one[0], depth + one[1], run + one[2]) for one in seconds[: most // rank]]
        best = heapq.nsmallest(most, runs)
        if not node.is_intermediate and not (name := str(node.s.name)).startswith("_"):
            extra, span = _RULE_COSTS.get(name, 0), node.end - node.start
            best = [(cost + extra, depth - span, (Parse(name, run),)) for cost, depth, run in best]
        known[id(node)] = best
    return known[id(node)]
