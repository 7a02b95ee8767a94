"""Random lattices, and a slow, obvious oracle that walks every path."""

import math
from itertools import product

import numpy as np
from hypothesis import strategies as st

from pysentrack.lattice import Lattice, Posteriors, Term, Tracker, Word


def random_lattice(seed, frames, boxes, states, *, forbidden=0.0, ties=False, spread=1.0, terms=0):
    """`boxes` and `states` have a size for each tracker and word. Words take up to two trackers at random."""
    random = np.random.default_rng(seed)

    def scores(*shape):
        values = -random.integers(0, 3, shape).astype(float) if ties else random.normal(0, spread, shape)
        return np.where(random.random(shape) < forbidden, -np.inf, values)

    def some(count):
        return tuple(random.integers(0, count, random.integers(0, 3)).tolist()) if count else ()

    trackers = [Tracker(scores(frames, size), scores(frames - 1, size, size)) for size in boxes]
    words = []
    for size in states:
        args = some(len(boxes))
        output = scores(frames, size, *(boxes[arg] for arg in args))
        words.append(Word(args, scores(size), scores(size, size), scores(size), output))
    extra = []
    for _ in range(terms):
        args, among = some(len(boxes)), some(len(states))
        rows = [random.integers(-1, 2, states[word]).tolist() for word in among] * random.integers(2)
        sizes = [2 if rows else states[word] for word in among] + [boxes[arg] for arg in args]
        extra.append(Term(args, among, scores(frames, *sizes), rows))
    return Lattice(trackers, words, extra)


def path_scores(lattice, detections, states):
    """Of paths whose indices have the shapes (trackers, ..., T) and (words, ..., T)."""
    frames = np.arange(detections.shape[-1])
    total = 0
    for tracker, boxes in zip(lattice.trackers, detections, strict=True):
        total += tracker.detection[frames, boxes].sum(-1)
        total += tracker.coherence[frames[:-1], boxes[..., :-1], boxes[..., 1:]].sum(-1)
    for word, own in zip(lattice.words, states, strict=True):
        total += word.initial[own[..., 0]] + word.final[own[..., -1]]
        total += word.transition[own[..., :-1], own[..., 1:]].sum(-1)
        total += word.output[(frames, own, *detections[list(word.args)])].sum(-1)
    for term in lattice.terms:
        rows = states[list(term.words)]
        if term.rows:
            rows = np.array([np.take(own, state) for own, state in zip(term.rows, rows, strict=True)])
        values = term.output[(frames, *rows, *detections[list(term.args)])]
        total += np.where((rows < 0).any(0), 0, values).sum(-1)
    return total


def every_path(lattice):
    frames = len(lattice.trackers[0].detection)
    sizes = [tracker.detection.shape[1] for tracker in lattice.trackers]
    sizes += [len(word.initial) for word in lattice.words]
    nodes = list(product(*map(range, sizes)))
    paths = np.array(list(product(nodes, repeat=frames))).transpose(2, 0, 1)
    return paths[: len(lattice.trackers)], paths[len(lattice.trackers) :]


def best_score(lattice):
    return path_scores(lattice, *every_path(lattice)).max()


def enumerated_posteriors(lattice):
    detections, states = every_path(lattice)
    scores = path_scores(lattice, detections, states)
    total = np.logaddexp.reduce(scores)
    weights = np.exp(scores - total) if total > -np.inf else np.zeros(len(scores))
    frames = np.arange(detections.shape[-1])

    def tally(shape, *indices):
        table = np.zeros(shape)
        np.add.at(table, indices, np.broadcast_to(weights[:, None], indices[-1].shape))
        return table

    def of_term(term):
        rows = [
            np.take(term.rows[place], states[word]) if term.rows else states[word]
            for place, word in enumerate(term.words)
        ]
        everywhere = np.broadcast_to(frames, detections[0].shape)
        # A row of -1 lands in an extra last one, which is then cut off.
        wider = np.add(term.output.shape, 1)
        return tally(wider, everywhere, *rows, *detections[list(term.args)])[tuple(map(slice, term.output.shape))]

    words = list(zip(lattice.words, states, strict=True))
    return Posteriors(
        total,
        [tally(word.output.shape[:2], frames, own) for word, own in words],
        [tally(word.transition.shape, own[:, :-1], own[:, 1:]) for word, own in words],
        [tally(word.output.shape, frames, own, *detections[list(word.args)]) for word, own in words],
        [tally(one.detection.shape, frames, own) for one, own in zip(lattice.trackers, detections, strict=True)],
        list(map(of_term, lattice.terms)),
    )


