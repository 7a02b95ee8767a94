"""Predicts slot values from video or feature vectors: linear attribute classifiers, then a CRF on their scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from pysentrack.arrays import Floats, Integers
from pysentrack.errors import InputError
from pysentrack.translation.bitext import Values, literal
from pysentrack.translation.codebook import Codebook, Tracked
from pysentrack.translation.corpus import Caption, Row, Snippet
from pysentrack.translation.crf import Crf
from pysentrack.translation.matching import matched

View = Snippet | Floats | None
"""The visual input of an example: part of a video, a precomputed feature vector, or nothing."""
_FOLDS = 5
"""The cross-validation folds that give the CRF held-out scores to train on."""
_MOST_VALUES = 1500
"""The most distinct values that the slots may have in total. The CRF's parameter count grows with its square."""


@dataclass(frozen=True)
class Recogniser:
    """The visual half of a translator, which predicts slot values.

    An attribute is one value of one slot, such as object = "knife". Each has a one-against-the-rest linear classifier,
    and is a state of its slot's node in the CRF.

    >>> vectors = recogniser.vectors([Snippet(Path("hall.mp4"))], "hall.mp4", threads=1)
    >>> recogniser.jointly(recogniser.attributes(vectors))
    [('carried', 'suitcase', '', 'leftwards')]
    """

    codebook: Codebook | None
    """The visual words that encode video, or None if the recogniser was trained on precomputed feature vectors."""
    values: list[list[str]]
    """The possible values of each slot, with "" for an empty slot."""
    weights: Floats
    """(features, attributes) the classifiers' weights. `offsets` holds their biases."""
    offsets: Floats
    crf: Crf

    def vectors(self, views: Sequence[View], where: str, threads: int) -> Floats:
        """The (views, features) feature vectors. `where` names the input in error messages."""
        if isinstance(views[0], Snippet) != (self.codebook is not None):
            learned = "videos; give clips" if self.codebook else "feature vectors; give feature or slot columns"
            raise InputError(f"{where}: the model learned from {learned}")
        vectors = _vectors(views, self.codebook, threads, {})
        if vectors.shape[1] != len(self.weights):
            raise InputError(f"{where} has {vectors.shape[1]} features; give {len(self.weights)}, as in training")
        return vectors

    def attributes(self, vectors: Floats) -> Floats:
        """The (vectors, attributes) classifier scores."""
        return vectors @ self.weights + self.offsets

    def separately(self, attributes: Floats) -> list[Values]:
        """Picks the best-scoring value of each slot independently, without the CRF."""
        return self._values_of(
            np.transpose([scores.argmax(axis=1) for scores in np.hsplit(attributes, self.crf.bounds[1:-1])])
        )

    def jointly(self, attributes: Floats) -> list[Values]:
        """Picks the values of all slots together, by decoding the CRF."""
        return self._values_of(self.crf.decode(attributes))

    def _values_of(self, states: Integers) -> list[Values]:
        return [tuple(choices[state] for choices, state in zip(self.values, row, strict=True)) for row in states]


class RecogniserFit(NamedTuple):
    """A trained recogniser, with the feature vector and the cross-validated prediction for each training caption."""

    recogniser: Recogniser
    vectors: Floats
    predictions: list[Values]


