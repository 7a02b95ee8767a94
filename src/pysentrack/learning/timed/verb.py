"""Fits one verb to its timed examples, and scores it by cross-validation."""

import operator
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from pysentrack import _core
from pysentrack.arrays import Array, Flags, Floats, Integers, Singles, run_starts
from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.learning.timed import stumps
from pysentrack.learning.timed.steps import Candidates, StepTable, TimedExample, step_table
from pysentrack.learning.timed.thresholds import Setting, best_setting, scores_of
from pysentrack.lexicon import Lexicon
from pysentrack.lexicon.features import verb_features
from pysentrack.lexicon.learned_schema import Learned, LearnedState, Listed, Model, Scores
from pysentrack.lexicon.library import copy_of
from pysentrack.system.threads import on_threads

_FOLDS = 3
_TRUE_ROWS, _FALSE_ROWS = 12_000, 20_000
"""The approximate limits on the positive and the negative rows in one fit."""
_WEIGHT_OF_AN_EXAMPLE = 3.0
"""The total weight of one example's steps. They are much alike, so they count as only a few observations."""
_MOST_FALSE_FOR_EACH_TRUE = 20
"""The limit on the total weight of the negatives, as a multiple of that of the positives."""
_DENIED = 10
"""A step that a false example covers counts this many times as much as one that nobody labelled."""


class FittedVerb(NamedTuple):
    learned: Learned
    without_group: dict[Hashable, Learned]
    """For each group of clips, the verb as it was fitted to the other groups."""


def fit_verb(
    listed: Listed,
    examples: Sequence[TimedExample],
    clips: Sequence[Clip],
    candidates: Candidates,
    lexicon: Lexicon,
    seed: int = 0,
    groups: Sequence[Hashable] | None = None,
    threads: int = 1,
) -> FittedVerb:
    """Fits a verb whose one phase is an additive classifier of the features in grammars/measures/.

    Args:
        listed: The verb.
        examples: Where it is true, and where it is known to be false.
        clips: Those of the examples, and any others. Wherever no example says otherwise, the verb is taken as false.
        candidates: Who could be doing it.
        lexicon: Gives the nouns their meanings.
        seed: For the choice of negatives.
        groups: For each clip, a name such as its scene. Each is held out in turn. By default there are three folds.
        threads: The result does not depend on them.
    """
    features, random = verb_features(listed.arity), np.random.default_rng(seed)
    features = {name: features[name] for name in candidates.features or features}
    table = step_table(clips, examples, candidates, features, lexicon, random, threads)
    if not table.is_inside.any():
        raise InputError(f'no example of "{listed.word}" has its participants in view; check the times and the ids')
    fitter, events = _Fitter(table, random, threads), sum(example.holds for example in examples)
    names = list(dict.fromkeys(groups or range(_FOLDS)))
    folds = np.array(list(map(names.index, groups)))[table.clips] if groups else _folds(table)

    fittable = [fold for fold in range(len(names)) if table.is_inside[folds != fold].any()]
    refitted = [fold for fold in fittable if (folds == fold).any()]
    (whole, true_rows), *others = fitter.fits([np.ones(len(folds), bool), *(folds != fold for fold in refitted)])
    without_fold = {fold: additive for fold, (additive, _) in zip(refitted, others, strict=True)}
    parts = {names[fold]: without_fold.get(fold, whole) for fold in fittable}
    own_odds, held_out_odds = whole.log_odds(fitter.bins), np.full(len(folds), -50.0)
    for fold, additive in without_fold.items():
        held_out_odds[folds == fold] = additive.log_odds(fitter.bins[:, folds == fold])
    can_hold_out = len(parts) == len(names)
    setting = best_setting(table, held_out_odds if can_hold_out else own_odds, true_rows, events)
    own = scores_of(table, own_odds, setting, events)
    held_out = scores_of(table, held_out_odds, setting, events) if can_hold_out else None

    def record(additive: stumps.Additive, scores: Scores | None = None) -> Learned:
        state, cuts, background = fitter.state(additive, setting, list(features), true_rows)
        state.reach = candidates.reach if listed.arity == 2 else None
        model = Model(listed, events, [1], [[1]], [state], own_scores=own, held_out_scores=scores)
        return Learned(
            method="everyday",
            alone=False,
            words=[model],
            unlearned=[],
            labels=[],
            features=copy_of([*cuts, "gap"] if state.reach else cuts),
            cuts=cuts,
            background=background,
            curves={},
        )

    return FittedVerb(record(whole, held_out), {name: record(part) for name, part in parts.items()})


