"""Keep tied values from passing for fine structure.

To a data-driven rule a tie is a spike of infinite height, and the bandwidth collapses onto it.
Ties have three causes. Rounding sets a least bandwidth. A point mass is cut down to the level of
its neighbours. Copies, known by the uneven gaps between them, count as one weighted observation.
"""

from typing import NamedTuple

import numpy as np

from parzen.data.sample import Sample
from parzen.selection.spread import Sorted, sorted_column

_NEIGHBOURS = np.arange(-3, 4)


class Distinct(NamedTuple):
    column: Sorted
    """Each value once, with point masses cut down."""
    step: float
    """The typical distance between values if most rows are tied, and otherwise 0."""


def distinct_values(sample: Sample, axis: int = 0) -> Distinct:
    values, masses, size = column = sorted_column(sample, axis)
    apart = np.diff(values) > 4 * np.abs(np.spacing(values[1:]))
    if apart.all() and sample.counts is None:
        return Distinct(column, 0.0)
    starts = np.flatnonzero(np.r_[True, apart])
    values, squares = values[starts], np.add.reduceat(masses * masses, starts)
    masses = np.add.reduceat(masses, starts)
    rows = np.diff(starts, append=len(apart) + 1.0) if sample.counts is None else masses.copy()

    crowded = np.flatnonzero(rows > 8)
    around = np.abs(crowded[:, None] + _NEIGHBOURS)
    around = np.abs(np.where(around < len(rows), around, 2 * len(rows) - 2 - around)) % len(rows)
    usual = np.median(rows[around], axis=1)
    kept = np.where(rows[crowded] > 3 * usual + 5, usual / rows[crowded], 1.0)
    for amounts in (masses, squares, rows):
        amounts[crowded] *= kept
    size = masses.sum() ** 2 / squares.sum() if sample.counts is None else masses.sum()

    step = 0.0
    if len(values) > 1 and masses[rows > 1.5].sum() > masses.sum() / 2:
        gaps = np.diff(values)
        nearest = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf])
        step = float(np.quantile(nearest, 0.5, weights=masses, method="inverted_cdf"))
        if masses[np.abs(nearest - step) < 0.1 * step].sum() < 0.4 * masses.sum():
            size = masses.sum() ** 2 / np.square(masses).sum()
    return Distinct(Sorted(values, masses, float(size)), step)
