"""Laws that hold between sentences, on random scenes."""

from collections import Counter
from functools import cache

import pytest
from grounding.random_scenes import crowd, scene

import pysentrack as pst

SEEDS = range(12)


@cache
def clips():
    """Small scenes with handovers and exchanges, and a crowd in which boxes often hide one another."""
    return [*map(scene, SEEDS), crowd(0, people=15, seconds=20)]


def keys(clip, sentence, **options):
    """Each hit's times, and the box of its subject as it starts."""
    return Counter(
        (hit.start, hit.end, min(hit.participants[0].track, key=lambda point: abs(point.time - hit.start)).box)
        for hit in pst.search(clip, sentence, **options)
    )


@pytest.mark.parametrize(
    ("whole", "first", "second"),
    [
        ("A person", "A person with a bag", "A person without a bag"),
        ("A person walked", "A person with a bag walked", "A person without a bag walked"),
    ],
)
def test_with_and_without_divide_the_hits(whole, first, second):
    sizes = Counter()
    for clip in map(scene, SEEDS):
        having, lacking = keys(clip, first), keys(clip, second)
        assert having + lacking == keys(clip, whole)
        sizes.update(having=having.total(), lacking=lacking.total())
    assert min(sizes.values()) >= 3


@pytest.mark.parametrize(
    ("either", "first", "second"),
    [
        ("A person ran or stood", "A person ran", "A person stood"),
        ("A person walked or moved", "A person walked", "A person moved"),
        ("A person or a bag moved", "A person moved", "A bag moved"),
    ],
)
def test_or_is_the_union(either, first, second):
    for clip in clips():
        assert keys(clip, either).keys() == (keys(clip, first) | keys(clip, second)).keys()
    assert all(any(keys(clip, sentence) for clip in clips()) for sentence in (first, second))


@pytest.mark.parametrize("verb", ["ran", "stood", "walked leftwards"])
def test_a_count_is_the_length_of_its_list(verb):
    counts = set()
    for clip in clips():
        (listed,) = pst.search(clip, f"Fewer than 100 people {verb}")
        count = sum(bool(one.track) for one in listed.participants)
        assert count == pst.ask(clip, f"How many people {verb}?").value
        assert bool(pst.search(clip, f"Nobody {verb}")) == (count == 0) == (not pst.search(clip, f"A person {verb}"))
        for number in {max(count - 1, 2), max(count, 2), count + 2}:
            assert bool(pst.search(clip, f"Exactly {number} people {verb}")) == (number == count)
            batches = pst.search(clip, f"At least {number} people {verb}")
            assert sum(len(batch.participants) for batch in batches) == (count if count >= number else 0)
        counts.add(count)
    assert len(counts) >= 3


@pytest.mark.parametrize("sentence", ["A person stood", "A person walked", "A person is near a chair"])
def test_a_longer_duration_only_removes_hits(sentence):
    removed = 0
    for clip in clips():
        before = keys(clip, sentence)
        for seconds in (1.5, 2, 3, 5):
            after = keys(clip, f"{sentence} for at least {seconds} seconds")
            assert after <= before
            assert all(end - start >= seconds - 1e-6 for start, end, _ in after)
            assert all(end - start < seconds for start, end, _ in before - after)
            removed, before = removed + (before - after).total(), after
    assert removed >= 5


@pytest.mark.parametrize(
    "sentence", ["A {} person walked", "A {} person stood and then ran", "A {} person approached a chair"]
)
def test_leaving_out_an_unchecked_word_loses_no_true_hit(sentence, tmp_path):
    (lexicon := tmp_path / "own.lexicon").write_text('adjective "cheerful" (a) holds a.bottom > 590')
    sentence, lexicon, true_hits = sentence.format("cheerful"), pst.load_lexicon(lexicon), 0
    for clip in clips():
        possible = pst.search(clip, sentence, partial=True)
        assert all(hit.is_possible and hit.unchecked == ("cheerful",) for hit in possible)
        for hit in pst.search(clip, sentence, lexicon=lexicon):
            assert any(other.start < hit.end and hit.start < other.end and meet(hit, other) for other in possible)
            true_hits += 1
    assert true_hits >= 3


def meet(first, second):
    return not set(first.participants[0].track).isdisjoint(second.participants[0].track)


@pytest.mark.parametrize(
    "sentence",
    [
        "A person never ran",
        "A person is not moving",
        "A person walked and never stood",
        "A person started running",
        "A person stood for 2 seconds",
        "Two people ran",
        "A person ran or stood",
    ],
)
def test_less_confidence_only_adds_near_misses_and_track_is_the_best_hit(sentence):
    for clip in clips()[:6]:
        sure, every = pst.search(clip, sentence), pst.search(clip, sentence, min_confidence=0.05)
        assert [hit for hit in every if hit] == sure
        best = pst.track(clip, sentence)
        assert best.confidence == max(hit.confidence for hit in every) if every else best.confidence < 0.05
        assert best or best.reason
