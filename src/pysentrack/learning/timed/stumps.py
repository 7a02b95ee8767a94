"""Additive logistic regression: a sum of one step function for each feature, built greedily from decision stumps."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from pysentrack.arrays import Array, Flags, Floats
from pysentrack.learning._slopes import add_slopes

BINS = 24
_ROUNDS = 14
_STUMPS_IN_A_ROUND = 8
_NEW_FEATURES_IN_A_ROUND = 2
"""Every feature that a word reads costs time in each search, and many of them say much the same."""
_STIFFNESS = 2.0
"""The L2 penalty on the height of each stump."""
_LEAST_GAIN = 0.05
"""The least estimated gain in log likelihood for which a stump is added."""


class Additive(NamedTuple):
    """The log odds of a row are the bias, plus weights[f, b] for the bin b that it has in each feature f."""

    bias: float
    weights: Floats

    def log_odds(self, bins: Array) -> Floats:
        """The log odds of each row, given its bin in each feature. `bins` has the shape (features, rows)."""
        total = np.full(bins.shape[1], self.bias)
        for feature in np.flatnonzero(self.weights.any(axis=1)):
            total += self.weights[feature].take(bins[feature])
        return total


def cuts_of(true_values: Array, false_values: Array) -> Floats:
    """One feature's bin edges: quantiles of the positive and of the negative rows, to three significant figures."""
    shares = np.linspace(0.02, 0.98, BINS // 2 - 1)
    known = (values[np.isfinite(values)] for values in (true_values, false_values))
    quantiles = [float(f"{cut:.3g}") for values in known if len(values) for cut in np.quantile(values, shares)]
    return np.unique(quantiles)


def fit(bins: Array, is_true: Flags, weights: Floats) -> Additive:
    """Fits in rounds. Each adds the stumps of highest estimated gain, and refits all heights by Newton's method."""
    stumps: list[tuple[int, int]] = []
    design, heights = np.ones((1, len(is_true)), np.float32), np.zeros(1)
    heights[0] = np.log((weights[is_true].sum() + 1e-3) / (weights[~is_true].sum() + 1e-3))
    for _ in range(_ROUNDS):
        used = {feature for feature, _ in stumps}
        ranked = _best_stumps(bins, *_slopes(design, heights, is_true, weights))
        newcomers = [stump for stump in ranked if stump[0] not in used][:_NEW_FEATURES_IN_A_ROUND]
        fresh = [stump for stump in ranked if stump in newcomers or (stump[0] in used and stump not in stumps)]
        fresh = fresh[:_STUMPS_IN_A_ROUND]
        if not fresh:
            break
        stumps += fresh
        design = np.vstack([design, *(bins[feature] > cut for feature, cut in fresh)])
        heights = _refitted(design, np.append(heights, np.zeros(len(fresh))), is_true, weights)
    table = np.zeros((len(bins), BINS))
    for (feature, cut), height in zip(stumps, heights[1:], strict=True):
        table[feature, cut + 1 :] += height
    return Additive(float(heights[0]), table)


def _slopes(design: Array, heights: Floats, is_true: Flags, weights: Floats) -> tuple[Floats, Floats]:
    """Each row's gradient and curvature of the log likelihood."""
    chances = expit(heights.astype(np.float32) @ design)
    return weights * (is_true - chances), weights * chances * (1 - chances)


def _best_stumps(bins: Array, gradients: Floats, curvatures: Floats) -> list[tuple[int, int]]:
    """The best cut of each feature that has a useful one, as (feature, last bin below the cut), the best first."""
    sums = np.zeros((2, len(bins), BINS))
    add_slopes(bins, gradients, curvatures, sums)
    low_gradient, low_curvature = sums.cumsum(axis=2)
    high_gradient, high_curvature = low_gradient[:, -1:] - low_gradient, low_curvature[:, -1:] - low_curvature
    gains = (low_gradient**2 / (low_curvature + _STIFFNESS) + high_gradient**2 / (high_curvature + _STIFFNESS)) / 2
    gains[(low_curvature <= 0) | (high_curvature <= 0)] = 0
    features = np.argsort(-gains.max(axis=1), kind="stable")
    return [(int(feature), int(gains[feature].argmax())) for feature in features if gains[feature].max() > _LEAST_GAIN]


def _refitted(design: Array, heights: Floats, is_true: Flags, weights: Floats) -> Floats:
    stiffness = np.append(1e-3, np.full(len(heights) - 1, _STIFFNESS))
    for _ in range(3):
        gradients, curvatures = _slopes(design, heights, is_true, weights)
        scaled = design * np.sqrt(curvatures, dtype=np.float32)
        gradient = design @ gradients.astype(np.float32) - stiffness * heights
        change = np.linalg.solve(scaled @ scaled.T + np.diag(stiffness), gradient)
        # A full step can overshoot where the classes are nearly separable.
        heights = heights + change / max(np.abs(change).max() / 1.5, 1)
    return heights
