"""Each step of translation against an independent implementation."""

import math
import re
import subprocess
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest
import restaurants
from nltk.translate import AlignedSent, IBMModel1
from nltk.translate.phrase_based import phrase_extraction

from pysentrack.translation._decoder import Search
from pysentrack.translation.alignment import Aligner, Alignment, AlignmentPriors, align
from pysentrack.translation.bitext import END, bitext_of
from pysentrack.translation.consensus import Consensus
from pysentrack.translation.extraction import Mentions
from pysentrack.translation.ngrams import estimate
from pysentrack.translation.screening import Candidates

IRSTLM = Path("/usr/lib/irstlm/bin")


def bitext_from(rows):
    return bitext_of([(row[:-1], row[-1]) for row in rows])


def zipfian(count, seed, words=300):
    """Sentences in which each word's chances depend on the word before."""
    random, shares = np.random.default_rng(seed), 1 / np.arange(1, words - 1) ** 1.5
    steps = (random.choice(words - 2, random.integers(3, 12), p=shares / shares.sum()) for _ in range(count))
    return [(2 + (own + np.append(0, own[:-1]) % 7) % (words - 2)).tolist() for own in steps]


def test_model_1_is_nltks():
    # With no word twice in a sentence, which nltk counts once, and no empty word, which it always has.
    rows = [
        (*row[1:4], " ".join(dict.fromkeys(row[4].lower().replace(".", "").split()))) for row in restaurants.rows(60)
    ]
    bitext = bitext_from(rows)
    aligner, pairs = (
        Aligner(bitext, AlignmentPriors((0, 0, 1), 0, 0)),
        list(zip(bitext.targets, bitext.sources, strict=True)),
    )
    for _ in range(5):
        aligner.step(0)
    peer = IBMModel1([AlignedSent(list(words), list(tokens)) for words, tokens in pairs], 0)
    for _ in range(5):
        for row in peer.translation_table.values():
            row[None] = 1e-30
        peer.train([AlignedSent(list(words), list(tokens)) for words, tokens in pairs])
    theirs = [peer.translation_table[word][token] for token, word in zip(aligner.tokens, aligner.words, strict=True)]
    assert aligner.chances[2] == pytest.approx(theirs, abs=1e-6)


def test_words_align_to_the_values_that_they_speak_of():
    bitext = bitext_from(restaurants.rows(300))
    tokens, vocabulary = align(bitext).tokens, bitext.vocabulary
    for word, value in {"thai": "thai", "river": "riverside", "adults": "no", "welcome": "yes"}.items():
        own = tokens[bitext.words == vocabulary.word_numbers[word]]
        assert np.mean([vocabulary.tokens[token].words == (value,) for token in own]) > 0.9


@pytest.mark.parametrize("seed", range(20))
def test_phrases_are_nltks(seed):
    """It wants a phrase's sources to be neighbours, and ours are a set, so it is asked about each order of them."""
    random, words = np.random.default_rng(seed), list("pqrstuvw.")
    bitext, links = bitext_of([(("a", "b", "c"), " ".join(words))]), random.integers(-3, 3, len(words)).clip(-1)
    tokens = np.append(bitext.tokens, -1)[links]
    spans = Mentions(bitext, Alignment(tokens, np.zeros(len(words)), np.zeros(len(words)))).spans()
    theirs = {
        phrase[1]
        for order in permutations(range(3))
        for phrase in phrase_extraction(
            "a b c", " ".join(words), [(order[link], place) for place, link in enumerate(links) if link >= 0]
        )
    }
    assert set(zip(spans.starts.tolist(), spans.stops.tolist(), strict=True)) == theirs


@pytest.mark.parametrize("sentences", [zipfian(2000, 0), [[2, 3]], [[2, 2, 2, 2]] * 9], ids=["rich", "one", "same"])
def test_the_next_words_chances_sum_to_one(sentences):
    model = estimate(sentences, 300, 4).model
    for history in ([], [299, 7], sentences[0][:1], sentences[0][:3]):
        chances = [math.exp(model.fluency([*history, word]) - model.fluency(history)) for word in range(1, 300)]
        assert sum(chances) == pytest.approx(1)


