import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import pushing
import pytest
import videos
from boxes import clip_of, lift, thing

import pysentrack as pst
from pysentrack.formats import write_csv
from pysentrack.lattice import kernels

PICKED_UP = "The person picked up the backpack."


def test_track_prints_its_result_either_way(run):
    yes, no = run("track", "one.csv", PICKED_UP), run("track", "one.csv", "The person put down the backpack")
    assert (yes.status, yes.err, no.status, no.err) == (0, "", 1, "")
    assert "picked up(person, backpack)" in yes.out
    assert "does not hold" in no.out
    assert '"put down" fails' in no.out


def test_json_is_the_match(run):
    assert (
        json.loads(run("track", "one.csv", PICKED_UP, "--json").out)
        == pst.track(pst.load("one.csv"), PICKED_UP).to_dict()
    )


def test_search_takes_files_and_folders(run):
    Path("notes.csv").write_text("when,what\n")
    found = run("search", "two.csv", ".", PICKED_UP, "--json")
    assert [json.loads(line)["clip"] for line in found.out.splitlines()] == ["two.csv", "two.csv", "one.csv"]
    assert (found.status, found.err.count("skipped notes.csv")) == (0, 1)
    assert run("search", "one.csv", "A dog ran") == (
        1,
        "",
        "pysentrack: one.csv: no dog was detected; it has backpack, person\n",
    )


def test_search_goes_on_past_a_bad_clip(run):
    found = run("search", "missing.csv", "one.csv", PICKED_UP)
    assert (found.status, found.out.count("one.csv"), found.err.count("\n")) == (2, 1, 1)


def test_search_keeps_the_best_of_all_clips(run):
    first, second = run("search", "two.csv", "one.csv", PICKED_UP, "--top", "2").out.splitlines()
    assert (first.startswith("two.csv"), "person at (900, 515)" in first, second.startswith("one.csv")) == (True,) * 3
    assert run("search", "two.csv", PICKED_UP, "--min-confidence", "0.999").status == 1


def test_a_name_stays_text_in_a_spreadsheet_and_a_terminal(run):
    Path("one.csv").rename("=1+1,\x1b[2J.csv")
    (row,) = csv.DictReader(io.StringIO(run("search", "=1+1,\x1b[2J.csv", PICKED_UP, "--csv").out))
    assert (row["clip"], row["noun_1"], row["x1_1"]) == (r"'=1+1,\x1b[2J.csv", "backpack", "320.0")


def test_search_draws_each_hit_and_writes_over_nothing(run):
    for _ in range(2):
        assert run("search", "two.csv", PICKED_UP, "--render", "hit.png").status == 0
    assert sorted(path.name for path in Path().glob("*.png")) == [
        "hit-1 (2).png",
        "hit-1.png",
        "hit-2 (2).png",
        "hit-2.png",
    ]
    run("search", "one.csv", PICKED_UP, "--render", "hits")
    assert [path.name for path in Path("hits").iterdir()] == ["1-one.webm"]


def test_detect_writes_a_file_that_answers_as_the_video_does(run, block_detector):
    videos.lifting("lifting.mp4")
    assert run("detect", "lifting.mp4", "-o", "lifting.csv")[:2] == (0, "")
    sentence = "A green person picked up a red backpack"
    assert run("track", "lifting.csv", sentence) == run("track", "lifting.mp4", sentence)
    assert run("track", "lifting.csv", sentence).status == 0


