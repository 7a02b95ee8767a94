"""The parse tree that a reading shows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tree:
    """A phrase and its children, or a word and its text. A word left unsaid is in parentheses."""

    label: str
    children: tuple["Tree", ...] = ()
    text: str = ""

    def __str__(self) -> str:
        """On one line: [S [NP [D a] [N dog]] [VP [V ran]]]."""
        return f"[{self.label} {self.text or ' '.join(map(str, self.children))}]"

    def pretty(self) -> str:
        """One node to a line, with the branches drawn."""
        lines = [f"{self.label} {self.text}".rstrip()]
        for number, child in enumerate(self.children, 1):
            branch, stem = ("└─ ", "   ") if number == len(self.children) else ("├─ ", "│  ")
            first, *rest = child.pretty().split("\n")
            lines += [branch + first, *(stem + line for line in rest)]
        return "\n".join(lines)
