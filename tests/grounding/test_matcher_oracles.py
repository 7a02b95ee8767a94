"""The matcher against an exhaustive search and against the dense lattice."""

from functools import cache
from math import inf

import numpy as np
import pytest
from boxes import clip_of, thing
from grounding.exhaustive import Exhaustive
from grounding.random_scenes import SENTENCES, definition, scene

import pysentrack as pst
from pysentrack.grounding.matching import CLEARANCE, clause_hits
from pysentrack.lattice import Tracker, Word, viterbi
from pysentrack.tracklets import STEP

SEEDS = (*range(7), 15)
"""In the last scene a hit needs an exchange of identities, which few scenes have."""
EXCHANGED = -1000
"""Only a path that takes an exchange scores less."""
scene = cache(scene)


@cache
def oracles(sentence, level=0.5):
    return [Exhaustive(scene(seed), sentence, level=level) for seed in SEEDS]


def found_by_matcher(oracle):
    """(tuple at the end, first step, last step, score) for each hit. Each is checked to be a path with that score."""
    hits, found = clause_hits(oracle.search, oracle.index), []
    for hit, score in enumerate(hits.scores.tolist() if hits else ()):
        rows = slice(*hits.bounds[hit : hit + 2])
        tuples = tuples_of(oracle, hits.samples[rows])
        path_score = oracle.score_of(hits.first_steps[hit], hits.states[rows].tolist(), tuples)
        assert path_score == pytest.approx(score, abs=1e-3)
        found.append((tuples[-1], *(int(steps[hit]) for steps in hits.action_steps), score))
    return found


def tuples_of(oracle, samples):
    """A member that is out of view is on the tracklet on which it was last seen, or else will first be."""
    columns = []
    for own in samples.T:
        seen = np.flatnonzero(own >= 0)
        latest = seen[np.maximum(np.searchsorted(seen, np.arange(len(own)), side="right") - 1, 0)]
        columns.append(oracle.index.tracklet_ids[own[latest]].tolist())
    return list(zip(*columns, strict=True))


def are_close(first, last, other_first, other_last):
    return max(other_first - last, first - other_last) - 1 <= CLEARANCE


def actions_of(oracle):
    """The valid actions, less those that repeat another with a needless exchange of tracklets."""
    plain = {action[1:] for action, score in oracle.occurrences.items() if score > EXCHANGED}
    return [
        action
        for action, score in oracle.occurrences.items()
        if oracle.fits_nouns(action[0]) and (score > EXCHANGED or action[1:] not in plain)
    ]


def longest(actions):
    """The actions that are no part of a longer one of the same tuple."""
    kept = []
    for members, first, last in sorted(actions, key=lambda action: (*action[:2], -action[2])):
        if not kept or kept[-1][0] != members or last > kept[-1][2]:
            kept.append((members, first, last))
    return kept


def chains(actions):
    """Actions of one tuple that are close, directly or through others, as one."""
    merged = []
    for members, first, last in sorted(actions):
        if merged and merged[-1][0] == members and are_close(first, last, *merged[-1][1:]):
            merged[-1] = members, merged[-1][1], max(last, merged[-1][2])
        else:
            merged.append((members, first, last))
    return merged


def missed(actions, found):
    return [
        (members, first, last)
        for members, first, last in actions
        if not any(own == members and are_close(first, last, *action) for own, *action, _ in found)
    ]


def check(oracle, events=longest):
    """Returns the number of hits. `events` gives, from all the valid actions, those that must each have a hit."""
    found = found_by_matcher(oracle)
    assert all(hit[:3] in oracle.occurrences for hit in found)
    best = max(oracle.occurrences.values(), default=-inf)
    assert max((score for *_, score in found), default=-inf) == pytest.approx(best, abs=1e-3)
    assert not missed(events(actions_of(oracle)), found)
    return len(found)


@pytest.mark.parametrize("sentence", SENTENCES)
def test_the_matcher_finds_what_an_exhaustive_search_does(sentence):
    assert sum(map(check, oracles(sentence))) >= 2


