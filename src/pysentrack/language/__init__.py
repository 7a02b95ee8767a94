"""Sentence to Reading: parsing, government, linking and roles."""

from pysentrack.language.reader import MAX_READINGS, MAX_WORDS, read
from pysentrack.language.reading import Clause, Participant, Reading, Word
from pysentrack.language.tree import Tree

__all__ = ["MAX_READINGS", "MAX_WORDS", "Clause", "Participant", "Reading", "Tree", "Word", "read"]
