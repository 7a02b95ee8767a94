import csv
import io
import json
from pathlib import Path

import cv2
import pytest

import pysentrack as pst

UP, STRIPED = "A person picked up a bag", "A person picked up a striped bag"


@pytest.mark.parametrize(
    ("question", "status", "first_line"),
    [
        ("Did someone pick up a bag?", 0, "yes"),
        ("Did someone run?", 1, "no"),
        ("How many people picked up a bag?", 0, "3"),
        ("How long did a person pick up a bag?", 0, "s, the sum of 3 hits"),
        ("When did a person pick up a bag?", 0, "s, and 2 more times"),
        ("How many people picked up a striped bag?", 2, "at most 3 (unchecked: striped)"),
    ],
)
def test_the_answer_comes_first(run, question, status, first_line):
    asked = run("ask", "one.csv", "two.csv", question)
    first, *hits = asked.out.splitlines()
    assert (asked.status, first.endswith(first_line), len(hits)) == (status, True, 0 if status == 1 else 3)


def test_counts_are_printed_and_plotted(run):
    asked = run("ask", "one.csv", UP, "--per", "1.5s", "--plot", "counts.png", "--json")
    assert [interval["hits"] for interval in json.loads(asked.out)["intervals"]] == [0, 1, 0, 0]
    assert cv2.imread("counts.png").shape[1] > 500
    assert "--per 1m" in run("ask", "one.csv", UP, "--plot", "counts.png").err


@pytest.mark.parametrize("command", ["track", "search", "ask"])
def test_possible_hits_are_printed_and_fail_unless_accepted(run, command):
    refused, accepted = run(command, "one.csv", STRIPED), run(command, "one.csv", STRIPED, "--partial")
    assert (refused.status, accepted.status, refused.out, accepted.err) == (2, 0, accepted.out, "")
    assert all(part in refused.out for part in ("possible", "unchecked: striped"))
    assert "striped" in refused.err
    statuses = [
        run(command, "one.csv", "A person put down a striped bag", *more).status for more in ([], ["--partial"])
    ]
    assert statuses == [2, 1]


def test_one_table_takes_hits_of_every_width(run):
    files = ("--report", "hits.html", "--render", "hit.png", "--mot", "hits.txt")
    found = run("search", "one.csv", "Nobody ran", "--also", STRIPED, "--csv", *files)
    rows = [(row["holds"], row["unchecked"], row["x1_1"]) for row in csv.DictReader(io.StringIO(found.out))]
    assert (found.status, rows) == (2, [("yes", "", ""), ("no", "striped", "320.0")])
    assert '"verdict": "possible"' in Path("hits.html").read_text()
    assert (len(list(Path().glob("hit-*.png"))), Path("hits.txt").read_text()) == (2, "")


def test_a_batch_keeps_unchecked_rows_apart(run):
    rows = [f"one.csv,{UP},yes", f"one.csv,{STRIPED},yes", "one.csv,A person put down a striped bag,yes"]
    Path("pairs.csv").write_text("\n".join(["clip,sentence,holds", *rows]))
    assert len(pst.evaluate("pairs.csv", "out").errors) == 2
    done = run("evaluate", "pairs.csv", "-o", "out", "--partial", "--search")
    assert (done.status, done.out.startswith("3 rows, of which 1 hold and 1 are possible, accuracy 1.000")) == (0, True)
    results, hits = (csv.DictReader(Path("out", name).read_text().splitlines()) for name in ("results.csv", "hits.csv"))
    assert [(row["holds"], row["unchecked"]) for row in results] == [
        ("yes", ""),
        ("possible", "striped"),
        ("no", "striped"),
    ]
    assert [row["holds"] for row in hits] == ["yes", "possible"]
    metrics = pst.merge(["out"], "out").metrics
    assert (metrics["pairs"], list(metrics["unchecked"].values())) == (1, [2, 1, 1, 1, 1])


def test_parse_starts_with_the_summary(run):
    sentence = "A person in a striped shirt ran or walked for 5 seconds"
    reading = pst.parse(sentence)[0]
    assert run("parse", sentence).out.splitlines()[0] == reading.summary
    first = json.loads(run("parse", sentence, "--json").out.splitlines()[0])
    assert (first["unchecked"], len(first["alternatives"])) == (list(reading.unchecked), 1)
    counted = json.loads(run("parse", "Three people ran", "--json").out.splitlines()[0])["participants"][0]
    assert counted["count"]["bounds"] == {"least": 3, "most": None}


def test_words_fit_a_terminal_and_can_be_narrowed(run):
    every, some = run("words").out.splitlines(), run("words", "turn").out.splitlines()
    assert max(map(len, every)) <= 100
    assert 3 < len(some) < len(every) / 4
