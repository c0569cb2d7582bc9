"""Measures of spread that respect weights. With counts they equal those of the repeated rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.selection.blur import sharpened


def deviations(sample: Sample) -> Floats:
    """The standard deviation of each column, with Bessel's correction."""
    ranges = np.subtract(sample.box.high, sample.box.low)
    # In units of the range, so that squares neither overflow nor vanish.
    offsets = np.subtract(sample.points.T, np.array(sample.box.low)[:, None], order="C")
    offsets /= ranges[:, None]
    offsets -= _mean(offsets, sample)[:, None]
    variances = _mean(np.square(offsets, out=offsets), sample)
    return np.asarray(ranges * np.sqrt(variances / unshared(sample)))


def _mean(lines: Floats, sample: Sample) -> Floats:
    sums = (
        lines.sum(axis=1) if sample.weights is None else np.einsum("ij,j->i", lines, sample.weights)
    )
    return np.asarray(sums / sample.mass)


def unshared(sample: Sample) -> float:
    """1 − 1/size, kept accurate when one weight dwarfs the rest."""
    if sample.weights is None or sample.counts is not None:
        return 1 - 1 / sample.size
    return float((sample.weights * sample.masses_without_one()).sum()) / sample.mass**2


class Sorted(NamedTuple):
    """One column in order."""

    values: Floats
    masses: Floats
    size: float


def sorted_column(sample: Sample, axis: int) -> Sorted:
    line = sample.points[:, axis]
    masses = sample.weights if sample.counts is None else sample.counts
    if masses is None:
        return Sorted(np.sort(line), np.broadcast_to(1.0, line.shape), sample.size)
    order = np.argsort(line)
    return Sorted(line[order], masses[order], sample.size)


def unblurred(column: Sorted, counted: bool) -> Sorted:
    """With the ties that arithmetic has blurred made exact. If `counted`, masses are rows."""
    return column._replace(values=sharpened(column.values, column.masses if counted else None))


def rounding_noise(value: float) -> float:
    """Numbers this close to `value` are taken to be `value`, reached by other arithmetic."""
    return 4 * math.ulp(value)


def quantiles_of(column: Sorted, levels: Sequence[float]) -> Floats:
    """Each is the mean of the values in a window that holds one observation's share of the mass.

    For equal weights that is the usual linear interpolation, R's type 7.
    """
    return np.array([value + offset for value, offset in _split_quantiles(column, levels)])


def quartile_range(column: Sorted) -> float:
    """The distance between the quartiles of `quantiles_of`."""
    (low, under), (high, over) = _split_quantiles(column, (0.25, 0.75))
    gap = float(high - low + (over - under))
    return gap if gap > rounding_noise(low) else 0.0


def _split_quantiles(column: Sorted, levels: Sequence[float]) -> list[tuple[float, float]]:
    """A value of the column and an offset from it, so that differences keep their digits."""
    values, masses, size = column
    edges = np.zeros(len(values) + 1)
    np.cumsum(masses, out=edges[1:])
    window = edges[-1] / size
    found = []
    for level in levels:
        start = level * (edges[-1] - window)
        first = min(int(edges.searchsorted(start, "right")), len(values)) - 1
        stop = int(edges.searchsorted(start + window))
        shares = np.diff(edges[first : stop + 1].clip(start, start + window)) / window
        found.append((values[first], (shares * (values[first:stop] - values[first])).sum()))
    return found


def robust_deviations(sample: Sample, normal_range: float = 1.349) -> Floats:
    """The lesser of the deviation and the quartile range / `normal_range`, unless that is 0."""
    spreads = deviations(sample)
    for axis, spread in enumerate(spreads):
        quartiles = quartile_range(
            unblurred(sorted_column(sample, axis), sample.counts is not None)
        )
        spreads[axis] = min(spread, quartiles / normal_range or spread)
    return spreads
