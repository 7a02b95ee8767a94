"""Runs the C++ matcher for one clause, and measures how well each word fits each of its hits."""

from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np

from pysentrack import _core
from pysentrack.arrays import Array, Flags, Floats, Indices, Integers, Singles, run_starts
from pysentrack.grounding.candidates import RADII, core_seeds, landmark_host, overlapping, with_landmark
from pysentrack.grounding.objects import object_ids
from pysentrack.grounding.planner import TupleSearch
from pysentrack.grounding.scoring import compiled, is_modified, members_needed, quick_margin
from pysentrack.predicates.automaton import LAPSE, kept_share
from pysentrack.predicates.formula import Formula, apply, load
from pysentrack.predicates.paths import action_shape
from pysentrack.predicates.program import margin_for, program_of
from pysentrack.tracklets import STEP, TrackletIndex
from pysentrack.tracklets.graph import EdgeKind

CLEARANCE = round(0.5 / STEP)
"""Two actions of the same participants are one occurrence unless more steps than this lie between them."""
JUST_SHORT = 0.499
_MOST_KEPT = 32
"""How many searches' hits an index caches, for reuse by a later sentence or by the explanation of a failure."""
_ROUGH_SEEDS = 2000


@dataclass(frozen=True, eq=False)
class ClauseHits:
    """The matcher's answer, as ragged arrays. Hit h has the rows bounds[h]:bounds[h + 1], one for each step."""

    search: TupleSearch
    index: TrackletIndex
    scores: Floats
    first_steps: Indices
    bounds: Indices
    states: Indices
    """For each row, a state of the automaton."""
    samples: Indices
    """(rows, members), with -1 where a member is not in view."""

    def steps(self, hits: Array, rows: Array) -> Array:
        """The steps of some hits' rows."""
        return np.asarray(self.first_steps[hits] + rows - self.bounds[hits])

    @cached_property
    def hit_of_row(self) -> Integers:
        return np.repeat(np.arange(len(self.scores)), np.diff(self.bounds))

    @cached_property
    def is_acting(self) -> Flags:
        """For each row, whether it is in a `during` phase."""
        return self._of_states([state.timing == "during" for state in self.search.automaton.states])

    @cached_property
    def action_rows(self) -> tuple[Integers, Integers]:
        """For each hit, the first and the last row of its action."""
        rows = np.flatnonzero(self.is_acting)
        ends = np.searchsorted(rows, self.bounds)
        return rows[ends[:-1]], rows[ends[1:] - 1]

    @cached_property
    def action_steps(self) -> tuple[Array, Array]:
        """For each hit, the first and the last step of its action."""
        first, last = (rows + (self.first_steps - self.bounds[:-1]) for rows in self.action_rows)
        return first, last

    @cached_property
    def phase_rows(self) -> Integers:
        """The first row of each phase of each hit, and then the number of rows."""
        names = [state.phase for state in self.search.automaton.states]
        phases = self._of_states(list(map(names.index, names)))
        return np.append(run_starts(self.hit_of_row * len(names) + phases), len(phases))

    @cached_property
    def phase_bounds(self) -> Integers:
        """Hit h has the phases phase_bounds[h]:phase_bounds[h + 1]."""
        return np.searchsorted(self.phase_rows, self.bounds)

    @cached_property
    def phase_confidences(self) -> Floats:
        """The confidence of the clause's head in each phase. A brief phase may be less sure than its steps are."""
        starts, states = self.phase_rows[:-1], self.search.automaton.states
        means = _confidences(self._truths[0], self._judged[0], starts)
        if not any(half_sure := [state.condition.half_sure for state in states]):
            return means
        shares = kept_share(np.diff(self.phase_rows), np.maximum.reduceat(self._of_states(half_sure), starts))
        return np.minimum(means, 0.5 + (means - 0.5) * shares)

    @cached_property
    def word_confidences(self) -> Floats:
        """The (words, hits) confidences of the head, each word that holds throughout, and each member's noun.

        The head's confidence is the confidence of its weakest phase.
        """
        others = _confidences(self._truths[1:], self._judged[1:], self.bounds[:-1])
        return np.vstack([np.minimum.reduceat(self.phase_confidences, self.phase_bounds[:-1]), others])

    @cached_property
    def word_doubts(self) -> Floats:
        """A (words, hits) array of 1 minus each word's confidence, summed over the hit's steps."""
        return np.asarray(np.add.reduceat((1 - self._truths) * self._judged, self.bounds[:-1], axis=1), np.float64)

    @cached_property
    def hop_rows(self) -> tuple[Integers, Integers]:
        """The rows after which a member passes to another tracklet, and those members."""
        tracklets = self.index.tracklet_ids[self.samples]
        is_hop = (tracklets[:-1] != tracklets[1:]) & (np.minimum(self.samples[:-1], self.samples[1:]) >= 0)
        is_hop[self.bounds[1:-1] - 1] = False
        rows, members = np.nonzero(is_hop)
        return rows, members

    @cached_property
    def edge_confidences(self) -> Floats:
        """For each hit, the confidence of the weakest edge that it takes, or 1 if it takes none."""
        (rows, members), graph, confidences = self.hop_rows, self.index.graph, np.ones(len(self.scores))
        if len(rows):
            keys = graph.samples.astype(np.int64) @ (2**32, 1)
            taken = self.samples[rows, members].astype(np.int64) * 2**32 + self.samples[rows + 1, members]
            np.minimum.at(confidences, self.hit_of_row[rows], graph.confidences[np.searchsorted(keys, taken)])
        return confidences

    @cached_property
    def _truths(self) -> Singles:
        """The (words, rows) confidence of each word in each row."""
        search = self.search
        asked = [state.condition.formula for state in search.automaton.states]
        conditions = list(dict.fromkeys(asked))
        margins = [quick_margin(margin, search) for margin in (*conditions, *(term for term, _ in search.throughout))]
        margins += [load(noun, member) for member, noun in enumerate(search.nouns)]
        truths = program_of(*(apply("truth", margin) for margin in margins)).at(self.index, *self.samples.T)
        head = truths[self._of_states(list(map(conditions.index, asked))), np.arange(len(self.states))]
        return np.maximum(np.vstack([head, truths[len(conditions) :]]), 0)

    @cached_property
    def _judged(self) -> Flags:
        """A (words, rows) mask of the rows in which each word is evaluated."""
        search = self.search
        of_states = [
            [
                state.condition != LAPSE,
                *[is_modified(state)] * len(search.throughout),
                *(
                    member in needed
                    for needed in [members_needed(search, state)]
                    for member in range(len(search.nouns))
                ),
            ]
            for state in search.automaton.states
        ]
        return np.array(of_states).T.take(self.states, axis=1)

    def _of_states(self, values: list[int] | list[bool]) -> Array:
        return np.array(values).take(self.states)


