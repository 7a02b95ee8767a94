from collections.abc import Sequence

from numpy.typing import ArrayLike

class Search:
    def __init__(
        self, slots: int, order: Sequence[Sequence[float]], fluency_weight: float, beam: int, wanted: int, /
    ) -> None: ...

class Translation:
    options: list[int]
    fluency: float
    score: float

class LanguageModel:
    def __init__(
        self, parent: ArrayLike, word: ArrayLike, suffix: ArrayLike, score: ArrayLike, backoff: ArrayLike, /
    ) -> None: ...
    def words(self) -> int: ...
    def fluency(self, words: ArrayLike, /) -> float: ...
    def translate(
        self, words: ArrayLike, options: ArrayLike, scores: ArrayLike, search: Search, /
    ) -> list[Translation]: ...
