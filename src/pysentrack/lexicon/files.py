"""Lexicons by name or path."""

import os
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

from pysentrack.errors import InputError
from pysentrack.files import open_text
from pysentrack.lexicon.definitions import Definitions
from pysentrack.lexicon.lexicon import Lexicon
from pysentrack.lexicon.syntax import Source, Tree, parse, unquoted

LexiconSource = Lexicon | str | os.PathLike[str] | None

BUILT_IN = {
    "everyday": ("everyday/nouns", "everyday/measures", "everyday/verbs", "everyday/modifiers"),
    "paper": ("paper",),
}


def load_lexicon(source: LexiconSource = None) -> Lexicon:
    """ "everyday" (the default), "paper", or the path of a file of definitions."""
    if isinstance(source, Lexicon):
        return source
    name = "everyday" if source is None else source
    if isinstance(name, str) and name in BUILT_IN:
        return _build(name, _built_in(name))
    if not isinstance(name, str | os.PathLike) or not Path(name).exists():
        raise InputError(f"there is no lexicon {str(name)!r}; give {', '.join(BUILT_IN)} or the path of a file")
    return _build(str(name), tuple(_sources(Path(name), ())))


@cache
def _built_in(name: str) -> tuple[Source, ...]:
    folder = files("pysentrack.grammars")
    return tuple(
        Source(f"{part}.lexicon", folder.joinpath(f"{part}.lexicon").read_text(encoding="utf-8"))
        for part in BUILT_IN[name]
    )


def _sources(path: Path, children: tuple[Path, ...]) -> Iterator[Source]:
    """A file, after all that it extends."""
    source = Source(str(path), "\n".join(open_text(path).read().splitlines()))
    statements = parse(source)
    for late in filter(_is_extends, statements[1:]):
        raise source.error(late, "`extends` must come first, and only once")
    base = unquoted(str(statements[0].children[0])) if statements and _is_extends(statements[0]) else "everyday"
    if base in BUILT_IN:
        yield from _built_in(base)
    elif base != "nothing":
        parent, lineage = path.parent / base, (*children, path.resolve())
        if not parent.is_file() or parent.resolve() in lineage:
            problem = "extends this file in turn" if parent.is_file() else "is not a file"
            raise source.error(
                statements[0], f"{parent} {problem}; extend {', '.join(BUILT_IN)}, nothing or another file"
            )
        yield from _sources(parent, lineage)
    yield source


@lru_cache(maxsize=16)
def _build(name: str, sources: tuple[Source, ...]) -> Lexicon:
    definitions = Definitions()
    for source in sources:
        for statement in parse(source):
            if not _is_extends(statement):
                definitions.take(source, statement)
    return definitions.lexicon(name)


def _is_extends(statement: Tree) -> bool:
    return statement.data == "extends"
