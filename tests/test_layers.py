"""Imports run down the picture in docs/architecture.md."""

import ast
import re
from collections import Counter, defaultdict
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src/pysentrack"
PICTURE = (Path(__file__).parents[1] / "docs/architecture.md").read_text().split("```")[1]
ROWS = [re.findall(r"(\w+)(?:/|\.py)", line.partition("   ")[0]) for line in PICTURE.strip().splitlines()]
ROW_OF = {part: number for number, row in enumerate(ROWS) for part in row}


@cache
def modules():
    """The part that each module is in, with the module's imports and classes."""
    found = []
    for path in SOURCE.rglob("*.py"):
        if (part := path.relative_to(SOURCE).parts[0].removesuffix(".py")) not in ("__init__", "__main__"):
            nodes = ast.walk(ast.parse(path.read_text()))
            found.append((part, [node for node in nodes if isinstance(node, ast.ImportFrom | ast.ClassDef)]))
    return found


def imports():
    uses = defaultdict(set)
    for part, nodes in modules():
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("pysentrack"):
                uses[part] |= {*node.module.split(".")[1:2]} or {alias.name for alias in node.names}
        uses[part] = {other for other in uses[part] if other != part and not other.startswith("_")}
    return uses


def test_the_picture_shows_every_part():
    assert set(imports()) == set(ROW_OF)


def test_imports_never_run_up_or_in_a_circle():
    uses = imports()
    assert [(part, other) for part in uses for other in uses[part] if ROW_OF[other] < ROW_OF[part]] == []
    assert len(list(TopologicalSorter(uses).static_order())) == len(uses)


def test_the_three_tasks_do_not_import_each_other():
    uses, tasks = imports(), {"inference", "generation", "learning"}
    assert [task for task in tasks if uses[task] & tasks] == []


def test_no_two_classes_on_the_main_path_share_a_name():
    aside = ("simulation", "translation", "experiments")
    nodes = (node for part, nodes in modules() if part not in aside for node in nodes)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef) and not node.name.startswith("_"))
    assert [name for name, count in names.items() if count > 1] == []
