"""What two tracklets' appearance says about whether they show one object, where a sentence has had it measured."""

from typing import TYPE_CHECKING

import numpy as np

from pysentrack.arrays import Array, Floats, Singles

if TYPE_CHECKING:
    from pysentrack.tracklets.index import TrackletIndex

APPEARANCE = "appearance number"
"""The column that has each box's row of `Clip.appearances`, or NaN."""
_EVIDENCE = (0.6, 0.75, 0.9, 0.95), (-3.0, 0.0, 0.0, 2.0)
"""Cosines, and the log odds that each adds to a continuation. Most cosines fit one person as well as they fit two."""
_SAME = (0.86, 0.92, 0.96), (0.0, 0.5, 1.0)
"""Cosines, and the confidence that each gives by itself. Different people in one scene reach 0.91."""


def embeddings_of(index: "TrackletIndex") -> Singles | None:
    """Each tracklet's unit embedding, with NaN where it has none. None if no tracklet has one."""
    clip, tracklets = index.clip, index.tracklets
    if clip.appearances is None:
        return None
    places = clip.columns[APPEARANCE][tracklets.rows[tracklets.bounds[:-1]]]
    known = np.flatnonzero(~np.isnan(places))
    embeddings = np.full((len(index.counts), clip.appearances.shape[1]), np.nan, np.float32)
    embeddings[known] = clip.appearances[places[known].astype(int)]
    return embeddings


def weighed(confidences: Singles, befores: Singles, afters: Singles) -> Singles:
    """The confidences of some continuations, given the embeddings of the tracklets that each joins."""
    evidence = np.nan_to_num(np.interp((befores * afters).sum(axis=1), *_EVIDENCE))
    raised = confidences * np.exp(evidence)
    return np.where(evidence == 0, confidences, raised / (raised + 1 - confidences)).astype(np.float32)


def lookalikes(index: "TrackletIndex", tracklet: int, least: float) -> dict[int, float]:
    """The tracklets that begin after one has ended, and are more than `least` sure to show it again. Earliest first."""
    if (embeddings := index.embeddings) is None:
        return {}
    is_later = index.first_steps >= index.first_steps[tracklet] + index.counts[tracklet]
    confidences: Floats = np.interp(embeddings @ embeddings[tracklet], *_SAME)
    found: Array = np.flatnonzero(is_later & (confidences > least))
    return {int(other): float(confidences[other]) for other in found[np.argsort(index.first_steps[found])]}
