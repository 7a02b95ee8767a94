"""Chooses one chunk for each stretch of the sentence and parses the result, trying the cheapest choices first."""

import heapq
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from pysentrack.language.earley import EDGE, Parse, Stuck, parse, successors
from pysentrack.language.tokens import LEXICON_COST, Choices, Token

_MOST_WORK = 2500  # the sum of the squared lengths of the sequences that are parsed after the first
_MOST_STEPS = 1200  # partial sequences
_PLACE_AS_SUBJECT_COST = 25  # so that "pedestrian crossing" at the start is someone who crosses
_BARE_PASSIVE_COST = 8  # for "a bag abandoned", which has neither "was" nor "by"
_TRAILING_ADJECTIVE_COST = 6  # for "a bag unattended"
_ODD_LEAVING_COST = 12  # so that neither "a bike moving left" nor "a bag left by the door" goes out of the picture
_FRAGMENT_COST = 6  # for having no verb, so that the last word of "a child in red waves" is no noun
_AGREEMENT_COST = 4  # for "a dog bark"
_SYNONYM_AGREEMENT_COST = 12  # the same for a synonym, so that "a car at the street corner" does not corner

_FINITE = ("V_ALONE", "V_OBJECT", "V_SPLIT", "V_GAPPED", "BE")
_BEGINS_CLAUSE = ("JOIN", "AND", "OR", "REL", "TO")
_ENDS_PHRASE = ("NOMINAL", "V_ALONE", "V_ALONE_ING", "ADV")
_START = Token(EDGE, "")


class Candidate(NamedTuple):
    tokens: tuple[Token, ...]
    parse: Parse
    rank: int
    """Its place among the parses of the same tokens."""


class Obstacle(NamedTuple):
    """The furthest that any sequence got: the piece at which it failed, and what could have come."""

    position: int
    expected: frozenset[str]


