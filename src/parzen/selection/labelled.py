"""Rows with classes, made ready for leaving one out."""

from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.sample import Sample

_MIXED_SHARE = 0.05
_FILLED_SHARE = 0.2


class Labelled(NamedTuple):
    """Rows, class by class."""

    points: Floats
    codes: Integers
    """Each row's class. They rise from 0, and none is skipped."""
    masses: Floats
    """How many observations each row stands for."""
    own: Floats
    """The part of that mass which goes when the row is left out."""

    def totals(self) -> Floats:
        """The mass of each class."""
        return np.asarray(np.bincount(self.codes, self.masses), np.float64)

    def spans(self) -> list[slice]:
        """The rows of each class."""
        ends = np.cumsum(np.bincount(self.codes)).tolist()
        return [*map(slice, [0, *ends], ends)]

    def means(self) -> Floats:
        """The mean of each class."""
        sums = [self.masses[span] @ self.points[span] for span in self.spans()]
        return np.asarray(sums / self.totals()[:, None])

    def totals_without(self, rows: Integers | None) -> Floats:
        """The mass of each class, for each row that is left out."""
        if rows is None:
            return self.totals()
        totals = np.tile(self.totals(), (len(rows), 1))
        totals[np.arange(len(rows)), self.codes[rows]] -= self.own[rows]
        return totals

    def picks(self, most: int) -> tuple[Integers, Floats]:
        """About `most` rows, and the mass that each stands for. Small classes are kept whole."""
        if len(self.codes) <= most:
            return np.arange(len(self.codes)), self.masses
        sizes = np.bincount(self.codes)
        ordered = np.sort(sizes)
        quota = ((most - ordered.cumsum() + ordered) / np.arange(len(sizes), 0, -1)).max()
        lots = np.random.default_rng(0).random(len(self.codes)) / self.masses
        count = max(int(quota), 2)
        rows, masses = [], []
        for span in self.spans():
            # Priority sampling, which keeps heavy rows and gives unbiased sums.
            whole = span.stop - span.start <= count
            cut = np.inf if whole else np.partition(lots[span], count)[count]
            rows.append(span.start + np.flatnonzero(lots[span] < cut))
            mass = np.maximum(self.masses[rows[-1]], 1 / cut)
            masses.append(mass * (self.masses[span].sum() / mass.sum()))
        return np.concatenate(rows), np.concatenate(masses)

    def thinned(self, most: int) -> "Labelled":
        """About `most` rows that stand for all. Each class keeps its mass."""
        rows, masses = self.picks(most)
        own = masses * (self.own[rows] / self.masses[rows])
        return Labelled(self.points[rows], self.codes[rows], masses, own)


def labelled_of(sample: Sample, codes: Integers, merge: bool = True) -> Labelled:
    """With `merge`, equal rows of a class become one, and their order no longer matters.

    Leaving such a row out removes all its copies, or they would vouch for each other. Where rows
    are equal by chance, as with a few coarse columns, it removes one.
    """
    if sample.counts is not None:
        masses = sample.counts
    elif sample.weights is not None:
        masses = sample.weights * (len(codes) / sample.mass)
    else:
        masses = np.ones(len(codes))
    rows, own = np.arange(len(codes)), masses
    if merge:
        order = _lexical_order(sample.points, codes)
        points, masses = sample.points.take(order, axis=0), masses[order]
        moved = np.r_[True, (points[1:] != points[:-1]).any(axis=1)]
        starts = np.flatnonzero(moved | (np.diff(codes[order], prepend=-1) != 0))
        squares = np.add.reduceat(masses if sample.counts is not None else masses**2, starts)
        rows = order[starts]
        own = masses = np.add.reduceat(masses, starts)
        repeats = len(starts) < len(order) or sample.counts is not None
        if repeats and _equal_by_chance(points[moved], len(starts)):
            own = np.minimum(squares / masses, masses)
    order = np.argsort(codes[rows].astype(np.min_scalar_type(codes.max())), kind="stable")
    rows = rows[order]
    return Labelled(sample.points.take(rows, axis=0), codes[rows], masses[order], own[order])


def _lexical_order(points: Floats, codes: Integers) -> Integers:
    order = np.argsort(points[:, 0])
    equal = points[order[1:], 0] == points[order[:-1], 0]
    tied = np.r_[False, equal] | np.r_[equal, False]
    rows = order[tied]
    order[tied] = rows[np.lexsort((codes[rows], *points[rows].T[::-1]))]
    return order


def _equal_by_chance(places: Floats, rows: int) -> bool:
    """Whether classes often share a place, or the places fill much of a lattice."""
    if rows > (1 + _MIXED_SHARE) * len(places):
        return True
    filled = float(len(places))
    for line in places.T:
        if len(gaps := np.diff(np.unique(line))):
            filled *= gaps.min() / (gaps.sum() + gaps.min())
        if filled < _FILLED_SHARE:
            return False
    return True
