"""Sums over all pairs of a function of their distance, in one dimension and in linear time."""

import math
from functools import cache

import numpy as np

from parzen.compiled.jit import Floats, Indices, OutVector, Vector, loop
from parzen.compiled.lanes import fma, load, store
from parzen.selection.search import NoAnswer
from parzen.selection.spread import Sorted

_CELLS_PER_SCALE = 16  # at the least; a table serves scales up to four times its least
_LAGS = 512
_EVEN_POWERS: Floats = np.arange(_LAGS, dtype=np.float64) ** np.arange(0, 16, 2)[:, None]


class PairDistances:
    """Histograms of the distances between all pairs, each as fine as its range of scales needs.

    Empty stretches take no room, so outliers and far-apart modes cost no resolution.
    """

    def __init__(self, column: Sorted, unit: float) -> None:
        self._values, self._unit = column.values, unit
        self._shares = column.masses / column.masses.sum()
        self._tables: dict[int, Floats] = {}

    def roughness(self, order: int, scale: float) -> float:
        """The estimate of ∫ (f⁽ᵒʳᵈᵉʳ⁾)² from a Gaussian kernel of deviation `scale`.

        `scale` is in the `unit` given. A point is paired with itself too.
        """
        if not abs(math.log10(scale or 1e-300)) * (2 * order + 2) < 280:
            raise NoAnswer("cannot span so many powers of ten")
        level = math.floor(math.log(scale, 4) + 0.01)
        cell = 4.0**level / _CELLS_PER_SCALE
        # Linear binning has already spread each end of a pair by a variance of cell² / 6.
        scale = math.sqrt(scale**2 - cell**2 / 3)
        ratio = (cell / scale) ** 2
        terms = np.exp(_EVEN_POWERS[1] * (-0.5 * ratio)) * self._table(level, cell)
        mean = 0.0
        moments = (_EVEN_POWERS[: order + 1] @ terms).tolist()
        for coefficient, moment in zip(_hermite(order), reversed(moments), strict=True):
            mean = mean * ratio + coefficient * moment
        return mean / (math.sqrt(2 * math.pi) * scale ** (2 * order + 1))

    def _table(self, level: int, cell: float) -> Floats:
        """The share of all pairs at each whole number of cells apart."""
        if level not in self._tables:
            width, count = cell * self._unit, 2 * len(self._values) + 2
            if not 0 < width < math.inf:
                raise NoAnswer("cannot span so many powers of ten")
            table, buffer = np.zeros(_LAGS), np.zeros(3 * _LAGS)
            _correlate(
                self._values,
                self._shares,
                width,
                np.empty(count, np.int64),
                np.empty(count),
                buffer,
                table,
            )
            table[1:] *= 2
            self._tables[level] = table
        return self._tables[level]


def own_roughness(order: int, scale: float = 1.0) -> float:
    """What `roughness` gives for a single point."""
    return _hermite(order)[-1] / (math.sqrt(2 * math.pi) * scale ** (2 * order + 1))


@cache
def _hermite(order: int) -> list[float]:
    """(−1)ᵒʳᵈᵉʳ times the Hermite polynomial of degree 2·order, in falling powers of x²."""
    return [
        (-1) ** (order + k) * math.comb(2 * order, 2 * k) * math.prod(range(1, 2 * k, 2))
        for k in range(order + 1)
    ]


@loop
def _correlate(
    values: Vector,
    shares: Vector,
    width: float,
    cells: Indices,
    masses: OutVector,
    window: OutVector,
    table: OutVector,
) -> None:
    """Bin sorted values linearly, and add the product of each two cells to `table` at their lag."""
    last, anchor, anchor_cell = 1, values[0], 0
    cells[0], cells[1], masses[0], masses[1] = 0, 1, 0.0, 0.0
    for i in range(len(values)):
        position = (values[i] - anchor) / width
        if not anchor_cell + position < cells[last] + 2 * _LAGS:  # close up a long gap
            anchor, anchor_cell, position = values[i], cells[last] + 2 * _LAGS, 0.0
        whole = int(position)
        while cells[last] <= anchor_cell + whole:
            last += 1
            cells[last], masses[last] = max(cells[last - 1] + 1, anchor_cell + whole), 0.0
        masses[last - 1] += shares[i] * (1 - (position - whole))
        masses[last] += shares[i] * (position - whole)

    # `window` holds the cells from `base` on, densely, so that a cell meets all its lags at once.
    base, filled = -3 * _LAGS, 0
    for i in range(last + 1):
        if cells[i] >= base + 2 * _LAGS:
            base, filled = cells[i], i
            for k in range(len(window)):
                window[k] = 0.0
            while filled <= last and cells[filled] < base + len(window):
                window[cells[filled] - base] = masses[filled]
                filled += 1
        for lag in range(0, _LAGS, 64):
            ahead = load(window, cells[i] - base + lag, 64)
            store(table, lag, fma(ahead, masses[i], load(table, lag, 64)))
