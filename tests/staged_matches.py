"""A small scene and matches made from its script, so that drawing and printing are tested by themselves."""

from dataclasses import replace

from pysentrack.match import Match, Participant, Phase, Sighting, WordEvidence
from pysentrack.simulation import Footage, Script


def errand(fps=10, size=(800, 450)):
    """A person walks to a backpack, picks it up and carries it off. A chair looks on."""
    script = Script(width=8)
    script.add("chair", 7, colour="brown")
    script.add("person", 1, colour="yellow").carry(script.add("backpack", 2.5, colour="black"), to=4)
    return Footage(script.scene(rest=0.5), fps, size)


def true_track(footage, name, every=1):
    boxes, times = footage.boxes[name].tolist(), footage.times.tolist()
    return tuple(
        Sighting(frame, times[frame], tuple(boxes[frame]), name, 0.9) for frame in range(0, len(times), every)
    )


def picked_up(footage, every=1, **changes):
    (event,) = (event for event in footage.scene.events if event.verb == "picked up")
    middle = (event.start + event.end) / 2
    phases = (Phase("at rest", event.start, middle), Phase("lifted", middle, event.end))
    match = Match(
        clip="errand",
        sentence="The person picked up the backpack.",
        confidence=0.934,
        score=-12.5,
        start=event.start,
        end=event.end,
        participants=(
            Participant("person", "agent", true_track(footage, "person", every)),
            Participant("backpack", "patient", true_track(footage, "backpack", every)),
        ),
        words=(
            WordEvidence("person", (0,), -1.0, (), 0.99),
            WordEvidence("picked up", (0, 1), -2.0, phases, 0.95),
            WordEvidence("backpack", (1,), -1.0, (), 0.98),
        ),
    )
    return replace(match, **changes)


def impossible():
    return Match(
        clip="errand",
        sentence="The zebra ran.",
        confidence=0,
        score=None,
        start=None,
        end=None,
        participants=(Participant("zebra", "agent", ()),),
        words=(WordEvidence("zebra", (0,), None, (), 0), WordEvidence("ran", (0,), None, ())),
        reason="no zebra was detected",
    )
