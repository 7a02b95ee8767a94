import json
import signal
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
from boxes import clip_of, thing
from pushing import SENTENCE, examples, scene

import pysentrack as pst
from benchmarks import learning, vidvrd
from pysentrack.experiments.acquisition import blind_f1
from pysentrack.learning.baum_welch import BaumWelch
from pysentrack.learning.trainer import SHAPES, EverydayTrainer

KINDS = ("pushed", "pulled", "kicked", "lifted", "dropped", "bounced")
VERB = {"daxed": "verb"}
KEPT_SAMPLE = Path(__file__).with_name("version-1.json")


@pytest.fixture(scope="module")
def pushed():
    return pst.learn(examples("pushed"), VERB, keep="everyday")


def text_of(lexicon, folder):
    lexicon.save(folder / "saved.json")
    return (folder / "saved.json").read_text()


def test_shuffled_words_are_learned_although_a_tenth_of_the_captions_are_wrong():
    outcome = learning.trial(seed=2000, wrong=0.1, threads=2, test_clips=30)
    assert outcome.nouns_right
    assert outcome.f1 >= 0.9


@pytest.mark.usefixtures("data")
def test_real_relations_beat_their_swaps():
    wins = [won for _, won in vidvrd.outcomes(fold=0)]
    assert len(wins) > 30
    assert sum(wins) >= 0.85 * len(wins)


@pytest.mark.parametrize("kind", ["pushed", "kicked", "dropped", "bounced"])
def test_a_verb_from_ten_clips_holds_of_its_own_kind_alone(kind):
    lexicon = pst.learn(examples(kind), VERB, keep="everyday")
    holding = {
        other: sum(pst.track(scene(other, seed, fps=25), SENTENCE, lexicon=lexicon).holds for seed in range(50, 56))
        for other in KINDS
    }
    assert holding.pop(kind) >= 5
    assert sum(count for other, count in holding.items() if (kind, other) != ("dropped", "bounced")) == 0


def test_a_learned_verb_works_with_the_kept_words_in_every_task(pushed):
    clip = scene("pushed", 51)
    assert pst.track(clip, "Someone daxed a bag away from the bench", lexicon=pushed)
    assert '"towards" fails' in pst.track(clip, "Someone daxed a bag towards the bench", lexicon=pushed).reason
    assert '"daxed" fails' in pst.track(clip, "A bag daxed someone", lexicon=pushed).reason
    (hit,) = pst.search(clip, SENTENCE, lexicon=pushed)
    assert hit.end - hit.start == pytest.approx(2, abs=0.6)
    assert pst.describe(clip, lexicon=pushed, top=1)[0].sentence.startswith("The person daxed the suitcase")


def test_it_explains_itself(pushed):
    assert "the first heads for X" in pushed.entries[-1].gloss


def test_a_noun_is_the_label_that_the_kept_words_do_not_explain():
    pairs = examples("lifted", 4, "The person picked up the wug.", label="crate")
    lexicon = pst.learn(pairs, {"wug": "noun"}, keep="everyday")
    assert lexicon.entries[-1].gloss == 'what the detector calls "crate"'


def test_an_adverb_sees_the_object_of_its_verb():
    pairs = [
        pair
        for adverb, pace in (("zippily", 3), ("dozily", 0.8))
        for pair in examples("kicked", 6, f"The person daxed the suitcase {adverb}.", pace=pace)
    ]
    lexicon = pst.learn(pairs, VERB | {"zippily": "adverb", "dozily": "adverb"}, keep="everyday")
    clip = scene("kicked", 50, pace=3)
    assert [pst.track(clip, f"A person daxed a bag {one}", lexicon=lexicon).holds for one in ("zippily", "dozily")] == [
        True,
        False,
    ]


def test_false_sentences_narrow_a_word():
    def holds(pairs):
        lexicon = pst.learn(pairs, VERB, keep="everyday")
        return (
            sum(pst.track(scene("bounced", seed), SENTENCE, lexicon=lexicon).confidence for seed in range(50, 56)) / 6
        )

    false = [(clip, sentence, False) for clip, sentence in examples("bounced")]
    assert holds(examples("lifted") + false) < min(holds(examples("lifted")), 0.5)


@pytest.mark.parametrize(
    ("method", "others"), [("everyday", [{"threads": 3}, {"jobs": 2}]), ("paper", [{"threads": 3}])]
)
def test_the_same_seed_gives_the_same_lexicon_on_any_threads_and_jobs(method, others, tmp_path):
    pairs = learning.captioned(8, seed=0)
    one, *texts = (
        text_of(pst.learn(pairs, seed=5, method=method, **how), tmp_path) for how in ({"threads": 1}, *others)
    )
    assert texts == [one] * len(others)


def test_ctrl_c_stops_every_restart_and_keeps_those_that_finished(pushed, tmp_path, monkeypatch):
    checkpoint, restart, iterate = tmp_path / "run.checkpoint", EverydayTrainer._restart, BaumWelch.iterate
    saved, endless, started = list(SHAPES)[-1], threading.local(), []

    def noting(self, shape, *rest):
        started.append(shape)
        endless.is_set = shape != saved
        return restart(self, shape, *rest)

    def iterating(self, *arguments):
        deadline = time.monotonic() + 20
        while endless.is_set and time.monotonic() < deadline:
            iterate(self, *arguments)
            if checkpoint.exists() and once.acquire(blocking=False):
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        overran.append(endless.is_set)
        return iterate(self, *arguments)

    def run():
        return pst.learn(examples("pushed"), VERB, keep="everyday", checkpoint=checkpoint, threads=3)

    once, overran, threads = threading.Lock(), [], threading.active_count()
    monkeypatch.setattr(EverydayTrainer, "_restart", noting)
    with monkeypatch.context() as patch:
        patch.setattr(BaumWelch, "iterate", iterating)
        with pytest.raises(KeyboardInterrupt):
            run()
    assert not any(overran)
    assert threading.active_count() <= threads
    assert text_of(run(), tmp_path) == text_of(pushed, tmp_path)
    assert Counter(started) == {shape: 1 if shape == saved else 2 for shape in SHAPES}