def clause_hits(search: TupleSearch, index: TrackletIndex) -> ClauseHits | None:
    """Every occurrence among the clip's tuples. None if there is none."""
    kept: dict[TupleSearch, ClauseHits | None] = index.memo.setdefault(ClauseHits, {})
    if search in kept:
        return kept[search]
    for oldest in list(kept)[: -_MOST_KEPT + 1]:
        kept.pop(oldest, None)
    return kept.setdefault(search, _searched(search, index))


def _searched(search: TupleSearch, index: TrackletIndex) -> ClauseHits | None:
    """The head's arguments are searched first, so that landmarks are tried only where they might be needed."""
    seeds = core_seeds(search, index)
    # A search with no threshold only supplies an example to explain a failure, so a few tuples are enough.
    is_rough = min([search.floor, *(floor for _, floor in search.throughout)]) <= margin_for(0)
    for arity in range(search.core, len(search.nouns) + 1):
        if not len(seeds):
            return None
        matcher = _matcher(search.prefix(arity), index)
        windows = matcher.windows(seeds[:_ROUGH_SEEDS] if is_rough else seeds, index.options)
        if arity < len(search.nouns):
            wider = search.prefix(arity + 1)
            if wider.takes_nearest and not is_rough and landmark_host(wider)[1] == inf:
                seeds = _with_nearest_landmarks(wider, index, windows)
            else:
                seeds = with_landmark(wider, index, windows)
    hits = ClauseHits(search, index, *matcher.hits(windows, index.options))
    return hits if len(hits.scores) else None


