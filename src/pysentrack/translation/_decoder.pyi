from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

class Search:
    def __init__(
        self,
        slots: int,
        order: Sequence[Sequence[float]],
        fluency_weight: float,
        clause_weight: float,
        miss_weight: float,
        beam: int,
        wanted: int,
        /,
    ) -> None: ...

class Translation:
    options: list[int]
    score: float

class LanguageModel:
    def __init__(
        self, parent: ArrayLike, word: ArrayLike, suffix: ArrayLike, score: ArrayLike, backoff: ArrayLike, /
    ) -> None: ...
    def words(self) -> int: ...
    def fluency(self, words: ArrayLike, /) -> float: ...
    def longest_ngrams(self, text: ArrayLike, /) -> NDArray[np.int32]: ...
    def translate(
        self,
        clauses: LanguageModel,
        matches: ArrayLike,
        words: ArrayLike,
        joints: ArrayLike,
        options: ArrayLike,
        scores: ArrayLike,
        search: Search,
        /,
    ) -> list[Translation]: ...