def _folds(table: StepTable) -> Integers:
    """Each row's cross-validation fold: by clip or, if few clips have examples, by the minute its run begins in."""
    blocks = table.clips.astype(np.int64)
    if len(np.unique(blocks[table.is_inside])) < _FOLDS:
        starts = run_starts(table.runs)
        minutes = np.repeat(table.times[starts] // 60, np.diff(starts, append=len(blocks)))
        blocks = blocks + (blocks.max() + 1) * minutes.astype(np.int64)
    with_examples = np.unique(blocks[table.is_inside])
    return np.asarray(np.where(np.isin(blocks, with_examples), np.searchsorted(with_examples, blocks), blocks) % _FOLDS)


class _Fitter:
    """Holds the table's values as bins, and fits classifiers to parts of it."""

    def __init__(self, table: StepTable, random: np.random.Generator, threads: int) -> None:
        self._table, self._random, self._threads = table, random, threads
        self._is_false = (table.examples < 0) | table.is_denied
        inside = np.flatnonzero(table.is_inside)
        sample = np.flatnonzero(self._is_false)[:: 1 + len(table.runs) // _FALSE_ROWS]

        def binned(values: Singles) -> tuple[Floats, Array]:
            cuts = stumps.cuts_of(values[inside], values[sample])
            # An unknown value joins the first bin, whose weight is 0, as an unknown value's must be.
            return cuts, np.maximum(_core.bins_of(values, cuts.tolist()), 0).astype(np.uint8)

        self._cuts, bins = zip(*on_threads(binned, table.values, threads), strict=True)
        self.bins = np.array(bins)

    def fits(self, subsets: Sequence[Flags]) -> list[tuple[stumps.Additive, Integers]]:
        """For each subset of the rows, a classifier and the rows that it takes as true.

        The subsets draw on the random numbers in turn, but the last fit of one can run while the next begins.
        """
        last_fits = map(self._last_fit, subsets)
        if self._threads == 1:
            return [fit() for fit in last_fits]
        return list(on_threads(operator.call, last_fits, self._threads - 1))

    def _last_fit(self, is_used: Flags) -> Callable[[], tuple[stumps.Additive, Integers]]:
        """Makes all but the last of a subset's fits, and returns a function that makes the last.

        Each further fit has more of the negatives that were hard for the last. Where an example could be of several
        runs, they start with equal shares, and then the one that fits best is taken.
        """
        table = self._table
        inside = np.flatnonzero(is_used & table.is_inside & ~table.is_denied)
        false_rows = np.flatnonzero(is_used & self._is_false)
        bags, run_of_row = np.unique([table.examples[inside], table.runs[inside]], axis=1, return_inverse=True)
        run_of_row, true_rows = run_of_row.ravel(), inside
        fit = self._sampled_fit(true_rows, false_rows, np.ones(len(false_rows)))
        for _ in range(2 if len(np.unique(bags[0])) < 0.8 * bags.shape[1] else 1):
            additive = fit()
            merits = np.bincount(run_of_row, expit(additive.log_odds(self.bins[:, inside])))
            order = np.lexsort((-merits, bags[0]))
            true_rows = inside[np.isin(run_of_row, order[run_starts(bags[0][order])])]
            hardness = expit(additive.log_odds(self.bins[:, false_rows]))
            fit = self._sampled_fit(true_rows, false_rows, hardness + hardness.sum() / max(len(hardness), 1))
        return lambda: (fit(), true_rows)

    def _sampled_fit(
        self, true_rows: Integers, false_rows: Integers, priorities: Floats
    ) -> Callable[[], stumps.Additive]:
        table, examples = self._table, self._table.examples[true_rows]
        true_weights = _WEIGHT_OF_AN_EXAMPLE / np.bincount(examples)[examples]
        false_weights = np.where(table.is_denied[false_rows], _DENIED, 1) / table.shares[false_rows]
        limit = _MOST_FALSE_FOR_EACH_TRUE * true_weights.sum() / max(false_weights.sum(), 1)
        false_weights *= min(np.median(true_weights), limit)
        true_rows, true_weights = self._sampled(true_rows, true_weights, true_weights, _TRUE_ROWS)
        false_rows, false_weights = self._sampled(false_rows, false_weights, priorities * false_weights, _FALSE_ROWS)
        rows = np.append(true_rows, false_rows)
        is_true = np.arange(len(rows)) < len(true_rows)
        return partial(stumps.fit, self.bins.take(rows, axis=1), is_true, np.append(true_weights, false_weights))

    def _sampled(self, rows: Integers, weights: Floats, priorities: Floats, count: int) -> tuple[Integers, Floats]:
        """About `count` of the rows, with weights that make up for those left out."""
        chances = np.minimum(count * priorities / max(priorities.sum(), 1e-30), 1)
        is_kept = self._random.random(len(rows)) < chances
        return rows[is_kept], weights[is_kept] / chances[is_kept]

    def state(
        self, additive: stumps.Additive, setting: Setting, names: Sequence[str], true_rows: Integers
    ) -> tuple[LearnedState, dict[str, list[float]], dict[str, list[float]]]:
        """Converts a classifier to its stored form: the state, the bin edges that it uses, and the background."""
        bias = round(setting.scale * (additive.bias - setting.threshold), 3)
        state = LearnedState("during", {}, setting.steps, {}, bias, lapse=setting.lapse, half_sure=setting.half_sure)
        cuts, background = {}, {}
        for feature, name in enumerate(names):
            weights = (setting.scale * additive.weights[feature]).round(3)
            starts = run_starts(weights[: len(self._cuts[feature]) + 1])
            if len(starts) > 1 or not (feature or additive.weights.any()):
                cuts[name], state.weights[name] = self._cuts[feature][starts[1:] - 1].tolist(), weights[starts].tolist()
                state.outputs[name] = _shares(self.bins[feature, true_rows], starts)
                background[name] = _shares(self.bins[feature, self._is_false], starts)
        return state, cuts, background


def _shares(bins: Array, starts: Integers) -> list[float]:
    counts = np.add.reduceat(np.bincount(bins, minlength=stumps.BINS), starts)
    return list((counts / max(counts.sum(), 1)).round(3).tolist())
