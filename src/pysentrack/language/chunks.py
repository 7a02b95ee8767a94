"""Joins the runs of words that have no ambiguous structure into chunks, which are the grammar's terminals.

"Two big red cars" is one chunk and "did not start running" is another. Earley's parser takes time for each terminal,
so this makes a typical sentence half as long.
"""

from collections.abc import Iterator

from pysentrack.language.function_words import LIGHT_VERBS
from pysentrack.language.tokens import LEXICON_COST, Choices, Token, starting_at

_LONGEST = 8  # tokens in a chunk
_COMPOUND_COST = 5  # for a noun that describes another, as in "delivery van"
_PARTICIPLE_COST = 3  # for a verb that describes the noun after it, as in "a moving car"
_ODD_COST = 6  # for bad agreement, and for other English that is forgiven
_MISTAKEN_VERB_COST = 15  # for a compound that looks like a subject and its verb, as in "man waves"
_STAYS_GAIN = 1  # so that "stayed near" has one reading, and each stay is found once
_ASPECT_GAIN = 3  # so that "stopped running" is not "stopped, running"

_VERBS = ("V_ALONE", "V_OBJECT", "V_SPLIT")
_ADJECTIVES = ("A", "DEGREE")
_WEARS = ("in", "wear", "wears", "wore", "wearing")
_UNCHANGED_IN_THE_PAST = ("put", "set", "hit", "cut", "let", "run", "shut")
_AS_THEY_ARE = (
    *("", "P", "PM", "P_OF", "BY", "TO", "REL", "AND", "OR", "NOT"),
    *("ADV", "ADV_PHRASE", "A_PHRASE", "TIME", "PRT", "PRT_PREPOSITION"),
)

_CLOTHES = Token("N", "(clothes)", cost=4, lemma="clothing", kinds=frozenset(["clothing", "@worn"]))

Run = tuple[Token, ...]


def chunked(choices: Choices) -> Choices:
    """For each piece, the chunks that can begin there. Of those that differ only inside, the cheapest is kept."""
    asks = any(token.role in ("who", "how many") or token.terminal == "REL" for own in choices for token in own)
    chunks: Choices = []
    for start, own in enumerate(choices):
        found = [
            *_nominals(choices, start),
            *_pronouns(choices, start),
            *_verb_groups(choices, start, may_be_gapped=asks),
            *_states(choices, start),
        ]
        found += [*_sequences(choices, start, "JOIN", "AND"), *_auxiliaries(choices, start)]
        if not start:
            found += _sequences(choices, start, "OPENER", "")
        best: dict[object, Token] = {}
        for chunk in sorted(found, key=lambda chunk: chunk.cost):
            last = chunk.words[-1]
            best.setdefault(
                (chunk.terminal, chunk.end, chunk.form, last.start, last.senses, last.role, last.rest), chunk
            )
        chunks.append([*best.values(), *(token for token in own if token.terminal in _AS_THEY_ARE)])
    return chunks


def _chunk(terminal: str, run: Run, extra: int = 0) -> Token:
    cost = _cost(run) + extra
    return run[-1]._replace(terminal=terminal, start=run[0].start, cost=cost, words=run)


def _sequences(choices: Choices, start: int, terminal: str, filler: str) -> Iterator[Token]:
    """Runs of one terminal, such as "and then 5 s later" or "can you show me when"."""
    runs: list[Run] = [()]
    for run in runs:
        for token in starting_at(choices, run[-1].end if run else start, terminal, filler, ""):
            # In "while by the door" the second word is no conjunction.
            follows_join = terminal == "JOIN" and any(one.terminal == terminal and one.role != "then" for one in run)
            if len(run) < 4 and (run or token.terminal) and not (follows_join and token.terminal == terminal):
                runs.append((*run, token))
    for run in runs[1:]:
        words = tuple(token for token in run if token.terminal)
        if run[-1].terminal == terminal:
            yield _chunk(terminal, words)._replace(start=start, cost=_cost(run))
        elif terminal == "JOIN" and len(words) > 1 and all(token.terminal == filler for token in words):
            yield _chunk(filler, words)._replace(end=run[-1].end)


def _auxiliaries(choices: Choices, start: int) -> Iterator[Token]:
    """The verb that comes before the subject in a question."""
    for token in starting_at(choices, start, "AUX", "BE"):
        if not token.role and " " not in token.text:
            yield _chunk("AUX", (token,))


def _nominals(choices: Choices, start: int) -> Iterator[Token]:
    """Each noun with the determiners, counts, adjectives, participles and nouns before it."""
    before = {token.text for token in choices[start - 1]} if start else set()
    for run, token in _prefixes(choices, start):
        if token.terminal in ("N", "N_ONE") and not (
            run and run[-1].terminal in ("AND", "OR", "", "DEGREE", "N_OWNER")
        ):
            yield _chunk("NOMINAL", _words((*run, token)), _head_cost(run, token, choices, follows_and="and" in before))
        elif token.terminal == "A" and before.intersection(_WEARS) and not _has(run, "D", "A_NOUN", "N_OWNER"):
            # In "a person in black" the clothes go unsaid.
            yield _chunk("NOMINAL", _words((*run, token, _CLOTHES._replace(start=token.end, end=token.end))))


