"""Turns the log odds of steps into events, to choose a verb's threshold, least duration and scale of confidence."""

from itertools import product
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Flags, Floats, Integers, ranges, run_starts
from pysentrack.learning.timed.steps import StepTable
from pysentrack.lexicon.learned import confidence_of
from pysentrack.lexicon.learned_schema import LAPSE_STEPS, Scores
from pysentrack.predicates.automaton import kept_share

_LEAST_STEPS = (3, 6, 10, 15)
_STRESS_ON_PRECISION = 1.5
"""Most footage has fewer events than the examples' has, so false alarms matter more than they seem to in training."""
_LONGER_LAPSES = (12, 25)
_GAIN_FOR_A_LONGER_LAPSE = 1.02
"""A longer lapse may join two events that follow closely, so it must improve the merit by this factor."""
_HALF_SURE_STEPS = (0, 5, 15)
_MISSED_SHARES = (0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
"""Each candidate threshold is set to reject one of these fractions of the positive steps."""
_SCALES = (0.3, 0.45, 0.65, 1, 1.5, 2.2)


class Setting(NamedTuple):
    """A verb holds where scale * (log odds - threshold) is above 0 for `steps` in a row.

    `lapse` and `half_sure` are those of `LearnedState`.
    """

    threshold: float
    steps: int
    lapse: int = LAPSE_STEPS
    scale: float = 1
    half_sure: int = 0


class _Hits(NamedTuple):
    firsts: Integers
    stops: Integers
    is_right: Flags
    weights: Floats
    """Each hit's weight, which makes up for the runs that subsampling dropped."""


def best_setting(table: StepTable, log_odds: Floats, true_rows: Integers, events: int) -> Setting:
    """The threshold and durations with the best product of precision and recall, with more stress on precision.

    Each choice of `half_sure` then gets its best-calibrated scale, and the one that ranks the hits best is taken.

    Events that nobody labelled lower every precision in one proportion, so they do not change which product is best.
    """

    def merit(setting: Setting) -> float:
        scores = scores_of(table, log_odds, setting, events)
        return float(scores.precision**_STRESS_ON_PRECISION * scores.recall)

    thresholds = np.quantile(log_odds[true_rows], _MISSED_SHARES) - 1e-3
    best = max((Setting(float(cut), steps) for cut, steps in product(thresholds, _LEAST_STEPS)), key=merit)
    for lapse in _LONGER_LAPSES:
        if merit(longer := best._replace(lapse=lapse)) > _GAIN_FOR_A_LONGER_LAPSE * merit(best):
            best = longer
    hits = _hits(table, log_odds, best)
    owners, rows = ranges(hits.firsts, hits.stops)

    def confidences(setting: Setting) -> Floats:
        excesses = np.maximum(confidence_of(setting.scale * (log_odds[rows] - best.threshold)) - 0.5, 0)
        lengths = hits.stops - hits.firsts
        return np.asarray(0.5 + np.bincount(owners, excesses) / lengths * kept_share(lengths, setting.half_sure))

    def brier_score(setting: Setting) -> float:
        return float(hits.weights @ (confidences(setting) - hits.is_right) ** 2)

    def average_precision(setting: Setting) -> float:
        order = np.argsort(-confidences(setting), kind="stable")
        is_right = hits.is_right[order]
        return float((is_right.cumsum() / hits.weights[order].cumsum())[is_right].sum())

    calibrated = (
        min((best._replace(scale=scale, half_sure=steps) for scale in _SCALES), key=brier_score)
        for steps in _HALF_SURE_STEPS
    )
    return max(calibrated, key=average_precision)


def scores_of(table: StepTable, log_odds: Floats, setting: Setting, events: int) -> Scores:
    hits = _hits(table, log_odds, setting)
    right = int(hits.is_right.sum())
    return Scores(precision=round(right / max(float(hits.weights.sum()), 1), 3), recall=round(right / events, 3))


def _hits(table: StepTable, log_odds: Floats, setting: Setting) -> _Hits:
    """The events that a search would find. An event counts as correct if it is the first to overlap some example."""
    rows = np.flatnonzero(log_odds > setting.threshold)
    gaps = np.where(np.diff(table.runs[rows], prepend=-1) != 0, len(log_odds), np.diff(rows, prepend=-1) - 1)
    unbroken, bridged = np.cumsum(gaps > 0), np.cumsum(gaps > setting.lapse)
    starts = run_starts(bridged)
    lasts = np.append(starts[1:], len(rows))[: len(starts)] - 1
    is_long = np.maximum.reduceat(np.bincount(unbroken)[unbroken], starts) >= setting.steps
    examples = np.maximum.reduceat(table.examples[rows], starts)[is_long]
    is_right = np.zeros(len(examples), bool)
    is_right[np.unique(examples, return_index=True)[1]] = True
    firsts = rows[starts[is_long]]
    return _Hits(firsts, rows[lasts[is_long]] + 1, is_right & (examples >= 0), 1 / table.shares[firsts].astype(float))
