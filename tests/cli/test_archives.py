"""`index`, and `search` and `ask` on workers and within a range of time."""

import json
from pathlib import Path

import pytest
import videos
from boxes import clip_from, clip_of, lift, rows_of, thing

import pysentrack as pst
from pysentrack.cli import printing
from pysentrack.collection import ClipSource
from pysentrack.formats import sniffing, write_csv
from pysentrack.inference.time_range import time_range
from pysentrack.loading import Loader

SENTENCE = "A person picked up a backpack"


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PYSENTRACK_CACHE", str(tmp_path_factory.mktemp("cache")))


def test_a_search_uses_what_index_stored(run, monkeypatch):
    expected = run("search", "one.csv", "two.csv", SENTENCE)
    assert json.loads(run("info", "--json").out)["cache_bytes"] == 0
    assert run("index", "one.csv", "two.csv").out.startswith("one.csv: 5 s, 102 boxes in 2 tracklets\ntwo.csv")
    assert json.loads(run("info", "--json").out)["cache_bytes"] > 0
    monkeypatch.setattr(sniffing, "read", lambda *_: pytest.fail("a file was parsed"))
    monkeypatch.setattr("pysentrack.tracklets.index.link", lambda *_: pytest.fail("a clip was linked"))
    assert run("search", "one.csv", "two.csv", SENTENCE) == expected


def test_index_fails_if_it_can_keep_nothing(run, monkeypatch):
    assert "only once" in run("index", "-").err
    monkeypatch.setenv("PYSENTRACK_CACHE_MB", "0")
    status, out, err = run("index", "one.csv")
    assert (status, out) == (2, "")
    assert "PYSENTRACK_CACHE_MB" in err


def test_jobs_change_neither_hits_nor_warnings_nor_errors(run):
    Path("flat.csv").write_text("frame,label,score,x1,y1,x2,y2,video_fps\n0,person,0.9,5,5,5,5,10\n")
    Path("bad.csv").write_text("not,detections\n")
    command = "search", "two.csv", "bad.csv", "flat.csv", "one.csv", SENTENCE, "--json", "--to", "4.5"
    alone = run(*command)
    assert (alone.status, len(alone.out.splitlines())) == (2, 3)
    assert 0 < alone.err.index("bad.csv") < alone.err.index("flat.csv: dropped")
    assert run(*command, "--jobs", 2) == alone


def test_a_scheduler_takes_loaded_clips_and_files(run):
    distributed = pytest.importorskip("distributed")
    clips = list(pst.load_all("one.csv", "two.csv"))
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.Client(processes=False, protocol="tcp", n_workers=1, threads_per_worker=1, **loopback) as client:
        assert pst.search(clips, SENTENCE, scheduler=client) == pst.search(clips, SENTENCE)
        assert pst.ask(pst.load_all("."), "How many people picked up a backpack?", scheduler=client).value == 3


def test_a_worker_in_another_folder_finds_the_clip_and_keeps_its_name(run, monkeypatch, tmp_path_factory):
    source = ClipSource(Path("one.csv"), Loader(), is_named=True)
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert [clip.name for clip in source.on_worker(1)] == ["one.csv"]


@pytest.mark.parametrize(("sentence", "lines"), [(SENTENCE, 2), ("Two people picked up a backpack", 0)])
def test_a_table_is_printed_as_it_comes_unless_its_width_is_unknown(run, monkeypatch, sentence, lines):
    printed, printed_before, parts = [], [], Loader.parts
    monkeypatch.setattr(printing, "say", printed.append)
    monkeypatch.setattr(Loader, "parts", lambda *given: printed_before.append(len(printed)) or parts(*given))
    run("search", "one.csv", "two.csv", sentence, "--csv")
    assert printed_before == [0, lines]
    assert len(printed) > 1
    assert len({line.count(",") for line in printed}) == 1


