"""The cells that a column or a histogram records: how it was rounded, and what it piles up on."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen.compiled.jit import Floats, Integers
from parzen.data.columns import Column
from parzen.data.sample import Sample
from parzen.densities.histogram.estimate import Histogram
from parzen.densities.parametric.cells import Cells
from parzen.densities.parametric.model import is_whole
from parzen.densities.tally import tally
from parzen.selection.blur import sharpened
from parzen.selection.ties import share_to_keep

_FINEST = 1e-6  # a step that is less of the inner range is as good as none
_EVIDENCE = 8  # gaps that fit a pattern
_MOST_BLURRED = 200_000  # different values
_ENDLESS = 1e9  # widths of a histogram
_LEAST_ATOM, _LARGE_ATOM, _FEW_ATOMS = 0.01, 0.1, 3


class Recording(NamedTuple):
    column: Column
    n: int
    missing: int
    cells: Cells
    counted: Cells | None
    """The cells as a discrete family sees them, if they can hold whole numbers."""
    step: float = 0.0

    def per_unit(self) -> float:
        """What turns rounded values' log-probability into that per unit of their cells' widths."""
        return -self.cells.log_widths if self.step else 0.0

    def with_cells(self, cells: Cells) -> "Recording":
        return self._replace(cells=cells, counted=self.counted and cells)


class Tallied(NamedTuple):
    values: Floats
    masses: Floats
    rows: Floats

    def take(self, kept: NDArray[np.bool_]) -> "Tallied":
        return Tallied(*(array[kept] for array in self))


def tallied(sample: Sample) -> Tallied:
    """The distinct values, with ties that arithmetic has blurred made whole."""
    line, (low,), (high,) = sample.points[:, 0], *sample.box
    values, masses = _, rows = tally(line, sample.counts, low, high)
    if sample.counts is None and sample.weights is not None:
        masses = tally(line, sample.weights, low, high)[1] * (sample.size / sample.mass)
    found = Tallied(values, masses, rows)
    if len(values) > _MOST_BLURRED:
        return found
    if (sharp := sharpened(values, rows)) is not values:
        # Without rounding, values that crowd together are the tail of a gamma or a Weibull at 0.
        ties = _joined(found, np.diff(sharp) > 0)
        if _step_of(ties.values, ties.rows, False):
            return ties
    noise = np.minimum(1e-15 * np.abs(values[1:]), 1e-11 * (high - low))
    return found if (apart := np.diff(values) > noise).all() else _joined(found, apart)


def _joined(found: Tallied, apart: NDArray[np.bool_]) -> Tallied:
    """Each run as one value: its whole one if it has one."""
    values, starts = found.values, np.flatnonzero(np.r_[True, apart])
    whole = np.maximum.reduceat(np.where(values == np.floor(values), values, -np.inf), starts)
    totals = (np.add.reduceat(amounts, starts) for amounts in found[1:])
    return Tallied(np.maximum(whole, values[starts]), *totals)


def of_values(sample: Sample, found: Tallied, step: float | None) -> Recording:
    """Values rounded to the nearest `step`, which is 0 if they are exact and None if unknown."""
    values, masses, rows = found
    whole = is_whole(values[:64]) and is_whole(values)
    halves = None
    if step is None:
        step = _step_of(values, rows, whole)
        if halves := _significant_halves(values, rows, step):
            step = 2 * float(halves[1].min())
    below, above = halves or (np.broadcast_to(step / 2, len(values)),) * 2
    cells = Cells(
        values, masses, below, above, squares=None if sample.size == sample.n else masses**2 / rows
    )
    counted = cells if whole and step >= 1 and sample.columns[0].plain else None
    return Recording(sample.columns[0], int(rows.sum()), sample.missing, cells, counted, step)


def of_histogram(histogram: Histogram) -> Recording:
    """Its bins, and an endless one on each side for what fell outside them."""
    if histogram.dimension > 1:
        raise ValueError(
            f"data is a histogram of {histogram.dimension} variables; fit its marginal(axis)"
        )
    bins = histogram._bins
    (edges,), (column,) = bins.edges, bins.columns
    masses = np.r_[histogram.below, bins.counts, histogram.above]
    squares = None
    if bins.errors is not None:
        largest = bins.errors.max()
        masses *= bins.counts.sum() / largest / np.square(bins.errors / largest).sum() / largest
        squares = np.r_[masses[0], np.square(bins.errors / largest), masses[-1]]
        squares[1:-1] *= masses[1:-1].sum() / squares[1:-1].sum()

    def cells(edges: Floats) -> Cells:
        halves, far = np.diff(edges) / 2, _ENDLESS * (edges[-1] - edges[0])
        values = np.r_[edges[0] - halves[0], edges[:-1] + halves, edges[-1] + halves[-1]]
        every = Cells(
            values,
            masses,
            np.r_[far, halves, halves[-1]],
            np.r_[halves[0], halves, far],
            squares=squares,
        )
        return every.take(np.flatnonzero(masses))

    counted = None
    if column.plain:  # both outer edges are inside
        between = np.floor(edges) + 0.5 if bins.closed == "right" else np.ceil(edges) - 0.5
        counted = cells(np.r_[np.ceil(edges[0]) - 0.5, between[1:-1], np.floor(edges[-1]) + 0.5])
        counted = counted if (counted.below + counted.above).all() else None
    n = bins.n + (int(histogram.outside) if bins.errors is None else 0)
    return Recording(column, n, bins.missing, cells(edges), counted)


def spikes(rows: Floats, cells: Cells) -> Integers:
    """The places of values that far more rows have than have their neighbours."""
    common = np.flatnonzero(rows >= max(_LEAST_ATOM * rows.sum(), 9))
    if len(rows) < 4:
        return common[:0]
    near = np.arange(min(len(rows), 7))
    around = (common - 3).clip(0, len(rows) - len(near))[:, None] + near
    usual = np.median(rows[around], axis=1)
    if not cells.exact:  # a wider cell rightly has more
        usual *= cells.above[common] / cells.above[around].min(axis=1)
    places = common[share_to_keep(rows[common], usual) < 1]
    # Many small ones are a preference for round numbers.
    return places if len(places) <= _FEW_ATOMS else places[rows[places] >= _LARGE_ATOM * rows.sum()]


def _step_of(values: Floats, rows: Floats, whole: bool) -> float:
    if len(values) < 2:
        return float(whole)
    gaps, outer = np.diff(values), len(values) // 4
    least, finest = float(gaps.min()), _FINEST * (values[-1 - outer] - values[outer])
    if least >= finest and len(values) > 2:
        near = gaps[gaps < 3.5 * least]
        step = float(near.sum() / np.round(near / least).sum())
        multiples = gaps[gaps < 250 * step] / step
        regular = (np.abs(multiples - np.round(multiples)) < 0.02 + 0.002 * multiples).all()
        tied = rows.sum() >= 3 * len(values) and len(multiples) == len(gaps)
        if regular and (tied or (multiples < 20.5).sum() >= _EVIDENCE):
            tidy = float(f"{step:.2g}")
            return tidy if abs(tidy - step) < 1e-4 * step else step
    if whole:
        return float(np.abs(values[[0, -1]]).max() < 2.0**52)
    step = 10.0 ** math.floor(math.log10(1.01 * least))
    while step >= finest and np.abs(values[[0, -1]]).max() < 1e11 * step:
        multiples = values / step
        if np.abs(multiples - np.round(multiples)).max() < 1e-3:
            return step
        step /= 10
    return 0.0


def _significant_halves(values: Floats, rows: Floats, step: float) -> tuple[Floats, Floats] | None:
    """How far each cell reaches, if values were rounded to a few significant digits."""
    if rows.max() < 2 or not _EVIDENCE < len(values) < 100_000 or not (step or values.all()):
        return None
    sizes = np.maximum(np.abs(values), step)
    decades = 10.0 ** np.floor(np.log10(sizes) + 1e-6)
    for digits in range(1, 5):
        units = decades / 10 ** (digits - 1)
        multiples = values / units
        nearest = np.round(multiples)
        if np.abs(multiples - nearest).max() < 2e-3 and np.diff(nearest * units).all():
            coarser = rows[units > 1.5 * step]
            if len(coarser) < 3 or coarser.sum() < _EVIDENCE:
                return None
            # The cell of a power of ten is narrower on the side of 0.
            inward = np.maximum(np.where(sizes < decades * (1 + 1e-5), units / 10, units), step) / 2
            outward = np.maximum(units, step) / 2
            return np.where(values > 0, inward, outward), np.where(values > 0, outward, inward)
    return None
