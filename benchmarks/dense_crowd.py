"""A simulated dense crowd, made by laying the parties of a sparse street's real paths over one another.

Companions keep their real motion. Strangers do not give way to each other, so each party is put where it hits nobody.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import pysentrack as pst
from pysentrack.learning.timed.steps import TimedExample

FPS = 10
FRAMES = 700
LONGEST_STAY = 25.0
"""Seconds of a party's paths that are used."""
CLEARANCE = 18
"""The least distance between strangers, in pixels. It is about 0.4 m."""
SLOWEST = 0.4
"""A party keeps at least this share of its own pace."""
TRIES = 40


def paths_of(street: pst.Clip, party: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The party's points as complex pixels, (people, frames), slowed, turned and moved. NaN is out of view."""
    times, size = np.repeat(street.times, np.diff(street.offsets)), np.array(street.size)
    points, during = (street.boxes[:, :2] + street.boxes[:, 2:]) / 2 @ (1, 1j), times[np.isin(street.ids, party)]
    wanted = np.arange(during[0], min(during[-1], during[0] + LONGEST_STAY), random.uniform(SLOWEST, 1) / FPS)
    own = (street.ids == one for one in party)
    paths = np.array([np.interp(wanted, times[rows], points[rows], np.nan, np.nan) for rows in own])
    way = np.exp(1j * (np.pi / 2 * random.choice([0, 0, 0, 1, 2, 2, 2, 3]) + random.normal(0, 0.15)))
    paths = (paths - np.nanmean(paths)) * way + (size * random.uniform(0.3, 0.7, 2)) @ (1, 1j)
    in_view = (paths.real > 0) & (paths.real < size[0]) & (paths.imag > 0) & (paths.imag < size[1])
    return np.where(in_view, paths, np.nan)


def dense_crowd(street: pst.Clip, pairs: Sequence[TimedExample], seed: int) -> tuple[pst.Clip, list[TimedExample]]:
    """Packs the people of `street` into a short clip. Returns it with the `pairs` that are in view in it."""
    random, count = np.random.default_rng(seed), street.ids.max() + 1
    couples = np.array([sorted(pair.ids[0]) for pair in pairs])
    parties = connected_components(coo_array((np.ones(len(couples)), couples.T), (count, count)), directed=False)[1]
    crowd = np.full((count, FRAMES), np.nan, complex)
    for number in random.permutation(np.unique(parties[street.ids])):
        party = np.flatnonzero(parties == number)
        for _ in range(TRIES):
            paths = paths_of(street, party, random)
            frames = random.integers(FRAMES - paths.shape[1]) + np.arange(paths.shape[1])
            if not (np.abs(crowd[:, None, frames] - paths) < CLEARANCE).any():
                crowd[party[:, None], frames] = paths
                break
    ids, frames = np.nonzero(~np.isnan(crowd))
    half = np.median(street.boxes[:, 2:] - street.boxes[:, :2], axis=0) / 2
    middles = np.column_stack([crowd[ids, frames].real, crowd[ids, frames].imag])
    boxes, name = np.hstack([middles - half, middles + half]), f"{street.name}, crowd {seed}"
    clip = pst.Clip.from_rows(
        frames, np.full(len(ids), "person"), np.ones(len(ids)), boxes, fps=FPS, size=street.size, name=name, ids=ids
    )
    shared = ((couple, np.flatnonzero(~np.isnan(crowd[couple].sum(axis=0))) / FPS) for couple in couples)
    return clip, [TimedExample(clip, *times[[0, -1]], (frozenset(couple),)) for couple, times in shared if len(times)]
