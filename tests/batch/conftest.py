import dask
import pytest
from distributed import LocalCluster

from pysentrack.experiments.corpora import write_corpus


@pytest.fixture(scope="session")
def manifest(tmp_path_factory):
    """Six simulated clips, each with about seven sentences and their truth."""
    folder = tmp_path_factory.mktemp("corpus")
    write_corpus(folder, "first", 6, 0, video=False)
    path = folder / "manifest.csv"
    header, *rows = path.read_text().splitlines(keepends=True)
    path.write_text("".join([header, *rows[::3]]))
    return path


@pytest.fixture
def local_cluster(tmp_path, monkeypatch):
    """Makes a Dask cluster on loopback, given its number of workers. Their cache is `tmp_path / "cache"`."""
    cache = {"PYSENTRACK_CACHE": str(tmp_path / "cache")}
    monkeypatch.setenv("PYSENTRACK_CACHE", cache["PYSENTRACK_CACHE"])
    monkeypatch.setattr("pysentrack.system.workers._POLL_INTERVAL", 0.2)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path), "env": cache}
    # A fork server imports Dask once for all workers.
    with dask.config.set({"distributed.worker.multiprocessing-method": "forkserver"}):
        yield lambda workers: LocalCluster(n_workers=workers, threads_per_worker=1, **options)
