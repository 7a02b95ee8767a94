"""Whole commands on an archive of simulated hours: the second question, many hours, and two jobs.

Each hour is the plaza of `long_search`. The archive's files are hard links to one table, so that they take no room and
share the indexes of their tracklets. Each still has its own index of boxes, of 110 MB.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import duration, machine, table

FIRST = "A person to the left of a chair picked up a backpack."
SECOND = "A person carried a backpack towards a chair."
STARTS = ("learn none.csv -o none.json", "evaluate none.csv -o none", "translate train none.csv -o none.model")
"""Commands that stop at their missing input, as soon as they have started."""
# Another process writes the table, since a child's peak memory counts that of the parent from which it was forked.
WRITE_HOUR = """
import sys
from pysentrack.formats import write_csv
from pysentrack.simulation import Footage, Noise, detect, plaza
write_csv(detect(Footage(plaza(3600), 30, (1920, 1080)), Noise(fleeting_ghosts=2)), sys.argv[1])
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    lines: int


def run(folder: Path, *arguments: object, python: str = sys.executable, status: int = 0) -> Cost:
    """Runs one command, with a cache of its own and one thread to a process."""
    settings = os.environ | {"PYSENTRACK_CACHE": str(folder / "cache"), "OMP_NUM_THREADS": "1"}
    command, start = [python, "-m", "pysentrack", *map(str, arguments)], time.perf_counter()
    errors = subprocess.DEVNULL if status else None
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, cwd=folder, env=settings) as process:
        assert process.stdout
        lines = sum(1 for _ in process.stdout)
        _, ending, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(ending) == status, command
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, lines)


def measure(folder: Path, hour: Path, hours: int, against: str | None) -> dict[str, Cost]:
    (folder / "archive").mkdir()
    paths = [folder / "archive" / f"{number:03}.csv" for number in range(hours)]
    for path in paths:
        path.hardlink_to(hour)
    costs = {"One hour, by the old version": run(folder, "search", paths[0], SECOND, python=against)} if against else {}
    costs["One hour, first question"] = run(folder, "search", paths[0], FIRST)
    costs["One hour, second question"] = run(folder, "search", paths[0], SECOND)
    costs["One hour, that question again"] = run(folder, "search", paths[0], SECOND)
    costs[f"Indexing {hours} hours, two jobs"] = run(folder, "index", *paths, "--jobs", 2)
    # Otherwise the searches would share the machine with the writing of the indexes to disk.
    os.sync()
    costs[f"{hours} hours, one job"] = run(folder, "search", *paths, SECOND)
    costs[f"{hours} hours, two jobs"] = run(folder, "search", *paths, SECOND, "--jobs", 2)
    return costs | {f"Starting `{line.split()[0]}`": run(folder, *line.split(), status=2) for line in STARTS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=40)
    parser.add_argument("--against", metavar="PYTHON", help="The interpreter of an older version, to time beside.")
    parser.add_argument("--hour", type=Path, help="Where to keep the hour's table between runs.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.hour and options.hour.absolute().parent) as folder:
        hour = (options.hour or Path(folder, "hour.csv")).absolute()
        if not hour.exists():
            subprocess.run([sys.executable, "-c", WRITE_HOUR, hour], check=True)
        costs = measure(Path(folder), hour, options.hours, options.against)
    print(machine(), end="\n\n")
    rows = [
        [name, duration(cost.seconds), duration(cost.cpu_seconds), f"{cost.megabytes:.0f} MB", cost.lines]
        for name, cost in costs.items()
    ]
    table(["command", "time", "CPU time", "largest process", "lines printed"], rows)
    alone, shared = (costs[f"{options.hours} hours, {jobs}"].seconds for jobs in ("one job", "two jobs"))
    print(f"Each hour takes {duration(alone / options.hours)}. Two jobs are {alone / shared:.2f} times as fast as one.")
    if options.against:
        ratio = costs["One hour, by the old version"].seconds / costs["One hour, second question"].seconds
        print(f"The second question is {ratio:.1f} times as fast as in the old version.")


if __name__ == "__main__":
    main()