class Ranking:
    """The parses of one sentence in order of cost, found by A* search over its chunks.

    Args:
        chunks: The chunks that can begin at each piece.
        is_open: Whether the chunks come from all of English, and not only from the lexicon.
    """

    def __init__(self, chunks: Choices, *, is_open: bool) -> None:
        self._chunks, self._is_open = chunks, is_open
        self._openings = {token.terminal for token in chunks[0]}
        self._known: dict[tuple[int, str], float] = {}
        self._dead_ends: set[tuple[str, ...]] = set()
        self._failures: list[Obstacle] = []
        self._dead_paths: list[Obstacle] = []
        self.is_exhausted = False
        """Whether the search gave up because the sentence has too many senses."""

    def obstacle(self) -> Obstacle:
        return max(self._failures or self._dead_paths or [Obstacle(0, frozenset())], key=lambda one: one.position)

    def tiers(self) -> Iterator[tuple[int, list[Candidate]]]:
        """Yields each total cost, from the least, with all the parses that have it."""
        pending: dict[int, list[Candidate]] = {}
        work: int | None = None
        for cost, tokens in self._sequences():
            while pending and min(pending) < cost:
                yield min(pending), pending.pop(min(pending))
            work = 0 if work is None else work + len(tokens) ** 2
            if work > _MOST_WORK:
                self.is_exhausted = True
                break
            terminals = tuple(token.terminal for token in tokens)
            if isinstance(outcome := parse(terminals), Stuck):
                self._note(tokens, outcome)
                continue
            for rank, (extra, tree) in enumerate(outcome):
                pending.setdefault(cost + extra, []).append(Candidate(tokens, tree, rank))
        yield from sorted(pending.items())

    def _is_doubtful(self, terminals: tuple[str, ...], last: Token, token: Token) -> bool:
        """Whether a step is so unusual that an idiom such as "left unattended" should be looked for first."""
        is_unusual = (
            _is_trailing_adjective(last, token)
            or _is_bare_passive(last, token)
            or _leaving_cost(terminals, last, token) > 0
        )
        return is_unusual and not self._is_open and "AUX" not in terminals

    def _note(self, tokens: tuple[Token, ...], stuck: Stuck) -> None:
        position = tokens[stuck.position].start if stuck.position < len(tokens) else len(self._chunks)
        self._failures.append(Obstacle(position, stuck.expected))
        if stuck.position < len(tokens):
            self._dead_ends.add(tuple(token.terminal for token in tokens[: stuck.position + 1]))

    def _steps(self, position: int, last: str) -> Iterator[tuple[int, Token]]:
        """The chunks that may come at a position after a terminal, with their indices."""
        # A subject follows a noun or a verb only after an opening, as in "while a dog ran a person stood".
        is_late = last in _ENDS_PHRASE and self._openings.isdisjoint(("JOIN", "P", "ADV"))
        for pick, token in enumerate(self._chunks[position] if position < len(self._chunks) else ()):
            if not token.terminal or (
                token.terminal in successors()[last] and not (is_late and token.terminal == "NOMINAL")
            ):
                yield pick, token

    def _least(self, position: int, last: str) -> float:
        """The least cost of the rest of the sentence."""
        if (position, last) not in self._known:
            steps, expected = self._steps(position, last), successors()[last]
            costs = [token.cost + self._least(token.end, token.terminal or last) for _, token in steps]
            ends = position == len(self._chunks) and EDGE in expected
            self._known[position, last] = 0 if ends else min(costs, default=inf)
            if not ends and not costs:
                self._dead_paths.append(
                    Obstacle(position, frozenset(expected - ({"NOMINAL"} if last in _ENDS_PHRASE else set())))
                )
        return self._known[position, last]

    def _sequences(self) -> Iterator[tuple[int, tuple[Token, ...]]]:
        chunks, steps, least = self._chunks, self._steps, self._least
        # An item is (estimate, picks, cost, position, the finite verbs that may still come, tokens).
        queue: list[tuple[float, tuple[int, ...], int, int, int, tuple[Token, ...]]] = []
        queue.append((least(0, EDGE), (), 0, 0, 1 + ("JOIN" in self._openings), ()))
        for _ in range(_MOST_STEPS):
            if not queue or queue[0][0] == inf:
                return
            _, picks, cost, position, room, tokens = heapq.heappop(queue)
            terminals = tuple(token.terminal for token in tokens)
            if any(terminals[: len(dead_end)] == dead_end for dead_end in self._dead_ends):
                continue
            last = tokens[-1] if tokens else _START
            if position > len(chunks):
                yield cost, tokens
            elif position == len(chunks) and not self._is_doubtful(terminals, last, _START):
                has_verb = any(terminal.startswith(("V_", "BE")) for terminal in terminals)
                cost += _step_cost(last, _START) + _FRAGMENT_COST * (self._is_open and not has_verb)
                heapq.heappush(queue, (cost, picks, cost, position + 1, room, tokens))
            for pick, token in steps(position, last.terminal):
                left = room + (token.terminal in _BEGINS_CLAUSE) - (token.terminal in _FINITE)
                if left < 0 or self._is_doubtful(terminals, last, token):
                    self._dead_paths.append(Obstacle(position, frozenset(["JOIN"])))
                    continue
                dearer = cost + token.cost + (_step_cost(last, token) if token.terminal else 0)
                dearer += _leaving_cost(terminals, last, token)
                estimate = dearer + least(token.end, token.terminal or last.terminal)
                taken = (*tokens, token) if token.terminal else tokens
                heapq.heappush(queue, (estimate, (*picks, pick), dearer, token.end, left, taken))
        self.is_exhausted = True


def _is_trailing_adjective(last: Token, token: Token) -> bool:
    is_adjective = token.terminal == "A_PHRASE" and bool(token.words) and " " not in token.text
    return is_adjective and not last.terminal.startswith("BE") and last.terminal != "NOT"


def _is_bare_passive(last: Token, token: Token) -> bool:
    is_participle = last.terminal == "V_ALONE_ING" and last.form == "passive" and len(last.words) == 1
    return is_participle and token.terminal != "BY"


def _leaving_cost(terminals: tuple[str, ...], last: Token, token: Token) -> int:
    """After the first noun, "left" may be a direction or what was done to a bag, rather than going out."""
    if token.text != "left" or len(token.words) != 1 or terminals.count("NOMINAL") != 1:
        return 0
    if "bag" in last.kinds and token.form == "passive":
        return -_BARE_PASSIVE_COST
    return _ODD_LEAVING_COST * (token.terminal == "V_ALONE" and (last.form == "ing" or "bag" in last.kinds))


def _step_cost(last: Token, token: Token) -> int:
    cost = 0
    if last.terminal in (EDGE, "OPENER") and "@place" in token.kinds and not token.senses:
        cost += _PLACE_AS_SUBJECT_COST
    if _is_bare_passive(last, token):
        cost += _BARE_PASSIVE_COST
    if _is_trailing_adjective(last, token):
        cost += _TRAILING_ADJECTIVE_COST
    is_base = token.form == "base" and token.cost > LEXICON_COST
    if last.terminal == "NOMINAL" and is_base and len(token.words) == 1 and last.form != "plural":
        cost += _SYNONYM_AGREEMENT_COST if token.senses else _AGREEMENT_COST
    return cost
