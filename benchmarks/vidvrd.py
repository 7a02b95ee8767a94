"""Relations that people labelled in ImageNet-VidVRD, learned from its boxes and cross-validated by video."""

import logging
from collections import defaultdict
from collections.abc import Iterator

import pysentrack as pst
from benchmarks.footage import DATA, rows
from benchmarks.timing import table

FOLDS, FPS = 5, 30


def outcomes(fold: int) -> Iterator[tuple[str, bool]]:
    """For each held-out case whose words occurred in training: its verb, and whether it beats its swap."""
    folder = DATA / "vidvrd"
    pairs = rows(folder / "pairs.csv")
    clips = {name: pst.load(folder / name, fps=FPS) for name in sorted({row["clip"] for row in pairs})}
    held_out = list(clips)[fold::FOLDS]
    training = [(clips[row["clip"]], row["sentence"]) for row in pairs if row["clip"] not in held_out]
    lexicon = pst.learn(training, folder / "words.csv", threads=1)
    for row in (row for row in pairs if row["clip"] in held_out and row["swapped"]):
        try:
            verb = pst.parse(row["sentence"], lexicon=lexicon)[0].words[1].word
        except pst.InputError:
            continue
        said, swapped = (
            pst.track(clips[row["clip"]], row[name], lexicon=lexicon, threads=1) for name in ("sentence", "swapped")
        )
        yield verb, said.confidence > swapped.confidence


def main() -> None:
    logging.disable(logging.WARNING)
    wins = defaultdict(list)
    for verb, won in (one for fold in range(FOLDS) for one in outcomes(fold)):
        wins[verb].append(won)
        wins["all"].append(won)
    ranked = sorted(wins.items(), key=lambda pair: -len(pair[1]))
    table(
        ["verb", "cases", "sentence beats its swap"],
        [[verb, len(own), f"{sum(own) / len(own):.1%}"] for verb, own in ranked],
    )


if __name__ == "__main__":
    main()
