"""Where tasks run: in this process, in several on this machine, or on a Dask cluster."""

import logging
import os
import pickle
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from functools import cached_property, lru_cache, partial
from itertools import cycle
from numbers import Integral
from typing import Any, Generic, TypeVar

from pysentrack.errors import InputError
from pysentrack.system.threads import default_threads, thread_count

Task = TypeVar("Task")
Result = TypeVar("Result")

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_NEVER_RESTART = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
"""loky takes 300 MB of growth for a leak and restarts the worker, but Arrow keeps more after a large table."""
_CONNECT_TIMEOUT = 15
"""Seconds allowed to reach a scheduler."""
_POLL_INTERVAL = 5
"""Seconds between checks, while tasks run, on which workers a cluster has."""

_log = logging.getLogger(__name__)


class WorkerCached(Generic[Result]):
    """A lazily computed value that each worker process computes once and reuses across tasks.

    Only the function that makes the value is pickled. A worker caches its last four values by those pickled bytes, so
    many tasks can refer to one clip or lexicon without each loading it again.

    >>> clip = WorkerCached(partial(pst.load, "hall.csv", fps=25))
    >>> clip.content  # loaded on first use, in whichever process asks
    """

    def __init__(self, make: Callable[[], Result]) -> None:
        self._make = make

    @staticmethod
    def holding(item: Task) -> "WorkerCached[Task]":
        """Wraps a value that already exists, so that a worker unpickles it only once."""
        return WorkerCached(partial(_identity, item))

    @cached_property
    def content(self) -> Result:
        return self._make()

    def __reduce__(self) -> tuple[object, ...]:
        return WorkerCached, (partial(_cached_call, self._pickled),)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps(self._make)


def _identity(item: Task) -> Task:
    return item


@lru_cache(maxsize=4)
def _cached_call(pickled: bytes) -> object:
    return pickle.loads(pickled)()


class Workers:
    """Runs tasks, each as `function(task, threads)`. `workers_for` makes the right kind.

    This base class runs them one at a time in the calling process. Its subclasses use local processes or a Dask
    cluster. A lane is a numbered slot for one task in flight, so the number of lanes limits how many are submitted at
    once.

    >>> with workers_for(jobs=4) as workers:
    ...     for path, result in workers.each(count_boxes, paths):
    ...         print(path, result)
    """

    is_local = True
    """Whether tasks run in the calling process, so that nothing is pickled."""

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def count(self) -> int:
        """How many tasks can run at the same time."""
        return 1

    def each(
        self, function: Callable[[Task, int], Result], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Result | Exception]]:
        """Yields (task, result) in order of completion. A task that fails has its exception as its result.

        `tasks` is consumed lazily, as lanes become free.
        """
        waiting, running = iter(tasks), dict[Future[Result], tuple[int, Task]]()

        def fill() -> None:
            free = sorted(set(range(self._lanes())) - {lane for lane, _ in running.values()})
            for lane, task in zip(free, waiting, strict=False):
                running[self._submit(lane, function, task)] = lane, task

        fill()
        while running:
            done = {
                finished: running.pop(finished)
                for finished in wait(running, timeout=_POLL_INTERVAL, return_when=FIRST_COMPLETED).done
            }
            outcomes = [(task, self._outcome(lane, future)) for future, (lane, task) in done.items()]
            # Submit more tasks before yielding, so that the workers are busy while the caller handles results.
            if self._lanes() > 1:
                fill()
            yield from outcomes
            fill()

    def in_order(
        self, function: Callable[[Task, int], Result], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Result | Exception]]:
        """The same as `each`, but a result waits for those of the tasks before it."""
        finished, due = dict[int, tuple[Task, Result | Exception]](), 0
        for (number, task), outcome in self.each(partial(_on_numbered, function), enumerate(tasks)):
            finished[number] = task, outcome
            while due in finished:
                yield finished.pop(due)
                due += 1

    def all(self, function: Callable[[Task, int], Result], tasks: Sequence[Task]) -> list[Result]:
        """Runs at most `count()` tasks, and returns their results in order or raises the first error.

        Task i goes to the same worker in every call, while that worker lives, so it can reuse `WorkerCached` values.
        """
        return self._results([self._submit(lane, function, task) for lane, task in enumerate(tasks)])

    def close(self) -> None:
        """Stops whatever is still running."""

    def _results(self, futures: Sequence[Future[Result]]) -> list[Result]:
        results = []
        for lane, future in enumerate(futures):
            if isinstance(outcome := self._outcome(lane, future), Exception):
                raise outcome
            results.append(outcome)
        return results

    def _lanes(self) -> int:
        return self.count()

    def _submit(self, lane: int, function: Callable[[Task, int], Result], task: Task) -> Future[Result]:
        future: Future[Result] = Future()
        try:
            future.set_result(function(task, self.threads))
        except Exception as error:
            future.set_exception(error)
        return future

    def _outcome(self, lane: int, future: Future[Result]) -> Result | Exception:
        try:
            return future.result()
        except Exception as error:
            return error


