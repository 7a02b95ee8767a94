"""The library of measures in grammars/measures/, which written, fitted and learned words all use."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

import lark

from pysentrack.lexicon.syntax import LexiconText, Tree, built_in_text, parse
from pysentrack.vocabulary import normalise

Name = tuple[str, str]
"""A kind of name and the name itself, as in ("define", "gap") or ("noun", "person")."""
Statement = tuple[LexiconText, Tree]


@cache
def library_texts() -> tuple[LexiconText, ...]:
    """Returns the built-in nouns, which measures may test for, and then every file of measures."""
    names = sorted(file.name for file in files("pysentrack.grammars").joinpath("measures").iterdir())
    measures = (f"measures/{name}" for name in names if name.endswith(".lexicon"))
    return tuple(map(built_in_text, ("everyday/nouns.lexicon", *measures)))


@cache
def library() -> dict[Name, Statement]:
    found: dict[Name, Statement] = {}
    for source in library_texts():
        for statement in parse(source):
            for name in _defined_by(statement):
                if name in found and name[0] != "noun":
                    raise source.error(statement, f"{found[name][0].name} defines {name[1]} too; rename one")
                found[name] = source, statement
    return found


def with_dependencies(names: Iterable[Name]) -> list[Statement]:
    """Returns the statements that define these names and all that they use, each after those that it uses."""
    statements, done = list[Statement](), set[int]()

    def add(name: Name) -> None:
        if name in library() and id(statement := library()[name][1]) not in done:
            done.add(id(statement))
            for used in _used_by(statement):
                add(used)
            statements.append(library()[name])

    for name in names:
        add(name)
    return statements


def _defined_by(statement: Tree) -> list[Name]:
    if statement.data in ("define", "constant"):
        return [(str(statement.data), str(statement.children[0]))]
    words = statement.children if statement.data == "nouns_of" else statement.children[: statement.data == "noun"]
    return [("noun", normalise(str(word))) for word in words]


def _used_by(statement: Tree) -> Iterator[Name]:
    for tree in statement.iter_subtrees_topdown():
        if tree.data in ("call", "name"):
            yield "define" if tree.data == "call" else "constant", str(tree.children[0])
        elif tree.data in ("is_a", "anything") and isinstance(word := tree.children[-1], lark.Token):
            yield "noun", normalise(word)
