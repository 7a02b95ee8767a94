import math
from collections import defaultdict
from itertools import pairwise, product

import numpy as np
import pytest

import pysentrack as pst
from pysentrack.learning.examples import CaptionReader, Pair
from pysentrack.learning.paper_trainer import ANY_BOX, PaperTrainer
from pysentrack.simulation import second_corpus
from pysentrack.system.workers import Workers

LABELS, FRAMES = ("chair", "person"), 3
CAPTIONS = ("The person approached the chair.", "The chair approached the person slowly.")


def tiny_clip(seed):
    """One box of each label in each frame."""
    random, count = np.random.default_rng(seed), FRAMES * len(LABELS)
    corners = random.uniform(100, 160, (count, 2))
    boxes = np.hstack([corners, corners + random.uniform(20, 60, (count, 2))])
    frames, scores = np.repeat(range(FRAMES), len(LABELS)), random.uniform(0.3, 1, count)
    return pst.Clip.from_rows(frames, LABELS * FRAMES, scores, boxes, fps=10, flow=random.normal(0, 6, (count, 2)))


def bins_of(clip, category, a, b, cuts):
    """Table 8, from the rows' own numbers."""

    def speed(row, name):
        return np.searchsorted(cuts[name], math.hypot(*clip.flow[row]))

    def direction(row):
        x, y = clip.flow[row]
        return (3 if x > 0 else 1) if abs(x) > abs(y) else (0 if y > 0 else 2)

    if category == "noun":
        return {"label": clip.classes[a]}
    if category == "adverb":
        return {"speed": speed(a, "speed")}
    areas = np.prod(clip.boxes[:, 2:] - clip.boxes[:, :2], axis=1)
    return {
        "first_speed": speed(a, "first_speed"),
        "first_direction": direction(a),
        "second_speed": speed(b, "second_speed"),
        "second_direction": direction(b),
        "distance": np.searchsorted(cuts["distance"], math.dist(middle(clip, a), middle(clip, b))),
        "bulk": int(areas[a] >= areas[b]),
    }


def middle(clip, row):
    return (clip.boxes[row, :2] + clip.boxes[row, 2:]) / 2


def track_weight(clip, rows):
    misses = (math.dist(middle(clip, a) + clip.flow[a], middle(clip, b)) for a, b in pairwise(rows))
    return clip.scores[list(rows)].prod() * math.prod(1 / (1 + math.exp((miss / 30) ** 2 - 2)) for miss in misses)


def brute_force(trainer, models):
    """The log likelihood, and each word's expected counts, from every track collection and state sequence."""
    counts, likelihood = defaultdict(lambda: defaultdict(float)), 0
    for clip, reading, *_ in trainer.corpus.examples:
        tracks = list(product(*map(range, clip.offsets[:-1], clip.offsets[1:])))
        own, total = defaultdict(float), 0
        for collection in product(tracks, repeat=len(reading.participants)):
            prior = math.prod(
                track_weight(clip, one) / sum(track_weight(clip, other) for other in tracks) for one in collection
            )
            options = [list(sequences(trainer, models[word.entry], word, clip, collection)) for word in reading.words]
            sums = [sum(weight for weight, _ in some) for some in options]
            total += prior * math.prod(sums)
            for word, some, whole in zip(reading.words, options, sums, strict=True):
                for weight, events in some:
                    for event in events:
                        own[word.entry, event] += prior * math.prod(sums) * weight / whole
        likelihood += math.log(total)
        for (entry, event), weight in own.items():
            counts[entry][event] += weight / total
    return likelihood, counts


def sequences(trainer, model, word, clip, collection):
    slices, first, second = (
        trainer.bins.layout(word.entry).slices,
        collection[word.arguments[0]],
        collection[word.arguments[-1]],
    )
    for states in product(range(len(model.initial)), repeat=FRAMES):
        events = [("initial", states[0]), *(("transitions", *pair) for pair in pairwise(states))]
        for state, a, b in zip(states, first, second, strict=True):
            found = bins_of(clip, word.entry.category, a, b, trainer.bins.cuts)
            events += [("outputs", state, slices[name].start + index) for name, index in found.items()]
        yield math.prod(np.array(getattr(model, table))[tuple(place)] for table, *place in events), events


def test_one_step_equals_brute_force():
    pairs = [Pair(tiny_clip(seed), caption) for seed, caption in enumerate(CAPTIONS)]
    trainer, random = (
        PaperTrainer(CaptionReader(None, None).captions(pairs, pst.load_lexicon("paper")).training_set(), Workers(1)),
        np.random.default_rng(0),
    )
    models = {entry: trainer.random_model(entry, random) for entry in trainer.entries}
    for model in (model for model in models.values() if len(model.initial) > 1):
        model.initial, model.transitions = random.dirichlet([3] * 3).tolist(), random.dirichlet([3] * 3, 3).tolist()
    step, (likelihood, counts) = trainer.iterate(list(models.values())), brute_force(trainer, models)
    assert step.likelihood == pytest.approx(likelihood, rel=1e-5)
    for entry, found in zip(models, step.models, strict=True):
        for table in ("initial", "transitions", "outputs"):
            expected = np.zeros(np.shape(getattr(found, table)))
            for (_, *place), count in (pair for pair in counts[entry].items() if pair[0][0] == table):
                expected[tuple(place)] = count
            features = len(trainer.bins.layout(entry).names) if table == "outputs" else 1
            np.testing.assert_allclose(
                getattr(found, table), expected / expected.sum(-1, keepdims=True) * features, rtol=0, atol=1e-4
            )


@pytest.fixture(scope="module")
def learned():
    random, takes = np.random.default_rng(0), second_corpus.second_corpus(14)
    pairs = [
        (take.overgenerated(4).clip, one.text()) for take in takes for one in second_corpus.captions(take, 2, random)
    ]
    return pst.learn(pairs, method="paper"), pairs


def test_the_likelihood_never_falls(learned):
    curve = learned[0].recipe.learned[0].curves["Baum-Welch"]
    assert len(curve) > 10
    assert min(np.diff(curve)) >= -1e-6
    assert curve[-1] > curve[0] + 100


def test_its_lexicon_tracks_searches_and_describes_alike_once_saved(learned, tmp_path):
    lexicon, pairs = learned
    lexicon.save(tmp_path / "paper.json")
    matches = [pst.track(*pair, lexicon=lexicon) for pair in pairs]
    assert [pst.track(*pair, lexicon=tmp_path / "paper.json") for pair in pairs] == matches
    assert {(match.holds, match.reason is None) for match in matches} <= {(True, True), (False, False)}
    (clip, sentence), best = max(zip(pairs, matches, strict=True), key=lambda pair: pair[1].confidence)
    assert pst.search(clip, sentence, lexicon=lexicon) == [best]
    assert all(pst.track(clip, match.sentence, lexicon=lexicon) for match in pst.describe(clip, lexicon=lexicon))


def test_a_frames_best_boxes_are_kept_whatever_their_order():
    clip = second_corpus.second_corpus(1)[0].overgenerated(6).clip
    is_kept = pst.load_lexicon("paper").index_of(clip).column(ANY_BOX) > 0
    for own in map(slice, clip.offsets, clip.offsets[1:]):
        assert is_kept[own][np.argsort(-clip.scores[own])[:2]].all()
    assert not is_kept.all()
