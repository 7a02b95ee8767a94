"""Scores the built-in words on sets of labelled events from cameras other than MEVA's.

Nothing was fitted to CityFlow. The words of JAAD and UCY were fitted to them, so their figures here are in-sample, and
fit_street_words.py gives the cross-validated ones.
"""

import logging

import pysentrack as pst
from benchmarks.footage import DATA, rows
from benchmarks.labelled_events import labelled_set, scores_of, true_id, verdicts
from benchmarks.timing import table

CAMERAS = {"cityflow": None, "jaad": "moving", "ucy": None}


def main() -> None:
    logging.disable(logging.WARNING)
    results = []
    for name, camera in CAMERAS.items():
        labelled = labelled_set(name)
        clips = [clip.with_camera(camera) for clip in labelled.clips]
        unlabelled = {(event.clip.name, one) for event in labelled.events["unlabelled"] for one in event.ids[0]}
        for row in rows(DATA / name / "sentences.csv"):
            events, matches = labelled.events[row["label"]], pst.search(clips, row["sentence"], min_confidence=0.1)
            matches = [
                match
                for match in matches
                if not any((match.clip, true_id(match, one)) in unlabelled for one in match.participants)
            ]
            scores = scores_of(verdicts(matches, events), len(events))
            results.append([name, row["sentence"], len(events), *(f"{value:.2f}" for value in scores[:4])])
    table(["set", "sentence", "events", "AP", "precision", "recall", "F1"], results)


if __name__ == "__main__":
    main()
