"""A small corpus of slots and sentences."""

import numpy as np

from pysentrack.formats.delimited import write_table

SLOTS = ("name", "food", "area", "children")
NAMES = [f"{first} {second}" for first in ("Red", "Old", "Little", "Grand") for second in ("Fox", "Mill", "Oak", "Inn")]
FOODS = {"Thai": ("serves Thai food", "offers Thai dishes"), "Italian": ("serves Italian food", "cooks Italian meals")}
AREAS = {
    "riverside": ("by the river", "on the riverside"),
    "centre": ("in the centre", "in the city centre"),
    "": ("",),
}
CHILDREN = {"yes": ("Children are welcome.",), "no": ("It is for adults only.",), "": ("",)}


def rows(count, seed=0):
    random, found = np.random.default_rng(seed), []
    for _ in range(count):
        name, food, area, children = (str(random.choice(list(own))) for own in (NAMES, FOODS, AREAS, CHILDREN))
        serves, where, welcome = (random.choice(own) for own in (FOODS[food], AREAS[area], CHILDREN[children]))
        found.append((name, food, area, children, f"{f'{name} {serves} {where}'.strip()}. {welcome}".strip()))
    return found


def table(path, count=300, seed=0):
    write_table(path, (*SLOTS, "sentence"), rows(count, seed))
    return path
