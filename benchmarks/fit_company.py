"""Fits the weights of "walked with" to the labels of UCY and CAVIAR, and scores the word on unseen clips.

The weights are those of a logistic regression. Step functions, as other fitted verbs have, did not carry over from the
street to CAVIAR's lobby.
"""

import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import pysentrack as pst
from benchmarks import caviar
from benchmarks.dense_crowd import dense_crowd
from benchmarks.labelled_events import labelled_set, scores_of, verdicts
from benchmarks.timing import table
from pysentrack.learning.timed.steps import Candidates, TimedExample, step_table
from pysentrack.lexicon.expressions import Box
from pysentrack.lexicon.sources import built_in_definitions
from pysentrack.lexicon.storage import Recipe
from pysentrack.lexicon.syntax import LexiconText
from pysentrack.tracklets import Noun

SENTENCE = "A person walked with another person"
MEASURES = ("usual_spacing", "usual_head_start", "usual_pace_difference", "crowd_around")
CONSTANTS = (*(f"weight_of_{name}" for name in MEASURES), "limit_of_company")
REACH = 1.5
"""The greatest gap between two boxes, in their sizes, that "walked with" allows."""
COST_OF_A_MISS = 2
"""A missed step counts this many times as much as a false one, since a hit needs a whole second of steps."""
CROWDS_OF_A_STREET = 2
OUTPUT = Path(__file__).parents[1] / "grammars" / "everyday" / "walking.lexicon"

Footage = tuple[list[pst.Clip], list[TimedExample]]
"""Clips with their true ids, and the pairs that are together in them."""


def person() -> Noun:
    meanings = pst.load_lexicon().meanings
    return next(meanings[entry] for entry in meanings if entry.word == "person")


def lobby(half: int) -> Footage:
    clips = {}
    for clip, identities in caviar.lobby()[half::2]:
        rows = zip(np.repeat(clip.frames, np.diff(clip.offsets)).tolist(), clip.boxes.tolist(), strict=True)
        clips[clip.name] = replace(clip, ids=np.array([int(identities[frame, *box]) for frame, box in rows]))
    return list(clips.values()), [
        TimedExample(clips[one.clip], one.frames.start / caviar.FPS, one.frames.stop / caviar.FPS, (frozenset(pair),))
        for one in caviar.labelled("moving")
        if one.clip in clips
        for pair in combinations(map(int, one.people), 2)
    ]


def halves() -> list[dict[str, Footage]]:
    """Each half has one of UCY's streets, the dense crowds that are made of it, and every other clip of CAVIAR."""
    ucy, found = labelled_set("ucy"), []
    for half, street in enumerate(ucy.clips):
        pairs = [pair for pair in ucy.events["group"] if pair.clip is street]
        crowds = [dense_crowd(street, pairs, seed) for seed in range(CROWDS_OF_A_STREET)]
        crowd = [clip for clip, _ in crowds], [pair for _, own in crowds for pair in own]
        found.append({"UCY": ([street], pairs), "simulated dense crowd": crowd, "CAVIAR": lobby(half)})
    return found


def steps_of(footage: Footage) -> tuple[np.ndarray, np.ndarray]:
    """The measures at each step at which two people go abreast, as (steps, measures), and whether they are together."""
    (clips, pairs), functions = footage, built_in_definitions("everyday").functions
    formulas = {name: functions[name](Box(0), Box(1)) for name in MEASURES}
    candidates = Candidates((person(), person()), REACH, functions["go_abreast"](Box(0), Box(1)).formula)
    examples = [pair._replace(ids=2 * pair.ids) for pair in pairs]
    steps = step_table(clips, examples, candidates, formulas, pst.load_lexicon(), np.random.default_rng(0))
    return steps.values.T, steps.is_inside


def fitted_text(parts: list[tuple[np.ndarray, np.ndarray]]) -> str:
    """The lexicon file with its constants fitted. A part counts by the square root of its number of steps."""
    values, is_true = map(np.concatenate, zip(*parts, strict=True))
    weights = np.concatenate([np.where(own, COST_OF_A_MISS, 1) / np.sqrt(len(own)) for _, own in parts])
    signed = np.column_stack([values, -np.ones(len(values))]) * np.where(is_true, 1, -1)[:, None]
    bounds = [(0, None)] * len(CONSTANTS)
    best = minimize(lambda own: weights @ np.logaddexp(0, signed @ own), np.ones(len(CONSTANTS)), bounds=bounds)
    text = OUTPUT.read_text()
    for name, value in zip(CONSTANTS, best.x, strict=True):
        text = re.sub(f"(?m)^constant {name} = .*", f"constant {name} = {value:.2f}", text)
    return text


def lexicon_of(text: str) -> pst.Lexicon:
    definitions = built_in_definitions("everyday").after(LexiconText(OUTPUT.name, text))
    return definitions.lexicon("everyday", Recipe("everyday"))


def report(data: list[dict[str, Footage]], lexicons: list[pst.Lexicon]) -> None:
    """Searches each half with its own lexicon."""
    results = []
    for name in ("UCY", "simulated dense crowd"):
        matches, events = [], []
        for (clips, pairs), lexicon in zip((half[name] for half in data), lexicons, strict=True):
            matches += pst.search(clips, SENTENCE, lexicon=lexicon, min_confidence=0.1, threads=1)
            events += pairs
        results.append([name, *(f"{value:.2f}" for value in scores_of(verdicts(matches, events), len(events))[:4])])
    found = [one for half in (0, 1) for one in caviar.found(SENTENCE, caviar.lobby()[half::2], lexicons[half])]
    results.append(["CAVIAR, by frame", "", *(f"{value:.2f}" for value in caviar.pair_scores("moving", found))])
    table([SENTENCE, "AP", "precision", "recall", "F1"], results)


def fit_and_report(*, write: bool) -> None:
    data = halves()
    first, second = (list(map(steps_of, half.values())) for half in data)
    if write:
        OUTPUT.write_text(fitted_text(first + second))
    report(data, [lexicon_of(fitted_text(second)), lexicon_of(fitted_text(first))])
