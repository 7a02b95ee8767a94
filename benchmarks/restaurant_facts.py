"""Which of the E2E corpus's values a sentence states, by written patterns that know nothing of the translator."""

import re
from collections.abc import Iterable, Mapping

_CHILDREN = r"(?:family|families|kids?|child|children)"
_CHEAP = r"cheap|inexpensive|low(?:er)?[ -](?:price|cost)|price range is low|less than £?20|under £20"
_PATTERNS = {
    "eatType": {"coffee shop": "coffee", "pub": r"\bpub\b"},
    "food": {
        "English": "english|british",
        "Fast food": "fast[ -]food",
        **{food: food.lower() for food in ("Chinese", "French", "Indian", "Italian", "Japanese")},
    },
    "area": {"city centre": "cent(?:re|er)", "riverside": "river"},
    "familyFriendly": {
        "no": rf"(?:\bno|\bnot|\bnon|n't)[ -](?:\w+ ){{0,2}}{_CHILDREN}|adults?\b|unfriendly",
        "yes": _CHILDREN,
    },
    "priceRange": {
        "cheap|less than £20": _CHEAP,
        "moderate|£20-25": r"moderate|20 ?(?:-|to|and) ?£?25|(?:average|mid)[ -](?:price|range)|price range is average",
        "high|more than £30": r"expensive|high(?:ly|er)?[ -](?:price|cost)|prices?(?: range)? (?:is|are|of) high|£30",
    },
    "customer rating": {
        "low|1 out of 5": r"(?:1|one)[ -](?:out of|star)|(?:low|poor)(?:ly)?[ -](?:customer|rat)|rat\w+ (?:\w+ )?low",
        "average|3 out of 5": r"(?:3|three)[ -](?:out of|star)|average(?:ly)? (?:customer|rat)|rat\w+ (?:\w+ )?average",
        "high|5 out of 5": r"(?:5|five)[ -](?:out of|star)|high(?:ly)?[ -](?:customer|rat)|rat\w+ (?:\w+ )?high",
    },
}
"""By slot, then by the values that mean one thing. What an earlier pattern matches is hidden from the later ones."""


def faults(values: Mapping[str, str], sentence: str, names: Iterable[str]) -> tuple[int, int]:
    """The values dropped, and those invented. A wrong value is both. Any venue may be called a restaurant."""
    text, stated = sentence.lower(), set()
    wanted = {values["name"], values["near"]} - {""}
    for name in sorted(names, key=len, reverse=True):
        text, count = re.subn(re.escape(name.lower()), "it", text)
        stated |= {name} if count else set()
    for slot, patterns in _PATTERNS.items():
        for meaning, pattern in patterns.items():
            text, count = re.subn(pattern, "_", text)
            stated |= {(slot, meaning)} if count else set()
            wanted |= {(slot, meaning)} if values[slot] in meaning.split("|") else set()
    is_unsaid = values["eatType"] == "restaurant" and "restaurant" not in text
    return len(wanted - stated) + is_unsaid, len(stated - wanted)
