"""However a run is shared out, stopped or killed, its results are the same."""

import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from pushing import examples

import pysentrack as pst
from pysentrack.system.workers import workers_for


def tables(folder):
    return [Path(folder, name).read_text() for name in ("results.csv", "metrics.json")]


@pytest.fixture(scope="module")
def expected(manifest, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    assert pst.evaluate(manifest, folder).metrics["f1"] > 0.9
    return tables(folder)


@contextmanager
def running(*arguments, **options):
    process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], stdout=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def workers_of(parent):
    for child in psutil.Process(parent).children():
        with suppress(psutil.NoSuchProcess):
            if "popen_loky" in " ".join(child.cmdline()):
                yield child


def rows_kept(folder):
    return sum(path.read_bytes().count(b"\n") for path in folder.glob("journal/*"))


def test_two_processes(manifest, expected, tmp_path):
    pst.evaluate(manifest, tmp_path, jobs=2)
    assert tables(tmp_path) == expected


def test_jobs_share_out_the_threads(monkeypatch):
    monkeypatch.setattr("pysentrack.system.workers.default_threads", lambda: 7)
    with workers_for(3) as workers:
        assert workers.all(lambda _, threads: (threads, os.environ["OPENBLAS_NUM_THREADS"]), [0]) == [(2, "2")]


@pytest.mark.parametrize(("numbers", "places"), [((1, 2, 3), "abc"), ((0, 1, 2), "aaa")])
def test_merged_shards(manifest, expected, tmp_path, numbers, places):
    shares = [
        pst.evaluate(manifest, tmp_path / place, shard=(number, 3))
        for number, place in zip(numbers, places, strict=True)
    ]
    assert [len({result.clip for result in share.results}) for share in shares] == [2, 2, 2]
    pst.merge([tmp_path / place for place in sorted(set(places))], tmp_path / "a")
    assert tables(tmp_path / "a") == expected


def test_a_dask_scheduler_with_two_workers(manifest, expected, local_cluster, tmp_path):
    with local_cluster(2) as cluster:
        address = cluster.scheduler_address
        pst.evaluate(manifest, tmp_path / "out", scheduler=address)
        for name, how in (("alone", {}), ("shared", {"scheduler": address})):
            pst.learn(examples("pushed", 4), {"daxed": "verb"}, **how).save(tmp_path / name)
    assert tables(tmp_path / "out") == expected
    assert (tmp_path / "shared").read_text() == (tmp_path / "alone").read_text()


def test_a_killed_worker_costs_only_its_own_rows(manifest, expected, command_line, tmp_path):
    def busy():
        """Once a worker has the engine in memory, it has a task in hand."""
        workers = workers_of(os.getpid())
        return [one for one in workers if "pysentrack/_core" in Path(f"/proc/{one.pid}/maps").read_text()]

    with ThreadPoolExecutor() as beside:
        killing = beside.submit(lambda: wait_for(busy)[0].kill())
        assert command_line("evaluate", manifest, "-o", tmp_path, "--jobs", 2).status == 2
        killing.result()
    failed = [line for line in tables(tmp_path)[0].splitlines() if "worker process died" in line]
    assert len({line.partition(",")[0] for line in failed}) == 1
    assert pst.evaluate(manifest, tmp_path).errors == []
    assert tables(tmp_path) == expected


def test_a_run_that_is_killed_again_and_again(manifest, expected, tmp_path):
    rows = expected[0].count("\n") - 1
    moments = (
        lambda: (tmp_path / "run.json").exists(),
        lambda: rows_kept(tmp_path),
        lambda: rows_kept(tmp_path) > rows / 2,
        lambda: (tmp_path / "results.csv").exists(),
    )
    for moment, jobs in zip(moments, (1, 2, 1, 1), strict=True):
        with running(
            "pysentrack", "evaluate", manifest, "-o", tmp_path, "--jobs", jobs, stderr=subprocess.DEVNULL
        ) as run:
            wait_for(moment)
            workers = list(workers_of(run.pid))
            run.send_signal(signal.SIGKILL)
        wait_for(
            lambda workers=workers: (
                not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in workers)
            )
        )
    pst.evaluate(manifest, tmp_path)
    assert tables(tmp_path) == expected
    assert rows_kept(tmp_path) == rows


@pytest.mark.parametrize("room", [100, 10_000, 50_000], ids=["settings", "journal", "report"])
def test_a_full_disk_leaves_no_half_written_file(manifest, expected, command_line, tmp_path, monkeypatch, room):
    # Under the limit, Python could cache half of a module's bytecode.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
    try:
        outcome = command_line("evaluate", manifest, "-o", tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert outcome.status == 2
    assert outcome.err.splitlines()[-1].startswith("pysentrack: cannot write")
    left = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in left if not path.read_bytes().endswith(b"\n") or path.name == "report.html"] == []
    pst.evaluate(manifest, tmp_path)
    assert tables(tmp_path) == expected
