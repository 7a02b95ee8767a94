"""Converts learned models into `Meaning` and `Noun` objects, so that they are used just like written words."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from pysentrack.arrays import Floats
from pysentrack.errors import InputError
from pysentrack.lexicon import glosses
from pysentrack.lexicon.features import Feature, features_in, looked_up
from pysentrack.lexicon.learned_schema import LABEL, LAPSE_STEPS, Learned, LearnedState, Model
from pysentrack.lexicon.lexicon import Lexicon, Meaning, Odds, usual_interest
from pysentrack.predicates.automaton import (
    LAPSE,
    Automaton,
    Condition,
    NamedPattern,
    Pattern,
    Repeat,
    Requirement,
    Series,
    automaton_of,
    bridged,
    fully_connected,
)
from pysentrack.predicates.formula import FALSE, TRUE, Formula, apply, constant, present
from pysentrack.predicates.program import truth
from pysentrack.tracklets import Noun
from pysentrack.vocabulary import Entry

LEAST_CHANCE = 1e-4
"""The lowest probability in the paper's models, so that one unusual frame cannot make a sentence impossible."""
_LIKELY = 0.25
"""A noun includes each label that is at least this fraction as probable as its likeliest label."""
_HALF_SURE = 6.0
"""The classifier score that maps to a margin of 0.5."""
_FEATURES_IN_REASONS = 5
"""A failure's reason may name only this many features: those that best tell the word from the background."""
_OF_A_TAUGHT_VERB = 10
"""The interest of a verb learned on top of a kept lexicon. It is high so that `describe` prefers the new verb."""


def extended(base: Lexicon, learned: Learned) -> Lexicon:
    """Returns `base` with the learned words added, or with only the learned words if they were learned alone."""
    features = features_in(learned)
    if missing := learned.cuts.keys() - features.keys():
        raise InputError(
            f"{base.name} is damaged: it does not define the feature {min(missing)}; restore it or learn it again"
        )
    meaning_of = _graded_meaning if learned.method == "paper" else _sharp_meaning
    meanings = {
        model.listed.entry(glosses.gloss(model, learned, features)): meaning_of(model, learned, features)
        for model in learned.words
        if not model.corrects
    }
    for model in (model for model in learned.words if model.corrects):
        meanings |= _corrected(base, model, condition_of(model.states[0], learned, features))
    unlearned = tuple(listed.entry("not learned: no caption used it") for listed in learned.unlearned)
    return replace(base.without_words() if learned.alone else base, calibration=learned.calibration).with_words(
        meanings, unlearned
    )


def _corrected(base: Lexicon, model: Model, test: Condition) -> dict[Entry, Meaning]:
    """Returns one of the base's verbs, with a test added to each step of its action."""
    entry = next((entry for entry in base.meanings if entry.sense == model.listed.entry().sense), None)
    if entry is None or not isinstance(automaton := base.meaning(entry).pattern, Automaton):
        raise InputError(f'{base.name} corrects "{model.listed.word}", which is not one of its verbs; learn it again')
    states = tuple(
        state._replace(
            condition=replace(
                state.condition,
                formula=apply("min", state.condition.formula, test.formula),
                requirements=state.condition.requirements + test.requirements,
            )
        )
        if state.timing == "during" and state.condition != LAPSE
        else state
        for state in automaton.states
    )
    return {entry: replace(base.meaning(entry), pattern=replace(automaton, states=states))}


def noun_of(labels: Sequence[str], chances: Sequence[float], least: float = _LIKELY) -> Noun:
    pairs = zip(labels, chances, strict=True)
    return Noun(tuple((label, 1.0) for label, chance in pairs if chance >= least * max(chances)))


def verb_pattern(conditions: list[Condition], states: list[LearnedState]) -> Automaton:
    """Builds a learned verb's automaton, in which each state must hold for its minimum number of steps.

    Short gaps are allowed between states and within the action.
    """
    gap, phases = Repeat(LAPSE, 0, LAPSE_STEPS), list[NamedPattern]()
    for name, condition, state in zip(glosses.phase_names(states), conditions, states, strict=True):
        run: Pattern = Repeat(condition, state.steps, state.steps)
        if state.timing == "during":
            run = bridged(Repeat(condition, state.steps, None), state.lapse)
        is_last = len(phases) == len(states) - 1
        parts = (
            (gap, run)
            if state.timing == "after"
            else (run,)
            if is_last or states[len(phases) + 1].timing == "after"
            else (run, gap)
        )
        phases.append(NamedPattern(name, state.timing, Series(parts)))
    return automaton_of(Series(tuple(phases)))