def _with_nearest_landmarks(search: TupleSearch, index: TrackletIndex, windows: Indices) -> Indices:
    """Seeds for a landmark that may be at any distance, as in "towards a chair".

    Far landmarks are tried only for the actions that nearer ones leave partly unexplained. In a crowd those are few.
    """
    without, matcher = search.prefix(len(search.nouns) - 1), _matcher(search, index)
    actions = ClauseHits(without, index, *_matcher(without, index).hits(windows, index.options))
    rows = np.flatnonzero(actions.is_acting)
    owners, hosts = actions.hit_of_row[rows], actions.samples[rows]
    least_steps, seeds = action_shape(search.automaton).least_steps, []
    for radius in RADII:
        seeds.append(with_landmark(search, index, windows, radius))
        hits = ClauseHits(search, index, *matcher.hits(matcher.windows(seeds[-1], index.options), index.options))
        is_open = ~np.isin(_row_keys(hosts), _row_keys(hits.samples[hits.is_acting, :-1]))
        is_open &= np.bincount(owners, is_open)[owners] >= least_steps
        owners, hosts = owners[is_open], hosts[is_open]
        if not len(hosts) or (hosts < 0).any():
            break
        tracklets, steps = index.tracklet_ids[hosts[:, 0]], index.steps[hosts[:, 0]]
        windows = windows[
            np.unique(overlapping(windows[:, [0, -2, -1]], np.column_stack([tracklets, steps, steps]), index)[0])
        ]
    return np.vstack([*seeds, with_landmark(search, index, windows)] if len(hosts) else seeds)


def _row_keys(table: Indices) -> Array:
    """Each row as one value that can be sorted and compared."""
    return np.ascontiguousarray(table).view(f"S{table.itemsize * table.shape[1]}").ravel()


def _matcher(search: TupleSearch, index: TrackletIndex) -> _core.Matcher:
    program, states, sustaining, slack = compiled(search)
    edges, scores = _edges(index, search.lexicon.coherence, search.least_edge)
    if search.keeps_to_objects:
        before, after = object_ids(index, search.lexicon.same)[index.tracklet_ids[edges]].T
        edges, scores = edges[before == after], scores[before == after]
    return _core.Matcher(program.bound(index), len(search.nouns), states, sustaining, slack, CLEARANCE, edges, scores)


def _edges(index: TrackletIndex, coherence: Formula, least: float) -> tuple[Indices, Singles]:
    """The edges that a path may take within a clause, and what the lexicon charges for each."""
    if (key := (EdgeKind, coherence, least)) not in index.memo:
        graph = index.graph
        edges = graph.samples[(graph.kinds != EdgeKind.RETURN) & (graph.confidences > least)]
        (scores,) = program_of(coherence).at(index, *edges.T)
        index.memo[key] = edges[scores > -np.inf], scores[scores > -np.inf]
    edges, scores = index.memo[key]
    return edges, scores


def _confidences(truths: Singles, judged: Flags, starts: Array) -> Floats:
    """The mean of each stretch of truths, or 1 where none is judged. If any is false, all are capped below 0.5."""

    def totals(values: Array) -> Floats:
        return np.asarray(np.add.reduceat(values, starts, axis=-1, dtype=np.float64))

    counts, is_false = totals(judged), judged & (truths <= 0.5)
    sums = totals(truths * judged)
    if is_false.any():
        sums = np.where(totals(is_false) > 0, totals(np.minimum(truths, JUST_SHORT) * judged), sums)
    return np.divide(sums, counts, out=np.ones_like(sums), where=counts > 0)
