"""Gives each warning once, from work that a watch does again several times a second."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pysentrack.system import warned


class RepeatedWarnings:
    """Warnings that differ only in their numbers, such as those of lines and frames, count as one."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    @contextmanager
    def once(self) -> Iterator[warned.Warned]:
        """Holds back the block's warnings in the list that it yields, and then gives those that are new."""
        with warned.recording(hold=True) as warnings:
            yield warnings
        for name, text in warnings:
            if (kind := re.sub(r"\d[\d.,]*", "", text)) not in self._given:
                self._given.add(kind)
                warned.repeat([(name, text)])
