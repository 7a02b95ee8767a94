"""How many threads this process may use on a machine that it shares."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import TypeVar

from pysentrack.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST = 1024


def default_threads() -> int:
    """The least of what affinity, the cgroup's quota, SLURM_CPUS_PER_TASK and OMP_NUM_THREADS allow."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for name in ("SLURM_CPUS_PER_TASK", "OMP_NUM_THREADS"):
        # OMP_NUM_THREADS may list a number for each level of nesting.
        first = os.environ.get(name, "").partition(",")[0].strip()
        if first.isdecimal() and int(first):
            limits.append(int(first))
    return min(*limits, cgroup_quota(Path("/")))


def thread_count(threads: int | None) -> int:
    """What a `threads=` argument asks for."""
    if threads is None:
        return default_threads()
    if not isinstance(threads, Integral) or not 1 <= threads <= _MOST:
        raise InputError(f"threads is {threads!r}; give a whole number from 1 to {_MOST}, or leave it out")
    return int(threads)


def on_threads(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """In order, of a function that mostly releases the GIL. What has not begun when the caller stops never does."""
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(function, items)


@cache
def cgroup_quota(root: Path) -> int:
    """The whole CPUs that the strictest of this process's control groups, and their ancestors, pays for."""
    quotas = [_MOST]
    for line in _text(root / "proc/self/cgroup").splitlines():
        _, controllers, place = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        own = Path(place.lstrip("/"))
        for ancestor in (own, *own.parents):
            folder = root / "sys/fs/cgroup" / controllers / ancestor
            names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            numbers = " ".join(_text(folder / name) for name in names).split()
            if len(numbers) == 2 and numbers[0].isdecimal():
                quotas.append(math.ceil(int(numbers[0]) / int(numbers[1])))
    return min(quotas)


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except OSError:
        return ""