def _sharp_meaning(model: Model, learned: Learned, features: dict[str, Feature]) -> Meaning | Noun:
    """Converts a model of the everyday method, in which each state is a condition that is true or false."""
    if model.listed.category == "noun":
        return noun_of(learned.labels, model.states[0].outputs[LABEL])
    conditions = [condition_of(state, learned, features) for state in model.states]
    category, arity = model.listed.category, model.listed.arity
    return Meaning(
        verb_pattern(conditions, model.states) if category == "verb" else conditions[0],
        interest=constant(
            usual_interest("verb", 2)
            if category == "adverb"
            else usual_interest(category, arity)
            if learned.alone or category != "verb"
            else _OF_A_TAUGHT_VERB
        ),
        takes=1 if model.goes_places and arity == 2 else None,
        sees_verb=category == "adverb",
    )


def condition_of(state: LearnedState, learned: Learned, features: dict[str, Feature]) -> Condition:
    """Builds a state's linear classifier as a condition.

    Each feature is also a separate requirement, so that a failure can name the feature that fits worst.
    """
    terms, requirements = [constant(state.bias)], []
    telling = glosses.informative_features(state, learned)[:_FEATURES_IN_REASONS]
    for name, weights in state.weights.items():
        terms.append(looked_up(features[name].formula, learned.cuts[name], weights))
        if name not in telling:
            continue
        usual = float(np.dot(weights, state.outputs[name]))
        phrase = glosses.phrase(features[name], name, state, learned)
        requirements.append(
            Requirement(
                f"that {phrase or 'they do as in its examples'}", _margin(apply("subtract", terms[-1], constant(usual)))
            )
        )
    evidence = reduce(partial(apply, "add"), terms)
    there = [present(argument) for argument in range(2) if evidence.uses >> argument & 1]
    if state.reach and "gap" in features:
        is_close = apply("if", apply("less", features["gap"].formula, constant(state.reach)), TRUE, FALSE)
        there.append(is_close)
        requirements.append(Requirement("that they are close", is_close))
    return Condition(reduce(partial(apply, "min"), there, _margin(evidence)), tuple(requirements), state.half_sure)


def confidence_of(evidence: Floats) -> Floats:
    """Converts `evidence`, the sum of a state's bias and weights in a step, to a confidence."""
    return truth(evidence / (np.abs(evidence) + _HALF_SURE))


def _margin(evidence: Formula) -> Formula:
    return apply("divide", evidence, apply("add", apply("abs", evidence), constant(_HALF_SURE)))


def _graded_meaning(model: Model, learned: Learned, features: dict[str, Feature]) -> Meaning | Noun:
    """Converts a model of the paper's method, in which each state gives a log probability."""
    if model.listed.category == "noun":
        chances = np.maximum(model.states[0].outputs[LABEL], LEAST_CHANCE).tolist()
        return Noun(tuple(zip(learned.labels, chances, strict=True)), others=LEAST_CHANCE, prior=math.log(len(chances)))

    def logs(chances: object) -> list[float]:
        return list(np.log(np.maximum(np.asarray(chances, float), LEAST_CHANCE)).tolist())

    def score(state: LearnedState) -> Condition:
        terms = (
            looked_up(features[name].formula, learned.cuts[name], logs(own)) for name, own in state.outputs.items()
        )
        return Condition(reduce(partial(apply, "add"), terms))

    prior = math.log(len(model.states) * math.prod(map(len, model.states[0].outputs.values())))
    return Meaning(
        fully_connected(list(map(score, model.states))),
        interest=constant(usual_interest(model.listed.category, model.listed.arity)),
        odds=Odds(np.array(logs(model.initial)), np.array(logs(model.transitions)), prior),
    )
