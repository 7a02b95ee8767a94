"""Streams, growing files and pipes. Every server here is the test's own, on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from datetime import datetime

import live_scenes as scenes
import pytest
from live_scenes import FPS, SIZE, camera, find_people, pictures, visit, walker

import pysentrack as pst
from pysentrack.formats.hints import Hints
from pysentrack.live import receiver, tables
from pysentrack.live.addresses import Address
from pysentrack.live.pace import Pace
from pysentrack.vision.video import read_frames

COMINGS_AND_GOINGS = ["A person entered", "A person exited", "A person disappeared", "A person appeared"]


def test_a_stream_is_cut_and_restored_and_its_password_shows_nowhere(tmp_path, caplog, capfd):
    # The cut comes as the first walker reaches the edge, and the stream returns with another just inside it.
    before = list(scenes.as_transport_stream(pictures([walker((1, -12), (7, 320))], 6.9)))
    after = list(scenes.as_transport_stream(pictures([walker((0, 0), (6, 332))], 10)))
    with camera([before, None, after]) as (host, requests):
        address = f"http://admin:hunter2@{host}/live?token=hunter2"
        with closing(pst.watch(address, COMINGS_AND_GOINGS[:2], detector=find_people, save=tmp_path)) as hits:
            entered, exited = next(hits), next(hits)
    assert (entered.sentence, exited.sentence) == ("A person entered", "A person exited")
    assert entered.start == pytest.approx(1.1, abs=0.2)
    assert exited.end > 12.5
    assert requests[0] == "/live?token=hunter2"
    assert f"http://{host} has dropped" in caplog.text
    assert "is back" in caplog.text
    saved = sorted(tmp_path.iterdir())
    assert [path.name.split("-", 3)[3] for path in saved] == ["a-person-entered.mp4", "a-person-exited.mp4"]
    assert sum(1 for _ in read_frames(saved[0])) > 2 * FPS
    shown = [caplog.text, *capfd.readouterr(), repr(entered), json.dumps(exited.to_dict())]
    assert "hunter2" not in "".join([*shown, *(path.read_bytes().decode("latin-1") for path in saved)])


def test_motion_jpeg_is_timed_by_the_clock_and_a_slow_detector_looks_less_often(caplog, monkeypatch):
    monkeypatch.setattr("pysentrack.live.pace._LEAST_SAMPLE", 0.5)
    monkeypatch.setattr("pysentrack.live.pace._BEHIND", 0.2)
    calls = []

    def slow(picture):
        calls.append(time.sleep(0.15))
        return find_people(picture)

    with camera([list(scenes.as_mjpeg(pictures([walker((0, 20), (5, 300))], 4.5)))], 1 / FPS) as (host, _):
        (hit,) = pst.watch(f"http://{host}/", "A person moved for more than 1 second", detector=slow, idle=0.5)
    first, last = hit.participants[0].track[0], hit.participants[0].track[-1]
    assert (last.box[0] - first.box[0]) / (last.time - first.time) == pytest.approx(56, rel=0.25)
    assert "fallen behind" in caplog.text
    assert len(calls) < 35


def test_the_pace_settles_where_there_is_time_and_recovers(caplog):
    pace = Pace("camera")
    for cost, least, most in ((3.0, 3, 6), (0.2, 1, 1)):
        for _ in range(600):
            pace.update(0.1 * cost / pace.slowdown, 0.1, lag=2)
        assert least <= pace.slowdown <= most
    assert [record.getMessage().split()[4] for record in caplog.records] == ["fallen", "caught"]


def test_frames_that_nobody_takes_are_dropped_and_make_no_event(monkeypatch, caplog):
    monkeypatch.setattr(receiver, "_LONGEST_QUEUE", 0.3)
    people = [walker((0, 150), (1, 150), (5, 332)), walker((4.5, -12), (7, 150), (14, 150))]
    frames, calls = list(scenes.as_transport_stream(pictures(people, 14))), []

    def stalls(picture):
        found = find_people(picture)
        if not calls and any(box[0] > 250 for box in found[0]):
            calls.append(time.sleep(2))
        return found

    monkeypatch.setattr("pysentrack.live.pace._SLOWEST", 1)
    with camera([frames]) as (host, _):
        hits = list(pst.watch(f"http://{host}/", COMINGS_AND_GOINGS, detector=stalls, idle=0.3))
    assert "of footage were lost" in caplog.text
    assert hits == []


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("rtsp://admin:hunter2@camera.test:554/main", "rtsp://camera.test:554"),
        ("rtsp://admin:p@ss@[::1]/main", "rtsp://[::1]"),
        ("rtsp://camera.test/user=admin_password=hunter2_channel=1", "rtsp://camera.test"),
        ("https://camera.test?password=a@hunter2", "https://..."),
        ("rtsp://admin:12/hunter2@camera.test/main", "rtsp://..."),
        ("rtsp://admin:hunter2", "rtsp://..."),
        ("/dev/video2", "camera 2"),
    ],
)
def test_an_address_is_shown_without_its_password(address, name):
    assert Address.of(address).name == name
    assert "hunter2" not in repr(Address.of(address))


def test_errors_do_not_quote_a_password(monkeypatch, capfd):
    monkeypatch.setenv("OPENCV_FFMPEG_LOGLEVEL", "56")
    monkeypatch.setenv("OPENCV_FFMPEG_DEBUG", "1")
    with camera([]) as (host, _):
        address = f"http://admin:hunter2@{host}/"
        for source, sentence in [
            (address, "A person entered"),
            (address.replace("//", "/"), "A person entered"),
            ("A person entered", address),
        ]:
            with pytest.raises(pst.InputError) as caught:
                list(pst.watch(source, sentence))
            assert "hunter2" not in f"{caught.value} {caught.value.__context__} {capfd.readouterr()}"


@pytest.mark.parametrize("kind", ["csv", "ts"])
def test_a_growing_file_is_followed(kind, tmp_path, monkeypatch):
    # The table's last row is of someone at the edge, so only the silence after it shows the exit.
    monkeypatch.setattr(tables, "SILENCE", 0.3)
    path, people, is_video = tmp_path / f"growing.{kind}", [visit(1)], kind == "ts"
    blocks = scenes.as_transport_stream(pictures(people, 14)) if is_video else map(str.encode, scenes.lines(people, 14))
    content, options = b"".join(blocks), {"detector": find_people} if is_video else {"fps": FPS, "size": SIZE}
    path.write_bytes(content[: len(content) // 2])
    with closing(pst.watch(path, COMINGS_AND_GOINGS[:2], idle=30, **options)) as hits:
        assert next(hits).sentence == "A person entered"
        with path.open("ab") as file:
            file.write(content[len(content) // 2 :])
        assert next(hits).sentence == "A person exited"


def test_a_file_that_is_not_growing_ends_the_watch(tmp_path, caplog):
    (path := tmp_path / "boxes.csv").write_text("".join(scenes.lines([visit(1)], 8)))
    os.utime(path, (0, 0))
    assert len(list(pst.watch(path, "A person entered", fps=FPS, size=SIZE))) == 1
    assert "is not growing" in caplog.text


def as_json_lines(frames):
    for frame in frames:
        boxes = zip(*frame or ((), (), ()), strict=True)
        yield json.dumps([{"name": name, "confidence": score, "box": box} for box, score, name in boxes]) + "\n"


@pytest.mark.parametrize("kind", ["named ids", "a list for each frame"])
def test_a_table_read_in_batches_is_the_table_read_whole(kind, tmp_path):
    people = [visit(start, feet=90 + start % 60) for start in range(1, 40, 4)]
    header, *rows = scenes.lines(people, 50)
    named = [f"track_id,{header}", *(f"p{row.split(',')[-1].strip()},{row}" for row in rows)]
    content = "".join(named if kind == "named ids" else as_json_lines(scenes.detections(people, 50))).encode()
    (path := tmp_path / "boxes.txt").write_bytes(content)
    blocks = [content[start : start + 1500] for start in range(0, len(content), 1500)]
    pieces, whole = list(tables.table_feed(path, blocks, Hints(fps=FPS, size=SIZE))), pst.load(path, fps=FPS, size=SIZE)
    assert [frame for piece in pieces for frame in piece.frames] == whole.frames.tolist()
    assert [box for piece in pieces for box in piece.boxes.tolist()] == whole.boxes.tolist()
    if whole.ids is not None:
        pairs = set(zip((own for piece in pieces for own in piece.ids), whole.ids, strict=True))
        assert len(pairs) == len(set(whole.ids)) == len({own for own, _ in pairs})


def test_the_command_prints_as_it_goes_and_ends_cleanly_on_ctrl_c():
    arguments = ["watch", "-", "A person entered", "A person exited", "--json", "--fps", "10", "--size", "320x180"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "pysentrack", *arguments], text=True, **pipes) as process:
        process.stdin.write("".join(scenes.lines([visit(1)], 20)) + "130,,,,,,\n131,,,,,,\n")
        process.stdin.flush()
        hits = [json.loads(process.stdout.readline()) for _ in range(2)]
        os.kill(process.pid, signal.SIGINT)
        assert (process.wait(), process.stdout.read(), process.stderr.read()) == (130, "", "")
    assert [hit["sentence"] for hit in hits] == ["A person entered", "A person exited"]
    assert abs(datetime.fromisoformat(hits[1]["clock"]).timestamp() - time.time()) < 30
