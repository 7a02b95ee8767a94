"""The server of `pysentrack serve`. Every request goes to a server that the test itself has started."""

import csv
import io
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import cv2
import numpy as np
import pytest
import videos
from boxes import clip_of, lift
from corridor import corridor
from typer.testing import CliRunner

import pysentrack as pst
from pysentrack.cli import app_for
from pysentrack.formats import write_csv
from pysentrack.formats.hints import Hints
from pysentrack.loading import Loader
from pysentrack.vision.video import read_frames
from pysentrack.web.film import pictures_at
from pysentrack.web.lessons import Lesson
from pysentrack.web.marks import Mark

RAN = "A person ran"
GATE = {"name": "gate", "points": [(400, 300), (400, 500)]}


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "footage").mkdir()
    write_csv(corridor(0), path / "a.csv")
    write_csv(corridor(1), path / "b.csv")
    return path


@pytest.fixture
def client(serving, folder):
    with serving(folder) as client:
        yield client


def mark(start, holds=True, sentence=RAN, clip="a.csv"):
    return {"clip": clip, "sentence": sentence, "start": start, "end": start + 2.4, "holds": holds}


def test_only_the_page_itself_is_answered(client):
    root, port = client.address.path, client.address.port
    page = client.raw(root)
    assert (page.status, client.address.hostname) == (200, "127.0.0.1")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert client.raw(root, headers={"Host": "localhost:9000", "Origin": "http://localhost:9000"}).status == 200
    for path in ("/", "/api/state", f"/{'0' * 32}/api/state", f"{root[:-2]}/", "/%C3%A9/"):
        assert client.raw(path).status == 403
    for host in (f"example.test:{port}", "localhost.example.test", f"127.0.0.1:{port}@example.test", ""):
        assert client.raw(root, headers={"Host": host}).status == 403
    for origin in ("http://example.test", "null", f"http://127.0.0.1:{port + 1}"):
        assert client.raw(f"{root}api/undo", "{}", {"Origin": origin}).status == 403
    for path in ("../review.py", "shared/../report.py", "shared/%2e%2e/report.py"):
        assert client.raw(root + path).status == 404
    ticket = urlsplit(client.server.address_for_one_visit).path
    assert (client.raw(ticket).headers["location"], client.raw(ticket).status) == (root, 403)


