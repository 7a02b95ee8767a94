import gc
import os
import shutil
import signal
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from benchmarks.footage import DATA
from pysentrack.cli import main
from pysentrack.errors import ModelUnavailableError
from pysentrack.system.threads import default_threads
from pysentrack.vision import default_detector
from pysentrack.vision.runtime import has_onnxruntime

# A shell ignores Ctrl-C in a job that it starts in the background, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# At the usual 700 objects, the collector keeps interrupting the tests that build many small ones.
gc.set_threshold(20_000)
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("repeatable")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """A worker for each core that this job may use. xdist would count the machine's physical cores."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("OMP_NUM_THREADS", raising=False)
        return default_threads()


def pytest_configure(config):
    # With a worker on every core, more threads would only wait for one another. A test of threads names their number.
    if config.getoption("numprocesses", None):
        for name in ("OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
            os.environ.setdefault(name, "1")


def pytest_runtest_setup(item):
    if item.get_closest_marker("large_models") and not os.environ.get("PYSENTRACK_LARGE_MODELS"):
        pytest.skip("it downloads 1.4 GB of models; set PYSENTRACK_LARGE_MODELS=1 to run it")


@pytest.fixture(scope="module", autouse=True)
def short_garbage_collections():
    """Hides the libraries and what earlier modules cached from the collector, which would take seconds to walk them."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def no_large_models():
    """No sentence downloads a model, in this process or in one that it starts, unless a test removes the variable."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSENTRACK_PIXELS", "off")
        yield


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSENTRACK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def skip_what_needs_a_missing_onnxruntime():
    """On a Python with no release of onnxruntime, the product's refusal skips the test that meets it.

    A test that needs it in another process must say so itself, with `pytest.importorskip("onnxruntime")`.
    """
    with pytest.MonkeyPatch.context() as patch:
        if not has_onnxruntime():
            patch.setattr("pysentrack.vision.runtime.InputError", pytest.skip.Exception)
        yield


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command_line(monkeypatch, capsys):
    """Runs `pysentrack` with the given arguments in this process, which saves starting Python and its libraries."""
    monkeypatch.setenv("HF_HUB_VERBOSITY", "error")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["pysentrack", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def small_captioned_clips(monkeypatch):
    """Paints the captioned corpus at half its usual size, since optical flow costs by the pixel."""
    monkeypatch.setattr("pysentrack.simulation.captioned_corpus._SIZES", ((144, 80), (128, 96), (160, 90)))


@pytest.fixture(scope="session")
def data():
    """The folder of real footage and detections, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("no real footage here; set PYSENTRACK_DATA to its folder")
    return DATA


@pytest.fixture(scope="session")
def default_model():
    """The default detector's file, which takes a download the first time on a machine."""
    try:
        return default_detector.model_file(1, int8=True)
    except ModelUnavailableError:
        pytest.skip("the default detector cannot be downloaded here; it needs a network once")


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium."""
    from selenium import webdriver

    if not (driver := shutil.which("chromedriver")):
        pytest.skip("no chromedriver here; install Chromium and its driver")
    options = webdriver.ChromeOptions()
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome
