import numpy as np
import pytest
from lattices import chained, random_lattice

from pysentrack import InputError
from pysentrack.lattice import Lattice, Term, Tracker, Word, forward_backward, viterbi, viterbi_batch

TRACKER = Tracker(np.zeros((3, 2)), np.zeros((2, 2, 2)))
WORD = Word((0,), np.zeros(2), np.zeros((2, 2)), np.zeros(2), np.zeros((3, 2, 2)))
TERM = Term((0,), (0,), np.zeros((3, 1, 2)), [[0, -1]])


def spoilt(array, value):
    array = array.copy()
    array.flat[-1] = value
    return array


@pytest.mark.parametrize("solve", [viterbi, forward_backward])
@pytest.mark.parametrize(
    ("part", "message"),
    [
        (TRACKER._replace(detection=np.zeros(3)), r"tracker 0's detection has the shape \(3,\)"),
        (TRACKER._replace(detection=np.zeros((0, 2))), "no frames"),
        (TRACKER._replace(detection=0.0), "no frames"),
        (TRACKER._replace(coherence=np.zeros((3, 2, 2))), r"coherence .* expected \(2, 2, 2\)"),
        (TRACKER._replace(detection=spoilt(TRACKER.detection, np.nan)), r"detection is NaN at \(2, 1\)"),
        (TRACKER._replace(coherence=spoilt(TRACKER.coherence, np.inf)), "coherence is above 1e100"),
        (TRACKER._replace(detection=[[0, 0], [0]]), "tracker 0 is not made of"),
        (TRACKER._replace(detection=None), "array of object"),
        (TRACKER._replace(detection=np.zeros((3, 2), bool)), "array of bool"),
        (TRACKER._replace(detection=np.zeros((3, 2), complex)), "array of complex"),
        (WORD._replace(args=(1,)), "word 0 names tracker 1"),
        (WORD._replace(args=(-1,)), "word 0 names tracker -1"),
        (WORD._replace(args=(0.5,)), "word 0 is not made of"),
        (WORD._replace(args=(2**70,)), "word 0 is not made of"),
        (WORD._replace(args=0), "word 0 is not made of"),
        (WORD._replace(transition=np.zeros((2, 3))), "word 0's transition"),
        (WORD._replace(final=np.zeros(1)), "word 0's final"),
        (WORD._replace(output=np.zeros((4, 2, 2))), r"output .* expected \(3, 2, 2\)"),
        (WORD._replace(initial=spoilt(WORD.initial, np.nan)), "initial is NaN"),
        (TERM._replace(words=(1,)), "term 0 names word 1"),
        (TERM._replace(rows=[[0, 1]]), "term 0 names row 1"),
        (TERM._replace(rows=[[0]]), "one for each state"),
        (TERM._replace(rows=[[0, 0], [0, 0]]), "rows for 2 words"),
        (TERM._replace(rows=()), r"expected \(3, 2, 2\)"),
    ],
)
def test_a_wrong_array_is_named(solve, part, message):
    tracker, word, term = (part if type(part) is type(good) else good for good in (TRACKER, WORD, TERM))
    with pytest.raises(InputError, match=message):
        solve([tracker], [word], terms=[term])


@pytest.mark.parametrize(
    "option",
    [
        {"threads": 0},
        {"threads": 1.5},
        {"beam": 0},
        {"memory_mb": np.nan},
        {"method": "best"},
        {"precision": "half"},
        {"kernel": "z80"},
    ],
)
def test_a_wrong_option_is_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        viterbi([TRACKER], [WORD], **option)


def test_a_batch_names_its_first_bad_lattice():
    bad = Lattice([TRACKER], [WORD._replace(args=(4,))])
    with pytest.raises(InputError, match="lattice 2: word 0"):
        viterbi_batch([Lattice([TRACKER]), Lattice([TRACKER]), bad, bad], 2)


def unaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(float).reshape(array.shape)
    moved[...] = array
    return moved


@pytest.mark.parametrize(
    "disguise",
    [
        np.asfortranarray,
        lambda array: np.repeat(array, 2, -1)[..., ::2],
        lambda array: array[::-1].copy()[::-1],
        lambda array: array.astype(np.float16),
        lambda array: array.astype(">f4"),
        lambda array: array.astype(np.int8),
        lambda array: array.tolist(),
        unaligned,
    ],
)
def test_strides_and_types_change_nothing(disguise):
    trackers, words, _ = random_lattice(4, 5, [3, 4], [2, 3], ties=True)
    odd = (
        [tuple(map(disguise, one)) for one in trackers],
        [(np.array(one.args, int), *map(disguise, one[1:])) for one in words],
    )
    assert viterbi(*odd).score == viterbi(trackers, words).score
    assert forward_backward(*odd).log_score == forward_backward(trackers, words).log_score


@pytest.mark.parametrize("solve", [viterbi, forward_backward])
def test_a_lattice_past_the_limit_is_refused_with_its_size(solve):
    trackers, words, _ = chained(0, 40, 30, 8)
    with pytest.raises(InputError, match=r"6.56e\+11 nodes \(30 boxes x .* 40 frames.* 50 MB; give it fewer boxes"):
        solve(trackers, words, memory_mb=50)


def test_the_environment_sets_the_limit(monkeypatch):
    monkeypatch.setenv("PYSENTRACK_MEMORY_MB", "0.01")
    with pytest.raises(InputError, match=r"limit of 0\.01 MB"):
        viterbi(*chained(0, 10, 12, 3)[:2])
