"""Discriminative training: fits a logistic classifier for each state of each word.

A state's score is its bias plus the weights of its active bins. An L2 penalty holds the weights near their initial
values, which come from Baum-Welch. A sentence's probability is the product of its states' probabilities, so a false
sentence needs to fail only one state.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, log_expit

from pysentrack.arrays import Flags, Floats, Integers
from pysentrack.learning.examples import USUAL_LABEL_NOISE
from pysentrack.vocabulary import Entry

Unit = tuple[Entry, int]
"""A word and the index of one of its states."""

# The strength of the L2 penalty on a weight and on a bias.
_STIFFNESS, _STIFFNESS_OF_A_BIAS = 2.5, 0.05


class Visits(NamedTuple):
    """The paths that pass through one state."""

    cases: Integers
    """The index of each path's case."""
    rows: Floats
    """(paths, bins) the mean feature vector of each path's steps in the state."""


class Cases(NamedTuple):
    """Labelled training cases. Each is a path, and is known by the states that it visits. One with none is ignored."""

    visits: Mapping[Unit, Visits]
    holds: Flags
    weights: Floats
    label_noises: Floats

    @staticmethod
    def of_state(unit: Unit, rows: Floats, *, holds: bool, weight: float = 1) -> "Cases":
        """One case for each row, which visits only the given state."""
        columns = (np.full(len(rows), value) for value in (holds, weight, USUAL_LABEL_NOISE))
        return Cases({unit: Visits(np.arange(len(rows)), rows)}, *columns)

    def only(self, is_kept: Flags) -> "Cases":
        visits = {unit: (is_kept[one.cases], one) for unit, one in self.visits.items()}
        return self._replace(
            visits={unit: Visits(one.cases[kept], one.rows[kept]) for unit, (kept, one) in visits.items()}
        )


class LinearClassifier(NamedTuple):
    """One word's classifiers. State s accepts the features x if weights[s] @ x + biases[s] > 0."""

    weights: Floats
    """Shape (states, bins)."""
    biases: Floats
    """Shape (states,)."""


def fitted(
    priors: Mapping[Entry, LinearClassifier], groups: Sequence[Cases]
) -> tuple[dict[Entry, LinearClassifier], float]:
    """Fits all the classifiers jointly by L-BFGS. Returns them, and the mean log likelihood of the cases' labels."""
    from scipy.optimize import minimize

    if not any(len(visits.cases) for group in groups for visits in group.visits.values()):
        return dict(priors), 0
    tables = {entry: np.column_stack(classifier) for entry, classifier in priors.items()}
    sizes = [table.size for table in tables.values()]
    starts = dict(zip(tables, np.cumsum([0, *sizes]).tolist(), strict=False))
    centre = np.concatenate([table.ravel() for table in tables.values()])
    stiffness = np.concatenate(
        [np.tile([*[_STIFFNESS] * (own.shape[1] - 1), _STIFFNESS_OF_A_BIAS], len(own)) for own in tables.values()]
    )
    matrix, owners = _design(groups, starts, len(centre))
    used, owners = np.unique(owners, return_inverse=True)
    holds, weights, label_noises = (np.concatenate(column)[used] for column in list(zip(*groups, strict=True))[1:])
    transposed = matrix.T

    def chances(evidence: Floats) -> tuple[Floats, Floats]:
        true = np.exp(np.bincount(owners, log_expit(evidence)))
        return true, label_noises + (1 - 2 * label_noises) * np.where(holds, true, 1 - true)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        evidence, change = matrix @ parameters, parameters - centre
        true, right = chances(evidence)
        slopes = weights * (1 - 2 * label_noises) * np.where(holds, -true, true) / right
        gradient = transposed @ (slopes[owners] * expit(-evidence)) + stiffness * change
        return float((stiffness * change**2).sum() / 2 - (weights * np.log(right)).sum()), gradient

    best = minimize(loss, centre, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x
    found = {entry: best[starts[entry] : starts[entry] + own.size].reshape(own.shape) for entry, own in tables.items()}
    quality = float(np.average(np.log(chances(matrix @ best)[1]), weights=weights))
    return {entry: LinearClassifier(own[:, :-1], own[:, -1]) for entry, own in found.items()}, quality


def _design(groups: Sequence[Cases], starts: Mapping[Entry, int], parameters: int) -> tuple[csr_array, Integers]:
    """A matrix whose product with the parameters is the score of each visit, and the index of each visit's case."""
    values, columns, lengths, owners, first_case = [], [], [], [], 0
    for group in groups:
        for (entry, state), (cases, rows) in group.visits.items():
            dense = np.column_stack([rows, np.ones(len(rows))])
            cells = np.flatnonzero(dense > 0).astype(np.int32)
            values.append(dense.take(cells))
            columns.append(starts[entry] + state * dense.shape[1] + cells % dense.shape[1])
            lengths.append(np.diff(np.searchsorted(cells, dense.shape[1] * np.arange(len(rows) + 1))))
            owners.append(first_case + cases)
        first_case += len(group.holds)
    bounds = np.cumsum(np.concatenate([[0], *lengths]), dtype=np.int32)
    matrix = csr_array((np.concatenate(values), np.concatenate(columns), bounds), shape=(len(bounds) - 1, parameters))
    return matrix, np.concatenate(owners)
