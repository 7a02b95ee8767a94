"""Viterbi and forward-backward over a lattice of your own scores. Scores are natural logs, and -inf forbids a choice.

A lattice has T frames. In each frame, every tracker chooses one of its J detections, and every word (a hidden Markov
model) one of its K states. A path is one such choice for every frame. Its score is the sum of the detection, coherence,
initial, transition, final and output scores that it selects.
"""

import math
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, SupportsIndex, TypedDict, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pysentrack import _core
from pysentrack.errors import InputError
from pysentrack.system.threads import thread_count

__all__ = [
    "Lattice",
    "Options",
    "Path",
    "Posteriors",
    "Term",
    "Tracker",
    "Word",
    "build_info",
    "forward_backward",
    "forward_backward_batch",
    "kernels",
    "viterbi",
    "viterbi_batch",
]

_LARGEST_INDEX = 2**62
_Member = TypeVar("_Member")


class Tracker(NamedTuple):
    """The scores for following one object, by choosing one of J candidate detections in each of T frames.

    >>> tracker = Tracker(np.log([[0.9, 0.1], [0.2, 0.8]]), np.zeros((1, 2, 2)))  # 2 frames of 2 detections
    """

    detection: ArrayLike
    """(T, J) the score of each detection."""
    coherence: ArrayLike
    """(T - 1, J, J) the score of linking a detection to one in the next frame, indexed [frame, from, to]."""


class Word(NamedTuple):
    """A hidden Markov model with K states, whose outputs score the detections that some trackers choose.

    This word takes tracker 0 as its argument, and must start in state 0 and end in state 1:

    >>> word = Word([0], [0, -np.inf], [[0, 0], [-np.inf, 0]], [-np.inf, 0], np.zeros((2, 2, 2)))
    """

    args: Sequence[int]
    """The indices of the trackers that are the word's arguments."""
    initial: ArrayLike
    """(K,) the score of starting in each state."""
    transition: ArrayLike
    """(K, K) the score of each change of state between frames, indexed [from, to]."""
    final: ArrayLike
    """(K,) the score of ending in each state."""
    output: ArrayLike
    """(T, K, J of each argument...) the score of each state with each choice of detections."""


class Term(NamedTuple):
    """An extra per-frame score that depends on several words' states and trackers' detections together."""

    args: Sequence[int]
    """Indices of trackers."""
    words: Sequence[int]
    """Indices of words."""
    output: ArrayLike
    """(T, K of each word..., J of each argument...) the score of each combination of states and detections."""
    rows: Sequence[Iterable[SupportsIndex]] = ()
    """If given, `rows[w][state]` replaces the state of the term's word w as an index of `output`. -1 scores 0."""


class Lattice(NamedTuple):
    """The inputs of one problem, for `viterbi_batch` and `forward_backward_batch`."""

    trackers: Sequence[Tracker]
    words: Sequence[Word] = ()
    terms: Sequence[Term] = ()


class Path(NamedTuple):
    """The result of `viterbi`. If no path exists, the score is -inf and every index is -1."""

    score: float
    detections: NDArray[np.int64]
    """(trackers, T) the detection that each tracker chose in each frame."""
    states: NDArray[np.int64]
    """(words, T) the state of each word in each frame."""
    optimal: bool
    """False only if a beam dropped a node that might have led to a better path."""


class Posteriors(NamedTuple):
    """The result of `forward_backward`, as probabilities. If no path exists, they are all 0."""

    log_score: float
    """The log of the sum of exp(score) over all paths, or -inf if there is none."""
    states: list[NDArray[np.float64]]
    """For each word, (T, K): the probability of each state."""
    transitions: list[NDArray[np.float64]]
    """For each word, (K, K): the expected number of times that each transition is taken."""
    outputs: list[NDArray[np.float64]]
    """For each word, in the shape of its output: the probability of each state with each choice of detections."""
    detections: list[NDArray[np.float64]]
    """For each tracker, (T, J): the probability of each detection."""
    terms: list[NDArray[np.float64]]
    """For each term, in the shape of its output: the probability of each entry."""


