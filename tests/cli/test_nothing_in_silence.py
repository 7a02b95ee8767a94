"""What is skipped or doubtful is said, on the first run and on the next."""

import csv
import gzip
import json
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import cv2
import exports
import videos

import pysentrack as pst

UP = "The person picked up the backpack."


def clips_with_hits(outcome):
    return sorted({json.loads(line)["clip"] for line in outcome.out.splitlines()})


def test_every_file_of_a_folder_is_searched_or_named(run, block_detector):
    for folder in ("all/frames", "elsewhere"):
        Path(folder).mkdir(parents=True)
    for name in ("cam.dav", "cam.h264", "cam.MOD"):
        shutil.copy(videos.lifting("lift.mp4"), f"all/{name}")
    for number, picture in enumerate(videos.lifting_pictures()):
        cv2.imwrite(f"all/frames/{number}.png", picture)
    Path("all/one.csv.gz").write_bytes(gzip.compress(Path("one.csv").read_bytes()))
    exports.json_lines(Path("all"))
    shutil.copy("one.csv", "elsewhere")
    Path("all/linked").symlink_to("../elsewhere")
    Path("elsewhere/circle").symlink_to("../all")
    skipped = ["all/cam.xyz", "all/notes.txt", "all/settings.json", "all/poster.jpg"]
    for name in skipped:
        Path(name).write_text("{}")
    Path("all/dangling").symlink_to("nowhere")

    found = run("search", "all", UP, "--fps", "20", "--json")
    expected = ["boxes.jsonl", "cam.MOD", "cam.dav", "cam.h264", "frames", "linked/one.csv", "one.csv.gz"]
    assert (found.status, clips_with_hits(found)) == (0, [f"all/{name}" for name in expected])
    assert sorted(line.split()[2].rstrip(":") for line in found.err.splitlines()) == sorted([*skipped, "all/dangling"])
    assert "all/frames/0.png" in run("search", "all", UP).err


def test_the_rest_of_a_folder_of_labels_is_named(run):
    exports.ultralytics(Path("predict"))
    shutil.copy("one.csv", "predict")
    assert (
        "skipped predict/one.csv"
        in run("search", "predict", UP, "--fps", "10", "--size", "64x48", "--names", "coco").err
    )


def test_drawings_are_not_taken_for_footage(run, block_detector):
    Path("footage").mkdir()
    videos.write("footage/lift.mp4", videos.lifting_pictures()[8:52:3], fps=7)
    for out in ("footage", "footage/hit.mp4", "footage/stills/hit.png", "footage/stills/hit.png"):
        Path("footage/stills").mkdir(exist_ok=True)
        found = run("search", "footage", UP, "--fps", "7", "--json", "--render", out)
        assert clips_with_hits(found) == ["footage/lift.mp4"]
    assert "skipped footage/1-lift.webm: drawn by pysentrack" in found.err


def test_a_video_that_is_cut_short_is_named_each_time_and_fails_its_rows(run, block_detector):
    videos.cut_short(videos.encoded(Path("cut.mp4"), videos.lifting_pictures() * 3), 0.5)
    Path("pairs.csv").write_text("clip,sentence\ncut.mp4,A dog ran")
    for _ in range(2):
        assert "cut.mp4 ends after" in run("search", "cut.mp4", UP).err
        assert run("evaluate", "pairs.csv", "-o", "out").status == 2
        (row,) = csv.DictReader(Path("out/results.csv").read_text().splitlines())
        assert (row["holds"], "is it cut short?" in row["error"]) == ("", True)


def test_a_label_of_one_clip_is_said_to_be_missing_from_another(run):
    Path("yard.csv").write_text(Path("one.csv").read_text().replace("backpack", "crate"))
    found = run("search", "one.csv", "yard.csv", "A person picked up a crate")
    assert (found.status, found.err.count("\n")) == (0, 1)
    assert "one.csv: a word of the sentence is not among its labels; it has backpack, person" in found.err


def test_a_possible_hit_in_a_clip_that_lacks_a_label_is_not_no_match(run):
    Path("pen.csv").write_text(Path("one.csv").read_text().replace("backpack", "woman").replace("person", "cup"))
    for command in ("search", "ask"):
        arguments = command, "one.csv", "pen.csv", "A woman picked up a backpack"
        assert "possible" in run(*arguments).out
        assert (run(*arguments).status, run(*arguments, "--partial").status) == (2, 0)


def test_the_cameras_of_one_table_are_searched_and_evaluated_apart(run):
    header, *rows = Path("one.csv").read_text().splitlines()
    tagged = [
        f"{camera},{row}" for row in rows for camera in ("north", "south") if camera == "north" or "person" in row
    ]
    Path("both.csv").write_text("\n".join([f"camera,{header}", *tagged]))
    assert clips_with_hits(run("search", "both.csv", UP, "--json")) == ["both.csv#north"]
    assert "--mot is for one clip" in run("search", "both.csv", UP, "--mot", "out.txt").err
    Path("pairs.csv").write_text(f"clip,sentence\nboth.csv#north,{UP}\nboth.csv#south,{UP}\nboth.csv,{UP}")
    assert [result.holds for result in pst.evaluate("pairs.csv", "out").results] == [True, False, None]


def test_a_report_shows_the_frames_of_a_file_s_video(run):
    videos.lifting("lift.mp4")
    rows = [
        (number, -1, *exports.sized(box), score, exports.NUMBERS[label], -1, -1)
        for number, picture in enumerate(videos.lifting_pictures(), 1)
        for box, score, label in zip(*videos.blocks(picture), strict=True)
    ]
    run(
        "search",
        exports.lines(Path("det.txt"), rows),
        UP,
        "--names",
        "coco",
        "--video",
        "lift.mp4",
        "--report",
        "a.html",
    )
    assert Path("a.html").read_text().count("data:image/jpeg") == 3


def test_standard_input_serves_every_output(run):
    arguments = [sys.executable, "-m", "pysentrack", "search", "-", UP, "--mot", "out.txt", "--render", "hit.png"]
    done = subprocess.run(arguments, input=Path("one.csv").read_text(), capture_output=True, text=True, check=True)
    assert done.stdout.startswith("standard input: ")
    assert (Path("out.txt").stat().st_size > 0, Path("hit-1.png").exists()) == (True, True)


def test_the_version_and_the_submodules(run):
    assert run("--version") == (0, f"pysentrack {version('pysentrack')}\n", "")
    script = (
        "import pysentrack as pst; print(pst.__version__, pst.render.render.__name__, pst.formats.write_csv.__name__)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == [version("pysentrack"), "render", "write_csv"]
