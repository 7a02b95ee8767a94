"""The share of people's own sentences that are answered on a detections file, and the time to parse them."""

import argparse
import logging
import random
import time
from contextlib import suppress
from statistics import mean, median

import pysentrack as pst
from benchmarks import footage
from benchmarks.timing import duration, table


def parse_time(sentence: str) -> float:
    start = time.process_time()
    with suppress(pst.InputError):
        pst.parse(sentence)
    return time.process_time() - start


def outcome(clip: pst.Clip, sentence: str) -> tuple[bool, bool]:
    """Whether a sentence is answered at all, and whether it is answered with nothing unchecked."""
    answered = []
    for partial in (True, False):
        with suppress(pst.InputError):
            pst.search(clip, sentence, partial=partial)
            answered.append(partial)
    return True in answered, False in answered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=0, help="print this many held-out sentences as understood")
    size = parser.parse_args().sample
    logging.disable(logging.WARNING)
    first_tries = [row["sentence"] for row in footage.rows(footage.DATA / "english/first-tries.csv")]
    corpora = footage.rows(footage.DATA / "english/corpora.csv")
    # The grammar and the vocabulary were written without seeing every second sentence.
    held_out = corpora[1::2]

    pst.load_lexicon()
    times = [parse_time(row["sentence"]) for row in corpora]
    table(["first parse", "median", "slowest of the rest"], [map(duration, (times[0], median(times), max(times[1:])))])

    clip = footage.clip("dog", pixels=False)
    outcomes = {sentence: outcome(clip, sentence) for sentence in (*first_tries, *(row["sentence"] for row in corpora))}

    def shares(rows: list[dict[str, str]], source: str) -> list[float]:
        own = [outcomes[row["sentence"]] for row in rows if row["source"] == source]
        return [mean(column) for column in zip(*own, strict=True)]

    sources = dict.fromkeys(row["source"] for row in corpora)
    figures = {source: shares(corpora, source) + shares(held_out, source) for source in sources}
    figures["mean"] = [mean(column) for column in zip(*figures.values(), strict=True)]
    header = ["source", "answered", "nothing unchecked", "answered, held out", "nothing unchecked, held out"]
    table(header, [[source, *(f"{share:.0%}" for share in row)] for source, row in figures.items()])
    answered, whole = map(sum, zip(*(outcomes[sentence] for sentence in first_tries), strict=True))
    print(f"Of {len(first_tries)} first tries, {answered} are answered, and {whole} with nothing unchecked.")
    for sentence in random.Random(0).sample(
        [row["sentence"] for row in held_out if outcomes[row["sentence"]][0]], size
    ):
        print(f"{sentence}\n    {pst.parse(sentence)[0].summary}")


if __name__ == "__main__":
    main()
