import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import videos
from boxes import clip_of, lift

import pysentrack as pst
from pysentrack.batch import work
from pysentrack.batch.detection import detect_all
from pysentrack.batch.folder import outcomes_in, read_run
from pysentrack.formats import write_csv
from pysentrack.loading import Loader
from pysentrack.system.workers import Workers
from pysentrack.validation import unpack
from pysentrack.vision import chunks, default_detector

UP, DOWN = "A person picked up a bag.", "A person put down a bag."


@pytest.fixture(autouse=True)
def clips(tmp_path, monkeypatch):
    """In data/: one bag lifted, two lifted in turn, and nothing."""
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    write_csv(clip_of(*lift(300)), "data/one.csv")
    write_csv(clip_of(*lift(200, until=12), *lift(900, at=8, until=12, score=0.5)), "data/two.csv")
    write_csv(clip_of(lift(300)[0]), "data/still.csv")


@pytest.fixture
def asked(monkeypatch):
    sentences = []
    monkeypatch.setattr(work, "track", lambda clip, text, **how: sentences.append(text) or pst.track(clip, text, **how))
    return sentences


def evaluated(*rows, header="clip,sentence,holds,start,end", **options):
    Path("data/manifest.csv").write_text("\n".join([header, *rows]))
    return pst.evaluate("data/manifest.csv", "out", **options)


def table(name):
    with Path("out", name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_results_follow_the_manifest_and_each_clip_is_loaded_once(monkeypatch):
    loads, loaded = [], work._loaded
    monkeypatch.setattr(work, "_loaded", lambda source, *rest: loads.append(source.path.name) or loaded(source, *rest))
    rows = [f"{name}.csv,{UP}{'!' * count}" for count in range(45) for name in ("one", "still")]
    assert evaluated(*rows).metrics is None
    results, match = table("results.csv"), pst.track(pst.load("data/one.csv"), UP)
    assert [f"{row['clip']},{row['sentence']}" for row in results] == rows
    assert list(results[0].values()) == [
        "one.csv",
        UP,
        "yes",
        *map(str, (match.confidence, match.score, match.start, match.end)),
        *[""] * 4,
    ]
    assert (results[1]["holds"], loads) == ("no", ["one.csv", "still.csv"])
    assert not Path("out/metrics.json").exists()
    assert json.loads(Path("out/run.json").read_text())["settings"]["lexicon"] == "everyday"


def test_results_have_the_truth_and_the_reason():
    evaluated(f"one.csv,{UP},no", "one.csv,A dog ran,yes", f"gone.csv,{UP},yes")
    found = [(row["holds"], row["truth"], row["reason"]) for row in table("results.csv")]
    assert found == [("yes", "no", ""), ("no", "yes", '"dog" fails: no dog was detected'), ("", "yes", "")]


def test_a_folder_takes_one_run_at_a_time_but_its_shards_share_it(monkeypatch):
    rows, track = (f"one.csv,{UP}", f"two.csv,{UP}"), work.track

    def meanwhile(*arguments, **options):
        monkeypatch.setattr(work, "track", track)
        with pytest.raises(pst.InputError, match="another run, with other settings"):
            evaluated(*rows, search=True)
        assert evaluated(*rows, shard=(2, 2)).results[0].holds
        return track(*arguments, **options)

    monkeypatch.setattr(work, "track", meanwhile)
    assert evaluated(*rows, shard=(1, 2)).results[0].holds
    assert not read_run(Path("out")).settings.search
    assert [result.holds for result in pst.merge(["out"], "out").results] == [True, True]
    # The claim of a run that was killed holds no lock.
    Path("out/.pysentrack-running-0-0").touch()
    assert len(evaluated(*rows, search=True).hits) == 3
    assert list(Path("out").glob(".*")) == []


def test_metrics():
    # A hit, a right no, a miss, a false alarm, a hit, and a row with no truth.
    rows = (
        f"one.csv,{UP},yes",
        f"one.csv,{DOWN},no",
        f"still.csv,{UP},yes",
        f"two.csv,{UP},no",
        "two.csv,A person stood,yes",
    )
    figures = evaluated(*rows, f"two.csv,{DOWN}").metrics
    assert figures == json.loads(Path("out/metrics.json").read_text())
    assert [figures[name] for name in ("pairs", "accuracy", "precision", "recall", "f1")] == pytest.approx(
        [5, 3 / 5, 2 / 3, 2 / 3, 2 / 3]
    )
    assert (figures["top_k"]["3"], figures["by_word"]["picked up"]["accuracy"]) == pytest.approx((1, 1 / 3))
    assert (figures["by_word"]["put down"]["recall"], figures["by_word"]["put down"]["roc_auc"]) == (None, None)


def test_search_lists_every_hit_and_scores_them_by_overlap():
    rows = f"two.csv,{UP},,1.5,3.5", f"two.csv,{UP},,5,6", f"one.csv,{UP},no", f"still.csv,{UP},yes,1,2"
    found = evaluated(*rows, search=True).metrics["search"]
    assert [(row["clip"], round(float(row["start"]))) for row in table("hits.csv")] == [
        ("two.csv", 2),
        ("two.csv", 8),
        ("one.csv", 2),
    ]
    assert [found[name] for name in ("events", "hits", "precision", "recall")] == pytest.approx([3, 3, 1 / 3, 1 / 3])
    assert len(table("results.csv")) == len(rows)


def test_a_bad_clip_or_sentence_costs_only_its_own_rows_and_only_those_are_retried(asked):
    Path("data/bad.mp4").write_text("not a video")
    rows = f"late.csv,{UP}", f"bad.mp4,{UP}", "one.csv,A person flew.", f"one.csv,{DOWN}"
    errors = [result.error for result in evaluated(*rows).results]
    assert [
        cause in error for cause, error in zip(("cannot read", "not a video", "has no meaning"), errors, strict=False)
    ] == [True] * 3
    assert errors[3] is None
    asked.clear()
    shutil.copy("data/one.csv", "data/late.csv")
    assert [result.holds for result in evaluated(*rows).results] == [True, None, None, False]
    assert asked == [UP, "A person flew."]


def test_changed_inputs_are_never_mixed_with_old_results(asked):
    rows = f"one.csv,{UP},yes", f"two.csv,{UP},yes"
    evaluated(*rows, search=True)
    shutil.copy("data/still.csv", "data/one.csv")
    assert [result.holds for result in evaluated(*rows, search=True).results] == [False, True]
    assert len(asked) == 3
    Path("mine.lexicon").write_text('verb "picked up" (a, b) during "never": a.size < 0')
    assert not any(result.holds for result in evaluated(f"two.csv,{UP}", lexicon="mine.lexicon").results)
    assert sorted(path.name for path in Path("out").iterdir()) == ["journal", "report.html", "results.csv", "run.json"]


def test_a_line_that_a_kill_cut_short_is_done_again(asked):
    first = evaluated(f"one.csv,{UP}", f"two.csv,{UP}")
    (journal,) = Path("out/journal").iterdir()
    journal.write_bytes(journal.read_bytes()[:-40])
    assert evaluated(f"one.csv,{UP}", f"two.csv,{UP}") == first
    assert len(asked) == 3


def test_someone_elses_results_are_not_written_over():
    Path("out").mkdir()
    Path("out/results.csv").write_text("mine")
    with pytest.raises(pst.InputError, match="did not write it"):
        evaluated(f"one.csv,{UP}")
    assert [path.read_text() for path in Path("out").iterdir()] == ["mine"]


def test_a_formula_stays_text_in_the_tables():
    shutil.copy("data/one.csv", "data/=1+1.csv")
    evaluated(f"=1+1.csv,={UP}", "one.csv,@SUM(A1)", search=True)
    assert [table(name)[0]["clip"] for name in ("results.csv", "hits.csv")] == ["'=1+1.csv"] * 2
    assert [row["sentence"][:2] for row in table("results.csv")] == ["'=", "'@"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"one.csv,{UP},maybe", "line 2: holds is 'maybe'"),
        (f"one.csv,{UP},yes,5,2", "start is 5"),
        (f",{UP}", "clip is missing"),
        ("", "no rows"),
    ],
)
def test_a_senseless_manifest_is_refused_before_any_work(row, message):
    with pytest.raises(pst.InputError, match=message):
        evaluated(row)
    assert not Path("out").exists()


