import os
import shutil
import signal

import pytest
from hypothesis import settings

from benchmarks.footage import DATA
from pysentrack.vision.runtime import has_onnxruntime

# A shell ignores Ctrl-C in a job that it starts in the background, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("repeatable")


def pytest_runtest_setup(item):
    if item.get_closest_marker("large_models") and not os.environ.get("PYSENTRACK_LARGE_MODELS"):
        pytest.skip("it downloads 1.4 GB of models; set PYSENTRACK_LARGE_MODELS=1 to run it")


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


@pytest.fixture(scope="session")
def data():
    """The folder of real footage and detections, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("no real footage here; set PYSENTRACK_DATA to its folder")
    return DATA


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
