"""Helpers for wording error messages."""

from collections.abc import Iterable

ZONE_ADVICE = "To check a place, give a zone of that name (--zone, or zones= in Python)"


def quoted(text: str) -> str:
    """Puts text in quotes, and escapes any control characters that a terminal would act on."""
    return f'"{text if text.isprintable() else ascii(text)[1:-1]}"'


def listed(options: Iterable[str], conjunction: str = "or") -> str:
    """Joins options as "a, b or c"."""
    *others, last = options
    return f"{', '.join(others)} {conjunction} {last}" if others else last
