"""Turns an English sentence into its readings. Start with `reader.py`.

The text is split into tokens (`tokens.py`, `senses.py`) and parsed (`earley.py`). Each parse is then interpreted
(`interpretation.py`): words are linked to their arguments, pronouns are resolved, and clauses are ordered in time.
"""

from pysentrack.language.reader import MAX_READINGS, MAX_WORDS, read
from pysentrack.language.reading import Bounds, Clause, Count, LinkedWord, Omission, Reading, Referent
from pysentrack.language.tree import Tree

__all__ = [
    "MAX_READINGS",
    "MAX_WORDS",
    "Bounds",
    "Clause",
    "Count",
    "LinkedWord",
    "Omission",
    "Reading",
    "Referent",
    "Tree",
    "read",
]