def test_parse_words_and_info(run):
    parsed = run("parse", "The person to the left of the chair picked up the backpack").out
    assert all(part in parsed for part in ("└─ VP", "1  chair     referent", "to the left of(0, 1)", "picked up(0, 2)"))
    assert json.loads(run("parse", "A dog ran", "--json").out)["words"][1] == {
        "word": "ran",
        "arguments": [0],
        "clause": 0,
    }
    assert "lifted it from where it rested" in run("words").out
    assert len(run("words", "--lexicon", "paper", "--json").out.splitlines()) == 19
    assert json.loads(run("info", "--json").out)["kernel"] == kernels()[0]
    assert "compiler" in run("info").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("track", "missing.mp4", PICKED_UP), "there is no file missing.mp4"),
        (("track", "missing.mp4", "The person sneezed"), '"sneezed"'),
        (("track", "one.csv", "The person the bag"), "cannot follow"),
        (("track", "one.csv", PICKED_UP, "--size", "big"), "as in 640x480"),
        (("track", "one.csv", PICKED_UP, "--fps", "0"), "fps is 0"),
        (("track", "one.csv", PICKED_UP, "--threads", "0"), "threads is 0"),
        (("track", "one.csv", PICKED_UP, "--lexicon", "one.csv"), "one.csv, line 1"),
        (("track", "one.csv", PICKED_UP, "--render", "out.txt"), "cannot write a drawing to out.txt"),
        (("track", "one.csv", PICKED_UP, "--render", "no/out.png"), "there is no folder no"),
        (("search", ".", "The person sneezed"), '"sneezed"'),
        (("search", ".", PICKED_UP, "--json", "--csv"), "choose one"),
        (("detect", "one.csv", "-o", "one.csv"), "would overwrite the input"),
        (("detect", "a.mp4", "-o", "b.mp4"), "end its name with .csv"),
        (("demo", "-o", "one.csv"), "cannot make the folder"),
    ],
)
def test_a_mistake_gets_one_clear_line(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_model_that_cannot_be_downloaded_gets_one_clear_line(tmp_path):
    pytest.importorskip("onnxruntime")
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "PYSENTRACK_CACHE": str(tmp_path)}
    command = [sys.executable, "-m", "pysentrack", "track", videos.lifting(tmp_path / "lifting.mp4"), PICKED_UP]
    done = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot download the detector" in done.stderr


def test_help_loads_no_heavy_dependency():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "pysentrack", "track", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pysentrack.cli" in loaded
    assert loaded.isdisjoint({"numpy", "cv2", "lark", "onnxruntime", "huggingface_hub"})


def test_describe_prints_sentences_and_writes_subtitles(run):
    outcome = run("describe", "one.csv", "--subtitles", "one.vtt", "--render", "event.png")
    assert (outcome.status, outcome.out.split("%")[1].strip()) == (0, PICKED_UP)
    assert Path("one.vtt").read_text().splitlines()[::3] == ["WEBVTT", PICKED_UP]
    assert cv2.imread("event-1.png") is not None
    assert [json.loads(line)["holds"] for line in run("describe", "two.csv", "--json").out.splitlines()] == [True, True]


def test_describe_says_so_where_nothing_happened(run):
    write_csv(clip_of(lift(300)[0]), "still.csv")
    assert run("describe", "still.csv")[:2] == (0, "Nothing happened in still.csv that the lexicon has words for.\n")
    assert run("describe", "still.csv", "--json").out == ""


def test_subtitles_never_replace_another_kind_of_file(run):
    assert "end its name with .vtt" in run("describe", "one.csv", "--subtitles", "two.csv").err


def test_track_says_which_reading_it_chose(run):
    assert "as reading 1 of the 2" in run("track", "two.csv", "A person carried a bag to the left of another bag").out


