"""Negation, "ever", durations, delays, aspects, "or", and what a clip cannot check."""

from dataclasses import replace

import pytest
from boxes import clip_from, clip_of, lift, middle, rows_of, thing
from grounding.readings import clause, counting, hits, queries, reading, reason, spans

import pysentrack as pst
from pysentrack.errors import UncheckedWordsError
from pysentrack.language import Bounds, Omission

SEEN = clause(None)
PAUSER = thing("person", (0, 200, 600), (3, 500, 600), (10, 500, 600), (13, 800, 600))
"""Walks for 3 s, stands for 7 and walks for 3."""
WALKER = thing("person", (0, 1200, 300), (13, 100, 300))


def denied(word, *arguments, when="ever", **more):
    return clause(word, *arguments, joined_by=when, negated=True, **more)


def lanes(found):
    return sorted(round(hit.participants[0].track[0].box[3]) for hit in found)


def test_never():
    never_stood = reading("person", SEEN, denied("stood"))
    (hit,) = hits(clip_of(PAUSER, WALKER), never_stood, 0)
    assert lanes([hit]) == [300]
    assert [word.word for word in hit.words] == ["person", "not stood"]
    assert reason(clip_of(PAUSER), never_stood) == '"not stood" fails: every person stood'
    not_for_long = reading("person", SEEN, denied("stood", duration=Bounds(10)))
    assert lanes(hits(clip_of(PAUSER, WALKER), not_for_long)) == [300, 600]


def test_a_near_miss_of_what_is_denied_removes_nothing():
    clip = clip_of(thing("person", (0, 100, 600), (5, 1000, 600)))
    assert 0.05 < pst.track(clip, "A person ran").confidence < 0.5
    never_ran = reading("person", SEEN, denied("ran"))
    assert [hit.holds for hit in hits(clip, never_ran, 0)] == [True]


def test_what_an_object_did_before_it_was_hidden_is_still_its_own():
    before = thing("person", (0, 200, 600), (2, 200, 600), (5, 500, 600))
    clip = clip_of(before, thing("person", (8, 800, 600), (11, 1100, 600)), thing("chair", (0, 50, 99), (11, 50, 99)))
    assert len(hits(clip, reading("person", SEEN))) == 2
    assert not hits(clip, reading("person", SEEN, denied("stood")))
    assert len(hits(clip, reading("person", SEEN, clause("stood", joined_by="ever")))) == 2


def test_without():
    clip = clip_of(*lift(300), WALKER)
    (hit,) = hits(clip, reading("person bag", SEEN, denied("with", 0, 1)))
    assert lanes([hit]) == [300]
    assert not hit.participants[1].track
    (hit,) = hits(clip, reading("person bag", SEEN, clause("with", 0, 1, joined_by="ever", describes_noun=True)))
    assert [middle(one.track[0]) for one in hit.participants] == [300, 340]
    assert "every person had a bag" in reason(clip_of(*lift(300)), reading("person bag", SEEN, denied("with", 0, 1)))


def test_a_negated_state_cuts_a_bare_noun_and_drops_any_other_hit():
    clip = clip_of(PAUSER, WALKER)
    (hit,) = hits(clip, reading("person", SEEN, denied("moved", when="while")))
    assert (hit.start, hit.end) == pytest.approx((3, 10), abs=0.4)
    track = hit.participants[0].track
    assert (track[0].time, track[-1].time) == pytest.approx((1.5, 11.5), abs=0.5)
    for_long = reading("person", SEEN, denied("moved", when="while", duration=Bounds(8)))
    assert "no break of at least 8 s" in reason(clip, for_long)

    clip = clip_of(PAUSER, thing("chair", (0, 100, 600), (13, 100, 600), size=(70, 90)))
    away = reading("person chair", clause("walked"), denied("near", 0, 1, when="while"))
    assert spans(clip, away) == pytest.approx([10, 13], abs=0.4)