def test_a_stopped_run_goes_on_from_its_checkpoint(pushed, tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    def run(kind):
        return pst.learn(examples(kind), VERB, keep="everyday", checkpoint=tmp_path / "run.checkpoint")

    with monkeypatch.context() as patch:
        patch.setattr(EverydayTrainer, "_finished", stop)
        with pytest.raises(KeyboardInterrupt):
            run("pushed")
    monkeypatch.setattr(EverydayTrainer, "_restart", stop)
    assert text_of(run("pushed"), tmp_path) == text_of(pushed, tmp_path)
    # Other clips do not use it.
    with pytest.raises(KeyboardInterrupt):
        run("pulled")


def test_another_file_is_never_taken_for_a_checkpoint(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(pst.InputError, match="is not a checkpoint"):
        pst.learn(examples("pushed", 1), VERB, checkpoint=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_saved_lexicon_gives_the_same_matches_and_needs_no_other_file(tmp_path):
    mine = tmp_path / "mine.lexicon"
    mine.write_text('noun "case" = "suitcase"')
    first = pst.learn(examples("pushed"), VERB, keep=mine)
    both = pst.learn(examples("lifted", sentence="The person wugged the case."), {"wugged": "verb"}, keep=first)
    both.save(tmp_path / "both.json")
    mine.unlink()
    for kind, sentence in (("pushed", "A person daxed a case"), ("lifted", "A person wugged a bag")):
        saved, fresh = (pst.track(scene(kind, 50), sentence, lexicon=one) for one in (tmp_path / "both.json", both))
        assert saved.holds
        assert saved == fresh


def test_a_lexicon_of_the_first_version_still_opens():
    assert [pst.track(scene(kind, 50), SENTENCE, lexicon=KEPT_SAMPLE).holds for kind in ("pushed", "pulled")] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "upgrade pysentrack"),
        (lambda text: text.replace('"stir": [', '"stir": [0, ', 1), "bins of stir"),
        (lambda text: text.replace("define stir(a, b)", "define other(a, b)"), "stir"),
        (lambda text: text.replace('"timing": "during"', '"timing": "after"'), "out of order"),
        (lambda text: json.dumps({"format": "something else", "version": 1}), "give a pysentrack lexicon"),
    ],
)
def test_a_damaged_file_gets_a_clear_error(damage, message, tmp_path):
    (tmp_path / "bad.json").write_text(damage(KEPT_SAMPLE.read_text()))
    with pytest.raises(pst.InputError, match=message):
        pst.load_lexicon(tmp_path / "bad.json")


def test_a_listed_word_that_never_occurs_stays_unlearned(caplog):
    lexicon = pst.learn(examples("pushed", 3), VERB | {"bench": "noun", "wugged": "verb"})
    assert '"bench", "wugged", which will stay unlearned' in caplog.text
    for sentence in ("The person daxed the bench.", "The person wugged the suitcase."):
        with pytest.raises(pst.InputError, match="no caption used it"):
            pst.track(scene("pushed", 50), sentence, lexicon=lexicon)


@pytest.mark.parametrize("method", ["everyday", "paper"])
def test_impossible_pairs_leave_finite_models_that_load_again(method, tmp_path):
    impossible = clip_of(), clip_of(thing("person", (0, 300, 600))), clip_of(thing("dog", (0, 9, 600), (3, 9, 600)))
    pairs = examples("pushed", 2) + [(clip, "The person approached the chair slowly.") for clip in impossible]
    assert "null" not in text_of(pst.learn(pairs, VERB, method=method), tmp_path)
    assert 0 <= pst.track(scene("pushed", 50), SENTENCE, lexicon=tmp_path / "saved.json").confidence <= 1


@pytest.mark.parametrize(
    ("pairs", "options", "message"),
    [
        ([], {}, "no true caption"),
        (["a sentence"], {}, "pair 0 is not"),
        ([(clip_of(), "A person ran"), (clip_of(), "Ran person a")], {}, "pair 1: "),
        ([(clip_of(), "A person daxed")], {}, 'pair 0: unknown word "daxed"'),
        ([(clip_of(), "A person ran", "no")], {}, "holds is 'no'"),
        ([(clip_of(), "A person ran")], {"words": {"ran": "doing word"}}, "the category of 'ran'"),
        ([(clip_of(), "A person ran")], {"keep": "everyday"}, "no true caption has a word to learn"),
        ([(clip_of(), "A person ran")], {"keep": "everyday", "method": "paper"}, "learned together"),
        ([(clip_of(), "A person ran")], {"seed": -1}, "the seed is -1"),
    ],
)
def test_bad_input_is_refused_before_training(pairs, options, message):
    with pytest.raises(pst.InputError, match=message):
        pst.learn(pairs, **options)


def test_the_blind_baseline_says_yes_to_the_sentences_that_pay():
    # Yes to the first alone: two right, none wrong and one missed.
    assert blind_f1([0, 0, 1, 1, 1, 1], [True, True, True, False, False, False]) == pytest.approx(0.8)