@pytest.mark.skipif(not IRSTLM.is_dir(), reason="Debian's irstlm is not installed")
def test_perplexity_is_irstlms(tmp_path):
    known = zipfian(6000, 0, 5000)
    words = {word for one in known for word in one}
    unseen = [one for one in zipfian(500, 1, 5000) if words.issuperset(one)]
    for name, sentences in (("known", known), ("unseen", unseen)):
        (tmp_path / name).write_text("".join(f"<s> {' '.join(map(str, one))} </s>\n" for one in sentences))
    command = [IRSTLM / "tlm", "-tr=known", "-te=unseen", "-n=3", "-lm=ikn", "-ps=no"]
    theirs = re.search(r"PP=([\d.]+)", subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout)
    model = estimate(known, 5000, 3).model
    ours = math.exp(-sum(model.fluency([*one, END]) for one in unseen) / sum(len(one) + 1 for one in unseen))
    assert ours == pytest.approx(float(theirs[1]), rel=0.03)


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_lists_the_best_of_all_translations(seed):
    random, ngrams = np.random.default_rng(seed), estimate(zipfian(300, seed, 20), 20, 3)
    clauses = estimate([[word for word in one if word < 8] for one in zipfian(300, seed, 20)], 20, 3).model
    words, order = random.integers(2, 20, 40).astype(np.int32), random.normal(size=(4, 4))
    matches, joints_before = random.uniform(0, 1 / 3, len(ngrams.parent)), np.append(0, np.cumsum(words < 8))
    ends = [*((slot, slot) for slot in (0, 0, 1, 1, 2, 2)), (0, 1), (2, 0)]
    options = [(1 << a | 1 << b, a, b, 4 * n, 4 * n + random.integers(1, 4)) for n, (a, b) in enumerate(ends)]
    scores, everything = random.normal(size=len(options)), {}
    for chosen in (one for count in (2, 3) for one in product(range(len(options)), repeat=count)):
        bits, firsts, lasts, starts, stops = zip(*(options[one] for one in chosen), strict=True)
        if sum(bits) == np.bitwise_or.reduce(bits) == 7:
            said = (*(word for start, stop in zip(starts, stops, strict=True) for word in words[start:stop]), END)
            score = scores[list(chosen)].sum() + order[[3, *lasts], [*firsts, 3]].sum()
            score += 0.7 * ngrams.model.fluency(said) + 0.4 * clauses.fluency([word for word in said if word < 8])
            nodes = ngrams.with_suffixes(said)
            score -= 2 * (len(said) - matches[nodes[nodes > 0]].sum())
            everything[said] = max(score, everything.get(said, -np.inf))
    options = [(*option, *joints_before[list(option[3:])]) for option in options]
    search = Search(7, order.tolist(), 0.7, 0.4, 2, 500, 10)
    found = ngrams.model.translate(clauses, matches, words, words[words < 8], options, scores, search)
    assert [one.score for one in found] == pytest.approx(sorted(everything.values(), reverse=True)[:10], abs=1e-5)


def test_the_consensus_is_of_the_nearest_inputs():
    rows = [("a", "x", "red red fox"), ("a", "x", "blue fox"), ("a", "y", "blue hen"), ("b", "y", "old hen")]
    bitext = bitext_from(rows)
    numbers, ngrams = bitext.vocabulary.word_numbers, estimate(bitext.targets, len(bitext.vocabulary.words), 5)
    matches = Consensus.learn(bitext, ngrams).matches(bitext.sources[0], len(ngrams.parent))
    weights = np.exp([0, 0, -1, -2])
    for word in ("red", "blue", "old", "hen"):
        share = np.average([word in row[2] for row in rows], weights=weights)
        assert matches[1 + numbers[word]] == pytest.approx((1 - (1 - share) ** 8) / 4)


def screened(rows, phrases):
    """Candidates for (row, start, stop, count), with "hot" and "cold" aligned to the row's value."""
    bitext = bitext_from(rows)
    is_aligned = np.isin(bitext.words, [bitext.vocabulary.word_numbers[word] for word in ("hot", "cold")])
    tokens = np.where(is_aligned, bitext.tokens[bitext.rows], -1)
    row, start, stop, counts = np.transpose(phrases)
    offsets = np.searchsorted(bitext.rows, row)
    return Candidates(Mentions(bitext, Alignment(tokens, None, None)), offsets + start, offsets + stop, counts)


