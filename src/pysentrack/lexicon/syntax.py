"""Parses lexicon files, and builds error messages that name the file and line."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import lark

from pysentrack.errors import InputError

Tree = lark.Tree[Any]

_TERMINALS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "SECONDS": "seconds",
    "STRING": "text in quotes",
    "COMPARISON": "a comparison",
    "$END": "the end",
}


@cache
def _parser() -> lark.Lark:
    grammar = files("pysentrack.grammars").joinpath("definitions.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, parser="lalr", lexer="basic", propagate_positions=True)


@dataclass(frozen=True)
class LexiconText:
    name: str
    text: str

    def error(self, place: Tree | lark.Token, message: str) -> InputError:
        line = place.line if isinstance(place, lark.Token) else place.meta.line
        return InputError(f"{self.name}, line {line}: {message}")

    def unknown(self, token: lark.Token, kind: str, known: Iterable[str]) -> InputError:
        options = sorted(known)
        nearest = get_close_matches(unquoted(token), options)
        remedy = (
            f"did you mean {' or '.join(nearest)}?"
            if nearest
            else "define it first"
            if len(options) > 40
            else f"use one of {', '.join(options)}"
        )
        return self.error(token, f"there is no {kind} {token}; {remedy}")

    def excerpt(self, tree: Tree) -> str:
        """Returns the text of a tree on one line, without its comments."""
        text = self.text[tree.meta.start_pos : tree.meta.end_pos]
        return " ".join(re.sub(r'("[^"\n]*")|#.*', r"\1", text).split())


@cache
def built_in_text(path: str) -> LexiconText:
    """Reads a file of grammars/, such as "everyday/verbs.lexicon"."""
    return LexiconText(path, files("pysentrack.grammars").joinpath(path).read_text(encoding="utf-8"))


@lru_cache(maxsize=256)
def parse(source: LexiconText) -> list[Any]:
    try:
        return _parser().parse(source.text).children
    except lark.UnexpectedCharacters as error:
        remedy = "close it on the same line" if error.char in '"“”' else "remove it, or begin a comment with #"
        raise InputError(f"{source.name}, line {error.line}: {error.char!r} makes no sense here; {remedy}") from None
    except lark.UnexpectedToken as error:
        found = "the file ends" if error.token.type == "$END" else f"found {str(error.token)!r}"
        names = sorted(
            _TERMINALS.get(name) or f'"{_parser().get_terminal(name).pattern.value}"' for name in error.accepts
        )
        raise InputError(f"{source.name}, line {error.line}: {found}; expected {', '.join(names)}") from None


def unquoted(token: str) -> str:
    return token.strip('"“”')