def test_nothing_outside_the_folder_is_read_or_written(serving, folder, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    write_csv(corridor(2), outside / "c.csv")
    for video in (outside / "c.mp4", folder / "b.mp4"):
        videos.write(video, [np.zeros((90, 90, 3), np.uint8)] * 5)
    for name, target in (("c.csv", "c.csv"), ("a.mp4", "c.mp4"), ("more", "."), (".pysentrack", ".")):
        (folder / name).symlink_to(outside / target)
    with serving(folder) as client:
        state = client.get("state")
        assert [(clip["name"], clip["has_film"]) for clip in state["clips"]] == [("a.csv", False), ("b.csv", True)]
        assert all("leads outside" in error for error in state["indexing"]["errors"])
        for name in ("c.csv", "more/c.csv", "../outside/c.csv", outside / "c.csv"):
            assert "no indexed clip" in client.get("reel", clip=name, number=0)["error"]
        assert "leads outside" in client.post("mark", mark=mark(0))["error"]
        assert "leads outside" in client.post("change_zone", clip="a.csv", zone=GATE)["error"]
        assert client.fetch("frame", clip="b.csv", time=0).status == 200
        (folder / "b.mp4").unlink()
        (folder / "b.mp4").symlink_to(outside / "c.mp4")
        assert "leads outside" in client.get("frame", clip="b.csv", time=0)["error"]
    assert sorted(path.name for path in outside.iterdir()) == ["c.csv", "c.mp4"]


def test_two_tabs_and_two_servers_lose_no_marks(serving, client, folder):
    with serving(folder) as other, ThreadPoolExecutor(4) as tabs:
        list(tabs.map(lambda start: (client, other)[start % 2].post("mark", mark=mark(start)), range(12)))
    assert sorted(one["start"] for one in client.get("marks")["marks"]) == list(range(12))
    client.post("mark", mark=mark(0, holds=None))
    marks = client.post("mark", mark=mark(1, holds=False))["marks"]
    assert (len(marks), [one["start"] for one in marks if not one["holds"]]) == (11, [1])


def test_the_command_line_reads_the_marks_as_they_are(client, folder, tmp_path):
    for number in range(8):
        client.post("mark", mark=mark(10 * number, holds=number % 2 == 0))
    for number in range(1, 8, 2):
        client.post("mark", mark=mark(10 * number, sentence="A person plunged", clip="b.csv"), new_verb="plunged")
    client.post("mark", mark=mark(0, holds=False, sentence="=A woman ran quickly"))
    own, mine = folder / ".pysentrack", str(tmp_path / "mine.json")
    assert ",'=A woman" in (own / "other-marks.csv").read_text()
    assert len(list(pst.load_all(folder))) == 2

    assert pst.evaluate(own / "marks.csv", tmp_path / "run", search=True).metrics["search"]["precision"] == 0.5
    for table, more, sentence in (("marks", [], RAN), ("examples", ["--words", f"{own}/words.csv"], "Someone plunged")):
        done = CliRunner().invoke(app_for(), ["learn", f"{own}/{table}.csv", "-o", mine, "--keep", "everyday", *more])
        assert done.exit_code == 0
        assert len(pst.search(corridor(2), sentence, lexicon=mine)) == 4

    scores = {score["verb"]: (score["before"], score["after"]) for score in client.post("learn")["scores"]}
    assert (scores["ran"][0], scores["plunged"][0]) == (4, 0)
    assert scores["plunged"][1] >= 2
    assert [len(client.find("a.csv", sentence)["hits"]) for sentence in (RAN, "A person plunged")] == [4, 4]


def test_an_answer_counts_every_clip_and_no_miss(client):
    search = client.post("begin", sentence="How many women ran?")["search"]
    answers = [client.post("find", search=search, clip=clip)["answer"] for clip in ("a.csv", "b.csv")]
    assert [(answer["value"], answer["is_sure"]) for answer in answers] == [(8, False), (16, False)]
    missed = client.find("a.csv", "How many people fell?", want="nearest miss")
    assert '"fell"' in missed["hits"][0]["reason"]
    assert client.post("find", search=missed["search"], clip="b.csv")["answer"]["value"] == 0


def test_the_most_at_once_is_not_summed_over_clips(serving, tmp_path):
    for name, pairs in (("a.csv", lift(300) + lift(800)), ("b.csv", lift(300) + lift(600) + lift(900))):
        write_csv(clip_of(*pairs), tmp_path / name)
    with serving(tmp_path) as client:
        search = client.post("begin", sentence="How many people at once?")["search"]
        answers = [client.post("find", search=search, clip=clip)["answer"] for clip in ("a.csv", "b.csv")]
    assert [answer["value"] for answer in answers] == [2, 3]


def test_what_is_scored_is_never_learned_from(monkeypatch):
    clips, marks = {"a.csv": corridor(0)}, [Mark(**mark(10 * number, number % 2 == 0)) for number in range(8)]
    seen = []
    monkeypatch.setattr(pst, "learn", lambda pairs, *_, keep, **__: seen.append(pairs) or keep, raising=False)
    score = Lesson("ran", False, marks, clips, 1).score(pst.load_lexicon())
    assert (score.before, score.after) == (4, 4)
    unseen = [
        one.start
        for pairs in seen
        for one in marks
        if not any(len(clip.between(one.start, one.end).scores) for clip, *_ in pairs)
    ]
    assert unseen == [one.start for one in marks]


def test_a_file_that_changes_or_goes_is_not_answered_from_memory(client, folder):
    assert len(client.find("a.csv", RAN)["hits"]) == 8
    write_csv(corridor(0).between(0, 40), folder / "a.csv")
    found = client.find("a.csv", RAN)
    assert (len(found["hits"]), found["clip"]["span"][1] <= 40) == (4, True)

    (folder / "a.csv").unlink()
    assert "cannot read" in client.find("a.csv", RAN)["error"]
    assert [clip["name"] for clip in client.get("state")["clips"]] == ["b.csv"]


def test_a_zone_named_as_a_label_hides_it_only_in_its_own_clip(client):
    client.post("change_zone", clip="a.csv", zone=GATE | {"name": "person"})
    assert any("means the zone" in note for note in client.find("a.csv", RAN)["notes"])
    assert len(client.find("b.csv", RAN)["hits"]) == 8


def test_an_example_must_lie_within_its_clip(client):
    example = {"clip": "a.csv", "sentence": "A person hopped", "start": 10, "end": 9999, "holds": True}
    assert "within its clip" in client.post("mark", mark=example, new_verb="hopped")["error"]
    assert client.get("marks")["marks"] == []


def test_zones_are_lexicon_files_that_keep_what_was_written_by_hand(client, folder):
    def names(clip):
        return [zone["name"] for zone in client.get("zones", clip=clip)["zones"]]

    lawn = {"name": 'Front "lawn"', "points": [(0, 0), (90, 10), (40, 80)], "is_shared": True}
    client.post("change_zone", clip="a.csv", zone=lawn)
    file = folder / client.post("change_zone", clip="a.csv", zone=GATE)["file"]
    assert (names("a.csv"), names("b.csv")) == (["front lawn", "gate"], ["front lawn"])
    assert client.find("b.csv", "A person crossed the gate")["notes"] == ['b.csv has no zone "gate"']

    file.write_text(file.read_text().rstrip() + ' forms "barrier"\nnoun "crate"\n')
    client.post("change_zone", clip="a.csv", old_name="gate", zone=GATE | {"points": [(500, 300), (700, 300)]})
    hits = pst.search(corridor(0), "A person crossed the barrier", lexicon=file)
    assert [int(hit.start // 10) for hit in hits] == [1, 3, 5, 7]
    for zone, cause in ((GATE, "already"), ({"name": "x", "points": [(0, 0), (9, 9), (9, 0), (0, 9)]}, "crosses")):
        assert cause in client.post("change_zone", clip="a.csv", zone=zone)["error"]
    client.post("change_zone", clip="a.csv", old_name="gate")
    assert (names("a.csv"), file.read_text()) == (["front lawn"], 'extends "camera.lexicon"\nnoun "crate"\n')


def test_indexing_shows_its_progress_and_can_be_cancelled(serving, tmp_path):
    videos.write(tmp_path / "lifting.mp4", videos.lifting_pictures() + videos.lifting_pictures()[-1:] * 20)
    may_go_on, calls = Event(), count()
    loader = Loader(detector=lambda picture: (not next(calls) or may_go_on.wait(30)) and videos.blocks(picture))
    with serving(tmp_path, loader, waits=False) as client:
        client.state_once(lambda indexing: indexing["task"] == "Detecting in lifting.mp4" and indexing["share"] > 0)
        client.post("index", go=False)
        may_go_on.set()
        state = client.state_once()
        assert (state["clips"], state["indexing"]["waiting"]) == ([], 1)
        client.post("index", go=True)
        client.state_once()
        found = client.find("lifting.mp4", "A person picked up a backpack")
        assert len(found["hits"]) == 1

        # The backpack is at y = 170 at first, and 40 pixels higher after two seconds.
        for time, top in ((0, 170), (3, 130)):
            jpeg = np.frombuffer(client.fetch("frame", clip="lifting.mp4", time=time).content, np.uint8)
            assert videos.blocks(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))[0][1][1] == pytest.approx(top, abs=3)
        cut = client.fetch("export", search=found["search"], kind="clips", number=0)
        assert (cut.status, cut.content[4:8]) == (200, b"ftyp")


def test_a_clip_that_is_only_detections_plays_and_is_exported(serving, tmp_path):
    write_csv(clip_of(*lift(300, at=1, until=3), *lift(900, at=1, until=3), fps=5), tmp_path / "-lifts.csv")
    with serving(tmp_path) as client:
        first = client.get("reel", clip="-lifts.csv", number=0)[0]
        assert sorted(label for label, _ in first["detections"]) == ["backpack"] * 2 + ["person"] * 2
        search = client.find("-lifts.csv", "+A person picked up a bag")["search"]
        rows = list(csv.DictReader(io.StringIO(client.fetch("export", search=search, kind="table").content.decode())))
        assert [(row["sentence"], row["holds"]) for row in rows] == [("'+A person picked up a bag", "yes")] * 2
        with zipfile.ZipFile(io.BytesIO(client.fetch("export", search=search, kind="clips").content)) as archive:
            assert sorted(archive.namelist()) == ["1--lifts.webm", "2--lifts.webm"]
        assert len({client.get("hit", search=search, number=number)["place"] for number in (0, 1)}) == 2


@pytest.mark.parametrize("name", ["count.mp4", "count.mkv", "count.ts", "images"])
def test_a_seek_gives_the_frame_of_that_time(tmp_path, name):
    pictures, path = [np.full((32, 32, 3), 2 * number, np.uint8) for number in range(120)], tmp_path / name
    if name == "images":
        path.mkdir()
        for number, picture in enumerate(pictures):
            cv2.imwrite(str(path / f"{number}.png"), picture)
    else:
        videos.encoded(path, pictures, fps=25)
    every = [frame.picture for frame in read_frames(path)]
    for numbers in ([0, 1], [77, 80], [119]):
        assert np.array_equal(list(pictures_at(path, [number / 25 for number in numbers])), [every[n] for n in numbers])


def test_each_camera_of_a_table_has_its_own_zones(serving, tmp_path):
    rows = (f"{camera},{frame},person,10,10,40,90" for camera in ("north", "../up") for frame in range(9))
    (tmp_path / "all.csv").write_text("\n".join(["camera,frame,label,x1,y1,x2,y2", *rows]))
    with serving(tmp_path, Loader(Hints(fps=10))) as client:
        file = client.post("change_zone", clip="all.csv#../up", zone=GATE)["file"]
        assert file == str(tmp_path / ".pysentrack/zones/all.csv#..%2Fup.lexicon")
        assert client.get("zones", clip="all.csv#north")["zones"] == []
        client.post("mark", mark=mark(0, clip="all.csv#north"))
    assert [result.error for result in pst.evaluate(tmp_path / ".pysentrack/marks.csv", tmp_path / "run").results] == [
        None
    ]


def test_the_command_prints_its_address_and_stops_on_an_interrupt(folder):
    command = [sys.executable, "-m", "pysentrack", "serve", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            with build_opener(ProxyHandler({})).open(process.stdout.readline().strip()) as page:
                assert b"<title>pysentrack" in page.read()
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, sorted(path.name for path in folder.iterdir())) == (0, ["a.csv", "b.csv"])
