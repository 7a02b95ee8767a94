"""Times of the clip, such as "in the first minute"."""

import pytest
from boxes import clip_of, thing

import pysentrack as pst

EARLY = thing("person", (0, 100, 600), (5, 600, 600), (20, 600, 600))
"""Walks for 5 s, and then stands for 15."""
LATE = thing("person", (30, 100, 300), (40, 1100, 300))
CLIP = clip_of(EARLY, LATE, thing("chair", (0, 1200, 700), (50, 1200, 700)))


@pytest.mark.parametrize(
    ("sentence", "spans"),
    [
        ("A person walked in the first ten seconds", [(0, 5)]),
        ("A person walked after the first ten seconds", [(30, 40)]),
        ("A person walked in the last 15 seconds of the video", [(35, 40)]),
        ("Before the last 15 s a person walked", [(0, 5), (30, 35)]),
        ("A person walked in the last 5 s", []),
        ("A person walked after the first hour", []),
        ("A person walked or stood in the first 10 s", [(0, 5), (5, 10)]),
        ("A person stood for 8 s in the first 15 s", [(5, 15)]),
        ("A person stood for 8 s in the first 10 s", []),
        ("A person stood for less than 8 s in the first 10 s", []),
        ("A person stopped walking in the first 10 s", [(4, 6)]),
        ("A person stopped walking in the first 3 s", []),
        ("A person walked in the first 3 s and then stood", [(0, 20)]),
        ("In the first 3 s a person walked and then stood", []),
        ("A person did not stand in the first 3 s", [(0, 3)]),
        ("A person did not stand in the first 10 s", []),
        ("A person is not walking in the first 10 s", [(5, 10)]),
        ("Nobody walked in the last 5 s", [(45, 50)]),
        ("Nobody walked after the first hour", []),
        ("There is nobody in the last 25 s", [(25, 30), (40, 50)]),
        ("Two people walked in the first 20 s", []),
        ("Two people walked in the first 35 s", [(0, 35)]),
    ],
)
def test_hits_are_cut_to_the_period(sentence, spans):
    assert [(hit.start, hit.end) for hit in pst.search(CLIP, sentence)] == [pytest.approx(s, abs=0.7) for s in spans]


def test_answers_and_reasons():
    assert [pst.ask(CLIP, f"How many people {when}?").value for when in ("in the first 25 s", "")] == [1, 2]
    assert pst.track(CLIP, "A person walked in the last 5 s").reason.endswith("it happens, but not in the last 5 s")
    assert pst.track(CLIP, "Nobody walked after the first hour").reason.endswith("the clip does not cover that time")


def test_a_period_of_something_else_stays_unchecked():
    (reading, *_) = pst.parse("A person ran in the first minute after the alarm")
    assert "minute" in reading.unchecked
    assert not reading.clauses[0].period


def test_a_watch_has_a_start_and_no_end():
    assert [round(hit.start) for hit in pst.watch(CLIP, "A person walked after the first ten seconds")] == [30]
    with pytest.raises(pst.InputError, match="counts from the end"):
        pst.watch(CLIP, "A person walked in the last minute")
