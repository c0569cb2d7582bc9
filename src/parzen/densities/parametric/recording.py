"""The cells that a column or a histogram records: how it was rounded, and what it piles up on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen.compiled.jit import Floats, Integers
from parzen.data.columns import Column
from parzen.data.sample import Sample
from parzen.densities.histogram.estimate import Histogram
from parzen.densities.parametric.cells import Cells
from parzen.densities.parametric.model import is_whole
from parzen.selection.recording.lattices import bulk_lattice, heaps_in_steps
from parzen.selection.recording.rounding import Lattice
from parzen.selection.recording.spikes import find_spikes
from parzen.selection.recording.tally import Tally

_FINEST = 1e-6  # a step that is less of the inner range is as good as none
_EVIDENCE = 8  # values or rows that fit a pattern
_ENDLESS = 1e9  # widths of a histogram
_LEAST_ATOM, _LARGE_ATOM, _LEAST_ROWS, _FEW_ATOMS = 0.01, 0.1, 9, 3
_NOWHERE = np.empty(0, np.int64)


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


def snapped(tally: Tally) -> tuple[Tally, float, Integers]:
    """The values on their steps; the step, or 0; and the places of common values that stay off."""
    values, outer = tally.values, len(tally.values) // 4
    lattice = bulk_lattice(tally)
    finest = _FINEST * (values[-1 - outer] - values[outer])
    if not lattice or (lattice.step < finest and not lattice.whole):
        return tally, float(is_whole(values) and np.abs(values).max() < 2.0**52), _NOWHERE
    stays = _common(tally.rows) & ~lattice.holds(values)
    moved = tally._replace(values=np.where(stays, values, lattice.nearest(values)))
    if stays.any():
        moved = moved.take(np.argsort(moved.values, kind="stable"))
    moved = moved.merged()
    return moved, lattice.step, moved.values.searchsorted(values[stays])


def of_values(sample: Sample, tally: Tally, step: float, *, detected: bool = False) -> Recording:
    """Values rounded to the nearest `step`, or exact if it is 0.

    A step that was `detected` may be only the finest of those that significant digits make.
    """
    values, masses, rows = map(np.ascontiguousarray, tally)
    whole = is_whole(values[:64]) and is_whole(values)
    if halves := _significant_halves(values, rows, step) if detected else None:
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


def point_masses(tally: Tally, recording: Recording) -> Integers:
    """The places of the spikes that are large enough to set aside."""
    (values, _, rows), cells = tally, recording.cells
    if not (common := _common(rows)).any() or len(rows) < 4:
        return _NOWHERE
    if cells.exact:
        spikes = peers = find_spikes(tally, None)
    else:  # counted in cells, as significant digits make those uneven
        gaps = np.r_[0, np.diff(values) / (cells.above[:-1] + cells.below[1:])]
        codes = np.rint(gaps.clip(1, 10)).cumsum()
        spikes = find_spikes(tally._replace(values=codes), Lattice(1.0, 0.0))
        heaps = heaps_in_steps(tally, recording.step, recording.column.kind != "f")
        peers = np.union1d(spikes, heaps.places)
    if (
        len(peers) > _FEW_ATOMS
    ):  # a taste for round numbers, so only one that dwarfs the next counts
        beside = np.r_[0, rows[peers], 0]
        spikes = np.intersect1d(
            spikes, peers[rows[peers] > 3 * np.maximum(beside[:-2], beside[2:])]
        )
    spikes = spikes[common[spikes]]
    return spikes if len(spikes) <= _FEW_ATOMS else spikes[rows[spikes] >= _LARGE_ATOM * rows.sum()]


def _common(rows: Floats) -> NDArray[np.bool_]:
    return np.asarray(rows >= max(_LEAST_ATOM * rows.sum(), _LEAST_ROWS))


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
