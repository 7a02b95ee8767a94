"""English function words, such as determiners, pronouns and conjunctions. They are the same for every lexicon."""


def _listed(spellings: str) -> tuple[str, ...]:
    return tuple(spellings.split(", "))


DEFINITE = _listed("the, the same, this, that, these, those")
FIRST = "the first"
THE_OTHER = _listed("the other, the second")
ANOTHER = (*_listed("another, other, others, the others, a second, a third, a different, else"), *THE_OTHER)
ORDINALS = (FIRST, *_listed("the second, a second, a third"))
THEY = _listed("they, them")
POSSESSIVES = _listed("his, her, its, their, my, our, your")

FUNCTION_WORDS: dict[tuple[str, str], tuple[str, ...]] = {
    ("D", ""): (*_listed("a, an, any, some, one, a single, another, other, a second, a third, a different"),
                *DEFINITE, FIRST, *THE_OTHER),
    ("D", "possessive"): POSSESSIVES,
    ("D", "every"): _listed("each, every, all, all of, each of"),
    ("D", "how many"): _listed("how many, number of"),
    ("D", "who"): _listed("which, what"),
    ("GENITIVE", ""): ("s",),
    ("PRO", ""): (*_listed("it, he, she, him, her"), *THEY),
    ("PRO", "each other"): _listed("each other, one another"),
    ("N_ONE", ""): ("one", "ones", "another", "others", "the others", FIRST, *THE_OTHER),
    ("ELSE", ""): ("else",),
    ("AUX", ""): _listed("did, does, do, has, have, had, will, can, could, may, might, would, s"),
    ("AUX", "seems"): _listed("seems to, seem to, seemed to, appears to, appear to, appeared to"),
    ("BE", ""): _listed("is, was, are, were, be, been, s, is seen, was seen, are seen, were seen, be seen"),
    ("BE", "gets"): _listed("get, gets, got"),
    ("BE", "stays"): _listed("stay, stays, stayed, remain, remains, remained"),
    ("BE", "spends"): _listed("spend, spends, spent"),
    ("BE", "being"): _listed("being, getting, staying, remaining"),
    ("NOT", ""): _listed("not, never, neither"),
    ("NOT", "finite"): _listed("failed to, fails to, fail to"),
    ("ASPECT", "start"): _listed(
        "start, starts, started, starting, begin, begins, began, begun, beginning, resume, resumes, resumed"
    ),
    ("ASPECT", "end"): _listed(
        "stop, stops, stopped, stopping, finish, finishes, finished, cease, ceases, ceased, quit, quits, "
        "pause, pauses, paused, no longer"
    ),
    ("ASPECT", "keep"): _listed(
        "keep, keeps, kept, keeping, keep on, keeps on, kept on, continue, continues, continued, continuing, "
        "carry on, carries on, carried on, go on, goes on, went on"
    ),
    ("TO", ""): _listed("to, in order to, so as to"),
    ("BY", ""): ("by",),
    ("P_OF", ""): ("of",),
    ("REL", ""): _listed("who, which, that, whom"),
    ("AND", ""): _listed("and, but, as well as"),
    ("OR", ""): _listed("or, nor, and or"),
    ("JOIN", "then"): _listed("then, later, afterwards, afterward, after that, subsequently, finally, eventually"),
    ("JOIN", "meanwhile"): _listed("meanwhile, at the same time"),
    ("JOIN", "while"): _listed("while, whilst, as, when, whenever, just as, at the same time as, by"),
    ("JOIN", "before"): _listed("before, prior to"),
    ("JOIN", "after"): _listed("after, once, upon"),
    ("JOIN", "soon after"): _listed("as soon as, just after, right after, immediately after"),
    ("JOIN", "until"): _listed("until, till, just before, right before, immediately before"),
    ("JOIN", "without"): ("without",),
    ("TIME", "together"): _listed("together, side by side, in a group, as a group, close together"),
    ("TIME", "at once"): _listed("at once, at the same time, simultaneously, at a time, at one time"),
    ("OPENER", ""): _listed(
        "where, where is, where are, find, find me, show, show me, list, get me, give me, search for, look for, "
        "locate, there is, there was, there are, there were, there s, there, i want, i want to see, i need, "
        "i am looking for, i m looking for, can you, could you, tell me, alert me, notify me, let me know, "
        "clips of, clips where, clips with, a clip of, videos of, videos where, videos with, a video of, footage of, "
        "moments when, moments where, times when, the moment when, the moment, every time, any time, anytime, "
        "whenever, instances of, cases where, scenes where, scenes with, the video shows, we see, i see"
    ),
    ("OPENER", "whether"): _listed(
        "is there, was there, are there, were there, has there been, have there been, if, whether, check if, "
        "check whether, do you see, can you see, did you see"
    ),
    ("OPENER", "when"): _listed("when, at what time, what time, at what point"),
    ("OPENER", "how long"): _listed("how long, for how long, how much time, how many seconds, for how many seconds"),
    ("OPENER", "how many"): _listed("count, how many times, how often"),
    ("", ""): _listed("please, either, also, ever, in total, altogether"),
}  # fmt: skip
"""The spellings of each terminal, by its role. Those of the empty terminal say nothing, and may be skipped."""

INDEFINITE_NOUNS = frozenset(_listed("someone, somebody, anyone, anybody, something, anything"))
"""Nouns that take no determiner."""

STAND_INS = {
    "somebody": ("someone", ""),
    "anyone": ("someone", ""),
    "anybody": ("someone", ""),
    "anything": ("something", ""),
    "who": ("someone", "who"),
    "what": ("something", "who"),
    "nobody": ("someone", "no"),
    "no one": ("someone", "no"),
    "noone": ("someone", "no"),
    "nothing": ("something", "no"),
    "everyone": ("someone", "every"),
    "everybody": ("someone", "every"),
    "everything": ("something", "every"),
}
"""The noun to use for each of these words if the lexicon does not define it, and the role of its determiner."""

PEOPLE = frozenset(_listed("person, someone, somebody, man, woman, child, boy, girl, pedestrian, people"))
"""Nouns that are "he" or "she", and never "it"."""

PARTICLES = frozenset(_listed("up, down, off, out, over, away, back, aside, behind, around, along, unattended, alone"))
"""Particles that can be separated from their verb by its object, as in "picked the bag up"."""

LIGHT_VERBS = frozenset(_listed("make, take, do, perform, execute, complete"))
"""Verbs that leave their meaning to a noun, as in "made a sharp turn"."""

UNSUPPORTED = {
    **dict.fromkeys(
        _listed("almost, nearly, hardly, barely, scarcely, seldom, rarely, non, nowhere, none, except, instead"),
        'leaving it out would change the meaning; say what does happen, or use "not"',
    ),
    **dict.fromkeys(
        _listed("if, unless, because, so, why, how, whether, should, must, although, though"),
        'a condition or a cause cannot be seen; say what happens, joined by "and then" or "while"',
    ),
    **dict.fromkeys(_listed("itself, himself, herself, themselves"), "name a second participant"),
    "whose": 'write "a person with a bag"',
}
"""Words that cannot be checked and cannot be left out either, with what to do about each."""
