"""Nothing leaves the machine but a model's download."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import matplotlib
import numpy as np
import pytest
import videos

from pysentrack.vision.default_detector import REPOSITORY, REVISION
from pysentrack.vision.graph import Graph

LOAD = "import pysentrack as pst; pst.load('still.mp4', detector='own.onnx')"
DOWNLOAD = """
import pysentrack as pst
try:
    pst.load('still.mp4')
except pst.InputError as error:
    print(error)
"""


class Recorder(BaseHTTPRequestHandler):
    """Stands in for the hub, and is the proxy for every other host. It refuses each request and keeps its target."""

    def refuse(self):
        self.server.targets.append(self.path)
        self.send_error(404)

    do_HEAD = do_GET = do_POST = do_CONNECT = refuse  # noqa: N815


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.targets = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def python(tmp_path, server):
    """Runs Python with an empty home, beside a video and a detector, and gives what it printed."""
    pytest.importorskip("onnxruntime")
    videos.write(tmp_path / "still.mp4", [videos.textured()] * 6)
    graph = Graph()
    outputs = {"logits": np.eye(92)[None, 1:2] * 9, "pred_boxes": [[[0.5] * 4]]}
    outputs = {name: graph("Identity", value) for name, value in outputs.items()}
    (tmp_path / "own.onnx").write_bytes(graph.serialise({"pixel_values": (1, 3, "height", "width")}, outputs))
    (tmp_path / "rows.csv").write_text("clip,sentence\nstill.mp4,The person walked.\n")
    (tmp_path / "home").mkdir()
    address = f"http://127.0.0.1:{server.server_port}"
    # Little is inherited, since onnxruntime keeps quiet by itself where it sees a variable such as CI.
    environment = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ} | {
        "HOME": str(tmp_path / "home"),
        "PYSENTRACK_CACHE": str(tmp_path / "cache"),
        "MPLCONFIGDIR": matplotlib.get_cachedir(),
        "HF_ENDPOINT": address,
        "https_proxy": address,
    }

    def run(*arguments, **variables):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize(
    "arguments",
    [
        ("-c", LOAD),
        ("-m", "pysentrack", "info"),
        ("-m", "pysentrack", "evaluate", "rows.csv", "-o", "out", "--detector", "own.onnx", "--jobs", "2"),
    ],
    ids=["python", "info", "workers"],
)
def test_onnxruntime_stores_no_device_id_and_no_events(python, server, tmp_path, arguments):
    python(*arguments)
    stored = [path.name for path in (tmp_path / "home").rglob("*") if "onnxruntime" in str(path.relative_to(tmp_path))]
    assert (stored, server.targets) == ([], [])


def test_an_onnxruntime_that_was_imported_first_is_silenced_before_any_session(python):
    spy = """
import onnxruntime
session = onnxruntime.InferenceSession
onnxruntime.disable_telemetry_events = lambda: print('silenced')
onnxruntime.InferenceSession = lambda *arguments: print('session') or session(*arguments)
"""
    # The variable keeps this test's own import from sending anything.
    assert python("-c", spy + LOAD, ORT_DISABLE_TELEMETRY="1").split() == ["silenced", "session"]


@pytest.mark.parametrize("before", ["", "import huggingface_hub.constants"], ids=["alone", "hub imported first"])
def test_the_hub_is_asked_only_for_the_model(python, server, before):
    assert "cannot download the detector" in python("-c", before + DOWNLOAD)
    assert set(server.targets) == {f"/{REPOSITORY}/resolve/{REVISION}/model.safetensors"}


def test_the_hub_s_downloader_has_its_telemetry_off(python):
    if not hasattr(pytest.importorskip("hf_xet"), "XetConfig"):
        pytest.skip("this version of hf_xet does not show its settings")
    show = "\nimport hf_xet; print(hf_xet.XetConfig().get('telemetry.enabled'))"
    assert python("-c", DOWNLOAD + show).split()[-1] == "False"
