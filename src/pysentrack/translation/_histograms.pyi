from typing import Any

from numpy.typing import NDArray

def add_directions(lengths: NDArray[Any], turns: NDArray[Any], blocks: NDArray[Any], first: int, side: int) -> None: ...
