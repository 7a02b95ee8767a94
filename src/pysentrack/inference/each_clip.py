"""Calls a function on each of many clips, here or on workers, and gives the results in order as they come."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, count
from typing import TYPE_CHECKING, TypeVar

from pysentrack.clip import Clip
from pysentrack.collection import ClipCollection, ClipSource
from pysentrack.errors import InputError
from pysentrack.system import warned
from pysentrack.system.progress import announcing

if TYPE_CHECKING:
    from pysentrack.system.workers import Workers

Result = TypeVar("Result")
Task = ClipSource | list[Clip | InputError]
"""A source that the worker loads, or clips that are loaded already."""


def each_result(function: Callable[[Clip, int], Result], clips: Iterable[Clip], workers: "Workers") -> Iterator[Result]:
    """Yields `function(clip, threads)` for each clip. A worker's warnings are given here, before its results.

    If the clips are a collection that has not been started, each worker loads its own. Otherwise they are sent to it.
    """
    if workers.is_local:
        numbers = count(1)

        def announced(clip: Clip) -> Result:
            with announcing(f"Clip {next(numbers):,}, {getattr(clip, 'name', '')}"):
                return function(clip, workers.threads)

        # Unlike a loop, `map` lets go of each clip before it loads the next.
        return map(announced, clips)
    if isinstance(clips, ClipCollection) and not clips.is_started:
        tasks = (source if source.is_portable else list(source.clips()) for source in clips.sources())
        return clips.sifted(_on_workers(function, tasks, workers))
    return map(_raised, chain.from_iterable(_on_workers(function, ([clip] for clip in clips), workers)))


def _on_workers(
    function: Callable[[Clip, int], Result], tasks: Iterable[Task], workers: "Workers"
) -> Iterator[list[Result | InputError]]:
    outcomes = workers.in_order(partial(_run, function), tasks)
    for number in count(1):
        with announcing(f"File {number:,}"):
            task, outcome = next(outcomes, (None, None))
        if outcome is None:
            return
        if isinstance(outcome, InputError):
            name = task.source if isinstance(task, ClipSource) else f"clip {number:,}"
            yield [InputError(f"{name}: {outcome}")]
        elif isinstance(outcome, Exception):
            raise outcome
        else:
            warned.repeat(outcome[1])
            yield outcome[0]


def _run(
    function: Callable[[Clip, int], Result], task: Task, threads: int
) -> tuple[list[Result | InputError], warned.Warned]:
    with warned.recording(hold=True) as warnings:
        loaded = task.on_worker(threads) if isinstance(task, ClipSource) else task
        results = [clip if isinstance(clip, InputError) else function(clip, threads) for clip in loaded]
    return results, warnings


def _raised(result: Result | InputError) -> Result:
    if isinstance(result, InputError):
        raise result
    return result