def _on_numbered(function: Callable[[Task, int], Result], numbered: tuple[int, Task], threads: int) -> Result:
    return function(numbered[1], threads)


class _Processes(Workers):
    """Local worker processes. Each has its own pool, so that a crash fails only the task that it was running."""

    is_local = False

    def __init__(self, jobs: int, threads: int) -> None:
        super().__init__(threads)
        self._jobs, self._pools = jobs, dict[int, Any]()

    def count(self) -> int:
        return self._jobs

    def close(self) -> None:
        for pool in self._pools.values():
            pool.shutdown(kill_workers=True)

    def _submit(self, lane: int, function: Callable[[Task, int], Result], task: Task) -> Future[Result]:
        from loky import BrokenProcessPool, ProcessPoolExecutor

        if lane not in self._pools:
            limits = dict.fromkeys(_THREAD_VARIABLES, str(self.threads)) | _NEVER_RESTART
            self._pools[lane] = ProcessPoolExecutor(
                1, initializer=_exit_with_parent, initargs=(os.getpid(),), env=limits
            )
        try:
            future: Future[Result] = self._pools[lane].submit(function, task, self.threads)
        except BrokenProcessPool:
            # The process died while idle, so start a new one.
            del self._pools[lane]
            return self._submit(lane, function, task)
        return future

    def _outcome(self, lane: int, future: Future[Result]) -> Result | Exception:
        from loky import BrokenProcessPool

        if isinstance(outcome := super()._outcome(lane, future), BrokenProcessPool):
            del self._pools[lane]
            return InputError("its worker process died, perhaps for want of memory; run again to retry")
        return outcome


