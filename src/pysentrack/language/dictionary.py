"""The categories and base forms of English words, from lemminflect's table."""

import gzip
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

_SHORTEST_PART = 4
"""Letters in each half of a compound. With fewer, many a typing slip would pass for one."""
_ENDINGS = {
    "noun": (("ies", "y"), ("ves", "fe"), ("es", ""), ("s", ""), ("men", "man")),
    "verb": (("ies", "y"), ("es", ""), ("s", ""), ("ied", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e")),
}


@cache
def _table() -> list[bytes]:
    """The sorted lines "word,category,lemma/lemma".

    Importing lemminflect would import spaCy wherever that is installed, and its own look-up first builds a dict of
    80,000 words. A binary search of its file is ready some thirty times sooner.
    """
    spec = find_spec("lemminflect")
    assert spec is not None
    assert spec.origin is not None
    packed = Path(spec.origin).with_name("resources").joinpath("lemma_lu.csv.gz").read_bytes()
    return gzip.decompress(packed).splitlines()


@lru_cache(maxsize=4096)
def look_up(word: str) -> dict[str, tuple[str, ...]]:
    """The word's lemmas in each of its categories: noun, verb, adj and adv. It is empty if the word is not English."""
    table, key = _table(), word.encode()
    first = bisect_left(table, key, key=lambda line: line.partition(b",")[0])
    rows = (line.decode().split(",") for line in table[first : first + 5] if line.startswith(key + b","))
    return {category: tuple(lemmas.split("/")) for _, category, lemmas in rows}


def compound_noun(word: str) -> dict[str, tuple[str, ...]]:
    """Like `look_up`, for two nouns that are written as one, such as "lawnmowers". The table has few of them."""
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
        if "noun" in look_up(word[:cut]) and (heads := look_up(word[cut:]).get("noun")):
            return {"noun": (word[:cut] + heads[0],)}
    return {}


def lemmas(word: str, category: str) -> tuple[str, ...]:
    """The base forms that a noun or a verb may have. Those of a word that the table lacks are guessed."""
    found = look_up(word).get(category)
    return tuple(dict.fromkeys((*(found or regular_stems(word, category)), word)))


def plural(noun: str) -> str:
    """The plural of a noun of one or more words, as in "traffic lights"."""
    # lemminflect is slow to import, and only the wording of a count needs it.
    from lemminflect import getInflection

    *others, last = noun.split()
    return " ".join([*others, "people" if last == "person" else (*getInflection(last, "NNS"), last)[0]])


def regular_stems(word: str, category: str) -> list[str]:
    """What the word would be without a regular ending. Not all of the results are words."""
    stems = [word.removesuffix(ending) + base for ending, base in _ENDINGS[category] if word.endswith(ending)]
    stems += [stem[:-1] for stem in stems if category == "verb" and stem[-1:] == stem[-2:-1]]
    return [stem for stem in stems if len(stem) > 1 and not word.endswith("ss")]
