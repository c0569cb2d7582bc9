"""Points as the sum-of-squares methods see them, and what is said of their clusters."""

import math
from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np

from parzen.abstract.breaks import between
from parzen.abstract.results import MISSING, Grouping, check_choice
from parzen.abstract.rows import (
    Rows,
    all_coded,
    as_sizes,
    coded,
    name_of,
    rows_from,
    rows_of,
    separated,
)
from parzen.abstract.wording import ranges
from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import lazy
from parzen.data.columns import Column, decode_rows
from parzen.data.queries import queries_of
from parzen.data.sample import unchecked
from parzen.data.tables import Array
from parzen.engine.distinct import RowIndex, totals_by_value
from parzen.engine.neighbours.search import Neighbours


class Points(NamedTuple):
    """A leaf stands for equal rows, or in a series for the rows at one time."""

    rows: Rows
    columns: tuple[Column, ...]
    leaves: Floats
    """(leaves, d), less `centre` and over `scales`."""
    masses: Floats
    centre: Floats
    scales: Floats
    unit: float
    """The length in which sums of squares are reported, for one unit of `leaves`."""
    line: Floats | None
    """If clusters are intervals, each leaf's value or time."""
    axis: Column
    """What `line` holds."""
    places: Integers | None
    """Each row's leaf, unless a search of `line` finds it."""

    @property
    def weights(self) -> Floats:
        """The masses, with 1 for the greatest."""
        return np.asarray(self.masses / self.masses.max())

    def reported(self, squares: Any) -> Any:
        """Sums of squares of `leaves` with `weights`, in the units of the data."""
        with np.errstate(over="ignore"):
            return squares * self.masses.max() * self.unit * self.unit

    def leaf_of_rows(self) -> Integers:
        if self.places is not None:
            return self.places
        return np.unique(self.rows.sample.points[:, 0], return_inverse=True)[1]


