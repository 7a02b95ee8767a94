"""Past each stated limit the refusal comes under a cap on memory and on processor time."""

import os
import resource
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO

import pytest
from loky import ProcessPoolExecutor

from pysentrack.cli import main

HEADER = "frame,label,score,x1,y1,x2,y2\n"
ONE_BOX = HEADER + "0,person,1,0,0,9,9\n"
STOOD = "A person stood"
CROWD = HEADER + "".join(f"{t},person,1,{12 * n},0,{12 * n + 9},30\n" for t in range(30) for n in range(20))
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (1500 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def run_track(folder, arguments):
    os.chdir(folder)
    sys.argv = ["pysentrack", "track", *arguments, "--fps", "10", "--threads", "1"]
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err, pytest.raises(SystemExit) as stopped:
        main()
    return stopped.value.code, out.getvalue(), err.getvalue()


@pytest.fixture(scope="module")
def capped():
    """One process for all of these tests, so the cap on processor time is on their sum."""
    environment = {"OPENBLAS_NUM_THREADS": "1", "PYSENTRACK_MEMORY_MB": "1000"}
    with ProcessPoolExecutor(1, initializer=cap, env=environment) as process:
        yield process


@pytest.fixture
def track(capped, tmp_path):
    """Runs the command in `tmp_path`, and gives its status, output and errors."""
    return lambda *arguments: capped.submit(run_track, tmp_path, arguments).result()


def refusal(track, *arguments):
    status, out, err = track(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1), err
    return err


@pytest.mark.parametrize(
    ("name", "text", "sentence", "cause"),
    [
        ("a.csv", ONE_BOX, STOOD + " quickly" * 10_000, "shorten it to 1000"),
        ("a.csv", ONE_BOX, STOOD + " near a dog" * 20, "shorten it to 50"),
        ("a.csv", CROWD, "A person" + " near another person" * 15 + " stood", "candidates for one clause"),
        ("a.csv", HEADER + "0,person,1,0,0,9,9\n" * 2001, STOOD, "keep at most 2,000"),
        ("a.csv", HEADER + "1e13,person,1,0,0,9,9\n", STOOD, "a whole one from 0 to 1,099,511,627,776"),
        ("a.json", "[" * 10**6, STOOD, "is not whole JSON"),
        ("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "a">{ENTITIES}]><annotations>&e12;</annotations>', STOOD, "not whole XML"),
    ],
    ids=["characters", "words", "nesting", "boxes", "frames", "nested JSON", "entities"],
)
def test_an_input_past_a_limit(track, tmp_path, name, text, sentence, cause):
    (tmp_path / name).write_text(text)
    assert cause in refusal(track, name, sentence)


def test_a_chain_of_landmarks_costs_only_its_length(track, tmp_path):
    (tmp_path / "a.csv").write_text(CROWD)
    status, _, err = track("a.csv", "A person" + " near a person" * 15 + " stood")
    assert (status, err) == (0, "")


def test_a_file_past_the_limit(track, tmp_path):
    (tmp_path / "a.csv").write_text(ONE_BOX)
    os.truncate(tmp_path / "a.csv", 2 * 10**9 + 1)
    assert "more than 2 GB" in refusal(track, "a.csv", STOOD)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("((moving(a){300,}){300,}){300,}", "400"), ("not " * 5000 + "moving(a)", "nested")],
    ids=["states", "nesting"],
)
def test_a_word_past_the_limit(track, tmp_path, pattern, cause):
    (tmp_path / "a.csv").write_text(ONE_BOX)
    (tmp_path / "a.lexicon").write_text(f'verb "drifted" (a) during "going": {pattern}\n')
    assert cause in refusal(track, "a.csv", "A person drifted", "--lexicon", "a.lexicon")
