"""Reads grammars/pixels.toml, which lists the words that pixels can check, and their rivals."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def pixel_words() -> dict[str, Any]:
    return tomllib.loads(files("pysentrack.grammars").joinpath("pixels.toml").read_text(encoding="utf-8"))
