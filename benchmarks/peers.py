"""The factored algorithms in plain NumPy: the right answers, and the times to beat."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from pysentrack.lattice import Lattice


def sizes(lattice: Lattice) -> list[int]:
    return [one.detection.shape[1] for one in lattice.trackers] + [len(one.initial) for one in lattice.words]


def matrices(lattice: Lattice, frame: int) -> list[np.ndarray]:
    """For each axis, the edges into a frame."""
    return [one.coherence[frame - 1] for one in lattice.trackers] + [one.transition for one in lattice.words]


def node_scores(lattice: Lattice, frame: int) -> np.ndarray:
    first = len(lattice.trackers)
    tables = [(one.detection[frame], [axis]) for axis, one in enumerate(lattice.trackers)]
    tables += [(one.output[frame], [axis, *one.args]) for axis, one in enumerate(lattice.words, first)]
    return outer_sum(tables, first + len(lattice.words))


def end_scores(lattice: Lattice, end: str) -> np.ndarray:
    """`end` is "initial" or "final"."""
    first = len(lattice.trackers)
    tables = [(getattr(one, end), [axis]) for axis, one in enumerate(lattice.words, first)]
    return outer_sum(tables, first + len(lattice.words))


def outer_sum(tables: Sequence[tuple[np.ndarray, list[int]]], rank: int) -> np.ndarray:
    """Each table lies along the axes given with it."""
    spread = (np.moveaxis(table[(..., *[None] * (rank - len(axes)))], range(len(axes)), axes) for table, axes in tables)
    return reduce(np.add, spread, np.zeros([1] * rank))


def numpy_viterbi(lattice: Lattice) -> float:
    """The best score, by way of the best path."""
    frames = len(lattice.trackers[0].detection)
    history = [node_scores(lattice, 0) + end_scores(lattice, "initial")]
    for frame in range(1, frames):
        history.append(factored_step(lattice, history[-1], frame) + node_scores(lattice, frame))
    return trace_back(lattice, history)


def factored_step(lattice: Lattice, scores: np.ndarray, frame: int) -> np.ndarray:
    for axis, matrix in enumerate(matrices(lattice, frame)):
        slices = scores.swapaxes(0, axis)
        edges = matrix[(..., *[None] * (scores.ndim - 1))]
        best = slices[0] + edges[0]
        for source in range(1, len(matrix)):
            np.maximum(best, slices[source] + edges[source], out=best)
        scores = best.swapaxes(0, axis)
    return scores


def trace_back(lattice: Lattice, history: Sequence[np.ndarray]) -> float:
    ends = history[-1] + end_scores(lattice, "final")
    node = np.unravel_index(np.argmax(ends), ends.shape)
    for frame in reversed(range(1, len(history))):
        columns = [(matrix[:, node[axis]], [axis]) for axis, matrix in enumerate(matrices(lattice, frame))]
        node = np.unravel_index(np.argmax(history[frame - 1] + outer_sum(columns, ends.ndim)), ends.shape)
    return float(ends.max())


def numpy_forward_backward(lattice: Lattice) -> tuple[float, list[np.ndarray]]:
    """The log of the sum over paths, and each word's (T, K) posteriors, by scaled matrix products."""

    def step(weights: np.ndarray, frame: int, side: int) -> np.ndarray:
        # Each product moves its axis to the end, so that after the last all are back in place.
        for matrix in matrices(lattice, frame):
            weights = np.tensordot(weights, np.exp(matrix), (0, side))
        return weights

    frames, first = len(lattice.trackers[0].detection), len(lattice.trackers)
    nodes = [np.exp(node_scores(lattice, frame)) for frame in range(frames)]
    forwards, scales = [], []
    for frame, node in enumerate(nodes):
        weights = node * (step(forwards[-1], frame, 0) if frame else np.exp(end_scores(lattice, "initial")))
        scales.append(weights.sum())
        forwards.append(weights / scales[-1])
    backward = np.exp(end_scores(lattice, "final"))
    scales.append((forwards[-1] * backward).sum())
    joint = []
    for frame in reversed(range(frames)):
        joint.append((forwards[frame] * backward).sum(tuple(range(first))))
        if frame:
            backward = step(backward * nodes[frame], frame, 1) / scales[frame]
    posteriors = np.array(joint[::-1]) / scales[-1]
    states = [np.einsum(posteriors, range(posteriors.ndim), [0, axis]) for axis in range(1, posteriors.ndim)]
    return float(np.log(scales).sum()), states
