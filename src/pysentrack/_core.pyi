from collections.abc import Sequence
from enum import Enum
from typing import Any

class Method(Enum):
    automatic = 0
    dense = 1
    pruned = 2

class Options:
    threads: int
    memory_limit: int
    beam: int
    method: Method
    kernel: str

def viterbi(lattices: Sequence[object], options: Options) -> list[tuple[Any, ...]]: ...
def forward_backward(lattices: Sequence[object], options: Options) -> list[tuple[Any, ...]]: ...
def kernel_names() -> list[str]: ...
def compiler() -> str: ...
def has_openmp() -> bool: ...
def peak_rate(kernel: str) -> float: ...