def test_and_never_afterwards():
    clip = clip_of(PAUSER)
    assert spans(clip, reading("person", clause("walked"), denied("stood", when="then"))) == pytest.approx(
        [10, 13], abs=0.4
    )
    assert 'after every "stood"' in reason(clip, reading("person", clause("stood"), denied("walked", when="then")))

    def no_run_within(seconds):
        return len(
            hits(clip, reading("person", clause("walked"), denied("ran", when="then", delay=Bounds(0, seconds))))
        )

    # The clip ends with the second walk, and 10 s after the first.
    assert [no_run_within(5), no_run_within(20)] == [1, 0]


def test_a_denial_between_two_events_looks_no_further_than_the_second():
    clip = clip_of(thing("person", (0, 100, 600), (3, 400, 600), (6, 400, 600), (8, 1100, 600)))
    walked, stood, ran = clause("walked"), clause("stood", joined_by="then"), clause("ran", joined_by="then")
    assert hits(clip, reading("person", walked, denied("ran", when="then"), stood))
    assert hits(clip, reading("person", walked, ran))
    assert not hits(clip, reading("person", walked, denied("stood", when="then"), ran))


def test_durations():
    clip = clip_of(PAUSER)
    assert spans(clip, reading("person", clause("stood", duration=Bounds(6)))) == pytest.approx([3, 10], abs=0.4)
    assert len(hits(clip, reading("person", clause("walked", duration=Bounds(0, 4))))) == 2
    (hit,) = pst.search(clip, "A person stood")
    expected = f'"stood" fails: it lasted {hit.end - hit.start:.1f} s at the longest; it needs at least 10 s'
    assert reason(clip, reading("person", clause("stood", duration=Bounds(10)))) == expected


def test_delays():
    clip = clip_of(PAUSER)

    def walked_twice(*delay):
        return reading("person", clause("walked"), clause("walked", joined_by="then", delay=Bounds(*delay)))

    assert spans(clip, walked_twice(0, 8)) == spans(clip, walked_twice(6)) == pytest.approx([0, 13], abs=0.4)
    assert "s at the shortest; it needs at most 5 s" in reason(clip, walked_twice(0, 5))
    assert "s at the longest; it needs at least 9 s" in reason(clip, walked_twice(9))


def test_a_start_or_an_end_must_be_seen():
    clip = clip_of(PAUSER, WALKER)
    start, end = clause("walked", aspect="start"), clause("walked", aspect="end")
    assert spans(clip, reading("person", start)) == pytest.approx([9.5, 10.5], abs=0.4)
    assert spans(clip, reading("person", end)) == pytest.approx([2.5, 3.5], abs=0.4)
    assert "never seen to start" in reason(clip_of(WALKER), reading("person", start))
    both = reading("person", clause("stood", aspect="start"), clause("stood", aspect="end", joined_by="then"))
    assert spans(clip, both) == pytest.approx([2.5, 10.5], abs=0.4)


def test_walking_up_to_a_chair_is_not_starting_to_walk_near_it():
    chairs = thing("chair", (0, 600, 300), (13, 600, 300)), thing("chair", (0, 600, 620), (13, 600, 620))
    starting = reading("person chair", clause("walked", aspect="start", modifiers=[("near", 0, 1)]))
    assert lanes(hits(clip_of(PAUSER, WALKER, *chairs), starting)) == [600]


def test_or_gives_a_shared_hit_once_and_explains_each_choice():
    clip = clip_of(PAUSER)

    def either(first, second):
        return replace(reading("person", clause(first)), alternatives=(reading("person", clause(second)),))

    assert len(hits(clip, either("stood", "walked"))) == 3
    assert len(hits(clip, either("stood", "stood"))) == 1
    assert all(f'"{word}" fails' in reason(clip, either("ran", "jumped")) for word in ("ran", "jumped"))


