from itertools import product

import numpy as np
import pytest
from boxes import clip_of, lift, middle, thing

import pysentrack as pst
from benchmarks.crowd import crowd
from pysentrack.formats.webvtt import as_webvtt
from pysentrack.generation.paper_beam import Beam, contracted
from pysentrack.generation.word_choice import WordChoice
from pysentrack.language.builder import Sketch
from pysentrack.simulation import CLEAN, Footage, Script, detect
from pysentrack.simulation.first_corpus import first_corpus

CHAIR = thing("chair", (0, 640, 600), (5, 640, 600), size=(70, 100))


def sentences(clip, **options):
    return [match.sentence for match in pst.describe(clip, **options)]


def staged(script, **options):
    return detect(Footage(script.scene(), 10, (1280, 720)), CLEAN, **options)


def test_one_event_gets_one_plain_sentence():
    (match,) = pst.describe(clip_of(*lift(300), CHAIR))
    assert match.sentence == "The person picked up the backpack."
    assert (match.start, match.end) == pytest.approx((2, 3), abs=0.3)
    assert [middle(one.track[0]) for one in match.participants] == [300, 340]


@pytest.mark.parametrize("lexicon", ["everyday", "paper"])
@pytest.mark.parametrize("contraction", [None, 0.9])
@pytest.mark.parametrize(
    "things", [(), (thing("person", (0, 300, 600)),), (CHAIR, thing("person", (0, 300, 600), (5, 300, 600)))]
)
def test_nothing_is_said_where_nothing_happened(things, lexicon, contraction):
    assert pst.describe(clip_of(*things, jitter=2), lexicon=lexicon, contraction=contraction) == []


def test_a_preposition_tells_namesakes_apart():
    assert sorted(sentences(clip_of(*lift(300), *lift(900, label="suitcase"), CHAIR))) == [
        "The person to the left of the chair picked up the backpack.",
        "The person to the right of the chair picked up the suitcase.",
    ]


def test_a_colour_tells_things_apart_but_never_people():
    script = Script()
    script.add("backpack", 6, colour="blue")
    script.add("person", 7, colour="black")
    script.add("person", 1.5, colour="white").wait(1).pick_up(script.add("backpack", 2, colour="red"))
    assert sentences(staged(script, colour=True)) == ["A person picked up the red backpack."]


def test_a_journey_is_told_once_with_its_load_and_its_goal():
    script = Script()
    chair = script.add("chair", 7)
    script.add("person", 1.5).wait(1).carry(script.add("backpack", 2), chair).wait(0.5).put_down()
    assert [match.sentence for match in sorted(pst.describe(staged(script)), key=lambda match: match.start)] == [
        "The person picked up the backpack.",
        "The person carried the backpack towards the chair.",
        "The person put down the backpack.",
    ]


@pytest.mark.parametrize(("pace", "verb"), [(1, "followed"), (3, "chased")])
def test_the_most_specific_verb_is_the_only_one(pace, verb):
    script = Script(width=20)
    script.add("person", 2).wait(1).follow(script.add("person", 5), 17, pace=pace)
    assert [match.words[1].word for match in pst.describe(staged(script))] == [verb]


def test_events_come_in_time_order_and_top_keeps_the_most_informative():
    walker = thing("person", (0, 800, 600), (3, 1200, 600), (5, 1200, 600))
    clip = clip_of(walker, *lift(300, at=3.5))
    assert [match.words[-2].word for match in pst.describe(clip)] == ["walked", "picked up"]
    assert [match.words[-2].word for match in pst.describe(clip, top=1)] == ["picked up"]


@pytest.mark.parametrize(
    ("count", "spacing", "sentence"),
    [
        (3, 900, "Three people walked rightwards."),
        (5, 70, "A group of five people walked rightwards."),
        (14, 900, "14 people walked rightwards."),
    ],
)
def test_like_events_are_counted(count, spacing, sentence):
    places = 200 + spacing * np.arange(count)
    clip = clip_of(*(thing("person", (0, x, 600), (4, x + 400, 600)) for x in places), size=(14_000, 720))
    (match,) = pst.describe(clip, words=["person", "walked", "rightwards"])
    assert (match.sentence, [middle(one.track[0]) for one in match.participants]) == (sentence, list(places))
    assert len(pst.track(clip, sentence).participants) == count


def test_a_crowd_takes_few_sentences_and_each_holds():
    clip = crowd(30, seconds=15)
    said = sentences(clip)
    assert 5 < len(said) < 30
    assert [sentence for sentence in set(said) if not pst.track(clip, sentence)] == []


