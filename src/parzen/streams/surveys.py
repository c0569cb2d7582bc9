"""What a first pass over the partitions can find, in results of bounded size."""

from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.extent import Box
from parzen.data.sample import Sample, Unchecked, checked
from parzen.engine.cells.table import CellTable
from parzen.streams.chunks import Chunk, effective_size
from parzen.streams.partitions import Reduction
from parzen.streams.summary import CELLS

MOST_DRAWN = 50_000
_MOST_DRAWN_VALUES, _LEAST_DRAWN = 1_000_000, 2000


class Totals(NamedTuple):
    columns: tuple[Column, ...]
    box: Box
    n: int
    mass: float
    squares: float | None
    """Of the weights, if there are any."""

    def outline(self, missing: int) -> Sample:
        """The corners of the data's box, as a sample that has the data's size."""
        size = self.n if self.squares is None else effective_size(self.mass, self.squares)
        corners = np.array(self.box)
        return Sample(corners, self.box, self.columns, None, 2.0, None, self.n, size, missing)


def _totals(chunk: Chunk, index: int) -> Totals:
    sample, masses = chunk.sample, chunk.masses
    squares = float(np.square(masses).sum()) if masses is not None and chunk.weighted else None
    return Totals(sample.columns, sample.box, sample.n, chunk.mass, squares)


def _added(one: Totals, other: Totals) -> Totals:
    box = Box([*map(min, one.box.low, other.box.low)], [*map(max, one.box.high, other.box.high)])
    squares = None if one.squares is None else one.squares + (other.squares or 0.0)
    return Totals(one.columns, box, one.n + other.n, one.mass + other.mass, squares)


TOTALS = Reduction(_totals, _added)


def cells_along(axis: int) -> Reduction:
    """The cells that a `Summary` of one column would have."""
    return Reduction(partial(_cells, axis), _merged)


def _cells(axis: int, chunk: Chunk, index: int) -> CellTable:
    table, line = CellTable(1, CELLS[1]), chunk.sample.points[:, axis : axis + 1]
    table.add(np.ascontiguousarray(line), chunk.masses, chunk.weighted)
    table.records()
    return table


def _merged(one: CellTable, other: CellTable) -> CellTable:
    both = copy(one)
    both.merge(other)
    return both


class Picks(NamedTuple):
    """Some rows that stand in for all."""

    points: Floats
    masses: Floats
    lots: Floats
    """The rows with the lowest are kept."""
    argument: str

    def sample(self, columns: tuple[Column, ...]) -> Sample:
        masses = None if (self.masses == 1).all() else self.masses
        return checked(Unchecked(self.points, len(self.points), columns, masses, self.argument))


def _drawn(chunk: Chunk, index: int) -> Picks:
    source, rng = chunk.source(), np.random.default_rng(index)
    count = min(source.rows, _most_drawn(len(source.columns)))
    rows = rng.choice(source.rows, count, replace=False)
    # The lowest of as many exponential lots as there are rows, without drawing the others.
    lots = np.cumsum(rng.exponential(size=count) / (source.rows - np.arange(count)))
    masses = np.ones(count) if chunk.masses is None else chunk.masses[rows]
    return Picks(chunk.sample.points[rows], masses, lots, source.argument)


def _most_drawn(dimension: int) -> int:
    return min(MOST_DRAWN, max(_MOST_DRAWN_VALUES // dimension, _LEAST_DRAWN))


def _two_points(chunk: Chunk, index: int) -> Picks:
    points, weights = chunk.sample.points, chunk.sample.weights
    low, high = map(np.array, chunk.sample.box)
    spans = np.where(high > low, high - low, 1.0)
    places = (points - low) / spans
    mean = np.average(places, axis=0, weights=weights)
    spread = np.sqrt(np.average(np.square(places - mean), axis=0, weights=weights))
    ends = low + spans * np.array([mean - spread, mean + spread])
    return Picks(ends, np.full(2, chunk.mass / 2), np.zeros(2), "weights")


def _joined(one: Picks, other: Picks) -> Picks:
    points, masses, lots = (np.concatenate(pair) for pair in zip(one[:3], other[:3], strict=True))
    most = _most_drawn(points.shape[1]) if lots.any() else None
    kept = np.argsort(lots, kind="stable")[:most]
    return Picks(points[kept], masses[kept], lots[kept], one.argument)


DRAW = Reduction(_drawn, _joined)
"""A random sample of the rows."""
MOMENTS = Reduction(_two_points, _joined)
"""Two points for each partition, which have its mean and its variance on every axis."""
