"""The paper's search: one best path through the whole clip, as a Match."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Array, Integers
from pysentrack.clip import Clip
from pysentrack.grounding.dense.lattices import BestPath, best_paths, lattice_for
from pysentrack.grounding.dense.paper_plan import plan_paper
from pysentrack.grounding.dense.plan import Check, Plan
from pysentrack.grounding.matching import JUST_SHORT
from pysentrack.grounding.query import Query, Trial
from pysentrack.grounding.reasons import near_miss
from pysentrack.grounding.track_boxes import TrackColumns, track_columns
from pysentrack.match import Match, Participant, Phase, Track, WordEvidence
from pysentrack.predicates.automaton import LAPSE
from pysentrack.predicates.program import truth


class _Stretch(NamedTuple):
    """The steps that a word spent in one phase."""

    name: str
    steps: Integers
    confidence: float


def matches_by_level(queries: Sequence[Query], trial: Trial) -> Iterator[tuple[float, list[Match]]]:
    """One round, with the likeliest reading that holds, or else the most confident that has a path."""
    found: list[Match] = []
    for query in queries:
        plan = plan_paper(query.reading, query.lexicon, trial)
        if path := best_paths([lattice_for(plan, query.index)], query.index.options.threads)[0]:
            found.append(match_of(query, plan, path, trial.relaxed))
            if found[-1].confidence >= 0.5:
                break
    yield 0, sorted(found, key=lambda match: -match.confidence)[:1]


def match_of(query: Query, plan: Plan, path: BestPath, relaxed: int | None = None) -> Match:
    """`relaxed` is the word, if any, that was allowed to be false."""
    # A phase lasts until the next step.
    times = query.index.times.round(6).tolist()
    times.append(times[-1])
    words, reason = [WordEvidence(word.word, word.arguments, None, ()) for word in query.reading.words], None
    for check, margins, score in zip(plan.checks, path.margins, path.scores, strict=True):
        if check.word is not None:
            stretches = _stretches(check, path.states[check.axis], margins)
            phases = tuple(Phase(name, times[steps[0]], times[steps[-1] + 1]) for name, steps, _ in stretches)
            weakest = min(stretches, key=lambda stretch: stretch.confidence)
            words[check.word] = replace(words[check.word], score=score, phases=phases, confidence=weakest.confidence)
            reason = _reason(query, check, path, weakest) if check.word == relaxed else reason
    confidence = min(word.confidence for word in words if word.confidence is not None)
    if path.fit is not None and (curve := plan.lexicon.calibration):
        confidence, words = curve.confidence(path.fit), [replace(word, confidence=None) for word in words]
        priors = (plan.lexicon.prior(word.entry) for word in query.reading.words)
        fits = [(word.score or 0) / (len(times) - 1) + prior for word, prior in zip(words, priors, strict=True)]
        worst = words[fits.index(min(fits))].word
        reason = None if confidence >= 0.5 else f'"{worst}" fails: of all the words, it is least like its examples'
    acting = [np.flatnonzero(states[path.states[plan.checks[check].axis]]) for check, states in plan.actions.items()]
    return Match(
        clip=query.index.clip.name,
        sentence=query.sentence,
        confidence=confidence,
        score=path.score,
        start=times[min(steps[0] for steps in acting)],
        end=times[max(steps[-1] for steps in acting) + 1],
        participants=tuple(
            Participant(referent.noun, referent.role, Track(partial(_track, query.index.clip, rows[rows >= 0])))
            for referent, rows in zip(query.reading.participants, path.samples, strict=True)
        ),
        words=tuple(words),
        reason=reason,
        reading=query.number,
        unchecked=query.reading.unchecked,
    )


def _stretches(check: Check, states: Integers, margins: Array) -> list[_Stretch]:
    """A phase's confidence is its mean truth. If any step of it is false, none counts as more than barely true."""
    phases, judged, truths, stretches = check.phases[states], check.judged[states], truth(margins), []
    for phase, name in enumerate(check.phase_names):
        if len(steps := np.flatnonzero(phases == phase)):
            values = truths[steps[judged[steps]]].astype(float)
            values = np.minimum(values, JUST_SHORT) if (values <= 0.5).any() else values
            stretches.append(_Stretch(name, steps, float(values.mean()) if len(values) else 1))
    return sorted(stretches, key=lambda stretch: stretch.steps[0])


def _reason(query: Query, check: Check, path: BestPath, stretch: _Stretch) -> str:
    assert check.word is not None
    demands = (check.demands[state] for state in path.states[check.axis, stretch.steps])
    conditions = [demand.condition if demand else LAPSE for demand in demands]
    samples = path.samples[list(check.arguments)][:, stretch.steps]
    return near_miss(query, check.word, stretch.steps, samples, conditions, stretch.name)


def _track(clip: Clip, rows: Array) -> TrackColumns:
    frames = np.searchsorted(clip.offsets, rows, side="right") - 1
    return track_columns(clip, frames, clip.boxes[rows], rows, clip.scores[rows])
