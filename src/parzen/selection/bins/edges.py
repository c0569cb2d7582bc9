"""Lay out bins of a known number or width, and refuse too many before any is made."""

import math
from fractions import Fraction

import numpy as np

from parzen.compiled.jit import Floats
from parzen.selection.spread import Sorted, rounding_noise

MOST_BINS = 1 << 24
RESOLUTION = 2.0**-42  # the narrowest bin that floats can still divide, as a share of its place
_DENSE = 5.0  # observations in a bin
_GROWTH = 4.0  # a sparse bin's distance from the dense ones, in its own widths


def check_bins(count: float, cause: str) -> None:
    if count > MOST_BINS:
        shown = f"{count:,.0f}" if count < 1e15 else f"10^{math.log10(count):.0f}"
        raise ValueError(
            f"{cause} would make {shown} bins or more, and the limit is {MOST_BINS:,}; "
            "use fewer or wider bins, a narrower range or fewer columns, or else kde"
        )


def is_constant(low: float, high: float) -> bool:
    return high - low <= rounding_noise(max(-low, high))


def around(low: float, high: float) -> tuple[float, float]:
    """The ends themselves or, if they are one value, half a unit either side of it."""
    if not is_constant(low, high):
        return low, high
    margin = max(0.5, 2.0**-32 * abs(high))
    return low - margin, high + margin


def decimal(number: float) -> Fraction:
    """The number as it was written: a tenth for 0.1."""
    return Fraction(repr(float(number)))


def edges_at(first: Fraction, width: Fraction, places: Floats) -> Floats:
    """first + places·width, rounded once where it can be, so that three tenths are 0.3."""
    scale = math.lcm(first.denominator, width.denominator)
    start, step = int(first * scale), int(width * scale)
    if max(scale, abs(start) + step * math.ceil(max(-places[0], places[-1]))) <= 2**53:
        return (start + step * places) / scale
    return float(first) + float(width) * places


def joined(
    column: Sorted, first: float, width: float, ends: tuple[int, int], widen: bool
) -> Floats:
    """Which edges of a long row of equal bins to keep: each run of empty bins becomes one.

    Edges are numbered from the one at `first`, and `ends` are the outer two. With `widen`, bins
    also grow with their distance from the dense ones, so that a long tail is not a row of spikes.
    """
    cells, masses = occupied(column, first, width)
    low, high = map(float, ends)
    cells = cells.clip(low, high - 1)
    sizes = np.maximum(1.0, RESOLUTION * np.abs(cells))
    if widen:
        dense = np.r_[-np.inf, cells[masses >= min(_DENSE, masses.max())], np.inf]
        after = dense.searchsorted(cells)
        sizes = np.maximum(
            sizes, np.minimum(dense[after] - cells, cells - dense[after - 1]) / _GROWTH
        )
    sizes = np.exp2(np.floor(np.log2(sizes)))
    # An empty bin either side keeps a polygon from spreading into the gap.
    places = (np.floor(cells / sizes)[:, None] + np.arange(-1, 3)) * sizes[:, None]
    return np.unique(np.r_[low, places.ravel().clip(low, high), high])


def occupied(column: Sorted, first: float, width: float) -> tuple[Floats, Floats]:
    """The bins that hold something, numbered from `first`, and the observations in each."""
    cells = np.floor((column.values - first) / width)
    starts = np.flatnonzero(np.r_[True, cells[1:] > cells[:-1]])
    masses = np.add.reduceat(column.masses, starts)
    return cells[starts], masses * (column.size * (1 + 1e-9) / masses.sum())