def test_a_vehicle_s_turn_is_told():
    corner = [
        (3 + angle * 2, 700 + 200 * np.sin(angle), 700 + 200 * np.cos(angle)) for angle in np.linspace(0, 1.57, 9)
    ]
    car = thing("car", (0, 400, 900), *corner, (9, 900, 400), size=(110, 80))
    assert "The car turned left." in sentences(clip_of(car, size=(1400, 1100)))


def test_a_long_clip_has_each_event_once():
    times = [2 + 11.3 * number for number in range(12)]
    clip = clip_of(
        thing("chair", (0, 900, 600), (130, 900, 600)),
        *(one for at in times for one in lift(300, at=at, start=at - 2, until=at + 3)),
    )
    assert sorted(match.start for match in pst.describe(clip)) == pytest.approx(times, abs=0.3)
    with pytest.raises(pst.InputError, match="too long to tell in one sentence"):
        pst.describe(clip, contraction=0.9)


def test_a_users_own_words_and_zones_are_used(tmp_path):
    path = tmp_path / "mine.lexicon"
    path.write_text(
        'zone "door" = 1000, 300, 1200, 700\n'
        'verb "hoisted" (a, b) interest if(a is "person", 10, 0) takes b\n'
        'during "up": (touches(a, b) and rises(b)){0.5s,}'
    )
    walker = thing("dog", (0, 700, 600), (4, 1100, 600), (5, 1100, 600), size=(90, 60))
    said = sentences(clip_of(*lift(300), walker), lexicon=path)
    assert "The person hoisted the backpack." in said
    assert "The dog entered the door." in said


def test_every_sentence_holds_when_it_is_asked():
    matches = [(take.clip, match) for take in first_corpus(12, seed=7) for match in pst.describe(take.clip)]
    assert len(matches) >= 20
    assert [match.sentence for clip, match in matches if not pst.track(clip, match.sentence)] == []


def test_no_event_that_a_search_finds_is_passed_over():
    nouns, verbs = ("person", "backpack", "chair", "trash can"), ("carried", "picked up", "put down")
    for take in first_corpus(12, seed=7):
        searched = {
            words for words in product(nouns[:1], verbs, nouns) if pst.search(take.clip, "A {} {} a {}".format(*words))
        }
        described = pst.describe(take.clip, words=[*nouns, *verbs])
        assert {tuple(word.word for word in match.words) for match in described} == searched


@pytest.mark.parametrize(("lexicon", "number"), [("everyday", 0), ("everyday", 3), ("everyday", 6), ("paper", 3)])
def test_on_a_small_vocabulary_the_beam_equals_exhaustive_search(lexicon, number):
    take = first_corpus(7, seed=7)[number]
    words = ["person", "backpack", "trash can", "approached", "put down", "to the left of", "slowly"]
    choice = WordChoice((take if lexicon == "everyday" else take.overgenerated(6)).clip, lexicon, words)
    lengths, level = [], [Sketch.of(verb) for verb in choice.vocabulary["verb"]]
    while level:
        # Each is scored from nothing, and extended even if it has no path.
        scored = [one for sketch in level if sketch.is_complete() for one in Beam(choice, 1).scored([sketch])]
        lengths.append(sorted(scored, key=lambda one: -one.score))
        level = list(dict.fromkeys(longer for sketch in level for longer in sketch.extensions(choice.vocabulary)))
    beam = Beam(choice, 2)
    for threshold in (1, 0.95, 0.85, 0.5):
        assert beam.contracted(threshold).score == pytest.approx(contracted(lengths, threshold).score)


def test_a_lower_threshold_gives_a_longer_sentence():
    clip = clip_of(*lift(300), CHAIR)
    words = ["person", "backpack", "chair", "picked up", "put down", "to the left of", "to the right of", "quickly"]
    (short,), (long,) = (pst.describe(clip, words=words, contraction=threshold) for threshold in (1, 0.5))
    assert short.sentence.split()[:2] == ["The", "person"]
    assert len(long.words) > len(short.words)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"contraction": 90}, "threshold is 90"), ({"words": ["person", "flew"]}, '"flew" is not a word')],
)
def test_a_senseless_option_is_refused(options, message):
    with pytest.raises(pst.InputError, match=message):
        pst.describe(clip_of(*lift(300)), **options)


def test_subtitles_are_in_time_order_and_hold_only_text():
    def cue(sentence, start, end):
        return pst.Match("clip", sentence, 1, 0, start, end, (), ())

    assert as_webvtt([cue("A <b>\n\n--> & ran.", 3661.5, 3663), cue("A dog ran.", 0.25, 0.5)]) == (
        "WEBVTT\n\n00:00:00.250 --> 00:00:01.250\nA dog ran.\n\n"
        "01:01:01.500 --> 01:01:03.000\nA &lt;b&gt; --&gt; &amp; ran.\n"
    )
