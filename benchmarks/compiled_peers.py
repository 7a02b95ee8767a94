"""What someone who knew numba would write, the paper's own flat step, and hmmlearn."""

import math
from collections.abc import Callable

import numba
import numpy as np
from hmmlearn.base import BaseHMM

from benchmarks import peers
from pysentrack.lattice import Lattice


def numba_viterbi(lattice: Lattice) -> float:
    """Factored, in single precision, with vectorised inner loops and forbidden edges skipped."""
    sizes = np.array(peers.sizes(lattice))
    # The words' axes go first, so that the long inner loops run along boxes.
    order = [*range(len(lattice.trackers), len(sizes)), *range(len(lattice.trackers))]
    order = [axis for axis in order if sizes[axis] > 1]
    frames, first = len(lattice.trackers[0].detection), len(lattice.trackers)
    edges = [one.coherence for one in lattice.trackers] + [one.transition[None] for one in lattice.words]
    tables = [(one.detection, [axis]) for axis, one in enumerate(lattice.trackers)]
    tables += [(one.output, [axis, *one.args]) for axis, one in enumerate(lattice.words, first)]
    values, strides = numba.typed.List(), np.zeros((len(tables), len(order)), np.int64)
    for row, (table, axes) in enumerate(tables):
        own = sorted(axes, key=lambda axis: order.index(axis) if axis in order else -1)
        table = np.ascontiguousarray(table.transpose(0, *(1 + axes.index(axis) for axis in own)), np.float32)
        values.append(table.reshape(frames, -1))
        for axis, stride in zip(own, table.strides[1:], strict=True):
            if axis in order:
                strides[row, order.index(axis)] = stride // table.itemsize
    rows = np.indices(sizes[order[:-1]]).reshape(len(order) - 1, -1)
    ends = [
        np.broadcast_to(peers.end_scores(lattice, end), sizes)
        .squeeze()
        .transpose(np.argsort(np.argsort(order)))
        .astype(np.float32)
        .ravel()
        for end in ("initial", "final")
    ]
    matrices = numba.typed.List([edges[axis].astype(np.float32) for axis in order])
    return _viterbi(matrices, values, strides[:, :-1] @ rows, strides[:, -1] > 0, *ends)[0]


@numba.njit
def _viterbi(
    matrices: list, values: list, offsets: np.ndarray, varies: np.ndarray, initial: np.ndarray, final: np.ndarray
) -> tuple:
    frames, width, half = len(values[0]), matrices[-1].shape[1], len(matrices) - 2
    history = np.empty((frames, len(initial)), np.float32)
    scores, spare, total = initial.copy(), np.empty_like(initial), 0.0
    for frame in range(frames):
        # Each half of the axes is stepped while it is in front, so that inner loops are long.
        for first, last in ((0, half), (half, len(matrices))):
            outer = 1
            for axis in range(first, last if frame else first):
                matrix = matrices[axis][min(frame - 1, len(matrices[axis]) - 1)]
                _step(scores.reshape(outer, len(matrix), -1), matrix, spare.reshape(outer, len(matrix), -1))
                scores, spare, outer = spare, scores, outer * len(matrix)
            _transpose(scores.reshape(outer, -1), spare.reshape(-1, outer))
            scores, spare = spare, scores
        for table in range(len(values)):
            _add(scores.reshape(-1, width), values[table][frame], offsets[table], varies[table])
        total += _centre(scores, history[frame])
    path = np.empty(frames, np.int64)
    path[-1] = np.argmax(scores + final)
    for frame in range(frames - 1, 0, -1):
        path[frame - 1] = _predecessor(history[frame - 1], matrices, frame, path[frame])
    return total + (scores + final).max(), path


@numba.njit(fastmath={"nnan", "nsz"})
def _step(scores: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    for outer in range(scores.shape[0]):
        for target in range(len(matrix)):
            out[outer, target] = -np.inf
            for source in range(len(matrix)):
                edge = matrix[source, target]
                for inner in range(scores.shape[2] if edge > -np.inf else 0):
                    out[outer, target, inner] = max(out[outer, target, inner], scores[outer, source, inner] + edge)


@numba.njit
def _transpose(scores: np.ndarray, out: np.ndarray) -> None:
    for row in range(out.shape[0]):
        for column in range(out.shape[1]):
            out[row, column] = scores[column, row]


@numba.njit
def _add(scores: np.ndarray, values: np.ndarray, offsets: np.ndarray, varies: bool) -> None:
    for row in range(len(scores)):
        own, target = values[offsets[row] :], scores[row]
        for column in range(len(target)):
            target[column] += own[column if varies else 0]


@numba.njit(fastmath={"nnan", "nsz", "reassoc"})
def _centre(scores: np.ndarray, copy: np.ndarray) -> float:
    peak = scores[0]
    for node in range(len(scores)):
        peak = max(peak, scores[node])
    for node in range(len(scores)):
        copy[node] = scores[node] = scores[node] - peak
    return peak


@numba.njit
def _predecessor(scores: np.ndarray, matrices: list, frame: int, node: int) -> int:
    stride, levels, columns = len(scores), [scores], [scores[:0]]
    for matrix in matrices:
        stride //= matrix.shape[1]
        column = matrix[min(frame - 1, len(matrix) - 1), :, node // stride % matrix.shape[1]].copy()
        best = np.full(stride, -np.inf, np.float32)
        for source in range(len(column)):
            row = levels[-1][source * stride :]
            for inner in range(stride if column[source] > -np.inf else 0):
                best[inner] = max(best[inner], row[inner] + column[source])
        levels.append(best)
        columns.append(column)
    found = 0
    for axis in range(len(matrices), 0, -1):
        found += len(levels[axis]) * np.argmax(levels[axis - 1][found :: len(levels[axis])] + columns[axis])
    return found


def flat_step(lattice: Lattice, scores: np.ndarray, targets: np.ndarray) -> Callable[[], np.ndarray]:
    """The paper's step into frame 1, ready to run: each of the target nodes looks at every node of frame 0."""
    matrices = [matrix for matrix in peers.matrices(lattice, 1) if len(matrix) > 1]
    half = len(matrices) // 2
    nodes = np.unravel_index(targets, [len(matrix) for matrix in matrices])
    halves = [
        np.array(
            [
                peers.outer_sum(
                    [(matrices[axis][:, nodes[axis][index]], [place]) for place, axis in enumerate(axes)], len(axes)
                ).ravel()
                for index in range(len(targets))
            ],
            np.float32,
        )
        for axes in (range(half), range(half, len(matrices)))
    ]
    grid = scores.reshape(math.prod(len(matrix) for matrix in matrices[:half]), -1).astype(np.float32)
    return lambda: _flat(grid, *halves)


@numba.njit(fastmath={"nnan", "nsz"})
def _flat(scores: np.ndarray, outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    result = np.empty(len(outer), np.float32)
    for target in range(len(outer)):
        best = np.full(scores.shape[1], -np.inf, np.float32)
        for row in range(len(scores)):
            edge, own = outer[target, row], scores[row]
            for column in range(len(own)):
                best[column] = max(best[column], own[column] + edge)
        result[target] = (best + inner[target]).max()
    return result


class GivenScores(BaseHMM):
    """hmmlearn on a lattice of one word, whose output stands in for the observations."""

    def __init__(self, lattice: Lattice) -> None:
        (word,) = lattice.words
        super().__init__(len(word.initial), implementation="scaling")
        self.lattice, self.startprob_, self.transmat_ = lattice, np.exp(word.initial), np.exp(word.transition)

    def _compute_log_likelihood(self, scores: np.ndarray) -> np.ndarray:
        return scores