def train_recogniser(captions: Sequence[Caption], seed: int, threads: int) -> RecogniserFit:
    """Learns the codebook, the classifiers and the CRF.

    The classifiers train on each annotation and on each caption's whole time span. The CRF trains on the whole spans
    only, from held-out classifier scores.
    """
    whole_spans = _distinct((_as_one_row(caption), caption) for caption in captions)
    annotations = _distinct((row, caption) for caption in captions for row in caption.rows)
    rows, row_captions = zip(*(whole_spans | annotations).values(), strict=True)
    values, states = _encode_states([row.values for row in rows])
    bounds = np.cumsum([0, *map(len, values)]).tolist()
    if bounds[-1] > _MOST_VALUES:
        raise InputError(f"the slots have {bounds[-1]:,} values in all; at most {_MOST_VALUES:,} can be recognised")
    folds = _folds([*row_captions, *captions], seed)
    views = [*(row.view for row in rows), *(caption.view for caption in captions)]
    snippets = [view for view in views[: len(rows)] if isinstance(view, Snippet)]
    codebook, kept = Codebook.learn(snippets, seed, threads) if snippets else (None, {})
    vectors, targets = _vectors(views, codebook, threads, kept), np.full((len(rows), bounds[-1]), -1.0)
    np.put_along_axis(targets, states + bounds[:-1], 1, axis=1)
    with threadpool_limits(1):
        weights, offsets, held_out_scores = _fit_classifiers(vectors, targets, folds)
        crf = Crf.learn(held_out_scores[: len(whole_spans)], states[: len(whole_spans)], bounds)
    recogniser = Recogniser(codebook, values, weights, offsets, crf)
    return RecogniserFit(recogniser, vectors[len(rows) :], recogniser.jointly(held_out_scores[len(rows) :]))


def _as_one_row(caption: Caption) -> Row:
    """A row that covers the caption's whole span, with the annotation that best matches its sentence."""
    return caption.rows[0]._replace(values=matched(caption, "overlap")[0], span=caption.span, view=caption.view)


def _distinct(examples: Iterable[tuple[Row, Caption]]) -> dict[object, tuple[Row, Caption]]:
    """Removes duplicates, so that a span which several people described counts as one example."""
    return {(row.clip or caption.subject, row.span, row.values): (row, caption) for row, caption in examples}


def _vectors(views: Sequence[View], codebook: Codebook | None, threads: int, kept: Tracked) -> Floats:
    snippets = [view for view in views if isinstance(view, Snippet)]
    return codebook.bags(snippets, threads, kept) if codebook else np.array(views)


def _encode_states(annotations: Sequence[Values]) -> tuple[list[list[str]], Integers]:
    """The distinct values of each slot, and each annotation's indices into them as an (annotations, slots) array."""
    values, states = [], []
    for column in zip(*annotations, strict=True):
        spellings = {literal(value): value for value in reversed(column)}
        numbers = {words: number for number, words in enumerate(sorted(spellings))}
        values.append([spellings[words] for words in numbers])
        states.append([numbers[literal(value)] for value in column])
    return values, np.transpose(states)


def _folds(captions: Sequence[Caption], seed: int) -> Integers:
    """Assigns each caption to a fold. A clip's captions share a fold, unless there are fewer clips than folds."""
    clips = [caption.rows[0].clip for caption in captions]
    groups = clips if len(set(clips)) >= _FOLDS else [caption.subject for caption in captions]
    distinct = list(dict.fromkeys(groups))
    if len(distinct) < _FOLDS:
        raise InputError(f"the table has {len(distinct)} distinct inputs; recognising slots needs at least {_FOLDS}")
    fold_of = dict(zip(distinct, np.random.default_rng(seed).permutation(len(distinct)) % _FOLDS, strict=True))
    return np.array([fold_of[group] for group in groups])


def _fit_classifiers(vectors: Floats, targets: Floats, folds: Integers) -> tuple[Floats, Floats, Floats]:
    """Fits one-against-the-rest ridge classifiers to the first `len(targets)` vectors.

    Returns the weights, the biases, and every vector's scores from classifiers trained without its fold.
    """
    from sklearn.linear_model import Ridge, RidgeCV
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler().fit(vectors[: len(targets)])
    scaled, held_out_scores = scaler.transform(vectors), np.empty((len(vectors), targets.shape[1]))
    training = scaled[: len(targets)]
    ridge = RidgeCV(vectors.shape[1] * np.logspace(-3, 1, 9)).fit(training, targets)
    for fold in range(_FOLDS):
        in_other_folds = folds[: len(targets)] != fold
        scores = (
            Ridge(ridge.alpha_).fit(training[in_other_folds], targets[in_other_folds]).predict(scaled[folds == fold])
        )
        held_out_scores[folds == fold] = scores.reshape(len(scores), -1)
    weights = (np.atleast_2d(ridge.coef_) / scaler.scale_).T
    return weights, ridge.intercept_ - scaler.mean_ @ weights, held_out_scores