def points_of(
    data: Any, weights: Any, counts: Any, scale: bool, ordered: bool = False, times: Any = None
) -> Points:
    check_choice(scale, "scale", (False, True))
    check_choice(ordered, "ordered", (False, True))
    if times is None:
        rows = rows_of(unchecked(data, weights, counts))
    else:
        table, (when, weights, counts) = separated(
            data, times=times, weights=weights, counts=counts
        )
        lines = [*all_coded(table, False), coded(when, name_of(times), "times", False)]
        rows = rows_from(lines, weights, counts, "times")
    sample, line, places = rows.sample, None, None
    dimension = len(sample.columns) - (times is not None)
    values, axis = sample.points[:, :dimension], sample.columns[-1]
    low, high = np.array(sample.box)[:, :dimension]
    if times is not None:
        line, places = np.unique(sample.points[:, -1], return_inverse=True)
    elif ordered:
        places, axis = np.arange(len(values)), Column()
        line = sample.input_rows().astype(float)
    elif dimension > 1:
        places = RowIndex(values).ranks
    if places is None:
        line, masses = totals_by_value(values[:, 0], rows.masses, *sample.box.low, *sample.box.high)
        leaves, centre = line[:, None], line[[len(line) // 2]]
    else:
        masses = np.bincount(places, rows.masses).astype(float)
        leaves = np.empty((len(masses), dimension))
        leaves[places] = values
        if len(leaves) < len(values) and line is not None:
            leaves += means_by(places, values - leaves[places], rows.masses)
        centre = np.partition(leaves, len(leaves) // 2, axis=0)[len(leaves) // 2]
    # Beside the range, the squares of ordinary distances must not vanish.
    usual = float(np.median(np.abs(leaves[:: 1 + len(leaves) // 99] / 2 - centre / 2).max(axis=1)))
    if not max(-low.min(), high.max()) < 1e307 or 0 < usual < 1e-140 * (high - low).max():
        raise ValueError(
            f"data runs from {low.min()} to {high.max()}, too far for a float to hold its squares; "
            "remove values that stand for missing ones"
        )
    unit = math.ldexp(1.0, math.frexp((high - low).max())[1])
    scales = np.full(dimension, unit)
    if scale:
        scales, unit = _deviations(values, rows, np.where(high > low, high - low, 1.0)), 1.0
    leaves = (leaves - centre) / scales
    columns = sample.columns[:dimension]
    return Points(rows, columns, leaves, masses, centre, scales, unit, line, axis, places)


def _deviations(values: Floats, rows: Rows, spans: Floats) -> Floats:
    """With the divisor n − 1, and 1 for a constant column."""
    offsets, weights = (values - values[0]) / spans, rows.sample.weights
    offsets -= np.average(offsets, axis=0, weights=weights)
    variances = np.average(np.square(offsets), axis=0, weights=weights)
    variances /= max(1 - 1 / rows.sample.size, 1e-16)
    return np.where(variances > 0, np.sqrt(variances) * spans, 1.0)


def means_by(codes: Integers, values: Floats, masses: Floats | None) -> Floats:
    sums = [np.bincount(codes, line if masses is None else line * masses) for line in values.T]
    return np.asarray(np.stack(sums, axis=1) / np.bincount(codes, masses)[:, None])


class Clusters(Grouping):
    """Groups of points, in the order of their least values, or of their times."""

    _fit: Points

    @property
    def codes(self) -> Integers:
        """The group of each row of the data, or −1 if it was left out."""
        points, kept = self._fit, self._fit.rows.sample.kept
        if points.places is None:
            codes = self._breaks()[1:-1].searchsorted(points.rows.sample.points[:, 0])
        else:
            codes = self._leaf_codes()[points.places]
        if kept is None:
            return codes
        every = np.full(len(kept), MISSING)
        every[kept] = codes
        return every

    @property
    def sizes(self) -> Array:
        return as_sizes(np.bincount(self._leaf_codes(), self._fit.masses), self._fit.rows.weighted)

    @property
    def means(self) -> Array:
        """Each group's mean, in the data's units: (k,) for one variable, or else (k, d)."""
        return decode_rows(self._fit.columns, self._means * self._fit.scales + self._fit.centre)

    @property
    def sum_of_squares(self) -> float:
        """The squared distances of the rows from their groups' means, added up."""
        points, codes = self._fit, self._leaf_codes()
        values, weights = points.leaves, points.weights
        if points.places is not None:
            rows = points.rows.sample.points[:, : len(points.columns)]
            values, codes = (rows - points.centre) / points.scales, codes[points.places]
            weights = np.asarray(1.0 if points.rows.masses is None else points.rows.masses)
            weights = weights / points.masses.max()
        squares = np.square(values - self._means[codes]).sum(axis=1)
        return float(points.reported((squares * weights).sum()))

    @property
    def breaks(self) -> Array:
        """For one variable or a series, the k + 1 ends of the groups. A group holds its upper."""
        if self._fit.line is None:
            raise ValueError("clusters in several dimensions have no breaks; use codes or means")
        return self._fit.axis.decode(self._breaks())

    @property
    def labels(self) -> tuple[str, ...]:
        if (line := self._fit.line) is None:
            return tuple(f"cluster {code}" for code in range(self.k))
        starts = self._starts()
        return ranges(line[starts], line[np.r_[starts[1:], 0] - 1], self._fit.axis)

    @lazy
    def _means(self) -> Floats:
        return means_by(self._leaf_codes(), self._fit.leaves, self._fit.weights)

    @lazy
    def _search(self) -> tuple[Neighbours, Integers]:
        anchors, codes = self._anchors()
        return Neighbours(np.ascontiguousarray(anchors)), codes

    def _starts(self) -> Integers:
        return self._leaf_codes().searchsorted(np.arange(self.k))

    def _breaks(self) -> Floats:
        line = self._fit.line
        assert line is not None
        starts = self._starts()[1:]
        return np.hstack([line[0], self._parting(line[starts - 1], line[starts]), line[-1]])

    def _locate(self, data: Any) -> Integers:
        points = self._fit
        if points.line is not None:
            return between(self._breaks(), points.axis, data)
        queries, shape = queries_of(data, points.columns, "data")
        queries = (queries - points.centre) / points.scales
        codes, known = np.full(len(queries), MISSING), np.isfinite(queries).all(axis=1)
        low, high = np.array(points.rows.sample.box)
        queries[:, low == high] = 0  # as far from every group, and so it could only add rounding
        search, owners = self._search
        codes[known] = owners[search.nearest(queries[known], 1)[1][:, 0]]
        return codes.reshape(shape)

    @abstractmethod
    def _leaf_codes(self) -> Integers: ...

    @abstractmethod
    def _parting(self, lows: Floats, highs: Floats) -> Floats:
        """The inner breaks, given the values either side of each."""

    @abstractmethod
    def _anchors(self) -> tuple[Floats, Integers]:
        """Points and their groups. A new point joins the nearest."""