def flat_posteriors(lattice):
    """The textbook forward-backward in logs, over a flat matrix of edges between all nodes. It takes no terms."""
    trackers, words = lattice[:2]
    sizes = [one.detection.shape[1] for one in trackers] + [len(word.initial) for word in words]
    nodes, frames = np.indices(sizes).reshape(len(sizes), -1), len(trackers[0].detection)
    boxes, states = nodes[: len(trackers)], nodes[len(trackers) :]
    places = [(own, *boxes[list(word.args)]) for word, own in zip(words, states, strict=True)]
    scores = sum(one.detection[:, own] for one, own in zip(trackers, boxes, strict=True))
    scores = scores + sum(word.output[:, *place] for word, place in zip(words, places, strict=True))
    scores[0] += sum(word.initial[own] for word, own in zip(words, states, strict=True))
    scores[-1] += sum(word.final[own] for word, own in zip(words, states, strict=True))
    edges = sum(one.coherence[:, own[:, None], own] for one, own in zip(trackers, boxes, strict=True))
    edges = edges + sum(word.transition[own[:, None], own] for word, own in zip(words, states, strict=True))
    alpha, beta = scores.copy(), np.zeros_like(scores)
    for step in range(1, frames):
        alpha[step] += np.logaddexp.reduce(alpha[step - 1, :, None] + edges[step - 1], 0)
        beta[-step - 1] = np.logaddexp.reduce(edges[-step] + scores[-step] + beta[-step], 1)
    total = np.logaddexp.reduce(alpha[-1])
    chances = np.exp(alpha + beta - total)
    taken = np.exp(alpha[:-1, :, None] + edges + (scores + beta)[1:, None] - total).sum(0)

    def tally(shape, weights, *indices):
        table = np.zeros(shape)
        np.add.at(table, indices, weights)
        return table

    every, owned = slice(None), list(zip(words, states, strict=True))
    return Posteriors(
        total,
        [tally(word.output.shape[:2], chances, every, own) for word, own in owned],
        [tally(word.transition.shape, taken, own[:, None], own) for word, own in owned],
        [tally(word.output.shape, chances, every, *place) for word, place in zip(words, places, strict=True)],
        [tally(one.detection.shape, chances, every, own) for one, own in zip(trackers, boxes, strict=True)],
        [],
    )


def tied(seed, frames, boxes, states, *, spread=1.0, left_to_right=True):
    """Each word takes the first tracker and another in turn, so that the lattice does not fall apart."""
    random = np.random.default_rng(seed)
    trackers = random_lattice(seed, frames, boxes, [], spread=spread).trackers
    words = []
    for number, size in enumerate(states):
        args = (0, 1 + number % (len(boxes) - 1)) if len(boxes) > 1 else (0,)
        skips = np.subtract.outer(range(size), range(size)).T
        allowed = ((skips >= 0) & (skips <= 2)) | (not left_to_right)
        initial, final = random.normal(size=(2, size))
        transition = np.where(allowed, random.normal(size=(size, size)), -np.inf)
        output = random.normal(0, spread, (frames, size, *(boxes[arg] for arg in args)))
        words.append(Word(args, initial, transition, final, output))
    return Lattice(trackers, words)


def reversed_in_time(lattice):
    return Lattice(
        [Tracker(one.detection[::-1], one.coherence[::-1].swapaxes(1, 2)) for one in lattice.trackers],
        [Word(one.args, one.final, one.transition.T, one.initial, one.output[::-1]) for one in lattice.words],
        [one._replace(output=one.output[::-1]) for one in lattice.terms],
    )


def chained(seed, frames, boxes, participants):
    """Nothing is forbidden and every participant is tied to the next, so nothing makes it easy."""
    random = np.random.default_rng(seed)
    trackers = [
        Tracker(random.normal(size=(frames, boxes)), random.normal(size=(frames - 1, boxes, boxes)))
        for _ in range(participants)
    ]
    still = np.zeros(1), np.zeros((1, 1)), np.zeros(1)
    words = [Word((i, i + 1), *still, random.normal(size=(frames, 1, boxes, boxes))) for i in range(participants - 1)]
    return Lattice(trackers, words)


@st.composite
def lattices(draw, sizes, frames, most_nodes):
    """`most_nodes(frames)` bounds the product of the sizes."""
    length = draw(frames)
    axes = draw(st.lists(sizes, min_size=1, max_size=5))
    while len(axes) > 1 and math.prod(axes) > most_nodes(length):
        axes.pop()
    trackers = draw(st.integers(1, len(axes)))
    return random_lattice(
        draw(st.integers(0, 2**32)),
        length,
        axes[:trackers],
        axes[trackers:],
        forbidden=draw(st.sampled_from([0, 0, 0.05, 0.2, 0.5])),
        ties=draw(st.booleans()),
        spread=draw(st.sampled_from([1, 1, 30, 2000])),
        terms=draw(st.integers(0, 2)),
    )


TINY = lattices(st.integers(1, 3), st.integers(1, 4), lambda frames: 8000 ** (1 / frames))
AROUND_VECTOR_WIDTHS = lattices(
    st.sampled_from([1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 31, 33]), st.integers(1, 12), lambda _: 3000
)