def test_merging_needs_shards_of_one_run_and_says_what_is_missing():
    evaluated(f"one.csv,{UP}", f"two.csv,{UP}", shard=(1, 2))
    assert [result.error and "not been evaluated" in result.error for result in pst.merge(["out"], "out").results] == [
        None,
        True,
    ]
    pst.evaluate("data/manifest.csv", "other", shard=(2, 2), fps=20)
    with pytest.raises(pst.InputError, match="other was run on other"):
        pst.merge(["out", "other"], "merged")


def test_a_folder_of_the_first_version_still_opens():
    """Whether its outcomes are used depends on the versions and lexicons, but they are read, and stay."""
    shutil.copytree(Path(__file__).with_name("version-1"), "out")

    assert read_run(Path("out")).settings.search
    assert [(one.best.holds, len(one.hits)) for _, one in outcomes_in(Path("out"))] == [(True, 2), (False, 0)]
    assert evaluated(f"one.csv,{UP}").results[0].holds
    assert len(list(outcomes_in(Path("out")))) == 3


class Counting:
    calls, limit = 0, None

    def __init__(self, *_):
        pass

    def __call__(self, frame, _):
        if Counting.calls == Counting.limit:
            raise KeyboardInterrupt
        Counting.calls += 1
        return unpack(videos.blocks(frame.picture), "")


def test_a_long_detection_is_the_same_when_shared_out_or_stopped(monkeypatch, tmp_path):
    monkeypatch.setattr(default_detector, "DefaultDetector", Counting)
    monkeypatch.setattr(chunks, "SECONDS", 1.5)
    walking = [videos.painted(videos.textured(), person=(2 * n, 60, 2 * n + 40, 200)) for n in range(120)]
    video, texts, calls = videos.write(tmp_path / "walk.mp4", walking), [], []
    for way in ("whole", "shared", "stopped"):
        monkeypatch.setenv("PYSENTRACK_CACHE", str(tmp_path / way))
        Counting.calls, Counting.limit = 0, 8 if way == "stopped" else None
        if way == "shared":
            monkeypatch.setattr(Workers, "count", lambda _: 3)
            assert detect_all({video: (video, Loader())}, Workers(1)) == {}
        if way == "stopped":
            with pytest.raises(KeyboardInterrupt):
                pst.load(video)
            Counting.calls, Counting.limit = 0, None
        # The flow is measured afterwards from the boxes, and would take most of the time.
        write_csv(replace(pst.load(video), measure_flow=None), "boxes.csv")
        texts.append(Path("boxes.csv").read_text())
        calls.append(Counting.calls)
        assert list((tmp_path / way / "chunks").iterdir()) == []
    assert texts == [texts[0]] * 3
    assert calls[0] == calls[1] > calls[2] + 3
