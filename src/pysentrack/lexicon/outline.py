"""Splits a built-in lexicon file into statements and reads their headings, so that each is parsed only when it is used.

This relies on the layout of the built-in files, where a statement begins at the left margin and its other lines are
indented. It finds no mistakes: a test checks it against the parser, which reads users' files in full.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, cast

from pysentrack.lexicon.syntax import LexiconText, Tree, built_in_text, parse
from pysentrack.vocabulary import Category, Entry, Role, normalise, usual_roles

_START = re.compile(r"(?m)^(?=[a-z])")
_HEADING = re.compile(
    r'(?P<keyword>(?:motion )?\w+)\s+(?:"(?P<word>[^"]*)"\s*(?:\((?P<parameters>[^)]*)\))?|(?P<name>\w+))'
)
# Comments and other quoted text are matched too, so that the words inside them are passed over.
_ATTRIBUTE = re.compile(r'\b(forms|gloss|mover)\s+((?:"[^"]*"[,\s]*)+|\w+)|"[^"]*"|#.*')
_NO_INTEREST = re.compile(r"(?m)^[^#\n]*\binterest 0(?: *$| +[a-z])")
_QUOTED = re.compile(r'"([^"]*)"')
_CATEGORIES = ("noun", "adjective", "verb", "adverb", "preposition", "motion preposition")


class Statement(NamedTuple):
    """A statement that has not been parsed."""

    source: LexiconText
    """Its text, after enough blank lines to keep its line numbers."""
    keyword: str
    name: str
    """The name of the function or constant that it defines, or else empty."""
    entries: tuple[Entry, ...]
    """The words that it defines."""

    @property
    def has_no_interest(self) -> bool:
        return bool(_NO_INTEREST.search(self.source.text.lstrip()))

    def tree(self) -> Tree:
        (tree,) = parse(self.source)
        return cast(Tree, tree)


@cache
def outline(path: str) -> tuple[Statement, ...]:
    """Returns the statements of a file of grammars/."""
    preamble, *texts = _START.split(built_in_text(path).text)
    statements, lines = [], preamble.count("\n")
    for text in texts:
        heading = _HEADING.match(text)
        assert heading, f"{path}, line {lines + 1}: indent a line that continues a statement"
        source = LexiconText(path, "\n" * lines + text)
        statements.append(Statement(source, heading["keyword"], heading["name"] or "", _entries(heading, text)))
        lines += text.count("\n")
    return tuple(statements)


def roles_of(category: Category, parameters: Sequence[Sequence[str]]) -> tuple[tuple[Role, ...], ...]:
    """Returns the roles of a word's arguments. Each parameter is given as its name and then any roles that it lists."""
    usual = usual_roles(category, len(parameters))
    return tuple(
        cast(tuple[Role, ...], tuple(map(str, listed))) or default
        for (_, *listed), default in zip(parameters, usual, strict=False)
    )


def _entries(heading: re.Match[str], text: str) -> tuple[Entry, ...]:
    if heading["keyword"] == "nouns":
        return tuple(Entry(normalise(word), "noun") for word in _QUOTED.findall(re.sub(r"#.*", "", text)))
    if heading["keyword"] not in _CATEGORIES:
        return ()
    category, given = cast(Category, heading["keyword"]), dict(_ATTRIBUTE.findall(text))
    parameters = [re.findall(r"\w+", parameter) for parameter in (heading["parameters"] or "a").split(",")]
    entry = Entry(
        normalise(heading["word"]),
        category,
        roles_of(category, parameters),
        forms=tuple(map(normalise, _QUOTED.findall(given.get("forms", "")))),
        mover=[name for name, *_ in parameters].index(given["mover"]) if "mover" in given else 0,
        gloss="".join(_QUOTED.findall(given.get("gloss", ""))),
    )
    return (entry,)
