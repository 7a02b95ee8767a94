"""Fits the verbs of grammars/everyday/walking.lexicon to people's labels, and scores them on unseen clips.

"Stood" and "started walking" are fitted to JAAD, for a travelling camera. "Walked with" is in fit_company.py.
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

import pysentrack as pst
from benchmarks import fit_company
from benchmarks.fit_words import with_verbs
from benchmarks.labelled_events import LabelledSet, labelled_set, scores_of, true_id, verdicts
from benchmarks.simulated_pedestrians import pedestrians
from benchmarks.timing import table
from pysentrack.learning.timed.steps import Candidates
from pysentrack.learning.timed.verb import FittedVerb, fit_verb
from pysentrack.lexicon.expressions import Box
from pysentrack.lexicon.fitted import FittedVerbs
from pysentrack.lexicon.learned_schema import Listed
from pysentrack.lexicon.sources import built_in_definitions
from pysentrack.lexicon.storage import compact_json
from pysentrack.predicates.formula import apply, load

VERBS = {"stood": ("standing", "may_be_standing"), "started walking": ("go", "shows_gait_on_foot")}
"""For each verb: JAAD's label, and the lexicon's condition for its candidates."""
FEATURES = (
    *("crossing", "crossing_least", "crossing_before", "crossing_after", "crossing_later", "crossing_gain"),
    *("inward_after", "inward_gain", "nearing", "course_speed", "speed_before_1s", "speed_after_1s"),
    *("gait_now", "gait_before", "gait_after", "gait_gain", "stance", "stance_before", "stance_gain", "stance_range"),
)
"""None of these reads a tracklet's age, or how near its box is to the picture's edge."""
SIMULATED_CLIPS = 24
CREDIT = "Fitted to the labels of JAAD (York University, MIT), with simulation."
OUTPUT = Path(__file__).parents[1] / "grammars" / "everyday" / "fitted_street.json"


def dash_camera(noisy_share: float) -> LabelledSet:
    """JAAD, with a column `labelled` that is -1 for the bystanders whose actions nobody labelled, and otherwise 1."""
    jaad, clips = labelled_set("jaad", noisy_share), {}
    for clip in jaad.clips:
        bystanders = [one for event in jaad.events["unlabelled"] if event.clip is clip for one in event.ids[0]]
        labelled = np.where(np.isin(clip.ids, bystanders), -1.0, 1.0)
        clips[clip] = replace(clip.with_camera("moving"), columns={"labelled": labelled})
    events = {label: [one._replace(clip=clips[one.clip]) for one in own] for label, own in jaad.events.items()}
    return LabelledSet(list(clips.values()), jaad.scenes, events)


def fitted(word: str, jaad: LabelledSet) -> FittedVerb:
    (label, condition), lexicon = VERBS[word], pst.load_lexicon()
    clips, scenes, examples = list(jaad.clips), list(jaad.scenes), list(jaad.events[label])
    for clip, events in map(pedestrians, range(SIMULATED_CLIPS)):
        clips.append(replace(clip, columns={"labelled": np.ones(len(clip.ids))}))
        scenes.append("simulated")
        examples += [event._replace(clip=clips[-1]) for event in events[label]]
    formula = apply("min", built_in_definitions("everyday").functions[condition](Box(0)).formula, load("labelled", 0))
    candidates = Candidates((fit_company.person(),), condition=formula, features=FEATURES)
    return fit_verb(Listed(word, "verb", 1), examples, clips, candidates, lexicon, groups=scenes)


def held_out_scores(jaad: LabelledSet, verbs: dict[str, FittedVerb]) -> dict[str, tuple[float, ...]]:
    """Searches each block of clips with the verbs that were fitted without it. Hits on bystanders are left out."""
    bystanders = {(event.clip.name, one) for event in jaad.events["unlabelled"] for one in event.ids[0]}
    matches = {word: [] for word in verbs}
    for scene in dict.fromkeys(jaad.scenes):
        lexicon = with_verbs({word: verb.without_group[scene] for word, verb in verbs.items()})
        clips = [clip for clip, own in zip(jaad.clips, jaad.scenes, strict=True) if own == scene]
        for word, own in matches.items():
            found = pst.search(clips, f"A person {word}", lexicon=lexicon, min_confidence=0.1, threads=1)
            own += [match for match in found if (match.clip, true_id(match, *match.participants)) not in bystanders]
    events = {word: jaad.events[VERBS[word][0]] for word in verbs}
    return {word: scores_of(verdicts(matches[word], events[word]), len(events[word])) for word in verbs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--write", action="store_true", help=f"replace {OUTPUT.name} and the constants in walking.lexicon"
    )
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    training = dash_camera(0.5)
    verbs = {word: fitted(word, training) for word in VERBS}
    if options.write:
        stored = [msgspec.structs.replace(verb.learned, features=[]) for verb in verbs.values()]
        OUTPUT.write_text(compact_json(FittedVerbs(1, CREDIT, stored)))
    results = [
        [f"A person {word}", title, *(f"{value:.2f}" for value in scores)]
        for title, noisy_share in (("people's own", 0), ("with simulated noise", 1))
        for word, scores in held_out_scores(dash_camera(noisy_share), verbs).items()
    ]
    table(["sentence", "boxes", "AP", "precision", "recall", "F1", "overlap"], results)
    fit_company.fit_and_report(write=options.write)


if __name__ == "__main__":
    main()
