"""Several variables, made ready for the rules that look at pairs of rows."""

from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.selection.outliers import standardised
from parzen.selection.ties import effective_size, share_to_keep


class Rows(NamedTuple):
    """Distinct rows, standardised, in an order that does not depend on the one they came in."""

    points: Floats
    shares: Floats
    """Of the mass; they add up to 1."""
    own: Floats
    """At each row, the share of one observation: what cross-validation leaves out."""
    size: float
    """The effective number of observations here."""
    thinning: float
    """That number as a share of the whole sample's."""

    def narrowing(self, dimension: int) -> float:
        """The factor from these rows' bandwidth to that of the whole sample."""
        return float(self.thinning ** (1 / (dimension + 4)))


def distinct_rows(sample: Sample, centres: Floats, units: Floats, rounded: bool, most: int) -> Rows:
    """At most `most` of the distinct rows, with point masses cut down.

    Equal rows are separate observations if every axis is `rounded`, and otherwise copies of one.
    """
    points = standardised(sample.points, centres, units)
    # No two rows are likely to share a projection on an arbitrary direction, unless they are equal.
    keys = np.zeros(len(points))
    for line, factor in zip(points.T, _arbitrary(len(units)), strict=True):
        keys += (1 + factor) * line
    order = np.argsort(keys)
    keys = keys[order]
    apart = np.r_[True, keys[1:] != keys[:-1]]
    if not apart.all():
        tied = np.flatnonzero(~apart)
        if (points[order[tied]] != points[order[tied - 1]]).any():  # a huge value hid the others
            order = np.lexsort(points.T)
            apart[1:] = np.diff(points[order], axis=0).any(axis=1)
    given = sample.weights if sample.counts is None else sample.counts
    masses = own = np.ones(len(order)) if given is None else given[order]
    if not apart.all() or sample.counts is not None:
        starts = np.flatnonzero(apart)
        squares = np.add.reduceat(masses * masses, starts)
        order, masses = order[starts], np.add.reduceat(masses, starts)
        rows = np.diff(starts, append=float(len(apart))) if sample.counts is None else masses
        if rounded:
            own = squares / masses if sample.counts is None else np.ones(len(masses))
        else:
            masses = own = masses * share_to_keep(rows, float(np.median(rows)))
    size = whole = float(masses.sum() ** 2 / (masses * own).sum())
    if len(order) > most:
        # Even picks would look smoother than a random sample, so these are at random.
        chosen = np.sort(np.argpartition(_arbitrary(len(order)), most)[:most])
        order, masses = order[chosen], masses[chosen]
        own, size = masses, effective_size(masses)
    return Rows(points[order], masses / masses.sum(), own / masses.sum(), size, size / whole)


def _arbitrary(count: int) -> Floats:
    """The same numbers from 0 to 1 on every call, and in every version of NumPy."""
    return np.random.PCG64(0).random_raw(count).astype(np.float64) * 2.0**-64
