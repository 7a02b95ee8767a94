"""Timing that is fair to all who take part."""

import platform
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from pysentrack.lattice import build_info

Result = TypeVar("Result")


def best_time(call: Callable[[], Result], budget: float = 2.0, least: int = 2) -> tuple[float, Result]:
    """The quickest of as many calls as fit in the budget, in seconds, and the last result."""
    times: list[float] = []
    while len(times) < least or sum(times) < budget:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def best_times(calls: Sequence[Callable[[], Result]], budget: float) -> list[tuple[float, Result]]:
    """`best_time` of each. They take turns, so that a busy spell on the machine falls on all alike."""
    rounds = [[best_time(call, budget / 10, 1) for call in calls] for _ in range(10)]
    return [min(own, key=lambda timed: timed[0]) for own in zip(*rounds, strict=True)]


def machine() -> str:
    details = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    models = [line.partition(": ")[2] for line in details.splitlines() if line.startswith("model name")]
    build = build_info()
    return f"{[*models, platform.machine()][0]}, {build['threads']} threads, {build['kernel']}, {build['compiler']}"


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """In Markdown, ready for the docs."""
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, cells)) + " |")
    print(flush=True)


def duration(seconds: float) -> str:
    return (
        f"{seconds * 1000:.3g} ms"
        if seconds < 0.9995
        else f"{seconds:,.1f} s"
        if seconds < 100
        else f"{seconds:,.0f} s"
    )
