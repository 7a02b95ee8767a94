"""Scores three written words against people's labels.

The limits of "talked to" were chosen on every eighth MEVA clip from the first, so it is scored on every eighth from the
fifth. "Walked" uses the fitted odds of "stood", so its figures on JAAD are in-sample.
"""

import logging
from collections.abc import Sequence

import pysentrack as pst
from benchmarks.labelled_events import labelled_set, scores_of, true_id, verdicts
from benchmarks.timing import table
from pysentrack.learning.timed.steps import TimedExample


def shares_covered(matches: Sequence[pst.Match], events: Sequence[TimedExample]) -> list[float]:
    """For each event, the share of its time that matches of its own participant cover."""
    spans = [((match.clip, true_id(match, match.participants[0])), match.start, match.end) for match in matches]
    return [
        sum(
            max(min(end, event.end) - max(start, event.start), 0)
            for (clip, who), start, end in spans
            if clip == event.clip.name and who in event.ids[0]
        )
        / max(event.end - event.start, 0.1)
        for event in events
    ]


def main() -> None:
    logging.disable(logging.WARNING)
    meva, jaad = labelled_set("meva"), labelled_set("jaad")
    clips = meva.clips[4::8]
    talks, turns = (
        [event for label in labels for event in meva.events[label] if event.clip in clips]
        for labels in (["person_talks_to_person"], ["vehicle_turns_left", "vehicle_turns_right"])
    )
    matches = pst.search(clips, "A person talked to another person", min_confidence=0.1)
    scores = scores_of(verdicts(matches, talks), len(talks))
    table(["events", "AP", "precision", "recall", "F1"], [[len(talks), *(f"{value:.2f}" for value in scores[:4])]])

    straight = pst.search(clips, "A vehicle went straight")
    walked = pst.search([clip.with_camera("moving") for clip in jaad.clips], "A person walked")
    results = []
    for word, label, found, events in (
        ("went straight", "turns", straight, turns),
        ("walked", "walking", walked, jaad.events["walking"]),
        ("walked", "standing", walked, jaad.events["standing"]),
    ):
        results.append([word, label, len(events), f"{sum(shares_covered(found, events)) / len(events):.2f}"])
    table(["word", "label", "events", "mean share of an event covered"], results)


if __name__ == "__main__":
    main()
