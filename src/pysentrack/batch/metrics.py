"""Classification, ranking and search metrics of a batch, against the ground truth in its manifest."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn import metrics

from pysentrack.batch.outcomes import Answer, Figures, Finding
from pysentrack.batch.pairing import pair_off

_TOP = (1, 3, 5)
"""The values of k for top-k accuracy."""


class Judged(NamedTuple):
    truth: bool
    confidence: float


def judged(answers: Sequence[Answer]) -> list[Judged]:
    """The ground truth and confidence of each row that has both, and whose words were all checked.

    A sure "no" with unchecked words is left out too. To count it but not the possible hits would bias every figure.
    """
    return [
        Judged(row.truth, outcome.checked.confidence)
        for row, outcome in answers
        if row.truth is not None and outcome.checked
    ]


def metrics_of(answers: Sequence[Answer], *, search: bool) -> Figures | None:
    """The content of metrics.json, or None with no ground truth. An undefined metric is None."""
    if all(row.truth is None for row, _ in answers):
        return None
    by_clip, by_word = defaultdict(list), defaultdict(list)
    for row, outcome in answers:
        for case in judged([(row, outcome)]):
            by_clip[row.source].append(case)
            for word in set(outcome.words):
                by_word[word].append(case)
    rankings = [
        sorted(cases, key=lambda case: (-case.confidence, case.truth))
        for cases in by_clip.values()
        if any(case.truth for case in cases)
    ]
    return {
        **_classification_metrics(judged(answers)),
        "errors": sum(outcome.error is not None for _, outcome in answers),
        "top_k": {str(k): _mean([any(case.truth for case in cases[:k]) for cases in rankings]) for k in _TOP},
        "by_word": {word: _classification_metrics(by_word[word]) for word in sorted(by_word)},
        **({"search": _search_metrics(answers)} if search else {}),
        **_unchecked_metrics(answers),
    }


def _unchecked_metrics(answers: Sequence[Answer]) -> Figures:
    """Counts the rows that have unchecked words, by their verdict and their ground truth."""
    rows = [(row.truth, outcome.best.is_possible) for row, outcome in answers if outcome.best and not outcome.checked]
    possible = [truth for truth, is_possible in rows if is_possible]
    ruled_out = [truth for truth, is_possible in rows if not is_possible]
    figures = {
        "rows": len(rows),
        "possible": len(possible),
        "possible_and_true": possible.count(True),
        "ruled_out": len(ruled_out),
        "ruled_out_but_true": ruled_out.count(True),
    }
    return {"unchecked": figures} if rows else {}


def _classification_metrics(cases: Sequence[Judged]) -> Figures:
    truth, confidences = np.array([case.truth for case in cases], bool), np.array([case.confidence for case in cases])
    figures = dict.fromkeys(("accuracy", "precision", "recall", "f1", "roc_auc", "average_precision"), np.nan)
    if cases:
        figures["accuracy"] = metrics.accuracy_score(truth, confidences >= 0.5)
        figures["precision"], figures["recall"], figures["f1"], _ = metrics.precision_recall_fscore_support(
            truth, confidences >= 0.5, average="binary", zero_division=np.nan
        )
    if truth.any() and not truth.all():
        figures["roc_auc"] = metrics.roc_auc_score(truth, confidences)
    if truth.any():
        figures["average_precision"] = metrics.average_precision_score(truth, confidences)
    return {"pairs": len(cases), **{name: None if np.isnan(value) else float(value) for name, value in figures.items()}}


def _search_metrics(answers: Sequence[Answer]) -> Figures:
    """Precision and recall of the hits, each matched to at most one labelled event that it overlaps.

    The rows of a clip and sentence are assumed to list all of its events.
    """
    groups: dict[object, tuple[list[tuple[float, float]], list[Finding]]] = {}
    for row, outcome in answers:
        if outcome.checked and (row.span or row.truth is False):
            spans, _ = groups.setdefault((row.source, row.sentence), ([], outcome.hits))
            spans += [row.span] if row.span and row.truth else []
    overlaps = [overlap for spans, hits in groups.values() for overlap in _matched_ious(spans, hits)]
    events, hits = (sum(len(group[kind]) for group in groups.values()) for kind in (0, 1))
    return {
        "events": events,
        "hits": hits,
        "precision": len(overlaps) / hits if hits else None,
        "recall": len(overlaps) / events if events else None,
        "mean_overlap": _mean(overlaps),
    }


def _matched_ious(spans: Sequence[tuple[float, float]], hits: Sequence[Finding]) -> list[float]:
    """Matches as many events to hits as possible, and returns each pair's temporal intersection over union."""
    events, hit_spans = (
        np.reshape(spans, (-1, 1, 2)),
        np.array([(hit.start, hit.end) for hit in hits], float).reshape(1, -1, 2),
    )
    later, earlier = np.maximum(events, hit_spans), np.minimum(events, hit_spans)
    intersection, union = earlier[..., 1] - later[..., 0], later[..., 1] - earlier[..., 0]
    overlaps = intersection / np.maximum(union, 1e-9)
    return [float(overlaps[pair]) for pair in pair_off(intersection >= 0, overlaps)]


def _mean(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if values else None