def test_an_unchecked_word_makes_a_hit_only_possible():
    clip, man = clip_of(PAUSER), (Omission(("man",), "man"),)
    stood = reading("person", clause("stood"), omissions=man)
    with pytest.raises(UncheckedWordsError, match=r'"man" cannot be checked.*--partial') as error:
        hits(clip, stood)
    assert error.value.words == ("man",)
    assert [(hit.holds, hit.is_possible, hit.unchecked) for hit in hits(clip, stood, partial=True)] == [
        (False, True, ("man",))
    ]
    assert [query.number for query in queries(clip, stood, replace(stood, omissions=()), partial=True)] == [1, 0]


@pytest.mark.parametrize("red", [clause("red", 1), clause("picked up", 0, 1, modifiers=[("red", 1)])])
def test_a_colour_is_unchecked_on_a_clip_without_colour(red):
    clip = clip_of(*lift(300))
    with pytest.raises(UncheckedWordsError, match='"red" needs colour'):
        hits(clip, reading("person bag", red))
    assert [hit.unchecked for hit in hits(clip, reading("person bag", red), partial=True)] == [("red",)]


def test_nothing_is_left_out_under_a_negation_or_an_upper_bound():
    clip, red = clip_of(*lift(300)), [("red", 1)]
    for one in (
        reading("person bag", SEEN, denied("with", 0, 1, modifiers=red)),
        reading("person bag", clause("carried", 0, 1, modifiers=red), count=counting(0, 0)),
    ):
        with pytest.raises(pst.InputError, match="cannot be left out"):
            hits(clip, one, partial=True)


@pytest.mark.parametrize(
    "absent",
    [reading("person bag", SEEN, denied("with", 0, 1)), reading("dog", clause("entered"), count=counting(0, 0))],
)
def test_a_label_that_the_detector_may_not_know_is_not_absent(absent):
    clip = clip_of(WALKER)
    with pytest.raises(pst.InputError, match="may not look for one"):
        hits(clip, absent, partial=True)
    assert len(hits(replace(clip, detector_labels=("backpack", "dog")), absent)) == 1


@pytest.mark.parametrize("verb", ["entered", "returned"])
def test_only_an_id_tells_that_what_left_came_back(verb):
    out, back = (
        rows_of(thing("person", *keys)) for keys in ([(0, 900, 600), (4, 1300, 600)], [(20, 1300, 600), (24, 900, 600)])
    )
    rows = [(*row[:3], row[3].clip(0, 1280)) for row in out + back]
    came_back = reading("person", clause("exited"), clause(verb, joined_by="then"))
    with pytest.raises(UncheckedWordsError, match="--keep-ids"):
        hits(clip_from(rows), came_back)
    assert [hit.is_possible for hit in hits(clip_from(rows), came_back, partial=True)] == [True]
    for second, expected in ((1, [True]), (2, [])):
        clip = clip_from(rows, ids=[1] * len(out) + [second] * len(back)).held_to_ids()
        assert [hit.holds for hit in hits(clip, came_back)] == expected


def test_the_paper_s_lexicon_refuses_what_it_cannot_say():
    (plain,) = pst.parse("The person approached the chair", lexicon="paper")
    lasting = replace(plain, clauses=(replace(plain.clauses[0], duration=Bounds(5)),))
    for one, lack in ((lasting, "nothing has a duration"), (replace(plain, alternatives=(plain,)), 'no "or"')):
        with pytest.raises(pst.InputError, match=lack):
            hits(clip_of(WALKER), one, lexicon="paper")


def test_a_word_takes_its_amount_from_the_sentence(tmp_path):
    (lexicon := tmp_path / "own.lexicon").write_text('adjective "past" (a) holds a.x > amount')
    clip, (bare,) = clip_of(PAUSER), pst.parse("A person is past", lexicon=lexicon)
    for amount, start in ((300, 1), (600, 11)):
        given = replace(bare, words=(bare.words[0], replace(bare.words[1], amount=amount)))
        assert [hit.start for hit in hits(clip, given, lexicon=lexicon)] == pytest.approx([start], abs=0.2)
    with pytest.raises(pst.InputError, match='"past" needs a number'):
        hits(clip, bare, lexicon=lexicon)
