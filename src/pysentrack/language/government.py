"""Parse trees with their words attached, and the relation of government (Yu et al. 2015, Appendix A, Figure 19).

A word's governor is the head of the phrase that contains the word's own phrase. In "the dog near the door", "dog"
governs "near", and "near" governs "door".
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pysentrack.language.earley import Parse
from pysentrack.language.tokens import Token
from pysentrack.language.tree import Tree

NOUNS = ("N", "PRO")
NOUN_PHRASES = ("NP", "NPS")
_HEADS = {"NP": NOUNS, "VP": ("V",), "PP": ("P",), "PPM": ("PM",)}
_SHOWN = (
    {"START": "Sentence", "BYP": "ByP", "NPS": "NP", "COUNT": "Num", "GENITIVE": "Poss"}
    | dict.fromkeys(("AND", "OR", "JOIN"), "Conj")
    | dict.fromkeys(("BE", "ASPECT", "LIGHT"), "Aux")
)
_NO_TOKEN = Token("", "")


@dataclass(eq=False)
class Node:
    label: str
    children: list["Node"] = field(default_factory=list)
    token: Token = _NO_TOKEN
    parent: "Node | None" = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for child in self.children:
            child.parent = self
        self.start: int = min((child.start for child in self.children), default=self.token.start)
        self.end: int = max((child.end for child in self.children), default=self.token.end)
        """The node covers pieces[start:end] of the text."""

    def child(self, *labels: str) -> "Node | None":
        return next((child for child in self.children if child.label in labels), None)

    def all(self, *labels: str) -> list["Node"]:
        return [child for child in self.children if child.label in labels]

    def siblings(self, *labels: str) -> list["Node"]:
        return self.parent.all(*labels) if self.parent else []

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def leaves(self) -> list["Node"]:
        return [leaf for child in self.children for leaf in child.leaves()] if self.children else [self]

    def tree(self) -> Tree:
        if self.label == "START" and len(self.children) == 1:
            return self.children[0].tree()
        is_short = len(self.label) < 3 or self.label == "PPM"
        label = _SHOWN.get(
            self.label, self.label if is_short and self.label not in ("BY", "TO") else self.label.title()
        )
        return Tree(label, tuple(child.tree() for child in self.children), self.token.text)


def build(parse: Parse, tokens: Iterator[Token]) -> list[Node]:
    """Returns the nodes for a parse. A chunk gives one for each of its words, so the tree shows no chunks."""
    label = parse.symbol.partition("_")[0].upper()
    if not parse.children:
        chunk = next(tokens)
        nodes: list[Node] = []
        for token in chunk.words or (chunk,):
            nodes.append(Node(token.terminal.partition("_")[0], token=token))
            if token.terminal == "GENITIVE":
                nodes = [Node("OWNER", [Node("NP", nodes[:-1]), nodes[-1]])]
        return nodes
    children = [node for child in parse.children for node in build(child, tokens)]
    if label in ("ALSO", "FRONTED") or (label == "NP" and children[0].label == "NPS"):
        return children
    if label == "NPS":
        children = [inner for child in children for inner in (child.children if child.label == "NPS" else [child])]
    if parse.children[0].symbol == "fronted":
        # A modifier that comes before the subject belongs to the verb.
        *fronted, subject, predicate = children
        children = [subject, Node("VP", [*predicate.children, *fronted])]
    return [Node(label, children)]


def head(phrase: Node) -> Node | None:
    """Returns a phrase's main word, such as the noun of a noun phrase, or the first noun of a list.

    The head of a clause is its subject's noun. The paper's text has the subject govern the verb, although by Figure 19
    alone nothing would.
    """
    if phrase.label in ("S", "RELATIVE", "NPS"):
        inner = phrase.all(*NOUN_PHRASES)
        # In "what did the dog chase" the subject comes second.
        return head(inner[0 if phrase.label == "NPS" else -1]) if inner else None
    return phrase.child(*_HEADS.get(phrase.label, ()))


def governor(word: Node) -> Node | None:
    """Returns the head of the nearest enclosing phrase that the word does not head itself, if there is one."""
    return next((found for found in map(head, word.ancestors()) if found and found is not word), None)


def governed(phrase: Node) -> list[Node]:
    """Returns the nouns that a phrase's head governs, which are its objects.

    The object of "that the dog chased", or of "what did the dog chase", stands before the subject.
    """
    objects, verb, clause = phrase.all(*NOUN_PHRASES), phrase.child("V"), phrase.parent
    if clause and verb and not objects and verb.token.terminal == "V_OBJECT" and verb.token.form != "passive":
        objects = [clause.parent] if clause.label == "RELATIVE" and clause.parent else clause.all(*NOUN_PHRASES)[:1]
    return [noun for noun in map(head, objects) if noun]