@pytest.mark.parametrize("corpus", ["first", "second", "ambiguous"])
def test_a_simulated_corpus_can_be_asked_its_own_sentences(run, corpus):
    assert run("simulate", "-o", "made", "--corpus", corpus, "--clips", "2").status == 0
    with Path("made/manifest.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) >= 2
    for row in rows:
        assert pst.track(pst.load(Path("made", row["clip"])), row["sentence"]).holds == (row["holds"] == "yes"), row
    assert "is not empty" in run("simulate", "-o", "made").err


def test_reproduce_marks_its_figures_as_simulated(run):
    outcome = run("reproduce", "inference", "--clips", "12")
    assert all(text in outcome.out for text in ("SIMULATED", "paper (real)", "72.0%", "Equation 4"))


def write_pairs(*extra):
    Path("data").mkdir()
    for number, (clip, _) in enumerate(pushing.examples("pushed", 6)):
        write_csv(clip, f"data/{number}.csv")
    rows = [f"{number}.csv;{pushing.SENTENCE};;0;9" for number in range(6)]
    Path("data/pairs.csv").write_text("\n".join(["Clip;Sentence;Holds;Start;End", *rows, *extra]))
    Path("words.csv").write_text("word,category\ndaxed,Transitive verb\n")


def test_learn_writes_a_lexicon_that_the_other_commands_take(run):
    write_pairs("0.csv;The suitcase daxed the person.;no")
    assert run("learn", "data/pairs.csv", "-o", "mine.json", "--words", "words.csv", "--keep", "everyday").status == 0
    assert sorted(path.name for path in Path().glob("mine*")) == ["mine.json"]
    assert run("track", "data/1.csv", "Someone daxed a bag", "--lexicon", "mine.json").status == 0
    assert "daxed X" in run("words", "--lexicon", "mine.json", "--render", "words.png").out
    assert cv2.imread("words.png") is not None


def test_learn_names_every_faulty_row_before_it_trains(run):
    write_pairs("gone.csv;A person daxed a bag.", "0.csv;Person the daxed.")
    outcome = run("learn", "data/pairs.csv", "-o", "mine.json", "--words", "words.csv")
    assert [line.split(": ")[1] for line in outcome.err.splitlines()] == [f"data/pairs.csv, line {n}" for n in (8, 9)]
    assert (outcome.status, list(Path().glob("mine*"))) == (2, [])


def test_evaluate_exits_with_2_if_a_row_failed(run):
    Path("pairs.csv").write_text(f"clip,sentence,holds\none.csv,{PICKED_UP},yes\ngone.csv,{PICKED_UP},yes")
    assert run("evaluate", "pairs.csv", "-o", "out", "--shard", "1/2")[:2] == (0, "1 rows, of which 1 hold\n")
    outcome = run("evaluate", "pairs.csv", "-o", "out", "--shard", "2/2")
    assert (outcome.status, "1 failed: cannot read" in outcome.err) == (2, True)
    outcome = run("merge", "out", "-o", "out", "--json")
    assert (outcome.status, json.loads(outcome.out)["accuracy"]) == (2, 1)
    assert "give I/N" in run("evaluate", "pairs.csv", "-o", "out", "--shard", "3/2").err


def test_search_writes_a_page_of_its_hits(run):
    assert run("search", "two.csv", PICKED_UP, "--report", "hits.html").status == 0
    assert Path("hits.html").read_text().count('"verdict": "holds"') == 2


def test_detect_takes_a_folder_and_goes_on_past_a_bad_video(run, block_detector):
    Path("footage/inner").mkdir(parents=True)
    videos.lifting(Path("footage/inner/lift.mp4"))
    Path("footage/bad.mp4").write_text("not a video")
    outcome = run("detect", "footage", "-o", "boxes")
    assert (outcome.status, "bad.mp4 is not a video" in outcome.err) == (2, True)
    assert run("track", "boxes/inner/lift.csv", PICKED_UP).status == 0


def test_a_trackers_file_is_paired_with_its_video_and_its_match_written_as_mot(run):
    lefts = range(20, 260, 6)
    pictures = [videos.painted(videos.textured(), person=(left, 60, left + 40, 200)) for left in lefts]
    videos.write(Path("walk.mp4"), pictures)
    rows = (f"{frame},0,0.9,{left},60,{left + 40},200,7\n" for frame, left in enumerate(lefts))
    Path("walk.csv").write_text("frame,class_id,confidence,xmin,ymin,xmax,ymax,tracker_id\n" + "".join(rows))
    found = run("track", "walk.csv", "A person moved", "--video", "walk.mp4", "--names", "coco", "--mot", "out.txt")
    assert (found.status, found.err) == (0, "")
    assert "person #7" in found.out
    written = [[float(cell) for cell in line.split(",")[:6]] for line in Path("out.txt").read_text().splitlines()]
    assert len(written) > 10
    assert all(box == [lefts[int(frame) - 1] + 1, 61, 40, 140] for frame, _, *box in written)


def test_zones_are_given_as_options(run):
    write_csv(clip_of(thing("person", (0, 200, 600), (6, 1100, 600))), "walk.csv")
    zones = "--zone", "gate=400,450,400,700", "--zone", "front lawn=600,450,900,450,750,700"
    sentence = "A person crossed the gate and then entered the front lawn"
    for command in ("track", "search"):
        assert run(command, "walk.csv", sentence, *zones).status == 0
    assert "crossed the gate" in run("describe", "walk.csv", *zones).out
    assert run("parse", sentence, *zones).status == 0
    for bad, cause in (("gate", "a name and pixels"), ("gate=1,2,3", "odd count"), ("gate=4,5", "one point")):
        outcome = run("track", "walk.csv", sentence, "--zone", bad)
        assert outcome.status == 2
        assert cause in outcome.err