def test_a_phrase_that_cuts_a_constituent_is_a_fragment():
    rows = [*[("hot", "It comes with a hot drink")] * 9, ("cold", "It comes with a cold"), ("hot", "It is with a hot")]
    # "with a hot drink", "with a hot", "hot drink" and "hot".
    assert screened(rows, [(0, 2, 6, 9), (0, 2, 5, 10), (0, 4, 6, 9), (0, 4, 5, 10)]).cuts().tolist() == [0, 1, 1, 2]


def test_a_writers_mistake_does_not_tell_a_value():
    rows = [*[("cold", "It is cold")] * 99, *[("hot", "It is hot")] * 99, ("cold", "So very hot"), ("cold", "Ice cold")]
    # For the value "cold": "cold", "ice cold", "hot" and "very hot", which only ever occurs with that value.
    candidates = screened(rows, [(0, 2, 3, 100), (199, 0, 2, 1), (198, 2, 3, 1), (198, 1, 3, 1)])
    assert candidates.are_telling().tolist() == [True, True, False, False]


def test_a_long_phrase_is_a_fragment_if_its_last_words_usually_go_on():
    rows = [*[("cold", "Cold tea in the city centre")] * 9, ("hot", "It is hot in the city")]
    # Two whole sentences, of which the second is always complete where it occurs.
    assert screened(rows, [(0, 0, 6, 9), (9, 0, 6, 1)]).cuts().tolist() == [0, 1]


def test_a_plural_modifier_is_a_slip_only_if_it_has_a_singular_twin():
    sentences = ["It is hot dog weather", "It is hot dogs weather", "It is cold sports weather"]
    sentences += ["It has cold drinks for you", "It has cold drink for you", "It is cold sport time"]
    candidates = screened([("any", text) for text in sentences], [(row, 2, 5, 1) for row in range(4)])
    assert candidates.have_stray_plurals().tolist() == [False, True, False, False]


def test_words_that_occur_once_do_not_displace_a_common_wording():
    # Half of the sentences that say "hot" have the wrong value, as when annotations are matched badly.
    rows = [*[("hot", "Hot")] * 10, *[("cold", "Hot")] * 10, *(("hot", f"Hot w{number}") for number in range(10))]
    candidates = screened([*rows, ("cold", "Cold")], [(0, 0, 1, 20), *((20 + number, 0, 2, 1) for number in range(10))])
    assert candidates.are_telling()[0]


def decoded(options, scores, slots, beam):
    """The n-best list when only the options' own scores count. An option is a bit mask of slots and one word."""
    ngrams = estimate([[2]], 2 + len(options), 2)
    rows = [(bits, 0, 0, word, word + 1, 0, 0) for bits, word in options]
    search = Search((1 << slots) - 1, np.zeros((slots + 1, slots + 1)).tolist(), 0, 0, 0, beam, 20)
    words = np.arange(2, 2 + len(options))
    return ngrams.model.translate(ngrams.model, np.zeros(len(ngrams.parent)), words, [], rows, scores, search)


def test_a_narrow_beam_does_not_strand_a_slot_without_its_partner():
    # Slot 0 is cheap only together with slot 1, and slot 1 is cheapest by itself.
    options = {0b001: -20, 0b010: 0, 0b100: -1, 0b011: -2}
    assert decoded([(bits, word) for word, bits in enumerate(options)], list(options.values()), 3, 1)[0].score == -3


def test_many_tied_translations_are_not_all_visited():
    # Every order of the slots has the same score, apart from rounding.
    scores = -np.random.default_rng(0).random(40)
    found = decoded([(1 << slot, 0) for slot in range(40) for _ in range(3)], np.repeat(scores, 3), 40, 50)
    assert [one.score for one in found] == pytest.approx([scores.sum()])


def test_an_empty_beam_is_refused():
    with pytest.raises(ValueError, match="at least one hypothesis"):
        decoded([(1, 0)], [0], 1, 0)