def _exit_with_parent(parent: int) -> None:
    """Makes this worker exit when its parent does, since a parent that is killed cannot shut its workers down."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class _Cluster(Workers):
    """The workers of a Dask cluster, given as a scheduler's address, a cluster or a client."""

    is_local = False

    def __init__(self, scheduler: object, threads: int) -> None:
        super().__init__(threads)
        try:
            from distributed import Client
        except ImportError:
            raise InputError("a scheduler needs Dask; install pysentrack with its extra `cluster`") from None
        self._owns_client = not isinstance(scheduler, Client)
        try:
            self._client: Any = (
                Client(scheduler, timeout=_CONNECT_TIMEOUT, set_as_default=False) if self._owns_client else scheduler
            )
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot reach the scheduler {scheduler}: {error}; check that it is running") from None
        # The worker that `all` prefers for each task, so that its WorkerCached values are reused between calls.
        self._preferred: list[str] = []
        if not self._slots():
            _log.warning("the scheduler has no workers yet; waiting for some")

    def count(self) -> int:
        """The total number of worker threads. If the cluster has no worker yet, this waits for one."""
        if not self._slots():
            # An adaptive cluster starts a worker only for a task that is waiting, so wait by running an empty one.
            self._results([self._send(_do_nothing, None)])
        self._preferred = self._slots()
        return max(len(self._preferred), 1)

    def all(self, function: Callable[[Task, int], Result], tasks: Sequence[Task]) -> list[Result]:
        self._preferred = self._preferred or self._slots()
        addresses = cycle(self._preferred)
        futures = [self._send(function, task, next(addresses, None)) for task in tasks]
        while self._preferred and wait(futures, timeout=_POLL_INTERVAL).not_done:
            # If the cluster is ever left with no workers, Dask holds a task for its preferred worker, even when others
            # join and `allow_other_workers` is set. So once a preferred worker has gone, unfinished tasks are
            # resubmitted with no preference.
            if not set(self._preferred) <= set(self._slots()):
                self._preferred = []
                futures = [
                    self._send(function, task) if future.cancel() else future
                    for task, future in zip(tasks, futures, strict=True)
                ]
        return self._results(futures)

    def close(self) -> None:
        if self._owns_client:
            self._client.close()

    def _slots(self) -> list[str]:
        """The address of each current worker, repeated once for each of its threads."""
        try:
            return [address for address, threads in sorted(self._client.nthreads().items()) for _ in range(threads)]
        except (OSError, AttributeError):
            raise InputError("the scheduler has gone; run again to go on from here") from None

    def _lanes(self) -> int:
        """How many tasks may be in flight: two for each worker thread, so that its next task is already queued."""
        return max(2 * len(self._slots()), 1)

    def _submit(self, lane: int, function: Callable[[Task, int], Result], task: Task) -> Future[Result]:
        return self._send(function, task)

    def _send(self, function: Callable[[Task, int], Result], task: Task, address: str | None = None) -> Future[Result]:
        preference = {"workers": [address], "allow_other_workers": True} if address else {}
        call = partial(_on_the_same_version, _version(), function, task, self.threads)
        future: Future[Result] = self._client.get_executor(pure=False, **preference).submit(call)
        return future

    def _outcome(self, lane: int, future: Future[Result]) -> Result | Exception:
        from distributed import KilledWorker

        if isinstance(outcome := super()._outcome(lane, future), KilledWorker):
            return InputError("every worker that took it died, perhaps for want of memory; run again to retry")
        return outcome


def _version() -> str:
    # Imported here, since it would add about 20 ms to every search.
    from importlib.metadata import version

    return version("pysentrack")


def _do_nothing(task: None, threads: int) -> None:
    pass


def _on_the_same_version(wanted: str, function: Callable[[Task, int], Result], task: Task, threads: int) -> Result:
    if _version() != wanted:
        raise InputError(f"a worker has pysentrack {_version()}, not {wanted}; install the same everywhere")
    return function(task, threads)


def workers_for(jobs: int = 1, scheduler: object = None, threads: int | None = None) -> closing[Workers]:
    """A context manager that gives `jobs` local workers, or those of a Dask `scheduler`, and then closes them.

    `threads` is the number for each task. By default, local jobs divide the allowed threads equally, and a task on a
    cluster has one.
    """
    if not isinstance(jobs, Integral) or not 1 <= jobs <= 1024:
        raise InputError(f"jobs is {jobs!r}; give a whole number from 1 to 1024")
    if scheduler is not None:
        if jobs > 1:
            raise InputError("both jobs and a scheduler are given; choose one")
        return closing(_Cluster(scheduler, thread_count(1 if threads is None else threads)))
    threads_per_job = max(default_threads() // jobs, 1) if threads is None else thread_count(threads)
    return closing(Workers(threads_per_job) if jobs == 1 else _Processes(int(jobs), threads_per_job))


def cause_of(error: Exception) -> str:
    """An exception as one line for the user. Unexpected errors are prefixed with their type."""
    text = "out of memory" if isinstance(error, MemoryError) else " ".join(str(error).split())
    return text if isinstance(error, InputError | MemoryError) else f"{type(error).__name__}: {text}"
