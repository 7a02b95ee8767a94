import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import videos

import pysentrack as pst
from pysentrack.system import cache_space
from pysentrack.vision import cache, cached_clip
from pysentrack.vision.graph import Graph

BOXES = [[[0.5, 0.5, 0.5, 0.25], [0.25, 0.25, 0.1, 0.1]]]


@pytest.fixture
def video(tmp_path, monkeypatch):
    monkeypatch.setenv("PYSENTRACK_CACHE", str(tmp_path / "cache"))
    return videos.write(tmp_path / "still.mp4", [videos.textured()] * 6)


def model(path, classes, winner, *, names=("logits", "pred_boxes"), shape=(1, 3, "height", "width")):
    """The first query finds `winner`, and the second nothing."""
    logits = np.full((1, 2, classes), -9.0)
    logits[0, 0, winner] = 9
    logits[0, 1, -1] = 9 if classes in (81, 92) else -9
    graph = Graph()
    outputs = {name: graph("Identity", BOXES if "box" in name else logits) for name in names}
    path.write_bytes(graph.serialise({"pixel_values": shape}, outputs))
    return path


@pytest.mark.parametrize(
    ("classes", "winner", "options"),
    [(92, 18, {}), (80, 16, {"shape": (1, 3, 64, 96)}), (91, 18, {"names": ("boxes", "labels")})],
    ids=["softmax", "sigmoid at a fixed size", "boxes first"],
)
def test_detr_and_its_successors(video, tmp_path, classes, winner, options):
    clip = pst.load(video, detector=model(tmp_path / "own.onnx", classes, winner, **options))
    assert (clip.labels, set(np.diff(clip.offsets))) == (("dog",), {1})
    assert clip.boxes[0] == pytest.approx((80, 90, 240, 150))


def test_class_names_come_from_the_model_s_settings(video, tmp_path):
    own = model(tmp_path / "own.onnx", 2, 1)
    with pytest.raises(pst.InputError, match="names are not known"):
        pst.load(video, detector=own)
    for name in ("forklift", "pallet"):
        (tmp_path / "config.json").write_text(json.dumps({"id2label": {"0": "crate", "1": name}}))
        assert pst.load(video, detector=own).labels == (name,)


def test_a_model_of_another_kind_is_refused(video, tmp_path):
    with pytest.raises(pst.InputError, match=r"gives logits \(1, 2, 92\); expected"):
        pst.load(video, detector=model(tmp_path / "own.onnx", 92, 1, names=("logits",)))
    with pytest.raises(pst.InputError, match="not an ONNX model"):
        pst.load(video, detector=video)
    with pytest.raises(pst.InputError, match="cannot read"):
        pst.load(video, detector=tmp_path / "missing.onnx")


def test_the_cache_follows_content_and_settings(video, tmp_path, monkeypatch):
    runs, detect_in_video = [], cached_clip.detect_in_video
    monkeypatch.setattr(
        cached_clip, "detect_in_video", lambda *args, **options: runs.append(1) or detect_in_video(*args, **options)
    )
    own = model(tmp_path / "own.onnx", 92, 18)
    first, copy = pst.load(video, detector=own), pst.load(shutil.copy(video, tmp_path / "copy.mp4"), detector=own)
    assert len(runs) == 1
    assert (copy.video.name, copy.labels, copy.size) == ("copy.mp4", first.labels, first.size)
    np.testing.assert_equal([copy.boxes, copy.optical_flow, copy.times], [first.boxes, first.optical_flow, first.times])

    pst.load(video, detector=own, rate=5)
    assert pst.load(video, detector=model(own, 92, 17)).labels == ("cat",)
    pst.load(videos.write(video, [videos.textured(seed=1)] * 6), detector=own)
    assert len(runs) == 4


def test_a_cached_clip_of_the_first_version_still_opens(video, monkeypatch):
    monkeypatch.setenv("PYSENTRACK_CACHE", str(Path(__file__).with_name("cache-1")))
    clip = cache.fetch("lift", video)
    assert (clip.fps, clip.size, clip.video) == (20, videos.SIZE, video)
    assert pst.track(clip, "The person picked up the red backpack.")


def test_a_damaged_or_unwritable_cache_costs_only_time(video, tmp_path, monkeypatch, caplog):
    own = model(tmp_path / "own.onnx", 92, 18)
    pst.load(video, detector=own)
    (stored,) = cache_space.folder("clips").iterdir()
    stored.write_bytes(stored.read_bytes()[:200])
    assert pst.load(video, detector=own).labels == ("dog",)
    monkeypatch.setenv("PYSENTRACK_CACHE", str(video))
    assert pst.load(video, detector=own).labels == ("dog",)
    assert caplog.text.count("will not be kept") == 1
