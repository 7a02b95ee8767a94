"""A Dask cluster that has no workers until it is given a task runs evaluate, detect and learn."""

import os
import signal
import time

import numpy as np
import pytest
import videos
from pushing import examples

import pysentrack as pst
from pysentrack.batch.detection import detect_all
from pysentrack.loading import Loader
from pysentrack.system.workers import workers_for
from pysentrack.vision.graph import Graph

PATIENCE = 120
"""Seconds, after which a test is taken to hang. Each takes a tenth of that."""
DOG, NO_OBJECT = 18, 91
"""Classes of DETR."""


@pytest.fixture
def cluster(local_cluster):
    with local_cluster(0) as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="100ms", wait_count=10)
        usual = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("it is still waiting for the cluster"))
        signal.alarm(PATIENCE)
        yield cluster
        signal.alarm(0)
        signal.signal(signal.SIGALRM, usual)


@pytest.fixture
def video(tmp_path):
    return videos.write(tmp_path / "still.mp4", [videos.textured()] * 20)


@pytest.fixture
def detector(tmp_path):
    """An ONNX model that finds one dog in any picture."""
    pytest.importorskip("onnxruntime")
    logits = np.full((1, 2, NO_OBJECT + 1), -9.0)
    logits[0, [0, 1], [DOG, NO_OBJECT]] = 9
    graph = Graph()
    outputs = {"logits": graph("Identity", logits), "pred_boxes": graph("Identity", np.full((1, 2, 4), 0.5))}
    (tmp_path / "dog.onnx").write_bytes(graph.serialise({"pixel_values": (1, 3, "height", "width")}, outputs))
    return tmp_path / "dog.onnx"


def test_evaluate_on_a_video(cluster, video, detector, tmp_path):
    (tmp_path / "manifest.csv").write_text(f"clip,sentence\n{video.name},A dog ran\n")
    evaluation = pst.evaluate(tmp_path / "manifest.csv", tmp_path / "out", detector=detector, scheduler=cluster)
    assert (len(evaluation.results), evaluation.errors) == (1, [])


def test_detect(cluster, video, detector, tmp_path):
    with workers_for(scheduler=cluster.scheduler_address) as workers:
        assert detect_all({video: (video, Loader(detector=detector))}, workers) == {}
    assert list((tmp_path / "cache/clips").iterdir())


def test_learn(cluster, tmp_path):
    for name, scheduler in (("shared", cluster), ("alone", None)):
        pst.learn(examples("pushed", 4), {"daxed": "verb"}, scheduler=scheduler).save(tmp_path / name)
    assert (tmp_path / "shared").read_text() == (tmp_path / "alone").read_text()


def test_work_goes_on_after_the_cluster_has_shrunk_to_nothing(cluster):
    with workers_for(scheduler=cluster) as workers:
        assert workers.count() == 1
        while cluster.scheduler.workers:
            time.sleep(0.05)
        assert workers.all(pow, [7]) == [7]


@pytest.mark.parametrize("method", ["each", "all"])
def test_a_task_outlives_the_only_worker(cluster, tmp_path, method):
    def die_the_first_time(marker, _):
        if not marker.exists():
            marker.touch()
            os._exit(1)
        return "done"

    marker = tmp_path / "died"
    with workers_for(scheduler=cluster) as workers:
        workers.count()
        results = list(getattr(workers, method)(die_the_first_time, [marker]))
    assert results == {"each": [(marker, "done")], "all": ["done"]}[method]


def test_each_task_of_a_round_goes_to_the_same_worker_every_time(cluster):
    cluster.adapt(minimum=2, maximum=2, interval="100ms")
    cluster.wait_for_workers(2)
    with workers_for(scheduler=cluster) as workers:
        rounds = {tuple(workers.all(lambda *_: os.getpid(), range(workers.count()))) for _ in range(10)}
    assert [len(set(processes)) for processes in rounds] == [2]