def test_a_range_of_time_keeps_the_clips_own_times(run):
    write_csv(clip := clip_of(*lift(300), *lift(900, start=60, at=62, until=65)), "long.csv")
    early, late = pst.search(clip, SENTENCE)
    assert [hit.start for hit in pst.search(clip, SENTENCE, end=30)] == [early.start]
    (hit,) = map(json.loads, run("search", "long.csv", SENTENCE, "--from", "0:30", "--json").out.splitlines())
    assert hit["start"] == pytest.approx(late.start)
    assert hit["participants"][0]["track"][0]["frame"] == late.participants[0].track[0].frame
    assert run("ask", "long.csv", "How many people are there?", "--from", "10", "--to", "0.5m").out == "0\n"
    status, _, err = run("search", "long.csv", SENTENCE, "--from", "1:00:00")
    assert (status, "not the time asked for" in err) == (1, True)


def test_a_hits_line_is_the_same_without_its_whole_tracks(run):
    rows = rows_of(*lift(300))
    write_csv(clip_from(rows, ids=[frame // 25 + 10 * (label == "person") for frame, label, *_ in rows]), "ids.csv")
    (hit,) = pst.search(pst.load("ids.csv"), SENTENCE)
    assert "person #10 #11" in printing.in_brief(hit)
    assert run("search", "ids.csv", SENTENCE).out == printing.in_brief(hit) + "\n"


def test_one_who_enters_an_empty_range_is_seen_to_enter():
    clip = clip_of(thing("person", (0, 600, 600), (3, 600, 600)), thing("person", (60, 20, 600), (65, 700, 600)))
    assert [len(pst.search(clip, "A person entered", start=start)) for start in (None, 30, 62)] == [1, 1, 0]


@pytest.mark.parametrize("limits", [("--from", "soon"), ("--to", "1:75"), ("--to", ""), ("--from", "9", "--to", "3")])
def test_a_bad_range_is_refused(run, limits):
    status, _, err = run("search", "one.csv", SENTENCE, *limits)
    assert (status, "; give " in err) == (2, True)


@pytest.mark.parametrize(
    "command",
    [
        ("search", "{}", SENTENCE),
        ("search", SENTENCE, "{}"),
        ("track", "one.csv", SENTENCE, "{}"),
        ("track", "one.csv", SENTENCE, "--video={}"),
        ("serve", "{}"),
        ("{}", SENTENCE),
    ],
)
def test_a_cameras_address_is_sent_to_watch_and_never_quoted(run, command):
    outcome = run(*(part.format("rtsp://admin:hunter2@127.0.0.1/main") for part in command))
    assert (outcome.status, "pysentrack watch" in outcome.err) == (2, True)
    assert "hunter2" not in outcome.out + outcome.err


def test_load_refuses_an_address_without_quoting_it(run):
    address = "http://127.0.0.1/video?password=hunter2"
    for load in (
        lambda: pst.load(address),
        lambda: pst.load("one.csv", video=address),
        lambda: [*pst.load_all(address)],
    ):
        with pytest.raises(pst.InputError, match=r"^http://\.\.\. is an address[^=]*$"):
            load()


def test_cutting_only_detections_is_refused_before_the_search(run):
    outcome = run("search", "one.csv", SENTENCE, "--cut", "cuts")
    assert (outcome.out, "--cut needs footage" in outcome.err, Path("cuts").exists()) == ("", True, False)


def test_a_clip_with_no_footage_does_not_cost_the_others_their_cuts(run, block_detector):
    videos.lifting("lifting.mp4")
    outcome = run("search", "one.csv", "lifting.mp4", SENTENCE, "--cut", "cuts")
    assert (outcome.status, "one.csv has no footage" in outcome.err) == (2, True)
    assert [path.name for path in Path("cuts").iterdir()] == ["2-lifting.mp4"]


@pytest.mark.parametrize("option", ["--cut", "--render"])
def test_a_name_for_footage_that_cannot_be_written_is_not_made_a_folder(run, block_detector, option):
    outcome = run("search", videos.lifting("lifting.mp4"), SENTENCE, option, "hit.gif")
    assert (outcome.status, "end its name with" in outcome.err, Path("hit.gif").exists()) == (2, True, False)


def test_a_time_may_be_a_sum_of_units():
    assert time_range("1m30s", "1 h 2 min 4.5 s") == (90, 3724.5)
    for unclear in ("1h30", "1h30x", "2pm"):
        with pytest.raises(pst.InputError, match="the time is"):
            time_range(unclear, None)
