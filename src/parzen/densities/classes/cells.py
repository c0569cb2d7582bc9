"""Class densities by histograms on shared bins."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import lazy
from parzen.densities.classes.method import Ladder, Method
from parzen.densities.classes.windows import Windows
from parzen.selection.labelled import Labelled

_ON_EDGE = 1e-9  # of a bin, so that rounding does not decide the side


class Cells(Method):
    """The smoothing is the number of equal bins on each axis, over the range of the rows.

    Only occupied cells are stored, as 30 columns have a billion cells at two bins each. In an empty
    cell, Gaussian windows with the variance of a cell decide.
    """

    def __init__(self, rows: Labelled) -> None:
        super().__init__(rows)
        self._low, ranges = rows.points.min(axis=0), np.ptp(rows.points, axis=0)
        self._ranges = np.where(ranges > 0, ranges, 1.0)
        self._windows = Windows(rows)
        self._built: tuple[int, Any, Floats] | None = None

    def ladder(self) -> Ladder:
        count, dimension = self.rows.points.shape
        return Ladder(1, max(2 * count ** (1 / (dimension + 2)), 4), 1024, whole=True)

    def log_densities(
        self, queries: Floats, smoothing: Any, left_out: Integers | None = None
    ) -> Floats:
        occupied, table = self._table(smoothing)
        keys = self._keys(queries, smoothing)
        places = occupied.searchsorted(keys).clip(max=len(occupied) - 1)
        masses = table[places] * (occupied[places] == keys)[:, None]
        if left_out is not None:
            masses[np.arange(len(keys)), self.rows.codes[left_out]] -= self.rows.own[left_out]
            masses[self._outermost[left_out]] = 0.0
        logs, empty = self._log_shares(masses, left_out), masses.max(axis=1) <= 0
        if empty.any():
            rows, widths = None if left_out is None else left_out[empty], self._ranges / smoothing
            logs[empty] = self._windows.log_densities(queries[empty], widths / 12**0.5, rows)
        return logs

    @lazy
    def _outermost(self) -> NDArray[np.bool_]:
        """The rows that would be outside every bin if they were left out, as new ones may be."""
        points = self.rows.points
        ends = np.hstack([points == self._low, points == points.max(axis=0)])
        alone = ends[:, ends.sum(axis=0) == 1].any(axis=1)
        return np.asarray(alone & (self.rows.own == self.rows.masses))

    def _keys(self, points: Floats, bins: int) -> Any:
        """One sortable value for each cell. The last bin holds its upper edge."""
        places = ((points - self._low) * (bins / self._ranges) + _ON_EDGE).clip(-1, bins + 1)
        cells = np.floor(places) - ((places >= bins) & (places < bins + 2 * _ON_EDGE)) + 1
        if (bins + 3) ** points.shape[1] < 2**53:
            return cells @ float(bins + 3) ** np.arange(points.shape[1])
        cells = np.ascontiguousarray(cells, np.min_scalar_type(bins + 2))
        return cells.view(f"S{cells.strides[0]}")[:, 0]

    def _table(self, bins: int) -> tuple[Any, Floats]:
        """The occupied cells in order, and the mass of each class in them."""
        built, rows = self._built, self.rows
        if built is None or built[0] != bins:
            occupied, places = np.unique(self._keys(rows.points, bins), return_inverse=True)
            table = np.zeros((len(occupied), rows.codes[-1] + 1))
            np.add.at(table, (places, rows.codes), rows.masses)
            built = self._built = bins, occupied, table
        return built[1:]
