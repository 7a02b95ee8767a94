"""Turns an English sentence into its readings. Start with `reader.py`; docs/architecture.md lists the stages."""

from pysentrack.language.reader import MAX_READINGS, MAX_WORDS, read
from pysentrack.language.reading import Bounds, Clause, Count, LinkedWord, Omission, Period, Reading, Referent
from pysentrack.language.tree import Tree

__all__ = [
    "MAX_READINGS",
    "MAX_WORDS",
    "Bounds",
    "Clause",
    "Count",
    "LinkedWord",
    "Omission",
    "Period",
    "Reading",
    "Referent",
    "Tree",
    "read",
]
