"""Learning a verb from timed examples in long clips."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from corridor import corridor

import pysentrack as pst

FPS, SECONDS, PEOPLE = 10, 120, 3
WORDS = {"hopped": "verb"}


def yard(seed):
    """Three people pace about, and now and then one jumps twice. Also gives each such event's id, start and end."""
    random, times = np.random.default_rng(seed), np.arange(SECONDS * FPS) / FPS
    events = [(int(random.integers(PEOPLE)), start, start + 1.6) for start in range(8, SECONDS - 8, 24)]
    x = 300 + 400 * np.arange(PEOPLE) + 120 * np.sin(times[:, None] / 2 + random.uniform(0, 6, PEOPLE))
    feet = np.full(x.shape, 600.0)
    for who, start, end in events:
        feet[:, who] -= 45 * np.abs(np.sin((times - start) * np.pi / 0.8)) * (times > start) * (times < end)
    boxes = np.stack([x - 30, feet - 170, x + 30, feet], axis=-1).reshape(-1, 4) + random.normal(0, 1, (x.size, 4))
    frames, ids = np.indices(x.shape).reshape(2, -1)
    return pst.Clip.from_rows(frames, ["person"] * x.size, np.ones(x.size), boxes, fps=FPS, ids=ids), events


def found(lexicon, sentence="A person hopped"):
    clip, events = yard(99)
    hits = pst.search(clip, sentence, lexicon=lexicon)
    return [(hit.participants[0].track[0].track_id, round((hit.start + hit.end) / 2)) for hit in hits], [
        (who, round((start + end) / 2)) for who, start, end in events
    ]


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_verb_is_learned_from_times_alone_and_gets_its_tenses(with_ids, tmp_path):
    pairs = [
        (clip, "A person hopped", True, (start, end), [who] if with_ids else [])
        for clip, events in map(yard, range(3))
        for who, start, end in events
    ]
    pst.learn(pairs, WORDS, keep="everyday").save(tmp_path / "mine.json")
    for sentence in ("A person hopped", "Someone is hopping", "A person hops"):
        hits, events = found(tmp_path / "mine.json", sentence)
        assert hits == events


def learn_from_table(folder, rows):
    for seed in range(3):
        clip, _ = yard(seed)
        table = np.column_stack([np.repeat(clip.frames, PEOPLE), clip.ids, clip.boxes])
        lines = (f"person,{frame:.0f},{who:.0f},{','.join(map(str, box))}\n" for frame, who, *box in table.tolist())
        (folder / f"{seed}.csv").write_text("label,frame,track_id,x1,y1,x2,y2\n" + "".join(lines))
    lines = (f"{seed}.csv,A person hopped,{start},{end},{ids}\n" for seed, ids, start, end in rows)
    (folder / "pairs.csv").write_text("clip,sentence,start,end,ids\n" + "".join(lines))
    (folder / "words.csv").write_text("word,category\nhopped,verb\n")
    arguments = ["learn", "pairs.csv", "-o", "mine.json", "--words", "words.csv", "--keep", "everyday", "--fps", "10"]
    return subprocess.run([sys.executable, "-m", "pysentrack", *arguments], cwd=folder, capture_output=True, text=True)


def test_the_command_reports_a_cross_validated_score(tmp_path):
    done = learn_from_table(tmp_path, [(seed, *event) for seed in range(3) for event in yard(seed)[1]])
    assert done.returncode == 0
    assert '"hopped", cross-validated on 15 examples: precision 1.00, recall 1.00' in done.stderr
    assert json.loads((tmp_path / "mine.json").read_text())["version"] == 1


def test_a_verb_that_fails_its_own_examples_is_named(tmp_path):
    """Two in three of the examples are of someone who is not there."""
    done = learn_from_table(
        tmp_path, [(seed, who + 9 * seed, *span) for seed in range(3) for who, *span in yard(seed)[1]]
    )
    assert done.returncode == 1
    assert '"hopped" holds on only 33% of its own examples' in done.stderr


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (((9, 8),), "give .start, end."),
        (((8, 9), [1, 2]), "2 ids for 1 participants"),
        (((8, 9), ["x"]), "give a whole number for each noun"),
        (((500, 501),), "no example"),
        ((None, [1]), "gives ids"),
    ],
)
def test_a_bad_example_is_refused(extra, cause):
    with pytest.raises(pst.InputError, match=cause):
        pst.learn([(yard(0)[0], "A person hopped", True, *extra)], WORDS, keep="everyday")


def test_corrections_that_are_only_no_narrow_a_built_in_verb(tmp_path):
    clip = corridor(0)
    wrong = [(clip, "A person ran", False, (hit.start, hit.end)) for hit in pst.search(clip, "A person ran")[1::2]]
    pst.learn(wrong, keep="everyday").save(tmp_path / "mine.json")
    assert len(pst.search(corridor(1), "A person ran")) == 8
    hits = pst.search(corridor(1), "Someone is running", lexicon=tmp_path / "mine.json")
    assert [round(hit.start / 10) for hit in hits] == [0, 2, 4, 6]


def test_a_correction_with_ids_marks_only_those_participants():
    clip = corridor(0)
    clip = replace(clip, ids=70 + np.repeat(clip.frames, np.diff(clip.offsets)).astype(np.int64) // 100)
    lexicon = pst.learn([(clip, "A person ran", False, (0, 80), [[71, 73, 75, 77]])], keep="everyday")
    assert [round(hit.start / 10) for hit in pst.search(corridor(1), "A person ran", lexicon=lexicon)] == [0, 2, 4, 6]


@pytest.mark.parametrize(
    ("sentence", "span", "cause"),
    [
        ("A person ran", (5, 6), "nothing to correct"),
        ("A person ran", (0, 80), "every hit"),
        ("A person ran quickly", (0, 2), "one verb with its nouns"),
    ],
)
def test_a_correction_that_cannot_teach_is_refused(sentence, span, cause):
    with pytest.raises(pst.InputError, match=cause):
        pst.learn([(corridor(0), sentence, False, span)], keep="everyday")
