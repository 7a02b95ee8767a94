"""Describes a learned word in English, from the features that most distinguish it from the background."""

from collections.abc import Mapping, Sequence

import numpy as np

from pysentrack.lexicon.features import Feature
from pysentrack.lexicon.learned_schema import LABEL, Learned, LearnedState, Model
from pysentrack.predicates.automaton import MARKS

_MOST_PHRASES = 3
_STATIC = {
    *("gap", "distance", "side", "level", "bulk", "stature", "usual_side", "foot_height", "foot_level"),
    *("usual_foot_level", "footing", "usual_footing"),
}
"""The features of a pair that describe size and position but not motion. Stored lexicons may have the last two."""
_OF_A_STANDING_FACT = 0.2
"""The weight of a static feature (size or position) relative to a motion feature, when choosing what to mention."""
_LEAST_DIVERGENCE = 0.2
"""A feature is mentioned only if its KL divergence from the background exceeds this many nats."""


def gloss(model: Model, learned: Learned, features: Mapping[str, Feature]) -> str:
    if model.listed.category == "noun":
        ranked = sorted(zip(model.states[0].outputs[LABEL], learned.labels, strict=True), reverse=True)
        return "what the detector calls " + " or ".join(
            f'"{label}"' for chance, label in ranked if chance >= ranked[0][0] / 4
        )
    told = [_of_state(state, learned, features) for state in model.states]
    if len(told) > 1:
        told = [f"{name}: {text}" for name, text in zip(names_of_states(model, learned), told, strict=True)]
    return named("\n".join(told))


def named(text: str) -> str:
    return text.replace(MARKS[0], "the first").replace(MARKS[1], "X")


def names_of_states(model: Model, learned: Learned) -> list[str]:
    numbered = [f"state {number}" for number in range(1, len(model.states) + 1)]
    return numbered if learned.method == "paper" else phase_names(model.states)


def phase_names(states: Sequence[LearnedState]) -> list[str]:
    """Names each state by its timing, and numbers any that repeat: "before", "during 1", "during 2", "after"."""
    timings = [state.timing for state in states]
    return [
        f"{timing} {timings[: index + 1].count(timing)}" if timings.count(timing) > 1 else timing
        for index, timing in enumerate(timings)
    ]


def phrase(feature: Feature, name: str, state: LearnedState, learned: Learned) -> str | None:
    """Returns the phrase whose bins gained most probability over the background, or None if none clearly did."""
    cuts, gains, phrases = (
        learned.cuts[name],
        np.subtract(state.outputs[name], learned.background[name]),
        feature.phrases,
    )
    if learned.words[0].own_scores:
        # Timed examples put the bin edges anywhere, so only the phrases for the lowest and highest values apply.
        phrases = phrases[0], phrases[-1]
    if len(phrases) != len(gains):
        # A signed feature has a bin edge at 0, and the bin on each side of it counts as neutral.
        borders = [cuts.index(0), cuts.index(0) + 2] if len(phrases) == 3 and 0 in cuts else [max(len(gains) // 3, 1)]
        gains = np.array([group.sum() for group in np.split(gains, borders)])
    *_, second, best = np.argsort(gains, kind="stable")
    return None if gains[second] > gains[best] / 3 else phrases[min(best, len(phrases) - 1)]


def divergence(chances: Sequence[float], others: Sequence[float]) -> float:
    """Returns the Kullback-Leibler divergence in nats."""
    first, second = (np.maximum(one, 1e-6) for one in (chances, others))
    return float(first @ np.log(first / second))


def informative_features(state: LearnedState, learned: Learned) -> list[str]:
    """Returns a state's feature names, starting with those that best distinguish it from the background."""
    return sorted(
        state.outputs, key=lambda name: -_worth(state, name, learned) * (_OF_A_STANDING_FACT if name in _STATIC else 1)
    )


def _worth(state: LearnedState, name: str, learned: Learned) -> float:
    if name not in state.weights:
        return divergence(state.outputs[name], learned.background[name])
    return float(np.subtract(state.outputs[name], learned.background[name]) @ state.weights[name])


def _of_state(state: LearnedState, learned: Learned, features: Mapping[str, Feature]) -> str:
    phrases = (
        phrase(features[name], name, state, learned)
        for name in informative_features(state, learned)
        if divergence(state.outputs[name], learned.background[name]) > _LEAST_DIVERGENCE
    )
    return ", ".join(list(dict.fromkeys(filter(None, phrases)))[:_MOST_PHRASES]) or "anything"
