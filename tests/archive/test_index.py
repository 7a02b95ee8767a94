"""A clip's index gives what reading afresh would, whatever has become of the file or of the cache."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from boxes import clip_of, lift, thing

import pysentrack as pst
from pysentrack.formats import indexed, write_csv
from pysentrack.system import cache_space, index_entries, mapped, stamps
from pysentrack.tracklets import FIELDS, Zone, index_of

SENTENCE = "A person picked up a backpack"
HEADER = "frame,label,score,x1,y1,x2,y2,track_id\n"


@pytest.fixture
def table():
    write_csv(clip_of(*lift(300), thing("person", (0, 500, 600), (5, 1100, 650)), jitter=0.5), "a.csv")
    return Path("a.csv")


def afresh(path, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(indexed.IndexedSource, "readers", lambda source: source._parse())
        return pst.load(path, **options)


def assert_same(first, second):
    for name in {field.name for field in fields(first)} - {"is_indexed"}:
        np.testing.assert_equal(getattr(first, name), getattr(second, name), name)


def rows(frames, label="person", score=0.9, track=1):
    return "".join(f"{frame},{label},{score},{frame + 10},20,{frame + 50},120,{track}\n" for frame in frames)


def test_a_second_search_reads_and_links_nothing(table, work):
    first = pst.search(pst.load(table), SENTENCE)
    assert work == ["digest_of", "read", "link"]
    assert pst.search(pst.load(table), SENTENCE) == first
    assert len(work) == 3
    assert len(first) == 1
    assert first == pst.search(afresh(table), SENTENCE)


@pytest.mark.parametrize("zones", [(), (Zone("gate", (800, 0, 800, 700), (False,) * 4),)])
def test_every_stored_column_is_the_computed_one(table, zones):
    clips = pst.load(table), pst.load(table), afresh(table)
    _, stored, computed = ([index_of(clip, zones).column(name) for name in FIELDS] for clip in clips)
    np.testing.assert_equal(stored, computed)
    assert not index_of(clips[1], zones).column("wobble").flags.owndata


def test_a_clip_that_is_changed_after_loading_has_its_own_tracklets(table):
    clip = pst.load(table)
    assert pst.search(clip, SENTENCE)
    assert not pst.search(replace(clip, classes=1 - clip.classes), SENTENCE)


def test_an_edit_shows_even_with_the_same_size_and_time(table, monkeypatch):
    monkeypatch.setattr(stamps, "_sample", lambda *_: "")
    assert "person" in pst.load(table).labels
    status = table.stat()
    table.write_text(table.read_text().replace("person", "walrus"))
    os.utime(table, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "walrus" in pst.load(table).labels


@pytest.mark.parametrize(("age", "is_sampled"), [(0, False), (86400, True)])
def test_an_edit_shows_on_a_file_system_whose_times_stay_the_same(table, monkeypatch, age, is_sampled):
    """A recent file with coarse times is not trusted at all, and an old one is told by its sample."""
    real, second = stamps.stamps_of, (int(table.stat().st_mtime) - age) * 10**9

    def coarse(files):
        return [one._replace(modified=second, changed=second, sample=one.sample * is_sampled) for one in real(files)]

    monkeypatch.setattr(stamps, "stamps_of", coarse)
    before = stamps.known_digest(table)
    table.write_text(table.read_text().replace("person", "walrus"))
    assert stamps.known_digest(table) != before


def test_a_file_that_changes_as_it_is_read_is_not_stored_as_the_old_one(table, monkeypatch):
    old, readers = table.read_text(), indexed.IndexedSource.readers

    def edited_meanwhile(source):
        assert source._stamps
        assert source._state
        table.write_text(old.replace("person", "walrus"))
        return readers(source)

    with monkeypatch.context() as patch:
        patch.setattr(indexed.IndexedSource, "readers", edited_meanwhile)
        assert "walrus" in pst.load(table).labels
    table.write_text(old)
    assert "person" in pst.load(table).labels


def test_options_neighbouring_files_and_code_are_part_of_the_key(table, work, monkeypatch):
    assert [pst.load(table, fps=fps).fps for fps in (None, 5, 5.0)] == [10, 5, 5]
    assert work.count("read") == 2
    monkeypatch.setattr(index_entries, "code_version", lambda: "newer")
    pst.load(table)
    assert work.count("read") == 3
    Path("det.txt").write_text("1,-1,10,20,30,40,0.9,-1,-1,-1\n")
    for rate in (12, 15):
        Path("seqinfo.ini").write_text(f"[Sequence]\nframeRate={rate}\n")
        assert pst.load("det.txt").fps == rate


def test_each_video_of_a_table_is_indexed(work):
    Path("two.csv").write_text("camera," + HEADER + "".join(f"{name},{rows([n])}" for name in "ab" for n in (1, 2)))
    first, second = (list(pst.load_all("two.csv", fps=10)) for _ in range(2))
    assert [clip.name for clip in second] == ["two.csv#a", "two.csv#b"]
    assert_same(first[1], pst.load("two.csv#b", fps=10))
    assert work.count("read") == 1


def test_warnings_are_given_again_even_if_they_were_silenced_at_first(caplog, work):
    Path("a.csv").write_text(HEADER + rows(range(5)) + "5,person,0.9,10,20,10,120,1\n")
    with caplog.at_level(logging.ERROR, "pysentrack"):
        pst.load("a.csv", fps=10)
    for path in ("a.csv", "a.csv", Path("a.csv").absolute()):
        caplog.clear()
        pst.load(path, fps=10)
        (warning,) = caplog.messages
        assert warning.startswith(f"{path}: dropped 1 of 6 boxes")
    assert work.count("read") == 3


@pytest.mark.parametrize(
    ("old", "new", "is_extended"),
    [
        (rows(range(50)), rows(range(50, 60)), True),
        (rows(range(50)), rows(range(49, 60), "bag", track=2), True),
        (rows(range(50)), rows([3], "bag"), False),
        (rows(range(50)) + rows(range(50), "bag", track=2), rows([50]), False),
        (rows(range(50)), rows(range(50, 200), score=90), False),
        (rows(range(50)), rows(range(50, 200), "Person"), False),
        (rows(range(5), track="p") + rows(range(5, 50), track="q"), rows([50], track="r"), False),
        (
            rows(range(2), track="p") + rows([2], track="q") + rows(range(3, 50), track="p"),
            rows([50], track="r"),
            False,
        ),
        (rows(range(50)), "50,person,0.9,10,20,10,120,1\n", False),
    ],
    ids=["later", "same frame", "early", "by track", "scale", "spelling", "named ids", "name gone", "warning"],
)
def test_a_table_that_has_grown_is_extended_only_where_that_is_exact(old, new, is_extended, work, monkeypatch):
    monkeypatch.setattr("pysentrack.formats.growth._OVERLAP", 300)
    Path("a.csv").write_text(HEADER + old)
    pst.load("a.csv", fps=10)
    Path("a.csv").write_text(HEADER + old + new)
    grown, again = pst.load("a.csv", fps=10), pst.load("a.csv", fps=10)
    assert work.count("read") == (1 if is_extended else 2)
    assert_same(grown, afresh("a.csv", fps=10))
    assert_same(grown, again)


def test_a_row_that_was_half_written_leaves_no_trace(work):
    whole = "frame,x1,y1,x2,y2,label\n" + "".join(f"{frame},10,20,50,120,person\n" for frame in range(20))
    for text, labels in ((whole[: whole.rindex("son\n19")], ("per", "person")), (whole, ("person",))):
        Path("a.csv").write_text(text)
        assert pst.load("a.csv", fps=10).labels == labels
    assert work.count("read") == 1


def test_a_longer_table_whose_old_rows_were_edited_is_read_afresh():
    Path("a.csv").write_text(HEADER + rows(range(50)))
    pst.load("a.csv", fps=10)
    Path("a.csv").write_text(HEADER + rows([0], "walrus") + rows(range(1, 60)))
    assert "walrus" in pst.load("a.csv", fps=10).labels


@pytest.mark.parametrize("damage", [lambda _: b"", lambda old: old[:-40], lambda old: old[:-20] + b"\x7f" + old[-19:]])
def test_a_damaged_index_is_rebuilt(table, cache, damage, work):
    expected = pst.search(pst.load(table), SENTENCE)[0].to_dict()
    for path in cache.rglob("*.arrays"):
        path.write_bytes(damage(path.read_bytes()))
    assert [pst.search(pst.load(table), SENTENCE)[0].to_dict() for _ in range(2)] == [expected] * 2
    assert work.count("link") == 2


def test_many_may_build_one_index_at_once(table):
    with ThreadPoolExecutor(4) as pool:
        clips = list(pool.map(pst.load, [table] * 8))
    for clip in clips:
        assert_same(clip, afresh(table))


def test_open_clips_are_not_limited_by_open_files(table, monkeypatch):
    monkeypatch.setattr(mapped, "_MOST_MAPS", 3)
    before = len(list(Path("/dev/fd").iterdir()))
    clips = [pst.load(table) for _ in range(20)]
    assert len(list(Path("/dev/fd").iterdir())) <= before + 3
    assert_same(clips[-1], clips[0])


@pytest.mark.parametrize("is_full", [False, True])
def test_a_cache_that_takes_nothing_costs_one_warning(table, cache, monkeypatch, caplog, is_full):
    if is_full:
        monkeypatch.setenv("PYSENTRACK_CACHE_MB", "0")
    else:
        cache.write_text("a file, where the folder should be")
    assert [len(pst.search(pst.load(table), SENTENCE)) for _ in range(2)] == [1, 1]
    assert [message.partition(":")[0] for message in caplog.messages] == ["an index will not be kept"]


def test_eviction_takes_the_least_recently_used_index_and_nothing_of_the_users(cache, monkeypatch):
    monkeypatch.setenv("PYSENTRACK_CACHE_MB", "0.45")
    spared = [cache / name for name in ("index/notes.txt", "clips/a.npz", f"mine/{'f' * 40}.npz", "models/a.onnx")]
    spared.append(cache / f"clips/{'f' * 40}.npz")
    for path in spared:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(100_000))
        os.utime(path, (0, 0))
    keys, entry = [digit * 40 for digit in "1234"], mapped.Stored({"values": np.zeros(100_000, np.uint8)}, {})
    for number, key in enumerate(keys[:3]):
        mapped.store("index", key, entry)
        os.utime(mapped.path_of("index", key), (number + 1,) * 2)
    assert mapped.fetch("index", keys[0])
    mapped.store("index", keys[3], entry)
    assert [bool(mapped.fetch("index", key)) for key in keys] == [True, False, True, True]
    assert all(path.exists() for path in spared)
    use = cache_space.cache_use()
    assert (round(use.indexes, -4), use.detections, use.limit) == (300_000, 100_000, 450_000)
