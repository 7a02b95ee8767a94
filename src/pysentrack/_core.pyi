from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysentrack.arrays import Flags, Floats, Indices, Integers, Singles

class Method(Enum):
    automatic = 0
    dense = 1
    pruned = 2

class Precision(Enum):
    automatic = 0
    double = 1

class Options:
    threads: int
    memory_limit: int
    beam: int
    method: Method
    precision: Precision
    kernel: str

def viterbi(lattices: Sequence[object], options: Options) -> list[tuple[Any, ...]]: ...
def forward_backward(lattices: Sequence[object], options: Options) -> list[tuple[Any, ...]]: ...
def kernel_names() -> list[str]: ...
def compiler() -> str: ...
def has_openmp() -> bool: ...
def peak_rate(kernel: str) -> float: ...

OPERATIONS: list[str]
MOST_PARTICIPANTS: int
STEP: float

class Timeline:
    def __init__(self, bounds: Indices, first_steps: Indices, tracklet_of_sample: Indices) -> None: ...

class BoundProgram:
    def __init__(
        self, code: Indices, constants: Singles, results: Indices, columns: Sequence[Singles], timeline: Timeline
    ) -> None: ...
    def evaluate(self, samples: Indices, options: Options) -> Singles: ...
    def fill_along(self, tracklets: Indices, columns: Sequence[Singles], options: Options) -> None: ...

class Table:
    def __init__(self, program: BoundProgram, first: Indices, second: Indices | None) -> None: ...
    def values(self, options: Options) -> Singles: ...

class Observations:
    def __init__(
        self, program: BoundProgram, first: Indices, second: Indices | None, cuts: Sequence[Sequence[float]]
    ) -> None: ...

class Structure:
    def __init__(self, automata: Sequence[object], checks: Sequence[object]) -> None: ...

class Example:
    def __init__(
        self,
        structure: Structure,
        detections: Sequence[Table],
        coherences: Sequence[Table],
        tables: Sequence[Table],
        models: Sequence[int],
        observations: Sequence[Observations | None],
    ) -> None: ...

def bins_of(values: Singles, cuts: Sequence[float]) -> NDArray[np.int16]: ...
def count_bins(
    examples: Sequence[Example],
    models: Sequence[object],
    is_best_only: bool,
    options: Options,
    poll: Callable[[], None],
) -> tuple[Floats, list[tuple[Any, ...]]]: ...

class RunState:
    def __init__(
        self, result: int, least: int, most: int, is_acting: bool, is_first: bool, is_last: bool, before: Sequence[int]
    ) -> None: ...

class Matcher:
    def __init__(
        self,
        program: BoundProgram,
        arity: int,
        states: Sequence[RunState],
        sustaining: Sequence[int],
        slack: int,
        clearance: int,
        edge_samples: Indices,
        edge_scores: Singles,
    ) -> None: ...
    def windows(self, seeds: Indices, options: Options) -> Indices: ...
    def hits(self, windows: Indices, options: Options) -> tuple[Floats, Indices, Indices, Indices, Indices]: ...

class Detections:
    def __init__(
        self,
        offsets: Integers,
        classes: Integers,
        times: Floats,
        boxes: Floats,
        scores: Floats,
        flow: Floats,
        camera: Floats,
    ) -> None: ...

class Picture:
    def __init__(self, sides: Sequence[float], tolerances: Sequence[float]) -> None: ...

class Linker:
    def __init__(self, picture: Picture) -> None: ...
    def update(self, detections: Detections, pinned: Flags, options: Options) -> tuple[Indices, Indices, Singles]: ...

def group(
    detections: Detections, numbers: Indices, picture: Picture, options: Options
) -> tuple[Indices, Indices, Indices, Singles, Indices]: ...

class Sampled:
    def __init__(
        self,
        detections: Detections,
        picture: Picture,
        bounds: Indices,
        rows: Indices,
        frames: Indices,
        boxes: Singles,
        timeline: Timeline,
        step_times: Floats,
        places: Indices,
        sides: Singles,
    ) -> None: ...
    def resample(self, options: Options) -> None: ...
    def running_mean(self, of_rows: Singles, reach: float, options: Options) -> Singles: ...
    def detection_rate(self, reach: float, options: Options) -> Singles: ...
    def wobble(self, reach: float, options: Options) -> Singles: ...
    def mean_size(self, reach: int, options: Options) -> Singles: ...
    def sustained_speed(self, seen: Singles, options: Options) -> Singles: ...
    def slopes(self, axis: int, numbers: Integers, options: Options) -> Singles: ...
    def majority(self, labels: int, options: Options) -> Indices: ...
    def encounters(self, sizes: Singles, firsts: Flags, seconds: Flags, reach: float, options: Options) -> Indices: ...
    def continuations(
        self, sizes: Singles, classes: Indices, shot_steps: Indices, options: Options
    ) -> tuple[Indices, Singles, Indices]: ...
