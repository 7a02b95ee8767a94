"""CAVIAR's lobby, with the identities hidden from the search and used only to score it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from pathlib import Path

import pysentrack as pst
from benchmarks.footage import DATA, rows

FPS, SIZE = 25, (384, 288)
BY_FRAME = {"moving": "A person walked with another person.", "interacting": "A person met another person."}
BY_EVENT = {"leaving object": "A person left the bag.", "running": "A person ran."}
GRACE = 25
"""Frames by which a hit may miss a labelled event. CAVIAR marks only the moment of leaving."""

Identities = dict[tuple[float, ...], str]
"""By frame and box."""
Clips = Sequence[tuple[pst.Clip, Identities]]


@dataclass(frozen=True)
class Episode:
    clip: str
    people: frozenset[str]
    frames: range

    def pair_frames(self) -> set[tuple[str, tuple[str, ...], int]]:
        return {(self.clip, pair, frame) for pair in combinations(sorted(self.people), 2) for frame in self.frames}

    def meets(self, other: "Episode") -> bool:
        overlaps = self.frames.start < other.frames.stop + GRACE and other.frames.start < self.frames.stop + GRACE
        return self.clip == other.clip and self.people <= other.people and overlaps


def labelled(situation: str) -> list[Episode]:
    return [
        Episode(
            row["clip"], frozenset(row["true_ids"].split()), range(int(row["first_frame"]), int(row["last_frame"]) + 1)
        )
        for row in rows(DATA / "caviar" / "events.csv")
        if row["situation"] == situation
    ]


@cache
def lobby() -> list[tuple[pst.Clip, Identities]]:
    paths = sorted(path for path in (DATA / "caviar").glob("*.csv") if path.stem != "events")
    return [
        (
            replace(pst.load(path, fps=FPS, size=SIZE), name=path.stem),
            {
                (int(row["frame"]), *(float(row[edge]) for edge in ("x1", "y1", "x2", "y2"))): row["true_id"]
                for row in rows(path)
            },
        )
        for path in paths
    ]


def found(sentence: str, clips: Clips, lexicon: Path | None = None) -> Iterator[Episode]:
    """Each participant is whoever most of its boxes belong to."""
    for clip, identities in clips:
        for match in pst.search(clip, sentence, lexicon=lexicon):
            frames = range(round(match.start * FPS), round(match.end * FPS))
            votes = (
                Counter(
                    identities.get((one.frame, *one.box), "ghost")
                    for one in participant.track
                    if one.frame in frames and one.score
                )
                for participant in match.participants
            )
            people = [own.most_common(1)[0][0] if own else "ghost" for own in votes]
            # A person paired with a second track of itself is a mistake, and must count as one.
            yield Episode(
                clip.name,
                frozenset(name + "'" * people[:index].count(name) for index, name in enumerate(people)),
                frames,
            )


def frame_scores(situation: str, clips: Clips, lexicon: Path | None = None) -> tuple[float, float, float]:
    """Precision, recall and F1 over pairs of people in frames."""
    return pair_scores(situation, list(found(BY_FRAME[situation], clips, lexicon)))


def pair_scores(situation: str, guesses: Sequence[Episode]) -> tuple[float, float, float]:
    truth, guess = (
        set().union(*(episode.pair_frames() for episode in episodes)) for episodes in (labelled(situation), guesses)
    )
    right = len(truth & guess)
    return right / max(len(guess), 1), right / len(truth), 2 * right / (len(truth) + len(guess))


def event_scores(situation: str) -> tuple[int, int, int]:
    """Events found, events labelled and false alarms."""
    truth, guesses = labelled(situation), list(found(BY_EVENT[situation], lobby()))
    hits = sum(any(guess.meets(event) for guess in guesses) for event in truth)
    return hits, len(truth), sum(not any(map(guess.meets, truth)) for guess in guesses)


def main() -> None:
    for situation, sentence in BY_FRAME.items():
        print(sentence, "Precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*frame_scores(situation, lobby())))
    for situation, sentence in BY_EVENT.items():
        print(sentence, "Found {} of {}, with {} false alarms".format(*event_scores(situation)))


if __name__ == "__main__":
    main()
