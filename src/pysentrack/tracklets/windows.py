"""Looks along each sample's own tracklet, before and after it."""

import numpy as np

from pysentrack.arrays import Array, Flags, Floats, Integers
from pysentrack.tracklets.samples import SampleIndex


def window_sums(index: SampleIndex, values: Array, reach: int) -> Floats:
    """For each sample, the sum of the values within `reach` steps of it."""
    totals, samples = np.append(0, np.cumsum(values, dtype=float)), np.arange(len(values))
    return np.asarray(totals[index.along(samples, reach) + 1] - totals[index.along(samples, -reach)])


def window_means(index: SampleIndex, values: Array, reach: int) -> Floats:
    """For each sample, the mean of the values within `reach` steps of it."""
    return window_sums(index, values, reach) / window_sums(index, np.ones(len(values)), reach)


def nearest_marked(index: SampleIndex, is_marked: Flags) -> tuple[Integers, Flags]:
    """For each sample, the marked sample of its tracklet that is nearest in time, and whether there is one."""
    samples, count = np.arange(len(is_marked)), len(is_marked)
    before = np.maximum.accumulate(np.where(is_marked, samples, -1))
    after = np.minimum.accumulate(np.where(is_marked, samples, count)[::-1])[::-1]
    back = np.where(before >= index.each(index.bounds[:-1]), samples - before, count)
    on = np.where(after < index.each(index.bounds[1:]), after - samples, count)
    is_found = np.minimum(back, on) < count
    return np.where(is_found, np.where(back <= on, before, after), samples), is_found
