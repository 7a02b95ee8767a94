"""Fits the built-in verbs of grammars/everyday/fitted.lexicon to MEVA's labels, and scores them on unseen scenes."""

import argparse
import logging
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

import pysentrack as pst
from benchmarks.footage import DATA, rows
from benchmarks.labelled_events import LabelledSet, backwards, labelled_set, mirrored, scores_of, verdicts
from benchmarks.simulated_handling import HANDLINGS, simulated_handling
from benchmarks.simulated_traffic import simulated
from benchmarks.timing import table
from pysentrack.learning.timed.steps import Candidates, TimedExample
from pysentrack.learning.timed.verb import FittedVerb, fit_verb
from pysentrack.lexicon.expressions import Box
from pysentrack.lexicon.fitted import FittedVerbs, built_in_verbs
from pysentrack.lexicon.learned_schema import Learned, Listed
from pysentrack.lexicon.sources import built_in_definitions
from pysentrack.lexicon.storage import Recipe, compact_json


class Verb(NamedTuple):
    label: str
    """MEVA's name for it."""
    condition: str
    """The lexicon's condition for its candidates."""
    nouns: tuple[str, ...]
    opposite: str = ""
    """Another verb, whose examples become this one's when they are reflected."""
    reflect: Callable = backwards


DRIVING, BOARDING, HANDLING, POSTURE = ("vehicle",), ("person", "vehicle"), ("person", "object"), ("person",)
VERBS = {
    "started moving": Verb("vehicle_starts", "can_start", DRIVING),
    "stopped": Verb("vehicle_stops", "can_stop", DRIVING),
    "turned left": Verb("vehicle_turns_left", "can_turn", DRIVING, "turned right", mirrored),
    "turned right": Verb("vehicle_turns_right", "can_turn", DRIVING, "turned left", mirrored),
    "turned around": Verb("vehicle_makes_u_turn", "can_turn_around", DRIVING),
    "reversed": Verb("vehicle_reverses", "can_drive", DRIVING),
    "got into": Verb("person_enters_vehicle", "can_get_in", BOARDING),
    "got out of": Verb("person_exits_vehicle", "can_get_out", BOARDING),
    "picked up": Verb("person_picks_up_object", "can_pick_up", HANDLING, "put down"),
    "put down": Verb("person_puts_down_object", "can_put_down", HANDLING, "picked up"),
    "carried": Verb("person_carries_heavy_object", "can_carry", HANDLING),
    "sat down": Verb("person_sits_down", "can_sit", POSTURE, "stood up"),
    "stood up": Verb("person_stands_up", "can_stand", POSTURE, "sat down"),
}
CREDIT = (
    "Fitted to the labels of MEVA (Kitware Inc. and IARPA, CC BY 4.0), with JAAD (York University, MIT) and simulation."
)
MANOEUVRES = ("started moving", "stopped", "turned left", "turned right", "turned around", "reversed")
TRAFFIC = (*MANOEUVRES, "steady", "kept to the road")
UNUSED = {
    *product(["turned around"], MANOEUVRES[2:5]),
    *product(["reversed"], MANOEUVRES[:2]),
    ("taken along", "carried"),
}
"""Pairs of a simulated manoeuvre and a verb that is not fitted to it. A U-turn includes a turn, and reversing includes
a stop and a start. MEVA has so few U-turns that simulated ones would outweigh them and lower the threshold."""
CLIPS_OF_A_VERB = 12
UNEVENTFUL_CLIPS = {"steady": 250, "kept to the road": 120, "idle": 40, "held": 20, "taken along": 40}
WRITTEN = {
    "vehicle_drops_off_person": "A vehicle dropped off a person",
    "vehicle_picks_up_person": "A vehicle picked up a person",
    "person_transfers_object": "A person gave an object to another person",
}
"""Further labels of MEVA's, which are scored apart from the mean."""
SIMULATED = "no scene of MEVA's"
OUTPUT = Path(__file__).parents[1] / "grammars" / "everyday" / "fitted.json"


