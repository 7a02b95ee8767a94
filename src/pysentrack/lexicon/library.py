"""The library of measures in grammars/measures/, which written, fitted and learned words all use."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

import lark

from pysentrack.lexicon.definitions import Definitions
from pysentrack.lexicon.outline import Statement, outline
from pysentrack.lexicon.syntax import Tree
from pysentrack.vocabulary import normalise

_NOUNS = "everyday/nouns.lexicon"

_Name = tuple[str, str]
"""A kind of name and the name itself, as in ("define", "gap") or ("noun", "person")."""


@cache
def library_paths() -> tuple[str, ...]:
    """Returns the file of built-in nouns, which measures may test for, and then every file of measures."""
    names = sorted(file.name for file in files("pysentrack.grammars").joinpath("measures").iterdir())
    return (_NOUNS, *(f"measures/{name}" for name in names if name.endswith(".lexicon")))


@cache
def library() -> Definitions:
    """Returns the nouns and the measures. The result is shared, so copy it before adding to it."""
    definitions = Definitions()
    for statement in outline(_NOUNS):
        definitions.defer(statement)
    for statement in (statement for path in library_paths()[1:] for statement in outline(path)):
        # A measure sees the whole library, so the order of the files does not matter.
        definitions.defer(statement, sees_later=True)
    return definitions


def copy_of(functions: Iterable[str]) -> list[str]:
    """Returns lines that define some of the library's functions and all that they use, for a lexicon to store."""
    lines: dict[Statement, str] = {}

    def add(name: _Name) -> None:
        if (statement := _statements().get(name)) and statement not in lines:
            tree = statement.tree()
            for used in _used_by(tree):
                add(used)
            lines[statement] = statement.source.excerpt(tree)

    for function in functions:
        add(("define", function))
    return list(lines.values())


@cache
def _statements() -> dict[_Name, Statement]:
    statements = [statement for path in library_paths() for statement in outline(path)]
    nouns = {("noun", entry.word): statement for statement in statements for entry in statement.entries}
    return nouns | {(statement.keyword, statement.name): statement for statement in statements if statement.name}


def _used_by(statement: Tree) -> Iterator[_Name]:
    for tree in statement.iter_subtrees():
        if tree.data in ("call", "name"):
            yield "define" if tree.data == "call" else "constant", str(tree.children[0])
        elif tree.data in ("is_a", "anything") and isinstance(word := tree.children[-1], lark.Token):
            yield "noun", normalise(word)
