"""What a learned word means, in plain terms."""

from collections.abc import Mapping, Sequence

import numpy as np

from pysentrack.lexicon.automaton import MARKS
from pysentrack.lexicon.features import Feature
from pysentrack.lexicon.models import LABEL, Learned, Model, State

_MOST_PHRASES = 3
_TELLING = 0.2
"""The nats by which a feature must differ from the background to be worth a mention."""


def gloss(model: Model, learned: Learned, features: Mapping[str, Feature]) -> str:
    if model.listed.category == "noun":
        ranked = sorted(zip(model.states[0].outputs[LABEL], learned.labels, strict=True), reverse=True)
        return "what the detector calls " + " or ".join(
            f'"{label}"' for chance, label in ranked if chance >= ranked[0][0] / 4
        )
    told = [_of_state(state, learned, features) for state in model.states]
    if len(told) > 1:
        names = phase_names(model.states) if learned.method == "everyday" else state_names(len(told))
        told = [f"{name}: {text}" for name, text in zip(names, told, strict=True)]
    return named("; ".join(told))


def named(text: str) -> str:
    return text.replace(MARKS[0], "the first").replace(MARKS[1], "X")


def state_names(count: int) -> list[str]:
    return [f"state {number}" for number in range(1, count + 1)]


def phase_names(states: Sequence[State]) -> list[str]:
    """ "before", "during" and "after", numbered where there are two of a kind."""
    timings = [state.timing for state in states]
    return [
        f"{timing} {timings[: index + 1].count(timing)}" if timings.count(timing) > 1 else timing
        for index, timing in enumerate(timings)
    ]


def phrase(feature: Feature, cuts: Sequence[float], chances: Sequence[float], background: Sequence[float]) -> str:
    """The one of a feature's phrases that its bins have most gained on the background."""
    gains, phrases = np.subtract(chances, background), feature.phrases
    if len(phrases) == len(gains):
        return phrases[gains.argmax()]
    # A feature with a sign has a cut at 0, with a neutral bin to either side.
    borders = [cuts.index(0), cuts.index(0) + 2] if len(phrases) == 3 and 0 in cuts else [max(len(gains) // 3, 1)]
    groups = np.split(gains, borders)
    return phrases[min(int(np.argmax([group.sum() for group in groups])), len(phrases) - 1)]


def divergence(chances: Sequence[float], others: Sequence[float]) -> float:
    """Kullback and Leibler's, in nats."""
    first, second = (np.maximum(one, 1e-6) for one in (chances, others))
    return float(first @ np.log(first / second))


def telling_features(state: State, learned: Learned) -> list[str]:
    """Those in which the state differs most from the background first."""
    return sorted(state.outputs, key=lambda name: -divergence(state.outputs[name], learned.background[name]))


def _of_state(state: State, learned: Learned, features: Mapping[str, Feature]) -> str:
    phrases = (
        phrase(features[name], learned.cuts[name], state.outputs[name], learned.background[name])
        for name in telling_features(state, learned)
        if divergence(state.outputs[name], learned.background[name]) > _TELLING
    )
    return ", ".join(list(dict.fromkeys(phrases))[:_MOST_PHRASES]) or "anything"
