"""What every density can answer. An estimator supplies a few formulas, and the rest follow here."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.extent import Box
from parzen.data.queries import queries_of
from parzen.data.tables import Values
from parzen.densities.grids import Grid, even_axis, limits_of, points_of, sizes_of


class Density(ABC):
    """An immutable probability density. It can be pickled, and shared between threads."""

    __slots__ = ("_columns", "_missing", "_n")

    def __init__(self, columns: tuple[Column, ...], n: int, missing: int) -> None:
        self._columns, self._n, self._missing = columns, n, missing

    @property
    def n(self) -> int:
        """The number of observations that were used."""
        return self._n

    @property
    def missing(self) -> int:
        """The number of observations that were left out because a value was missing."""
        return self._missing

    @property
    def dimension(self) -> int:
        """The number of variables."""
        return len(self._columns)

    @property
    def names(self) -> tuple[Hashable, ...] | None:
        """The names of the variables, if the data had any."""
        return None if self._columns[0].name is None else tuple(c.name for c in self._columns)

    def logpdf(self, points: Any) -> Any:
        """The natural logarithm of the density at each point.

        `points` has shape (m,) for one variable, or (m, d); the result has shape (m,). One point
        gives one number. Named columns are matched by name. A missing coordinate gives NaN.
        """
        queries, shape = queries_of(points, self._columns, "points")
        return self._logpdf(queries).reshape(shape)[()]

    def pdf(self, points: Any) -> Any:
        """The density at each point. See `logpdf`, which does not underflow."""
        values = self.logpdf(points)
        return np.exp(values, out=values if values.ndim else None)

    def grid(self, size: Any = None, limits: Any = None) -> Grid:
        """The density on a grid, within 1e-4 of its highest value there.

        `size` is the number of evenly spaced points on every axis, or one number for each.
        Without it, a 1-D grid puts its points where the mass is. `limits` is (low, high), or one
        such pair for each axis; the default covers nearly all the mass.
        """
        columns = self._columns
        box = limits_of(limits, columns, self._bulk())
        if size is None and len(columns) == 1:
            axes = [self._axis_by_mass(box.low[0], box.high[0])]
        else:
            axes = [*map(even_axis, *box, sizes_of(size, len(columns)))]
        shown = tuple(map(Column.decode, columns, axes))
        for index, column in enumerate(columns):
            if not column.plain:  # its type may have rounded the points
                axes[index] = axis = column.encode(Values(shown[index]), "limits")
                box.low[index], box.high[index] = float(axis[0]), float(axis[-1])
        values = self._logpdf_on_grid(points_of(axes), box)
        return Grid(shown, np.exp(values, out=values).reshape([*map(len, axes)]))

    def plot(self, ax: Any = None) -> Any:
        """Draw a curve for one variable or contours for two, and return the Matplotlib axes."""
        from parzen import plot

        return (plot.curve if self.dimension == 1 else plot.contour)(self, ax=ax)

    @abstractmethod
    def _logpdf(self, queries: Floats) -> Floats:
        """A new array, for C-ordered rows of coordinates that may be NaN or infinite."""

    @abstractmethod
    def _logpdf_on_grid(self, points: Floats, box: Box) -> Floats:
        """The same for the finite points of a grid, to the accuracy that `grid` promises."""

    @abstractmethod
    def _bulk(self) -> Box:
        """A box that holds nearly all the mass."""

    @abstractmethod
    def _axis_by_mass(self, low: float, high: float) -> Floats:
        """Points from `low` to `high` on which the trapezoid rule finds a 1-D density's mass."""
