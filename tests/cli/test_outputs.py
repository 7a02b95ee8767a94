"""No command replaces what it reads, or a file of another kind."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import exports
import pytest
import restaurants
import videos
from boxes import clip_of, lift
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pysentrack.cli import app_for
from pysentrack.formats import write_csv

TESTS = Path(__file__).parents[1]
UP = "The person picked up the backpack."
WORDS = ("--lexicon", "mine.lexicon")
# Each ends in an option that names an output.
COMMANDS = [
    *(
        (*command, option)
        for command, options in {
            ("track", "seq", UP, "--names", "names.txt", *WORDS): ("--mot", "--render"),
            ("track", "one.csv", UP, "--video", "cam.mp4"): ("--mot", "--render"),
            ("search", "labels", UP, "--video", "frames", "--fps", "10", "--names", "coco"): ("--mot", "--report"),
            ("search", "cam.mp4", UP, "--detector", "model.onnx"): ("--mot", "--report", "--render", "--cut"),
            ("search", "tracks.txt", UP, "--fps", "10", "--lexicon", "learned.json"): ("--mot",),
            ("ask", "one.csv", UP, "--video", "frames", "--per", "1s"): ("--plot",),
            ("describe", "one.csv", "--phrasing", "translator", *WORDS): ("--subtitles", "--render"),
            ("detect", "seq", "--names", "names.txt"): ("-o",),
            ("detect", "one.csv"): ("-o",),
            ("learn", "pairs.csv", "--words", "words.csv", "--keep", "learned.json"): ("-o",),
            ("evaluate", "run/results.csv"): ("-o",),
            ("merge", "run"): ("-o",),
            ("translate", "train", "corpus.csv"): ("-o",),
            ("words", "--lexicon", "learned.json"): ("--render",),
            ("reproduce", "acquisition", "--clips", "12"): ("--render",),
            ("simulate", "--clips", "1"): ("-o",),
            ("demo",): ("-o",),
        }.items()
        for option in options
    )
]


@pytest.fixture
def files(run):
    """Inputs of every kind. None is of a kind that a command above writes, unless that command reads it."""
    exports.mot(Path("seq"))
    exports.ultralytics(Path())
    for extra in sorted(Path("labels").iterdir())[2:]:
        extra.unlink()
    videos.lifting("cam.mp4")
    Path("frames").mkdir()
    cv2.imwrite("frames/1.png", videos.textured())
    restaurants.table(Path("corpus.csv"), 4)
    shutil.copy(TESTS / "learning/version-1.json", "learned.json")
    shutil.copy(TESTS / "translation/version-1.model", "translator")
    shutil.copytree(TESTS / "batch/version-1", "run")
    texts = {
        "mine.lexicon": 'zone "door" = 0, 0, 9, 9',
        "names.txt": "\n".join(f"{number}={name}" for name, number in exports.NUMBERS.items()),
        "model.onnx": "a model",
        "tracks.txt": "1,1,1.00,1.00,9.00,9.00,0.9000,-1,-1,-1\n",
        "pairs.csv": f"clip,sentence\none.csv,{UP}",
        "words.csv": "word,category\ndaxed,verb",
        "run/results.csv": f"clip,sentence,holds,confidence,score,start,end,error\n../one.csv,{UP}",
        "index.html": "<!doctype html><p>Mine",
        "speech.vtt": "WEBVTT - mine\n\n00:01.000 --> 00:02.000\nHello",
    }
    for name, text in texts.items():
        Path(name).write_text(text)
    Path("two.csv").unlink()
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def is_of_its_kind_and_unread(command, path):
    """Replacing these is what the user asked for."""
    kinds = {"tracks.txt": "--mot", "one.csv": "detect", "learned.json": "learn", "translator": "translate"}
    return kinds.get(str(path)) in command and str(path) not in command


def assert_unchanged(files, command):
    assert [path for path, content in files.items() if path.read_bytes() != content] == [], command


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: f"{command[0]} {command[1]} {command[-1]}")
def test_every_output_option_is_given_every_input_path(run, files, block_detector, command):
    for path in files:
        if not is_of_its_kind_and_unread(command, path):
            outcome = run(*command, path)
            assert "Traceback" not in outcome.err
            # These never write the name that they are given, but numbered ones beside it.
            assert outcome.status == 2 or (
                command[0] in ("search", "describe") and command[-1] in ("--render", "--cut")
            )
            assert_unchanged(files, (*command, path))


def test_the_commands_above_have_every_output_option():
    from typer.main import get_command

    def outputs(group):
        for name, command in group.commands.items():
            if hasattr(command, "commands"):
                yield from ((name, option) for _, option in outputs(command))
            options = (parameter for parameter in command.params if parameter.opts[0].startswith("-"))
            yield from ((name, one.opts[-1]) for one in options if "OUT" in (one.metavar or "") or "-o" in one.opts)

    assert set(outputs(get_command(app_for()))) - {(command[0], command[-1]) for command in COMMANDS} == set()


def test_an_input_is_known_under_any_of_its_names(run, files, block_detector):
    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(
        st.sampled_from(COMMANDS),
        st.sampled_from(sorted(files)),
        st.sampled_from([os.symlink, os.link, None]),
        st.sampled_from([".txt", ".csv", ".json", ".png", ".mp4", ".html", ".vtt", ""]),
    )
    def check(command, path, link, suffix):
        alias = Path(f"alias{suffix}") if link else Path.cwd() / "frames/.." / path
        if link:
            link(path, alias)
        if not is_of_its_kind_and_unread(command, path):
            run(*command, alias)
        assert_unchanged(files, (*command, path))
        if link:
            alias.unlink()

    check()


def test_a_manifest_in_the_run_s_folder_is_kept(run, files):
    assert "would overwrite the input" in run("evaluate", "run/results.csv", "-o", "run").err
    assert_unchanged(files, "evaluate")


def test_an_option_taken_for_a_flag_does_not_turn_a_clip_into_text(run, files):
    for clip in ("cam.mp4", "corpus.csv"):
        assert run("search", "--mot", clip, "one.csv", UP).status == 2
    assert_unchanged(files, "--mot")


@pytest.mark.parametrize(
    "command",
    [
        ("track", "one.csv", UP, "--mot", "out.txt", "--render", "out.png"),
        *(("track", "one.csv", UP, "--render", f"out{suffix}") for suffix in (".webm", ".mp4", ".avi", ".jpg")),
        ("search", "one.csv", UP, "--report", "out.html"),
        ("describe", "one.csv", "--subtitles", "out.vtt"),
        ("detect", "one.csv", "-o", "out.csv"),
        *(
            ("words", "--lexicon", TESTS / "learning/version-1.json", "--render", f"out{end}")
            for end in (".svg", ".pdf")
        ),
    ],
)
def test_a_command_may_replace_its_own_output(run, command):
    write_csv(clip_of(*lift(300, at=0.6, until=2), fps=5, size=(1600, 640)), "one.csv")
    assert [run(*command).status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("command", ["track", "search"])
def test_a_closed_pipe_gives_sigpipe_s_status_and_the_files_are_written(run, command):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [sys.executable, "-m", "pysentrack", command, "two.csv", UP, "--mot", "out.txt"]
    done = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    run(command, "two.csv", UP, "--mot", "whole.txt")
    assert (done.returncode, done.stderr, Path("out.txt").read_text()) == (141, b"", Path("whole.txt").read_text())


def test_a_file_on_standard_input_is_an_input_too(run):
    before = Path("one.csv").read_bytes()
    with Path("one.csv").open("rb") as file:
        command = [sys.executable, "-m", "pysentrack", "detect", "-", "--fps", "5", "-o", "one.csv"]
        done = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert (done.returncode, "overwrite the input" in done.stderr, Path("one.csv").read_bytes()) == (2, True, before)
