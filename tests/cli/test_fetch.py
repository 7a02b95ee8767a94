from pathlib import Path

from pysentrack.vision import default_detector
from pysentrack.vision.encoders import DualEncoder, EncoderFiles


def test_fetch_gets_the_named_models_or_all(run, monkeypatch):
    fetched, path = [], Path("models/any.onnx")
    monkeypatch.setattr(default_detector, "model_file", lambda _: fetched.append("detr") or path)
    monkeypatch.setattr(DualEncoder, "files", lambda one: fetched.append(one.architecture) or EncoderFiles(*[path] * 3))
    assert run("fetch", "appearance") == (0, "appearance: ready in models\n", "")
    assert run("fetch").status == 0
    assert fetched == ["siglip", "detr", "owlvit", "siglip"]
    assert run("fetch", "everything").status == 2