class Options(TypedDict, total=False):
    """The keyword options of `viterbi`, `forward_backward` and their batch versions.

    Attributes:
        memory_mb: The limit on one lattice's working memory. By default PYSENTRACK_MEMORY_MB, or else 2000.
        beam: The most nodes that Viterbi keeps alive. By default, as many as the true optimum needs.
        method: Whether Viterbi visits every node ("dense") or only those that may be on the best path ("pruned").
        precision: By default ("automatic") the dense passes use single precision where it is safe, and probabilities
            are then good to about 1e-6. With "double" they never do.
        kernel: One of `kernels()`. By default PYSENTRACK_KERNEL, or else the fastest.
    """

    memory_mb: float | None
    beam: int | None
    method: Literal["automatic", "dense", "pruned"]
    precision: Literal["automatic", "double"]
    kernel: str | None


def viterbi(
    trackers: Sequence[Tracker],
    words: Sequence[Word] = (),
    threads: int | None = None,
    *,
    terms: Sequence[Term] = (),
    **options: Unpack[Options],
) -> Path:
    """Finds the best path: Equation 10 of Yu et al. (2015), or with no words their Equation 1.

    Args:
        trackers: One for each object. All have the same number of frames.
        words: The hidden Markov models over those trackers.
        threads: By default, as many as this job is allowed. The result does not depend on it.
        terms: Extra scores that couple words' states.
        **options: `memory_mb`, `beam`, `method`, `precision` and `kernel`. See `Options`.

    Returns:
        The path's score, and its detections and states in each frame. It is the exact optimum unless `beam` is given.

    Raises:
        InputError: If a shape is wrong, a score is NaN or above 1e100, or the lattice exceeds the memory limit.

    >>> tracker = Tracker(np.log([[0.9, 0.1], [0.2, 0.8]]), np.zeros((1, 2, 2)))
    >>> viterbi([tracker]).detections.tolist()
    [[0, 1]]
    """
    return viterbi_batch([Lattice(trackers, words, terms)], threads, **options)[0]


def forward_backward(
    trackers: Sequence[Tracker],
    words: Sequence[Word] = (),
    threads: int | None = None,
    *,
    terms: Sequence[Term] = (),
    **options: Unpack[Options],
) -> Posteriors:
    """Sums over all paths (Equation 13 of Yu et al., 2015), and gives the expected counts of their section 4.2.

    Args:
        trackers: One for each object. All have the same number of frames.
        words: The hidden Markov models over those trackers.
        threads: By default, as many as this job is allowed. The result does not depend on it.
        terms: Extra scores that couple words' states.
        **options: See `Options`. The sum is always over every path, so `beam` has no effect.

    Returns:
        The log of the sum, the posterior probabilities of the detections and states, and the expected counts.

    Raises:
        InputError: If a shape is wrong, a score is NaN or above 1e100, or the lattice exceeds the memory limit.

    >>> tracker = Tracker(np.log([[0.9, 0.1], [0.2, 0.8]]), np.zeros((1, 2, 2)))
    >>> forward_backward([tracker]).detections[0].round(2).tolist()
    [[0.9, 0.1], [0.2, 0.8]]
    """
    return forward_backward_batch([Lattice(trackers, words, terms)], threads, **options)[0]


def viterbi_batch(lattices: Iterable[Lattice], threads: int | None = None, **options: Unpack[Options]) -> list[Path]:
    """Runs `viterbi` on many lattices in parallel, without returning to Python between them.

    Args:
        lattices: Each is a `Lattice`, or a (trackers, words) pair. They may differ in size.
        threads: Shared among the lattices. By default, as many as this job is allowed.
        **options: See `Options`. The memory limit applies to each lattice separately.

    Returns:
        The best path of each lattice, in order.

    >>> with_word, without = viterbi_batch([Lattice([tracker], [word]), Lattice([tracker])])
    """
    return [Path(*path) for path in _core.viterbi(list(map(_for_core, lattices)), _settings(threads, options))]


def forward_backward_batch(
    lattices: Iterable[Lattice], threads: int | None = None, **options: Unpack[Options]
) -> list[Posteriors]:
    """Runs `forward_backward` on many lattices in parallel, without returning to Python between them.

    Args:
        lattices: Each is a `Lattice`, or a (trackers, words) pair. They may differ in size.
        threads: Shared among the lattices. By default, as many as this job is allowed.
        **options: See `Options`. The memory limit applies to each lattice separately.

    Returns:
        The posteriors of each lattice, in order.

    >>> with_word, without = forward_backward_batch([Lattice([tracker], [word]), Lattice([tracker])])
    """
    results = _core.forward_backward(list(map(_for_core, lattices)), _settings(threads, options))
    return [Posteriors(*posteriors) for posteriors in results]


