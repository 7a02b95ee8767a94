"""Loads lexicons by name or path."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import cast

from pysentrack.errors import InputError
from pysentrack.lexicon import storage
from pysentrack.lexicon.definitions import Definitions
from pysentrack.lexicon.fitted import built_in_verbs, define_fitted
from pysentrack.lexicon.learned import extended
from pysentrack.lexicon.learned_schema import Learned
from pysentrack.lexicon.lexicon import Lexicon
from pysentrack.lexicon.library import library, library_paths
from pysentrack.lexicon.outline import outline
from pysentrack.lexicon.storage import Recipe, Text
from pysentrack.lexicon.syntax import LexiconText, Tree, built_in_text, parse, unquoted
from pysentrack.system.files import PathLike, read_text

LexiconSource = Lexicon | PathLike | None

_EVERYDAY_FILES = (
    *("verbs", "vehicles", "handling", "walking", "zones", "modifiers", "ground", "people", "fitted"),
    *("picture", "manner", "posture", "relations", "contact", "driving", "amounts"),
)
BUILT_IN = {"everyday": tuple(f"everyday/{part}.lexicon" for part in _EVERYDAY_FILES), "paper": ("paper.lexicon",)}


def load_lexicon(source: LexiconSource = None) -> Lexicon:
    """Loads the words that sentences may use, with their meanings.

    Args:
        source: "everyday" (the default), "paper", the path of a file of definitions (see docs/lexicons.md), or the path
            of a JSON file from `Lexicon.save`. A Lexicon is returned unchanged.

    Returns:
        A lexicon to pass as `lexicon=` to `track`, `search`, `describe` or `parse`.

    Raises:
        InputError: If the file is missing or damaged, or a definition has a mistake, whose line is then named.

    >>> lexicon = pst.load_lexicon("mine.lexicon")
    >>> pst.search(clip, "Someone loitered at the door", lexicon=lexicon)
    """
    if isinstance(source, Lexicon):
        return source
    name = "everyday" if source is None else source
    if isinstance(name, str) and name in BUILT_IN:
        return _defined(name, name, ())
    if not isinstance(name, str | os.PathLike) or not Path(name).exists():
        raise InputError(f"there is no lexicon {str(name)!r}; give {', '.join(BUILT_IN)} or the path of a file")
    text = _text(Path(name))
    if Path(name).suffix.lower() == ".json" or text.lstrip().startswith("{"):
        return _stored(str(name), text)
    return _defined(str(name), *_lineage(Path(name), ()))


def lexicon_files(source: LexiconSource) -> list[Path]:
    """Returns the path that `source` names, if any, so that a command can refuse to overwrite it."""
    is_path = isinstance(source, os.PathLike) or (isinstance(source, str) and source not in BUILT_IN)
    return [Path(cast(PathLike, source))] if is_path else []


def with_learned(base: Lexicon, learned: Learned, name: str) -> Lexicon:
    recipe = Recipe(base.recipe.extends, base.recipe.definitions, [*base.recipe.learned, learned])
    return replace(extended(replace(base, name=name), learned), recipe=recipe)


def _text(path: Path) -> str:
    return "\n".join(read_text(path).splitlines())


@lru_cache(maxsize=16)
def _stored(name: str, text: str) -> Lexicon:
    recipe = storage.read(text, name)
    lexicon = _defined(
        name, recipe.extends, tuple(LexiconText(one.name, "\n".join(one.lines)) for one in recipe.definitions)
    )
    for learned in recipe.learned:
        lexicon = with_learned(lexicon, learned, name)
    return lexicon


def built_in_sources(name: str) -> tuple[LexiconText, ...]:
    return tuple(map(built_in_text, (*(library_paths() if name == "everyday" else ()), *BUILT_IN.get(name, ()))))


def built_in_definitions(name: str, fitted: Sequence[Learned] | None = None) -> Definitions:
    """Defines a built-in lexicon's words, which are compiled on first use.

    `fitted` takes the place of the stored parameters of its fitted verbs.
    """
    definitions = library().copy() if name == "everyday" else Definitions()
    if name == "everyday":
        define_fitted(definitions, built_in_verbs() if fitted is None else fitted)
    for statement in (statement for path in BUILT_IN.get(name, ()) for statement in outline(path)):
        if statement.keyword != "extends":
            definitions.defer(statement)
    return definitions


def _lineage(path: Path, children: tuple[Path, ...]) -> tuple[str, tuple[LexiconText, ...]]:
    """Follows a file's chain of `extends`. Returns the name of the base lexicon, and the files from the base up."""
    source = LexiconText(str(path), _text(path))
    statements = parse(source)
    if late := list(filter(_is_extends, statements[1:])):
        raise source.error(late[0], "`extends` must come first, and only once")
    base = unquoted(str(statements[0].children[0])) if statements and _is_extends(statements[0]) else "everyday"
    if base in (*BUILT_IN, "nothing"):
        return base, (source,)
    parent, descendants = path.parent / base, (*children, path.resolve())
    if not parent.is_file() or parent.resolve() in descendants:
        problem = "extends this file in turn" if parent.is_file() else "is not a file"
        raise source.error(statements[0], f"{parent} {problem}; extend {', '.join(BUILT_IN)}, nothing or another file")
    bottom, earlier = _lineage(parent, descendants)
    return bottom, (*earlier, source)


@cache
def _shared_definitions(name: str) -> Definitions:
    """All lexicons that extend a built-in one start from these, so that each of its words is compiled only once."""
    return built_in_definitions(name)


@lru_cache(maxsize=16)
def _defined(name: str, bottom: str, sources: tuple[LexiconText, ...]) -> Lexicon:
    definitions = _shared_definitions(bottom)
    for source in sources:
        definitions = definitions.after(source)
    texts = [Text(Path(source.name).name, source.text.splitlines()) for source in sources]
    return definitions.lexicon(name, Recipe(bottom, texts))


def _is_extends(statement: Tree) -> bool:
    return statement.data == "extends"
