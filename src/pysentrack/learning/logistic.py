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

from pysentrack.arrays import Floats
from pysentrack.learning.examples import USUAL_LABEL_NOISE
from pysentrack.vocabulary import Entry

Unit = tuple[Entry, int]
"""A word and the index of one of its states."""

# The strength of the L2 penalty on a weight and on a bias.
_STIFFNESS, _STIFFNESS_OF_A_BIAS = 2.5, 0.05


class Case(NamedTuple):
    """One labelled training case: the states on a path, each with the mean feature vector of its steps."""

    factors: Sequence[tuple[Unit, Floats]]
    holds: bool
    weight: float = 1
    label_noise: float = USUAL_LABEL_NOISE


class LinearClassifier(NamedTuple):
    """One word's classifiers. State s accepts the features x if weights[s] @ x + biases[s] > 0."""

    weights: Floats
    """Shape (states, bins)."""
    biases: Floats
    """Shape (states,)."""


def fitted(
    priors: Mapping[Entry, LinearClassifier], cases: Sequence[Case]
) -> tuple[dict[Entry, LinearClassifier], float]:
    """Fits all the classifiers jointly by L-BFGS. Returns them, and the mean log likelihood of the cases' labels."""
    from scipy.optimize import minimize

    cases = [case for case in cases if case.factors]
    if not cases:
        return dict(priors), 0
    tables = {entry: np.column_stack(classifier) for entry, classifier in priors.items()}
    sizes = [table.size for table in tables.values()]
    starts = dict(zip(tables, np.cumsum([0, *sizes]).tolist(), strict=False))
    centre = np.concatenate([table.ravel() for table in tables.values()])
    stiffness = np.concatenate(
        [np.tile([*[_STIFFNESS] * (own.shape[1] - 1), _STIFFNESS_OF_A_BIAS], len(own)) for own in tables.values()]
    )
    factors = [factor for case in cases for factor in case.factors]
    values = np.concatenate([np.append(row, 1) for _, row in factors])
    columns = np.concatenate(
        [starts[entry] + (len(row) + 1) * state + np.arange(len(row) + 1) for (entry, state), row in factors]
    )
    matrix = csr_array(
        (values, columns, np.cumsum([0, *(len(row) + 1 for _, row in factors)])), shape=(len(factors), len(centre))
    )
    matrix.eliminate_zeros()
    owners = np.repeat(np.arange(len(cases)), [len(case.factors) for case in cases])
    holds, weights = np.array([case.holds for case in cases]), np.array([case.weight for case in cases])

    label_noises = np.array([case.label_noise for case in cases])

    def chances(evidence: Floats) -> tuple[Floats, Floats]:
        true = np.exp(np.bincount(owners, log_expit(evidence)))
        return true, label_noises + (1 - 2 * label_noises) * np.where(holds, true, 1 - true)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        evidence, change = matrix @ parameters, parameters - centre
        true, right = chances(evidence)
        slopes = weights * (1 - 2 * label_noises) * np.where(holds, -true, true) / right
        gradient = matrix.T @ (slopes[owners] * expit(-evidence)) + stiffness * change
        return float((stiffness * change**2).sum() / 2 - (weights * np.log(right)).sum()), gradient

    best = minimize(loss, centre, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x
    found = {entry: best[starts[entry] : starts[entry] + own.size].reshape(own.shape) for entry, own in tables.items()}
    quality = float(np.average(np.log(chances(matrix @ best)[1]), weights=weights))
    return {entry: LinearClassifier(own[:, :-1], own[:, -1]) for entry, own in found.items()}, quality
