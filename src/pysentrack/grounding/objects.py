"""Which tracklets show one object, so that it is counted once and what it does at any time is its own."""

from itertools import chain, product

import numpy as np

from pysentrack.arrays import Indices, Integers
from pysentrack.predicates.formula import Formula, short_circuited
from pysentrack.predicates.program import program_of
from pysentrack.tracklets import TrackletIndex
from pysentrack.tracklets.graph import EdgeKind

_LONGEST_HANDOVER = 10
"""Two tracklets that share more steps than this, and are not duplicates, show different objects."""


def object_ids(index: TrackletIndex, same: Formula) -> Integers:
    """For each tracklet, the lowest-numbered tracklet of its object.

    An object is a set of tracklets joined by the file's kept ids, as duplicates, or by handovers and returns that hold.
    The surest links are made first. One is passed over if the object would then be in two places at once, as it would
    where one person is lost behind another.
    """
    if (key := (object_ids, same)) not in index.memo:
        index.memo[key] = _merged(index, duplicate_tracklets(index, same))
    found: Integers = index.memo[key]
    return found


def duplicate_pairs(index: TrackletIndex, same: Formula) -> Indices:
    """Returns the (pairs, 2) samples that share a step and are one object according to the lexicon's `same` formula."""
    if (key := (duplicate_pairs, same)) not in index.memo:
        pairs = index.graph.overlapping
        index.memo[key] = pairs[program_of(short_circuited(same)).at(index, *pairs.T)[0] > 0]
    found: Indices = index.memo[key]
    return found


def duplicate_tracklets(index: TrackletIndex, same: Formula) -> set[tuple[int, int]]:
    """The pairs of tracklets that show one object for most of the time that they share, in both orders."""
    if (key := (duplicate_tracklets, same)) not in index.memo:
        pairs, counts = np.unique(index.tracklet_ids[duplicate_pairs(index, same)], axis=0, return_counts=True)
        together = (index.first_steps + index.counts)[pairs].min(axis=1) - index.first_steps[pairs].max(axis=1)
        index.memo[key] = {pair for a, b in pairs[2 * counts > together].tolist() for pair in ((a, b), (b, a))}
    found: set[tuple[int, int]] = index.memo[key]
    return found


def identities(index: TrackletIndex) -> list[int]:
    """For each tracklet, the number of the file's own track if its ids are kept, and otherwise 0."""
    tracklets = index.tracklets
    if tracklets.identities is None:
        return [0] * len(index.counts)
    return [*tracklets.identities[tracklets.rows[tracklets.bounds[:-1]]].tolist(), *[0] * len(index.zones)]


def _merged(index: TrackletIndex, duplicates: set[tuple[int, int]]) -> Integers:
    graph, tracks = index.graph, identities(index)
    starts, stops = index.first_steps.tolist(), (index.first_steps + index.counts).tolist()

    def differ(a: int, b: int) -> bool:
        if tracks[a] and tracks[b]:
            return tracks[a] != tracks[b]
        return min(stops[a], stops[b]) - max(starts[a], starts[b]) > _LONGEST_HANDOVER and (a, b) not in duplicates

    first_of_track: dict[int, int] = {}
    by_id = [(first_of_track.setdefault(track, tracklet), tracklet) for tracklet, track in enumerate(tracks) if track]
    edges = np.flatnonzero((graph.kinds != EdgeKind.EXCHANGE) & (graph.confidences > 0.5))
    edges = edges[np.argsort(-graph.confidences[edges], kind="stable")]
    members = [[tracklet] for tracklet in range(len(starts))]
    objects = list(range(len(starts)))
    for pair in chain(by_id, sorted(duplicates), index.tracklet_ids[graph.samples[edges]].tolist()):
        kept, other = sorted(objects[tracklet] for tracklet in pair)
        if kept != other and not any(differ(a, b) for a, b in product(members[kept], members[other])):
            members[kept] += members[other]
            for tracklet in members[other]:
                objects[tracklet] = kept
    return np.array(objects, np.int64)
