"""Shares the allowed threads among the stages of training that can run at the same time."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

from pysentrack.system.workers import Workers

Result = TypeVar("Result")


class Crew:
    """Runs independent tasks side by side, so that one task's Python overlaps with another's work in the engine.

    Each time that a task calls the engine, it takes `threads()` threads and has it poll `require_running`.

    >>> with crew.running([first_restart, second_restart]) as results:
    ...     first, second = (result() for result in results)
    """

    def __init__(self, workers: Workers, within: "Crew | None" = None) -> None:
        """`within` is the crew of the task that makes this one. When that one stops, so does this."""
        self.workers, self._within, self._is_stopping = workers, within, Event()
        self._unfinished: set[int] = set()

    def threads(self) -> int:
        """The calling task's share of the threads. It grows as the other tasks finish."""
        return max(self.workers.threads // max(len(self._unfinished), 1), 1)

    def require_running(self) -> None:
        """Raises an error if the tasks' results are no longer wanted. Ctrl-C reaches only the main thread."""
        if self._is_stopping.is_set():
            raise CancelledError
        if self._within:
            self._within.require_running()

    @contextmanager
    def running(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[list[Callable[[], Result]]]:
        """Starts the tasks in order, and gives a function for each that waits for its result.

        Leaving the block stops those that are unfinished. With one thread, or with workers in other processes, a task
        runs only when its result is asked for.
        """
        if self.workers.threads == 1 or not self.workers.is_local:
            yield list(tasks)
            return

        def run(number: int) -> Result:
            try:
                self.require_running()
                return tasks[number]()
            finally:
                self._unfinished.remove(number)

        self._unfinished = set(range(len(tasks)))
        with ThreadPoolExecutor(self.workers.threads) as pool:
            try:
                yield [pool.submit(run, number).result for number in range(len(tasks))]
            finally:
                self._is_stopping.set()
        self._is_stopping.clear()
