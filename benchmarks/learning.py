"""Learning from 300 captions of 94 simulated clips, with the words shuffled so that none has its usual meaning."""

import argparse
import csv
import logging
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import f1_score

import pysentrack as pst
from benchmarks.timing import duration, machine, table
from pysentrack.formats import write_csv
from pysentrack.simulation import second_corpus
from pysentrack.simulation.second_corpus import VOCABULARY

Pairs = list[tuple[pst.Clip, str]]
SHUFFLED = {
    entry.word: entries[index - 1].word for entries in VOCABULARY.values() for index, entry in enumerate(entries)
}


@dataclass(frozen=True)
class Outcome:
    f1: float
    nouns_right: bool


def shuffled(sentence: str) -> str:
    return re.sub("|".join(SHUFFLED), lambda found: SHUFFLED[found[0]], sentence)


def captioned(clips: int, seed: int, wrong: float = 0) -> Pairs:
    """A wrong caption is that of some other pair."""
    random = np.random.default_rng(seed)
    pairs = [
        (take.clip, shuffled(sketch.text()))
        for number, take in enumerate(second_corpus.second_corpus(clips, seed))
        for sketch in second_corpus.captions(take, 3 + (number % 5 == 0), random)
    ]
    return [(clip, pairs[random.integers(len(pairs))][1] if random.random() < wrong else text) for clip, text in pairs]


def tested(lexicon: pst.Lexicon, clips: int, seed: int) -> float:
    """F1 on unseen clips. Each true sentence comes with two false ones, a word or a swap of roles away."""
    random, truth, guesses = np.random.default_rng(seed), [], []
    for take in second_corpus.second_corpus(94, seed)[-clips:]:
        for sketch in second_corpus.captions(take, 3, random):
            misses = second_corpus.near_misses(take, sketch)
            for one in (sketch, *(misses[index] for index in random.permutation(len(misses))[:2])):
                truth.append(one is sketch)
                guesses.append(bool(pst.search(take.clip, shuffled(one.text()), lexicon=lexicon, threads=1)))
    return f1_score(truth, guesses)


def nouns_right(lexicon: pst.Lexicon) -> bool:
    named = {
        entry.word: dict(meaning.weights) for entry, meaning in lexicon.meanings.items() if entry.category == "noun"
    }
    return named == {SHUFFLED[noun.word]: {noun.word: 1} for noun in VOCABULARY["noun"]}


def trial(seed: int, wrong: float, threads: int | None = None, clips: int = 94, test_clips: int = 70) -> Outcome:
    lexicon = pst.learn(captioned(clips, seed, wrong), seed=seed, threads=threads)
    return Outcome(tested(lexicon, test_clips, seed + 500), nouns_right(lexicon))


def timed_call(pairs: Pairs, earlier: Pairs, seed: int, method: str, threads: int) -> float:
    learn = pst.learn  # This imports it.
    if earlier:
        learn(earlier, method=method, threads=threads)
    start = time.perf_counter()
    learn(pairs, seed=seed, method=method, threads=threads)
    return time.perf_counter() - start


def in_python(pairs: Pairs, earlier: Pairs, seed: int, method: str, threads: int) -> float:
    """The seconds of a call, without imports. Each is in a new process, so that no run's caches help the next.

    A process's first call also compiles the grammars, unless it has learned from some `earlier` captions.
    """
    with ProcessPoolExecutor(1, get_context("spawn"), logging.disable, (logging.WARNING,)) as process:
        return process.submit(timed_call, pairs, earlier, seed, method, threads).result()


def by_command(folder: Path, seed: int, method: str, threads: int) -> float:
    """The seconds of the whole command, which include starting Python and reading the clips."""
    options = ["-o", "learned.json", "--seed", str(seed), "--method", method, "--threads", str(threads)]
    command, start = [sys.executable, "-m", "pysentrack", "learn", "pairs.csv", *options], time.perf_counter()
    environment = os.environ | {"PYSENTRACK_CACHE": str(folder / "cache")}
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def write_corpus(pairs: Pairs, folder: Path) -> None:
    for clip in {clip for clip, _ in pairs}:
        write_csv(clip, folder / f"{clip.name}.csv")
    with (folder / "pairs.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("clip", "sentence"), *((f"{clip.name}.csv", text) for clip, text in pairs)])


def print_times(clips: int, seed: int, methods: list[str], repeats: int) -> None:
    """One thread and two take turns on the same corpus and seed, and the best time of each counts."""
    pairs, rows = captioned(clips, seed), []
    with TemporaryDirectory() as folder:
        write_corpus(pairs, Path(folder))
        ways = {
            "`pst.learn`, a later call": partial(in_python, pairs, captioned(2, seed + 1)),
            "`pst.learn`, the first call": partial(in_python, pairs, []),
            "`pysentrack learn`": partial(by_command, Path(folder)),
        }
        for method in methods:
            for name, run in ways.items():
                one, two = np.min([[run(seed, method, threads) for threads in (1, 2)] for _ in range(repeats)], axis=0)
                rows.append([method, name, duration(one), duration(two), f"{one / two:.2f}x"])
    table(["method", f"{len(pairs)} captions", "1 thread", "2 threads", "ratio"], rows)


def print_accuracy(clips: int, seeds: range, shares_wrong: list[float]) -> None:
    rows = []
    for wrong in shares_wrong:
        outcomes = [trial(seed, wrong, clips=clips) for seed in seeds]
        scores = [one.f1 for one in outcomes]
        right = f"{sum(one.nouns_right for one in outcomes)} of {len(outcomes)}"
        rows.append([f"{wrong:.0%}", f"{np.mean(scores):.3f}", f"{min(scores):.3f}", right])
    table(["wrong captions", "mean F1", "worst F1", "seeds with every noun right"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["times", "accuracy"])
    parser.add_argument("--clips", type=int, default=94)
    parser.add_argument("--seed", type=int, default=1000, help="the one that is timed, and the first for accuracy")
    parser.add_argument("--seeds", type=int, default=10, help="how many, for accuracy")
    parser.add_argument("--wrong", type=float, nargs="+", default=[0, 0.1], help="shares of wrong captions")
    parser.add_argument("--methods", nargs="+", default=["everyday", "paper"], help="those that are timed")
    parser.add_argument("--repeats", type=int, default=3, help="of each timing")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    print(machine(), end="\n\n")
    if options.only != "accuracy":
        print_times(options.clips, options.seed, options.methods, options.repeats)
    if options.only != "times":
        print_accuracy(options.clips, range(options.seed, options.seed + options.seeds), options.wrong)


if __name__ == "__main__":
    main()
