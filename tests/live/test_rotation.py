"""A watch that is left running outlasts log rotation, a detector that restarts, and bad rows."""

import json
from contextlib import closing

import live_scenes as scenes
import pytest
from live_scenes import FPS, SIZE, find_people, pictures, visit

import pysentrack as pst
from pysentrack.formats.hints import Hints
from pysentrack.live import following, growing_table
from pysentrack.live.feed import Break
from pysentrack.live.tables import table_feed

HEADER = b"frame,label,score,x1,y1,x2,y2\n"


def rows(frames, kind="csv"):
    box = {"label": "person", "score": 0.9, "box": [10, 10, 50, 90]}
    forms = {
        "csv": lambda frame: f"{frame},person,0.9,10,10,50,90",
        "records": lambda frame: json.dumps({"frame": frame, **box}),
        "lists": lambda _: json.dumps([box]),
    }
    return "".join(f"{forms[kind](frame)}\n" for frame in frames).encode()


def fed(tmp_path, *blocks):
    """Each box's frame and time, and each gap."""
    items = []
    for piece in table_feed(tmp_path / "boxes", blocks, Hints(fps=10, size=SIZE)):
        if piece is Break.GAP:
            items.append("gap")
        else:
            places = piece.frames_of(range(len(piece.scores)))
            assert (piece.boxes == [10, 10, 50, 90]).all()
            items += zip(piece.frames[places].tolist(), piece.times[places].round(3).tolist(), strict=True)
    return items


def timed(frames, shift=0):
    return [(frame, round(frame / 10 + shift, 3)) for frame in frames]


@pytest.mark.parametrize(
    ("kind", "bad"),
    [
        ("csv", b"oops\n"),
        ("csv", b"300,person,0.9,10,10,300,person,0.9,10,10,50,90\n"),
        ("csv", rows([7])),
        ("csv", rows([99999])),
        ("records", b'{"frame": 300, "lab\n'),
        ("lists", b'[{"label": "person", "score": \n'),
    ],
)
@pytest.mark.parametrize("is_one_block", [True, False])
def test_a_bad_row_is_skipped_and_named(tmp_path, caplog, kind, bad, is_one_block):
    head = HEADER * (kind == "csv")
    blocks = [head + rows(range(300), kind), bad, rows(range(301, 320), kind)]
    assert fed(tmp_path, *([b"".join(blocks)] if is_one_block else blocks)) == timed([*range(300), *range(301, 320)])
    assert [text.partition(":")[0] for text in caplog.messages] == [
        f"skipped {tmp_path}/boxes, line {301 + bool(head)}"
    ]


def test_a_table_that_is_wrong_throughout_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(growing_table, "_MOST_BAD", 25)
    with pytest.raises(pst.InputError, match="line 2: frame is 'x'"):
        fed(tmp_path, HEADER + rows("xyz"))
    with pytest.raises(pst.InputError, match=r"line 326: frame 24 comes after frame 299.*So many rows"):
        fed(tmp_path, HEADER + rows(range(300)), rows(range(300)))


@pytest.mark.parametrize(
    "second",
    [
        [rows(range(20, 30))],
        [HEADER, rows(range(20, 30))],
        [bytes(500) + rows(range(20, 30))],
        [b"x1,y1,x2,y2,label,frame\n", *(b"10,10,50,90,person,%d\n" % frame for frame in range(20, 30))],
    ],
    ids=["no heading", "the same heading", "after zeros", "another heading"],
)
def test_a_rotated_table_goes_on(tmp_path, caplog, second):
    assert fed(tmp_path, HEADER + rows(range(20)), None, *second, b"oops\n") == timed(range(30))
    assert f"line {11 + (len(second) > 1)}: " in caplog.text


@pytest.mark.parametrize("between", [[None], [None, HEADER], [HEADER]])
def test_frames_that_start_again_follow_a_gap(tmp_path, caplog, between):
    items = fed(tmp_path, HEADER + rows(range(20)), *between, rows(range(5)))
    assert items == [*timed(range(20)), "gap", *timed(range(5), 2)]
    assert "starts again, so its times now count from 2.0 s" in caplog.text


def test_a_file_is_followed_by_its_name(tmp_path, monkeypatch, caplog):
    def more():
        return [block for block in (next(blocks) for _ in range(4)) if block != b""]

    monkeypatch.setattr(following, "_POLL", 0)
    (path := tmp_path / "log").write_bytes(b"a\n")
    with closing(following.followed(path, 60)) as blocks, path.open("ab", buffering=0) as writer:
        assert more() == [b"a\n"]
        path.rename(tmp_path / "log.1")
        path.touch()
        writer.write(b"b\n")
        assert more() == [b"b\n"]
        writer.write(b"c\n")
        path.write_bytes(b"d\n")
        assert more() == [b"c\n", None, b"d\n"]
        # It is cut, and has grown past its old length before the next look.
        path.write_bytes(b"e\nf\n")
        assert more() == [None, b"e\nf\n"]
        # It is written anew with all that it had.
        path.write_bytes(b"e\n")
        assert more() == []
        path.write_bytes(b"e\nf\ng\n")
        assert more() == [b"g\n"]
    assert [" ".join(text.split()[1:3]) for text in caplog.messages] == ["was replaced;", "was cut"]


@pytest.mark.parametrize("kind", ["csv", "ts"])
def test_a_watch_tells_the_hits_of_the_next_file(kind, tmp_path):
    def content(people):
        if kind == "csv":
            return "".join(scenes.lines(people, 7)).encode()
        return b"".join(scenes.as_transport_stream(pictures(people, 7)))

    (path := tmp_path / f"growing.{kind}").write_bytes(content([visit(1)]))
    options = {"detector": find_people} if kind == "ts" else {"fps": FPS, "size": SIZE}
    with closing(pst.watch(path, "A person entered", idle=10, **options)) as hits:
        first = next(hits)
        path.unlink()
        path.write_bytes(content([visit(2)]))
        assert next(hits).start > first.start + 5