@pytest.mark.parametrize("sentence", ["A person ran leftwards", "A person met another person", "A person stopped"])
def test_near_misses_are_the_exhaustive_search_s(sentence):
    assert sum(map(check, oracles(sentence, 0.35))) > sum(map(check, oracles(sentence)))


@pytest.mark.parametrize("sentence", ["A person acted", "A person acted towards a chair", "A person acted a chair"])
def test_random_verbs_find_what_an_exhaustive_search_does(sentence, tmp_path):
    """A verb such as `moving(a){3}` is true all along a walk, which is one occurrence."""
    counts = []
    for seed in range(30):
        (lexicon := tmp_path / f"{seed}.lexicon").write_text(definition(seed, 1 + sentence.endswith("acted a chair")))
        counts.append(check(Exhaustive(scene(seed % len(SEEDS)), sentence, lexicon), chains))
    assert np.count_nonzero(counts) >= 7


@pytest.mark.parametrize("sentence", SENTENCES)
def test_search_reports_the_exhaustive_search_s_occurrences(sentence):
    for seed, oracle in zip(SEEDS, oracles(sentence), strict=True):
        hits = [hit for hit in pst.search(scene(seed), sentence) if hit.reading == oracle.query.number]
        actions = [(round(hit.start / STEP), round(hit.end / STEP) - 1) for hit in hits]
        # No hit ends after the clip's last frame.
        valid = {(first, min(last, len(oracle.samples) - 2)) for _, first, last in oracle.occurrences}
        assert set(actions) <= valid
        if not oracle.plan.at_onset:
            assert all(any(are_close(*one, *action) for action in actions) for one in valid)
            best = max(oracle.occurrences.values(), default=-inf)
            assert max((hit.score for hit in hits), default=-inf) == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("after", ["(a.x > 100){0.3s,}", "true{0,10s} then (a.x > 800)"])
def test_a_long_phase_after_one_action_hides_no_later_action(after, tmp_path):
    (lexicon := tmp_path / "own.lexicon").write_text(
        f'verb "acted" (a) during "going": moving(a){{0.5s,}} after "there": {after}'
    )
    two_walks = thing("person", (0, 200, 600), (4, 600, 600), (7, 600, 600), (9, 805, 600), (12, 805, 600))
    hits = pst.search(clip_of(two_walks), "A person acted", lexicon=lexicon)
    assert [hit.start for hit in hits] == pytest.approx([0, 7], abs=0.3)


def dense_score(oracle):
    """The lattice spans the clip, so the word has two more states, for all the steps before and after the event."""
    (steps, tracklets), automaton = oracle.samples.shape, oracle.automaton
    coherence = np.full((steps, tracklets, tracklets), -inf)
    for (step, own), moves in oracle.moves.items():
        coherence[step, own, list(moves)] = list(moves.values())
    before, after = len(automaton.states), len(automaton.states) + 1
    follows = [{*later, *[after] * (state in automaton.lasts)} for state, later in enumerate(automaton.follows)]
    follows += [{before, *automaton.firsts}, {after}]

    def only(states):
        return [0 if state in states else -inf for state in range(len(follows))]

    output = [oracle.scores(state) for state in automaton.states]
    output = np.stack([*output, *[np.zeros_like(output[0])] * 2], axis=1)
    ends = only(follows[before]), only({after, *automaton.lasts})
    word = Word(range(oracle.arity), ends[0], list(map(only, follows)), ends[1], output)
    return viterbi([Tracker(np.zeros((steps, tracklets)), coherence[:-1])] * oracle.arity, [word], 1).score


@pytest.mark.parametrize("sentence", SENTENCES)
def test_the_best_path_is_the_dense_lattice_s(sentence):
    for oracle in oracles(sentence):
        hits = clause_hits(oracle.search, oracle.index)
        assert (hits.scores.max() if hits else -inf) == pytest.approx(dense_score(oracle), abs=1e-3)


def test_best_paths_in_these_scenes_do_take_edges():
    every = [clause_hits(one.search, one.index) for sentence in SENTENCES for one in oracles(sentence)]
    assert sum(hits.edge_confidences[hits.scores.argmax()] < 1 for hits in every if hits) >= 5
    assert sum((hits.scores < EXCHANGED).sum() for hits in every if hits) >= 3, "too few exchanges"