def training_set(word: str, meva: LabelledSet) -> tuple[list[TimedExample], list[pst.Clip], list[str]]:
    """A verb's examples, the clips to fit it on, and each clip's scene."""
    verb, clips, scenes = VERBS[word], [*meva.clips], [*meva.scenes]
    examples = [*meva.events[verb.label]]
    for clip, scene in zip(meva.clips, meva.scenes, strict=True) if verb.opposite else ():
        if events := [event for event in meva.events[VERBS[verb.opposite].label] if event.clip is clip]:
            twin, reflected = verb.reflect(clip, events)
            examples, clips, scenes = [*examples, *reflected], [*clips, twin], [*scenes, scene]
    simulate, kinds = (simulated_handling, HANDLINGS) if verb.nouns == HANDLING else (simulated, TRAFFIC)
    for kind in (kind for kind in kinds if (kind, word) not in UNUSED):
        for seed in range(UNEVENTFUL_CLIPS.get(kind, CLIPS_OF_A_VERB)):
            clip, events = simulate(kind, seed)
            examples, clips, scenes = examples + events * (kind == word), [*clips, clip], [*scenes, SIMULATED]
    roles = len(verb.nouns)
    return [event._replace(ids=event.ids[:roles]) for event in examples if len(event.ids) >= roles], clips, scenes


def candidates_of(word: str) -> Candidates:
    verb, meanings = VERBS[word], pst.load_lexicon().meanings
    nouns = {entry.word: meanings[entry] for entry in meanings if entry.category == "noun"}
    formula = built_in_definitions("everyday").functions[verb.condition](*map(Box, range(len(verb.nouns)))).formula
    return Candidates(tuple(nouns[noun] for noun in verb.nouns), 0.2, formula)


def fitted(word: str, meva: LabelledSet, jaad: list[pst.Clip]) -> FittedVerb:
    (examples, clips, scenes), listed = training_set(word, meva), Listed(word, "verb", len(VERBS[word].nouns))
    clips, scenes = clips + jaad, scenes + [SIMULATED] * len(jaad)
    return fit_verb(listed, examples, clips, candidates_of(word), pst.load_lexicon(), groups=scenes)


def with_verbs(verbs: dict[str, Learned]) -> pst.Lexicon:
    """The everyday lexicon with some of its fitted verbs replaced."""
    every = {learned.words[0].listed.word: learned for learned in built_in_verbs()} | verbs
    return built_in_definitions("everyday", list(every.values())).lexicon("everyday", Recipe("everyday"))


def report(meva: LabelledSet, verbs: dict[str, FittedVerb], sentences: dict[str, str]) -> None:
    """Searches each scene with the verbs that were fitted without it."""
    matches = defaultdict(list)
    for scene in dict.fromkeys(meva.scenes):
        lexicon = with_verbs({word: verb.without_group[scene] for word, verb in verbs.items()})
        for clip in (clip for clip, own in zip(meva.clips, meva.scenes, strict=True) if own == scene):
            for label, sentence in (sentences | WRITTEN).items():
                matches[label] += pst.search(clip, sentence, lexicon=lexicon, min_confidence=0.1, threads=1)
    judged = {label: verdicts(matches[label], meva.events[label]) for label in sentences}
    scores = {sentences[label]: scores_of(own, len(meva.events[label])) for label, own in judged.items()}
    scores["Mean"] = np.mean(list(scores.values()), axis=0)
    for label, sentence in WRITTEN.items():
        scores[sentence] = scores_of(verdicts(matches[label], meva.events[label]), len(meva.events[label]))
    header = ["sentence", "AP", "precision", "recall", "F1", "overlap"]
    table(header, [[sentence, *(f"{value:.2f}" for value in own)] for sentence, own in scores.items()])
    hits = np.array(
        [(sure, overlap is not None) for word in verbs for sure, overlap in judged.get(VERBS[word].label, ())]
    )
    tenths = (hits[:, 0] * 10).astype(int)
    shares = [f"{hits[tenths == tenth, 1].mean():.2f} of {(tenths == tenth).sum()}" for tenth in np.unique(tenths)]
    table(["confidence from", *np.unique(tenths) / 10], [["share of the fitted verbs' hits that is right", *shares]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help=f"replace {OUTPUT.name}")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    training, jaad = labelled_set("meva", 0.5), labelled_set("jaad", 0.5).clips
    verbs = {word: fitted(word, training, jaad) for word in VERBS}
    if options.write:
        stored = [msgspec.structs.replace(verb.learned, features=[]) for verb in verbs.values()]
        OUTPUT.write_text(compact_json(FittedVerbs(1, CREDIT, stored)))
    sentences = {row["label"]: row["sentence"] for row in rows(DATA / "meva" / "sentences.csv")}
    for title, noisy_share in (("People's own boxes", 0), ("With a detector's simulated noise", 1)):
        print(title, end="\n\n")
        report(labelled_set("meva", noisy_share), verbs, sentences)


if __name__ == "__main__":
    main()