def _pronouns(choices: Choices, start: int) -> Iterator[Token]:
    """Pronouns, and nouns such as "something", whose adjectives follow them."""
    for token in starting_at(choices, start, "PRO"):
        yield _chunk("NOMINAL", (token,))
    for token in starting_at(choices, start, "N_INDEFINITE"):
        for run in ((token,), *((token, other) for other in starting_at(choices, token.end, "ELSE"))):
            for adjectives in ((), *_adjective_runs(choices, run[-1].end)):
                yield _chunk("NOMINAL", (*run, *adjectives))


def _prefixes(choices: Choices, start: int) -> Iterator[tuple[Run, Token]]:
    """The cheapest runs of words that may come before a noun, each with every token that comes next."""
    runs: dict[tuple[int, str, bool], Run] = {(start, "", False): ()}
    for position in range(start, min(start + _LONGEST + 4, len(choices))):
        for run in [run for key, run in runs.items() if key[0] == position]:
            for token in choices[position]:
                yield run, token
                if len(run) < _LONGEST and (step := _premodifier(run, token, choices)):
                    key, longer = (token.end, step.terminal, _has(run, "COUNT")), (*run, step)
                    runs[key] = min(runs.get(key, longer), longer, key=_cost)


def _has(run: Run, *terminals: str) -> bool:
    return any(token.terminal in terminals for token in run)


def _cost(run: Run) -> int:
    return sum(token.cost for token in run)


def _words(run: Run) -> Run:
    return tuple(token for token in run if token.terminal)


def _premodifier(run: Run, token: Token, choices: Choices) -> Token | None:
    """The token as the next word before a noun, or None if it cannot be that."""
    last, terminal = run[-1].terminal if run else "", token.terminal
    if last == "N_OWNER" or terminal == "GENITIVE":
        return token if (last, terminal) == ("N_OWNER", "GENITIVE") else None
    if run and last in ("AND", "OR", "", "DEGREE"):
        return token if terminal in _ADJECTIVES or (terminal in ("AND", "OR") and not last) else None
    if terminal == "D" and last in ("", "D", "COUNT"):
        return token._replace(cost=token.cost + _ODD_COST * (last == "D" and run[-1].role != "every"))
    if terminal == "COUNT":
        # "A four door sedan" has no count.
        is_single = any(one.text in ("a", "an") for one in run) and token.role != "group"
        return None if is_single or _has(run, "COUNT", "A_NOUN") else token
    if terminal in ("AND", "OR", ""):
        return token if last == "A" and token.text != "." else None
    if terminal == "N" and any(starting_at(choices, token.end, "GENITIVE")):
        return token._replace(terminal="N_OWNER")
    return _as_adjective(token, follows_noun=last == "A_NOUN")


def _as_adjective(token: Token, *, follows_noun: bool) -> Token | None:
    if token.terminal in _ADJECTIVES:
        return token._replace(cost=token.cost + _ODD_COST * follows_noun)
    if token.terminal == "N":
        return token._replace(
            terminal="A_NOUN", cost=token.cost + _COMPOUND_COST + _ODD_COST * (token.form == "plural")
        )
    is_participle = token.form == "ing" or (token.form == "past" and token.text.endswith(("ed", "en", "nt")))
    # After a noun, a participle is a verb: "a man carrying bags".
    if token.terminal not in ("V_ALONE", "V_OBJECT") or not is_participle or " " in token.text or follows_noun:
        return None
    if token.terminal == "V_OBJECT" and token.form == "past":
        token = token._replace(form="passive")
    is_odd = token.terminal == "V_OBJECT" and token.form == "ing"
    return token._replace(terminal="A_VERB", cost=token.cost + _PARTICIPLE_COST + _ODD_COST * is_odd)


def _head_cost(run: Run, noun: Token, choices: Choices, *, follows_and: bool) -> int:
    """How unlikely it is that this noun ends the chunk, and is not rather the sentence's verb."""
    cost = _ODD_COST * (noun.form == "plural" and any(one.text in ("a", "an") for one in run[:1]))
    if any(one.terminal == "COUNT" for one in run):
        # In "a grey four door sedan" the number counts the doors.
        cost = _MISTAKEN_VERB_COST * (noun.form != "plural" and run[-1].terminal == "A_NOUN")
    if any(token.end == noun.end for token in starting_at(choices, noun.start, "V_ALONE", "V_OBJECT")):
        if run and run[-1].terminal == "A_NOUN" and "@mover" in run[-1].kinds:
            cost += _MISTAKEN_VERB_COST * (noun.text.endswith(("s", "ing", "ed")) or run[-1].form == "plural")
        elif not run and follows_and and noun.cost > LEXICON_COST:
            cost += 2 * _ODD_COST
    return cost


