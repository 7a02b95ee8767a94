"""The `learn` command on timed examples."""

import json
from pathlib import Path

import numpy as np
from yard import PEOPLE, yard


def learn_from_table(run, rows):
    for seed in range(3):
        clip, _ = yard(seed)
        table = np.column_stack([np.repeat(clip.frames, PEOPLE), clip.ids, clip.boxes])
        lines = (f"person,{frame:.0f},{who:.0f},{','.join(map(str, box))}\n" for frame, who, *box in table.tolist())
        Path(f"{seed}.csv").write_text("label,frame,track_id,x1,y1,x2,y2\n" + "".join(lines))
    lines = (f"{seed}.csv,A person hopped,{start},{end},{ids}\n" for seed, ids, start, end in rows)
    Path("pairs.csv").write_text("clip,sentence,start,end,ids\n" + "".join(lines))
    Path("words.csv").write_text("word,category\nhopped,verb\n")
    return run("learn", "pairs.csv", "-o", "mine.json", "--words", "words.csv", "--keep", "everyday", "--fps", "10")


def test_the_command_reports_a_cross_validated_score(run):
    done = learn_from_table(run, [(seed, *event) for seed in range(3) for event in yard(seed)[1]])
    assert done.status == 0
    assert '"hopped", cross-validated on 15 examples: precision 1.00, recall 1.00' in done.err
    assert json.loads(Path("mine.json").read_text())["version"] == 1


def test_a_verb_that_fails_its_own_examples_is_named(run):
    """Two in three of the examples are of someone who is not there."""
    done = learn_from_table(run, [(seed, who + 9 * seed, *span) for seed in range(3) for who, *span in yard(seed)[1]])
    assert done.status == 1
    assert '"hopped" holds on only 33% of its own examples' in done.err
