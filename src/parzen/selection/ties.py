"""Keep tied values from passing for fine structure.

To a data-driven rule a tie is a spike of infinite height, and the bandwidth collapses onto it.
Ties have three causes. Rounding sets a least bandwidth. A point mass is cut down to the level of
its neighbours. Copies, known by the uneven gaps between them, count as one weighted observation.
"""

from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.selection.spread import Sorted, sorted_column, unblurred

LEAST_STEPS = 0.5  # a Gaussian this wide leaves a ripple of 1.4% on rounded data
_NEIGHBOURS = np.arange(-3, 4)


class Distinct(NamedTuple):
    column: Sorted
    """Each value once, with point masses cut down."""
    step: float
    """The typical distance between values if most rows are tied, and otherwise 0."""
    own: Floats
    """At each value, the mass of one observation: what cross-validation leaves out."""
    copies: bool = False
    """Whether most ties are copies of a row, and not the work of rounding."""
    cut: float = 0.0
    """The share of the mass that was cut from point masses."""
    blurred: bool = False
    """Whether some values stand for slightly greater ones too."""


def distinct_values(sample: Sample, axis: int = 0) -> Distinct:
    recorded = sorted_column(sample, axis)
    values, masses, size = column = unblurred(recorded, sample.counts is not None)
    blurred = values is not recorded.values
    apart = np.diff(values) > 4 * np.abs(np.spacing(values[1:]))
    if apart.all() and sample.counts is None:
        return Distinct(column, 0.0, masses)
    starts = np.flatnonzero(np.r_[True, apart])
    values, squares = values[starts], np.add.reduceat(masses * masses, starts)
    masses = np.add.reduceat(masses, starts)
    rows = np.diff(starts, append=len(apart) + 1.0) if sample.counts is None else masses.copy()

    crowded = np.flatnonzero(rows > 8)
    around = np.abs(crowded[:, None] + _NEIGHBOURS)
    around = np.abs(np.where(around < len(rows), around, 2 * len(rows) - 2 - around)) % len(rows)
    usual = np.median(rows[around], axis=1)
    kept, whole = share_to_keep(rows[crowded], usual), masses.sum()
    for amounts in (masses, squares, rows):
        amounts[crowded] *= kept
    size = masses.sum() ** 2 / squares.sum() if sample.counts is None else masses.sum()

    step, copies = 0.0, False
    if len(values) > 1 and masses[rows > 1.5].sum() > masses.sum() / 2:
        gaps = np.diff(values)
        nearest = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf])
        step = float(np.quantile(nearest, 0.5, weights=masses, method="inverted_cdf"))
        copies = bool(masses[np.abs(nearest - step) < 0.1 * step].sum() < 0.4 * masses.sum())
    own = squares / masses if sample.counts is None else np.ones(len(masses))
    if copies:
        own, size = masses, effective_size(masses)
    cut = float(1 - masses.sum() / whole)
    return Distinct(Sorted(values, masses, float(size)), step, own, copies, cut, blurred)


def share_to_keep(rows: Floats, usual: Floats | float) -> Floats:
    """1, or for a value that far more rows have than is `usual`, what brings it down to that."""
    return np.where(rows > 3 * usual + 5, usual / rows, 1.0)


def effective_size(masses: Floats) -> float:
    return float(masses.sum() ** 2 / np.square(masses).sum())