def kernels() -> list[str]:
    """Lists the instruction sets that this processor can run the engine on.

    Returns:
        The names that the option `kernel` takes, fastest first, such as ["avx512", "avx2", "baseline"].

    >>> kernels()[-1]
    'baseline'
    """
    return _core.kernel_names()


def build_info() -> dict[str, object]:
    """Describes how the engine was built, and the settings that a call with no options would use.

    Returns:
        A dict with the keys "compiler", "kernel" (the one in use), "kernels", "openmp", "threads" and "memory_mb".

    >>> build_info()["kernel"] in kernels()
    True
    """
    settings = _settings(None, {})
    return {
        "compiler": _core.compiler(),
        "kernel": settings.kernel or kernels()[0],
        "kernels": kernels(),
        "openmp": _core.has_openmp(),
        "threads": settings.threads if _core.has_openmp() else 1,
        "memory_mb": settings.memory_limit / 1e6,
    }


def _for_core(lattice: Lattice) -> tuple[object, object, object]:
    """Converts a lattice to the integer lists and contiguous doubles that the C++ library takes and validates."""
    place = "the lattice"
    try:
        given = Lattice(*lattice)
        trackers, words, terms = [], [], []
        for index, tracker in enumerate(given.trackers):
            place = f"tracker {index}"
            trackers.append(tuple(map(_scores, Tracker(*tracker))))
        for index, word in enumerate(given.words):
            place = f"word {index}"
            args, *tables = Word(*word)
            words.append((_indices(args), *map(_scores, tables)))
        for index, term in enumerate(given.terms):
            place = f"term {index}"
            args, word_indices, output, rows = Term(*term)
            terms.append((_indices(args), _indices(word_indices), _scores(output), list(map(_indices, rows))))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{place} is not made of whole-number indices and arrays of scores: {error}") from None
    return trackers, words, terms


def _scores(values: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise TypeError(f"found an array of {array.dtype}; give real numbers, which are logs")
    array = np.asarray(array, np.float64, order="C")
    return array if array.flags.aligned else array.copy()


def memory_limit() -> int:
    """The default limit on one lattice's working memory, in bytes: PYSENTRACK_MEMORY_MB if set, or else 2 GB."""
    return _settings(1, {}).memory_limit


def engine_options(threads: int) -> _core.Options:
    """The settings that a call with no options would use, for code that calls the engine directly."""
    return _settings(threads, {})


def _indices(values: Iterable[SupportsIndex]) -> list[int]:
    return list(np.array(list(map(operator.index, values)), np.int64).tolist())


def _settings(threads: int | None, options: Options) -> _core.Options:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"there is no option {min(unknown)!r}; there are {', '.join(Options.__annotations__)}")
    settings = _core.Options()
    settings.threads = thread_count(threads)
    settings.kernel = options.get("kernel") or os.environ.get("PYSENTRACK_KERNEL", "")
    settings.method = _chosen(options.get("method", "automatic"), "method", _core.Method.__members__)
    settings.precision = _chosen(options.get("precision", "automatic"), "precision", _core.Precision.__members__)
    if (beam := options.get("beam")) is not None:
        settings.beam = math.ceil(_positive(beam, "beam"))
    if (limit := options.get("memory_mb")) is not None:
        settings.memory_limit = math.ceil(_positive(limit, "memory_mb", 1e6))
    elif text := os.environ.get("PYSENTRACK_MEMORY_MB"):
        settings.memory_limit = math.ceil(_positive(text, "PYSENTRACK_MEMORY_MB", 1e6))
    return settings


def _chosen(choice: str, name: str, members: Mapping[str, _Member]) -> _Member:
    if choice not in members:
        raise InputError(f"{name} is {choice!r}; use one of {', '.join(members)}")
    return members[choice]


def _positive(value: float | str, name: str, unit: float = 1) -> float:
    try:
        if float(value) > 0:
            return min(float(value) * unit, _LARGEST_INDEX)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} is {value!r}; give a number above 0")
