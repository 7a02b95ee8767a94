"""CAVIAR's lobby, with the identities hidden from the search and used only to score it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import pysentrack as pst
from benchmarks.footage import DATA, rows

FPS, SIZE = 25, (384, 288)
BY_FRAME = {"moving": "A person walked with another person.", "interacting": "A person met another person."}
BY_EVENT = {"leaving object": "A person left the bag.", "running": "A person ran."}
GRACE = 25
"""Frames by which a hit may miss a labelled event. CAVIAR marks only the moment of leaving."""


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
        Episode(row["clip"], frozenset(row["true_ids"].split()), range(int(row["first_frame"]), int(row["last_frame"]) + 1))
        for row in rows(DATA / "caviar" / "events.csv")
        if row["situation"] == situation
    ]


def found(sentence: str, lexicon: str | None = None) -> Iterator[Episode]:
    for path in sorted((DATA / "caviar").glob("*.csv")):
        if path.stem == "events":
            continue
        matches = pst.search(pst.load(path, fps=FPS, size=SIZE), sentence, lexicon=lexicon)
        identities = {
            (int(row["frame"]), *(float(row[edge]) for edge in ("x1", "y1", "x2", "y2"))): row["true_id"]
            for row in (rows(path) if matches else ())
        }
        for match in matches:
            frames = range(round(match.start * FPS), round(match.end * FPS))
            votes = (
                Counter(identities.get((one.frame, *one.box)) for one in participant.track if one.frame in frames and one.score)
                for participant in match.participants
            )
            yield Episode(path.stem, frozenset(own.most_common(1)[0][0] for own in votes if own), frames)


def frame_scores(situation: str, lexicon: str | None = None) -> tuple[float, float, float]:
    """Precision, recall and F1 over pairs of people in frames."""
    truth, guess = (
        set().union(*(episode.pair_frames() for episode in episodes))
        for episodes in (labelled(situation), found(BY_FRAME[situation], lexicon))
    )
    right = len(truth & guess)
    return right / max(len(guess), 1), right / len(truth), 2 * right / (len(truth) + len(guess))


def event_scores(situation: str, lexicon: str | None = None) -> tuple[int, int, int]:
    """Events found, events labelled and false alarms."""
    truth, guesses = labelled(situation), list(found(BY_EVENT[situation], lexicon))
    hits = sum(any(guess.meets(event) for guess in guesses) for event in truth)
    return hits, len(truth), sum(not any(map(guess.meets, truth)) for guess in guesses)


def main() -> None:
    for situation, sentence in BY_FRAME.items():
        print(sentence, "Precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*frame_scores(situation)))
    for situation, sentence in BY_EVENT.items():
        print(sentence, "Found {} of {}, with {} false alarms".format(*event_scores(situation)))


if __name__ == "__main__":
    main()
