"""Reads grammars/vocabulary/, which says how everyday English maps on to a lexicon. Its README has the format."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

VERB_SECTIONS = ("verb", "mutual verb", "placing verb")
_LINE = re.compile(r"(?P<target>.+?)(?: if (?P<condition>\S+))? (?P<relation>[=>~]) (?P<spellings>.+)")


class Line(NamedTuple):
    """What one line of the vocabulary says of each of its spellings."""

    section: str
    target: str
    relation: str
    """"=" if they mean the target, ">" if they are narrower, and "~" if they are only near it in sense."""
    condition: str


class Thesaurus(NamedTuple):
    words: dict[str, list[Line]]
    """The lines of each spelling. A verb that its object may split is listed as "pick _ up"."""
    rewrites: dict[tuple[str, str], list[Line]]
    """The lines of the sections whose names begin with "@", by section and spelling."""


@cache
def thesaurus() -> Thesaurus:
    found = Thesaurus({}, {})
    for file in sorted(files("pysentrack.grammars").joinpath("vocabulary").iterdir(), key=lambda file: file.name):
        if not file.name.endswith(".txt"):
            continue
        section = ""
        for statement in re.sub(r"\n +", " ", re.sub(r" *#.*", "", file.read_text(encoding="utf-8"))).splitlines():
            if statement.startswith("["):
                section = statement.strip("[]")
            elif statement:
                parts = _LINE.fullmatch(statement)
                assert parts, f"{file.name}: {statement}"
                line = Line(section, parts["target"], parts["relation"], parts["condition"] or "")
                for spelling in parts["spellings"].split(", "):
                    if section.startswith("@"):
                        found.rewrites.setdefault((section, spelling), []).append(line)
                    else:
                        found.words.setdefault(spelling, []).append(line)
    return found


def lines_of(spelling: str, section: str) -> list[Line]:
    return [line for line in thesaurus().words.get(spelling, ()) if line.section == section]


def is_listed(section: str, word: str) -> bool:
    return (section, word) in thesaurus().rewrites


@lru_cache(maxsize=4096)
def kinds_of(noun: str) -> frozenset[str]:
    """The noun, and all that it is a kind of: "sedan", "car", "vehicle" and "@motor"."""
    wider = (kinds_of(line.target.partition(" + ")[0]) for line in lines_of(noun, "noun"))
    return frozenset([noun]).union(*wider)


def is_place(noun: str | None) -> bool:
    """Whether a noun names a place, such as "shop", which only a zone can check."""
    return noun is not None and "@place" in kinds_of(noun)


@cache
def split_verbs() -> dict[str, list[str]]:
    """For a verb such as "pick", the rest of each spelling in which its object comes next, such as "up"."""
    rests: dict[str, list[str]] = {}
    for stem, gap, rest in (spelling.partition(" _ ") for spelling in thesaurus().words):
        if gap:
            rests.setdefault(stem, []).append(rest)
    return rests


@cache
def single_words() -> frozenset[str]:
    return frozenset(" ".join(thesaurus().words).split())