def _adjective_runs(choices: Choices, start: int) -> Iterator[Run]:
    runs: dict[tuple[int, str], Run] = {(start, ""): ()}
    for position in range(start, min(start + _LONGEST, len(choices))):
        for run in [run for (end, _), run in runs.items() if end == position]:
            conjunctions = ("AND", "OR") if run and run[-1].terminal == "A" else ()
            for token in starting_at(choices, position, *_ADJECTIVES, *conjunctions):
                runs.setdefault((token.end, token.terminal), (*run, token))
    return (run for (_, terminal), run in runs.items() if terminal == "A")


def _states(choices: Choices, start: int) -> Iterator[Token]:
    """Adjectives that follow "is", a noun or a verb."""
    return (_chunk("A_PHRASE", run) for run in _adjective_runs(choices, start))


def _verb_groups(choices: Choices, start: int, *, may_be_gapped: bool) -> Iterator[Token]:
    """Each verb with the auxiliaries, "not", adverbs and "starts" or "keeps" before it."""
    runs: dict[tuple[int, frozenset[tuple[str, str]]], Run] = {(start, frozenset()): ()}
    for position in range(start, min(start + _LONGEST, len(choices))):
        for run in [run for (end, _), run in runs.items() if end == position]:
            seen = {token.terminal for token in run}
            if ("BE" in seen or seen - {"ADV", ""} == {"NOT"}) and "ASPECT" not in seen and run[-1].terminal:
                gain = _STAYS_GAIN * any(token.role == "stays" for token in run)
                yield _chunk("BE" if _is_finite(run) else "BE_ING", _words(run), -gain)
            for token in choices[position]:
                if token.terminal in _VERBS:
                    yield from _verb_group(run, token, may_be_gapped=may_be_gapped)
                    for action, adverbs in _actions(choices, token):
                        yield from _verb_group((*run, *adverbs), action, may_be_gapped=False)
                elif _may_precede_verb(run, token):
                    longer = (*run, token)
                    key = token.end, frozenset((one.terminal, one.role) for one in longer if one.terminal != "ADV")
                    runs[key] = min(runs.get(key, longer), longer, key=_cost)


def _may_precede_verb(run: Run, token: Token) -> bool:
    seen = [one.terminal for one in run]
    if "ASPECT" in seen:
        return token.terminal == "ADV" or (token.terminal == "TO" and seen[-1] == "ASPECT" and run[-1].role != "end")
    if token.terminal == "NOT":
        return "NOT" not in seen
    return token.terminal in ("AUX", "BE", "ADV", "ASPECT") or (bool(run) and not token.terminal)


def _is_finite(run: Run) -> bool:
    """Whether the words before a verb give it a tense, so that it is no participle."""
    return any(
        token.terminal == "AUX"
        or token.role == "finite"
        or (token.terminal in ("BE", "ASPECT") and not token.text.endswith("ing"))
        for token in run
    )


def _actions(choices: Choices, verb: Token) -> Iterator[tuple[Token, Run]]:
    """Reads "made a sharp left turn" as the verb "turned left" and an adverb."""
    if verb.lemma in LIGHT_VERBS or (verb.entry and verb.entry.word == "took" and " " not in verb.text):
        for start in (verb.end, *(token.end for token in starting_at(choices, verb.end, "D"))):
            for run in ((), *_adjective_runs(choices, start)) if verb.terminal == "V_OBJECT" else ():
                for noun in starting_at(choices, run[-1].end if run else start, "ACTION"):
                    adverbs = tuple(token._replace(terminal="ADV", senses=()) for token in run if token.terminal == "A")
                    light = verb._replace(terminal="LIGHT", end=start, cost=0)
                    yield noun._replace(terminal="V_ALONE", form=verb.form), (light, *adverbs)


def _verb_group(run: Run, verb: Token, *, may_be_gapped: bool) -> Iterator[Token]:
    seen, is_finite, words = {token.terminal for token in run}, _is_finite(run), _words(run)
    extra = 0
    if "ASPECT" in seen:
        if verb.form != ("base" if "TO" in seen else "ing") and not ("TO" in seen and verb.form == "past"):
            return
        extra = -_ASPECT_GAIN - LEXICON_COST * ("TO" in seen)
    elif verb.form == "ing":
        if any(token.role == "gets" for token in run):
            extra = _ODD_COST
    else:
        is_past = verb.form == "past" or verb.text.partition(" ")[0] in _UNCHANGED_IN_THE_PAST
        if verb.terminal == "V_OBJECT" and is_past and ("BE" in seen or not is_finite):
            yield _chunk("V_ALONE" if is_finite else "V_ALONE_ING", (*words, verb._replace(form="passive")))
        if "BE" in seen and is_past and verb.terminal != "V_ALONE":
            return
        extra, is_finite = _ODD_COST * ("BE" in seen), True
    yield _chunk(verb.terminal + "_ING" * (not is_finite), (*words, verb), extra)
    if may_be_gapped and verb.terminal == "V_OBJECT":
        yield _chunk("V_GAPPED", (*words, verb), extra + _PARTICIPLE_COST)
