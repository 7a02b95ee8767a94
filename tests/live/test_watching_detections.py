"""`watch` tells the hits of `search`, each once and soon, however the window slides."""

import gc
import weakref

import pytest
from live_scenes import FPS, SIZE, detections, visit, walker

import pysentrack as pst
from pysentrack.formats.hints import Hints
from pysentrack.live import lookout, watcher
from pysentrack.live.feed import Break
from pysentrack.live.iterables import iterable_feed
from pysentrack.live.questions import StandingQuestion

YARD = {"yard": [(100, 100), (200, 100), (200, 179), (100, 179)]}


def told(walkers, seconds, sentences, **options):
    """Each hit, with the seconds of footage that had been taken when it came."""
    taken = []
    frames = (taken.append(None) or frame for frame in detections(walkers, seconds))
    return [(hit, len(taken) / FPS) for hit in pst.watch(frames, sentences, fps=FPS, size=SIZE, zones=YARD, **options)]


def clip_of(walkers, seconds):
    return pst.Clip.from_detections(detections(walkers, seconds), FPS, size=SIZE)


def test_it_gives_the_hits_of_search_within_three_seconds():
    people = [visit(2), visit(4, feet=100), visit(58), visit(71, stay=1)]
    sentences = ["A person entered", "A person exited", "A person walked", "A person entered the yard"]
    sentences += ["A person stopped walking", "A person entered and then exited", "A person ran or stopped"]
    searched, watched = pst.search(clip_of(people, 90), sentences, zones=YARD), told(people, 90, sentences)
    assert {hit.sentence for hit in searched} == set(sentences)
    searched.sort(key=lambda hit: (hit.sentence, hit.start))
    watched.sort(key=lambda pair: (pair[0].sentence, pair[0].start))
    assert [hit.sentence for hit, _ in watched] == [hit.sentence for hit in searched]
    for wanted, (hit, now) in zip(searched, watched, strict=True):
        assert hit.start == pytest.approx(wanted.start, abs=0.15)
        assert now <= wanted.end + 3


def test_a_long_wait_is_told_at_the_minute_and_only_then():
    ((hit, now),) = told([visit(1, stay=150)], 170, "A person waited for more than a minute")
    assert 60 < hit.end - hit.start < 63
    assert hit.start + 60 < now < hit.start + 63


def test_someone_who_turns_back_at_the_edge_has_not_exited():
    turns_back = walker((0, 200), (3, 316), (4, 316), (7, 200), (12, 200))
    assert pst.search(clip_of([turns_back], 3), "A person exited")
    assert told([turns_back], 12, "A person exited") == []


def test_someone_who_is_hidden_for_a_moment_has_not_disappeared():
    ((hit, now),) = told([walker((0, 150), (5, 150)), walker((8.5, 150), (12, 150))], 25, "A person disappeared")
    assert (hit.end, now) == pytest.approx((12, 18), abs=0.6)


def test_clauses_may_be_minutes_apart():
    ((hit, now),) = told([visit(1, stay=100)], 115, "A person entered and then exited")
    assert (hit.start, now) == (pytest.approx(1, abs=0.5), pytest.approx(110, abs=1))


@pytest.mark.parametrize(
    ("sentence", "times"),
    [
        ("A person entered and did not exit within 15 seconds", [39]),
        ("A person did not wait", [12]),
        ("A person stood for less than 10 seconds", [8]),
        ("Nobody is in the yard for 10 seconds", [19, 58]),
        ("Nobody entered within 15 seconds", [19, 39]),
        ("A person is not moving for 5 seconds", [30]),
    ],
)
def test_what_is_denied_or_limited_is_told_once_it_can_no_longer_be_undone(sentence, times):
    people = [visit(1), visit(20, stay=22)]
    assert len(pst.search(clip_of(people, 62), sentence, zones=YARD)) == len(times)
    assert [now for _, now in told(people, 62, sentence)] == pytest.approx(times, abs=1.5)


def test_objects_are_counted_once_though_the_window_forgets_them(monkeypatch):
    monkeypatch.setattr("pysentrack.live.certainty.MEMORY", 20)
    people = [walker((start, -12), (start + 3, 332)) for start in range(1, 140, 20)]
    hits = told(people, 140, "Three people came in")
    assert [(round(hit.start), len(hit.participants)) for hit, _ in hits] == [(1, 3), (61, 3)]


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [("Nobody entered", "say for how long"), ("Exactly two people ran", "upper limit"), ("Person a the", "")],
)
def test_a_sentence_that_could_never_be_certain_is_refused_at_once(sentence, reason):
    with pytest.raises(pst.InputError, match=reason or None):
        pst.watch(iter(()), sentence, fps=FPS)


def test_a_noun_may_be_a_label_that_comes_later(caplog):
    ((hit, _),) = told([visit(1), visit(12, label="forklift")], 20, "A forklift entered")
    assert hit.holds
    assert caplog.text.count("held back") == 1
    with pytest.raises(pst.InputError, match="forklift"):
        told([visit(1)], 8, "A forklift entered")
    with pytest.raises(pst.InputError, match="needs colour"):
        told([visit(1)], 8, "A red person entered")
    ((hit, _),) = told([visit(1)], 8, "A red person entered", partial=True)
    assert hit.is_possible


def test_a_warning_is_given_once(caplog):
    frames, zones = detections([visit(1)], 8), {"shed": [(500, 0), (600, 0), (600, 90)]}
    assert list(pst.watch(frames, "A person entered the shed", fps=FPS, size=SIZE, zones=zones)) == []
    assert caplog.text.count("lies outside the picture") == 1


def test_a_gap_makes_no_event_and_repeats_none():
    leaving, arriving, staying = (
        walker((0, 100), (6, 320)),
        walker((9, 0), (15, 220)),
        walker((0, 60), (20, 60), feet=80),
    )
    (whole,) = iterable_feed([clip_of([leaving, arriving, staying], 15)], Hints())
    sentences = ["A person entered", "A person exited", "A person disappeared", "A person appeared", "A person stood"]

    def sentences_told(*feed):
        questions = [StandingQuestion(text, pst.load_lexicon(), partial=False, on_unchecked=None) for text in sentences]
        return sorted(hit.sentence for _, hit in watcher.Watcher(questions, 1).run(feed))

    before, after = whole.between(0, 5.9), whole.between(9, 15)
    assert sentences_told(before, Break.GAP, after) == ["A person stood"]
    assert {"A person entered", "A person exited"} < set(sentences_told(before, after))


def test_an_empty_scene_is_not_searched_and_the_past_is_let_go(monkeypatch):
    indexes, lengths, search = [], [], lookout.search_rounds

    def spy(queries):
        indexes.append(weakref.ref(queries[0].index))
        lengths.append(len(queries[0].index.clip.frames))
        return search(queries)

    monkeypatch.setattr(lookout, "search_rounds", spy)
    gc.disable()
    try:
        hits = told([visit(1), visit(500)], 600, "A person entered")
        assert not any(index() for index in indexes)
    finally:
        gc.enable()
    assert len(hits) == 2
    assert len(indexes) < 120
    assert max(lengths) < 60 * FPS
