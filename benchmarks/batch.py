"""`evaluate` on simulated pairs: what a second job gives, and how memory grows with the manifest."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import duration, machine, table
from pysentrack.experiments.corpora import write_corpus

FEW, MANY = 1_000, 10_000


def run(corpus: Path, rows: int, jobs: int) -> tuple[float, float]:
    """The seconds, and the megabytes of the largest process."""
    manifest, output, start = corpus / f"first-{rows}.csv", tempfile.mkdtemp(dir=corpus), time.perf_counter()
    manifest.write_text("\n".join((corpus / "manifest.csv").read_text().splitlines()[: rows + 1]))
    command = ["pysentrack", "evaluate", manifest, "-o", output, "--jobs", jobs, "--threads", 1]
    with subprocess.Popen([sys.executable, "-m", *map(str, command)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_corpus(Path(folder), "first", MANY // 20, 0, video=False)
        kinds = ((FEW, 1), (MANY, 1), (MANY, 2))
        rounds = [[run(Path(folder), *kind) for kind in kinds] for _ in range(2)]
    runs = dict(zip(kinds, map(min, *rounds), strict=True))
    print(machine(), end="\n\n")
    rows = [[f"{rows:,}", jobs, duration(seconds), f"{peak:.0f} MB"] for (rows, jobs), (seconds, peak) in runs.items()]
    table(["pairs", "jobs", "time", "largest process"], rows)
    print(f"Two jobs are {runs[MANY, 1][0] / runs[MANY, 2][0]:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
