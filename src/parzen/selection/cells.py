"""Stand in for a long column by its counts in fine cells, which takes no sorting."""

import numpy as np

from parzen.compiled.jit import Floats, OutVector, Vector, loop
from parzen.compiled.threads import run
from parzen.data.sample import Sample
from parzen.selection.spread import Sorted, rounding_noise
from parzen.selection.ties import Distinct

_ROWS_PER_JOB = 1 << 19
_MOST_DISPERSION = 1.15
_UNWEIGHTED = np.empty(0)


def in_cells(sample: Sample, cells: int) -> Distinct | None:
    """One column as the masses at `cells` even steps, or None if those show ties.

    Untied rows give counts that vary from cell to cell as Poisson's do. Rounding, copies, point
    masses and detail finer than a cell all make them vary more.
    """
    (low,), (high,) = sample.box
    width = (high - low) / (cells - 1)
    if width < max(1e-300, 100 * rounding_noise(max(-low, high))):
        return None
    values = sample.points[:, 0]
    weights = sample.weights if sample.counts is None else sample.counts
    masses = squares = _masses(
        values, _UNWEIGHTED if weights is None else weights, low, width, cells
    )
    if weights is not None and sample.counts is None:
        squares = _masses(values, weights * weights, low, width, cells)
    if np.square(np.diff(masses, 2)).sum() > _MOST_DISPERSION * 6 * squares.sum():
        return None
    filled = np.flatnonzero(masses > 0)
    column = Sorted(low + filled * width, masses[filled], sample.size)
    return Distinct(column, 0.0, squares[filled] / column.masses)


def _masses(values: Floats, weights: Floats, low: float, width: float, cells: int) -> Floats:
    rows = max(_ROWS_PER_JOB, len(values) // 16)

    def tally(start: int) -> Floats:
        masses, part = np.zeros(cells), slice(start, start + rows)
        _tally(values[part], weights[part], low, width, masses)
        return masses

    masses, *others = run(tally, range(0, len(values), rows), len(values) * 1e-9)
    for other in others:
        masses += other
    return masses


@loop
def _tally(values: Vector, weights: Vector, low: float, width: float, masses: OutVector) -> None:
    scale = 1 / width
    for i in range(len(values)):
        masses[np.uint32((values[i] - low) * scale + 0.5)] += weights[i] if len(weights) else 1.0
