"""Turns a parse with "or" into one parse for each choice."""

from pysentrack.errors import InputError
from pysentrack.language.government import NOUN_PHRASES, Node, head

MOST_ALTERNATIVES = 12


def alternatives(root: Node) -> list[Node]:
    """Returns a tree for each way of choosing. An "or" under a negation stays, since it then denies every choice."""
    waiting, done = [root], []
    while waiting:
        tree = waiting.pop(0)
        if choice := next((leaf for leaf in tree.leaves() if _offers_choice(leaf)), None):
            waiting[:0] = _chosen(tree, choice)
        else:
            done.append(tree)
        if len(waiting) + len(done) > MOST_ALTERNATIVES:
            raise InputError(f'"or" gives more than {MOST_ALTERNATIVES} choices; ask about them in several sentences')
    return done


def is_denied(node: Node) -> bool:
    """Whether a phrase is within the reach of "not" or "without"."""
    return any(
        phrase.child("NOT") or ((word := head(phrase)) and word.token.text == "without") for phrase in node.ancestors()
    )


def _offers_choice(leaf: Node) -> bool:
    assert leaf.parent is not None
    if leaf.label == "AND" and leaf.parent.label == "NPS" and not leaf.siblings("OR"):
        # "Cars and trucks stopped" asks for each car and each truck.
        nouns = [head(phrase) for phrase in leaf.siblings("NP")]
        is_subject = leaf.parent.parent is not None and leaf.parent.parent.label == "S"
        are_plural = all(noun and noun.token.form == "plural" and not noun.siblings("COUNT") for noun in nouns)
        return is_subject and are_plural and not any(_is_reciprocal(word) for word in [*leaf.ancestors()][-1].leaves())
    if leaf.label != "OR":
        return False
    if leaf.parent.label == "START":
        index = leaf.parent.children.index(leaf)
        later = leaf.parent.children[index + 1].children[0]
        earlier = next(
            node for node in reversed(leaf.parent.children[:index]) if node.children[:1] and node.label == "S"
        )
        shares_verb_group = later.label == "VP" and not later.child("AUX", "BE", "NOT")
        before = [leaf.parent.children[index - 2]] if index > 1 else []
        is_negated = earlier.children[-1].child("NOT") or any(
            node.token.role == "without" or (node.label == "OR" and not _offers_choice(node)) for node in before
        )
        return not (shares_verb_group and is_negated)
    return not is_denied(leaf)


def _is_reciprocal(word: Node) -> bool:
    return word.token.role in ("mutual", "each other", "together")


def _chosen(root: Node, conjunction: Node) -> list[Node]:
    assert conjunction.parent is not None
    parent, siblings = conjunction.parent, conjunction.parent.children
    if parent.label == "NPS":
        # "How many" and "no" speak of every noun in the list.
        first, *others = parent.all("NP")
        shared = [word for word in first.all("D", "COUNT") if word.token.role == "how many" or word.token.text == "no"]
        options = [first.children, *([*shared, *other.children] for other in others)]
        # In "a car or bus near a dog", the last noun has no determiner of its own, and the two share what follows it.
        if (noun := head(others[-1])) and not others[-1].child("D"):
            tail = others[-1].children[others[-1].children.index(noun) + 1 :]
            options[:-1] = [[*option, *tail] if option[-1].label == "N" else option for option in options[:-1]]
        return [_copy(root, parent, option, "NP") for option in options]
    index = siblings.index(conjunction)
    first, second = siblings[index - 1], siblings[index + 1]
    if first.label in ("AND", "JOIN") or (parent.label == "VP" and first.label in NOUN_PHRASES):
        raise InputError('"or" joins two phrases of different kinds; write each choice out in full')
    if first.label == "S" and not second.child(*NOUN_PHRASES):
        second = Node("S", [_copy(node) for node in (*first.all(*NOUN_PHRASES), *second.children)])
    return [_copy(root, parent, [*siblings[: index - 1], option, *siblings[index + 2 :]]) for option in (first, second)]


def _copy(node: Node, changed: Node | None = None, children: list[Node] | None = None, label: str = "") -> Node:
    """Copies a tree, giving one of its nodes other children and perhaps another label."""
    if node is changed:
        return Node(label or node.label, [_copy(child) for child in children or ()])
    return Node(node.label, [_copy(child, changed, children, label) for child in node.children], node.token)
