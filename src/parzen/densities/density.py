"""What every density can answer. An estimator supplies a few formulas, and the rest follow here."""

import math
import operator
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.threads import run
from parzen.data.columns import Column, decode_rows
from parzen.data.extent import Box, extent
from parzen.data.queries import queries_of
from parzen.data.ranges import axis_of, coordinate_of, is_sequence
from parzen.data.streamed import is_dask
from parzen.data.tables import Array, Values
from parzen.densities import storage
from parzen.densities.curve import Curve
from parzen.densities.grids import MOST_BYTES, Grid, even_axis, limits_of, points_of, sizes_of
from parzen.densities.moments import moments_of
from parzen.densities.quantiles import quantiles
from parzen.densities.regions import Region
from parzen.streams.partitions import Delayed, constant, task
from parzen.streams.scoring import for_each_row

_GRID_DEPTH, _INTEGRAL_DEPTH, _ROUNDING_DEPTH = 8.5, 30.0, 37.0
_VALUES_PER_DRAW = 1 << 16


def check_share(value: Any, argument: str) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise ValueError(
            f"{argument}={value!r} is not a share; give a number between 0 and 1, such as 0.95"
        )


class Density(ABC):
    """An immutable probability density. It can be pickled, and shared between threads."""

    __slots__ = ("_columns", "_missing", "_n", "_typical")

    def __init__(self, columns: tuple[Column, ...], n: int, missing: int) -> None:
        self._columns, self._n, self._missing = columns, n, missing
        self._typical: Floats | None = None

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

    @property
    def categories(self) -> tuple[tuple[Hashable, ...], ...]:
        """The categories of each variable; none for numbers and times."""
        return tuple(tuple(column.levels) for column in self._columns)

    def logpdf(self, points: Any) -> Any:
        """The natural logarithm of the density at each point.

        `points` has shape (m,) for one variable, or (m, d); the result has shape (m,). One point
        gives one number. Named columns are matched by name. A missing coordinate gives NaN.
        A Dask array or frame gives a lazy Dask array or series.
        """
        if is_dask(points):
            return for_each_row(points, self.dimension, self._logpdf_later())
        queries, shape = queries_of(points, self._columns, "points")
        return self._logpdf(queries).reshape(shape)[()]

    def score(self, points: Any) -> Any:
        """How usual each row is. It is `logpdf`, unless that leaves out point masses."""
        return self.logpdf(points)

    def pdf(self, points: Any) -> Any:
        """The density at each point. See `logpdf`, which does not underflow."""
        values = self.logpdf(points)
        return np.exp(values, out=values if isinstance(values, np.ndarray) else None)

    def cdf(self, points: Any, lower: Any = None) -> Any:
        """P(X ≤ point) on every axis at once or, with `lower`, the box's P(lower < X ≤ point)."""
        high, shape = queries_of(points, self._columns, "points")
        if lower is None:
            return self._probability_of_any(None, high).reshape(shape)[()]
        low, other = queries_of(lower, self._columns, "lower")
        if len(low) != len(high) and 1 not in (len(low), len(high)):
            raise ValueError(
                f"lower has {len(low)} corners for {len(high)} points; give one, or one for each"
            )
        shape = other if len(high) == 1 and other else shape
        return self._probability_of_any(*np.broadcast_arrays(low, high)).reshape(shape)[()]

    def sf(self, points: Any) -> Any:
        """P(X > point) on every axis at once. Unlike 1 − cdf, it is accurate in the upper tail."""
        low, shape = queries_of(points, self._columns, "points")
        return self._probability_of_any(low, None).reshape(shape)[()]

    def quantile(self, p: Any) -> Any:
        """For one variable, the value below which each share `p` of the mass lies."""
        if self.dimension > 1:
            raise ValueError(
                f"points in {self.dimension} dimensions have no order, and so no quantiles; "
                "use marginal(axis).quantile(p), or region(mass)"
            )
        levels, shape = queries_of(p, (Column(),), "p")
        box = extent(levels) if len(levels) else None
        in_range = box and 0 <= box.low[0] <= box.high[0] <= 1
        if not in_range and len(wrong := levels[(levels < 0) | (levels > 1)]):
            raise ValueError(f"p={wrong[0]} is not a probability; give numbers from 0 to 1")
        return self._columns[0].decode(self._quantiles(levels[:, 0])).reshape(shape)[()]

    def sample(self, n: int, rng: Any = None) -> Array:
        """`n` draws: shape (n,) for one variable, or else (n, d). `rng` is a seed or generator."""
        most = 4 * MOST_BYTES // (8 * self.dimension)
        if not hasattr(n, "__index__") or not 0 <= operator.index(n) <= most:
            raise ValueError(
                f"n={n!r} is not a number of draws; give a whole number from 0 to {most:,}"
            )
        return decode_rows(self._columns, self._draws(n, rng))

    def grid(self, size: Any = None, limits: Any = None) -> Grid:
        """The density on a grid, within 1e-4 of its highest value there.

        `size` is the number of evenly spaced points on every axis, or one number for each.
        Without it, a 1-D grid puts its points where the mass is. `limits` is (low, high), or one
        such pair for each axis; the default covers nearly all the mass.
        """
        columns = self._columns
        box = limits_of(limits, columns, self._bulk(_GRID_DEPTH))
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

    def mean(self) -> Any:
        """The mean of the density: one value, or one for each axis."""
        return decode_rows(self._columns, self._moments()[0][None])[0]

    def var(self) -> Any:
        """The variance of the density: one number, or one for each axis."""
        variances = self._moments()[1]
        return variances[0] if self.dimension == 1 else variances

    def entropy(self) -> float:
        """The differential entropy −∫ f·log f, in nats.

        For several variables it is a mean over fixed draws, good to about 0.004·√d.
        """
        if self.dimension > 1:
            return float(-self._typical_logs().mean())
        _, shares, logs = self._curve().quadrature()
        return float(-(shares * logs).sum())

    def modes(self) -> Array:
        """The local maxima in ascending order: shape (k,) for one variable, or else (k, d)."""
        return decode_rows(self._columns, self._modes())

    def region(self, mass: float) -> Region:
        """The smallest set that holds `mass` of the probability.

        For several variables its level comes from fixed draws, and its mass is good to about 0.003.
        """
        check_share(mass, "mass")
        if self.dimension > 1:
            logs = self._typical_logs()
            level = float(np.quantile(logs, 1 - mass, method="lower")) - 1e-9
            return Region(float((logs >= level).mean()), level, self.logpdf, None)

        def inside(intervals: Floats) -> float:
            return float(self._probability_of_any(intervals[:, :1], intervals[:, 1:]).sum())

        level, intervals = self._curve().highest(mass, inside)
        return Region(inside(intervals), level, self.logpdf, self._columns[0].decode(intervals))

    def marginal(self, axes: Any) -> "Density":
        """The density of one axis or of a list of them, given by name or position."""
        keys = (
            axes
            if is_sequence(axes) and not (isinstance(axes, tuple) and axes in (self.names or ()))
            else [axes]
        )
        kept = self._distinct_axes(keys, "axes")
        return self if kept == [*range(self.dimension)] else self._marginal(kept)

    def conditional(self, given: Mapping[Any, Any]) -> "Density":
        """The density of the other axes, given the values of some: `{"age": 40}` or `{0: 1.5}`."""
        if not isinstance(given, Mapping):
            raise TypeError(f"given={given!r} is not a mapping; give one such as {{0: 1.5}}")
        axes = self._distinct_axes(given, "given")
        if len(axes) == self.dimension:
            raise ValueError(f"given={given!r} fixes every axis; leave one free, or use pdf")
        values = [
            coordinate_of(v, self._columns[a], "given")
            for a, v in zip(axes, given.values(), strict=True)
        ]
        if not all(map(math.isfinite, values)):
            raise ValueError(f"given={given!r} has a missing or infinite value; give finite ones")
        return self._conditional(axes, np.array(values))

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the plot of `parzen.plot` that suits this density, with any of its `options`.

        It returns the Matplotlib axes or, for a picture of several panels, the figure.
        """
        from parzen import plot

        return plot.suited(self, ax, **options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `parzen.load` reads. It holds the data, and appears only when whole."""
        storage.save(self._state(), path)

    def _distinct_axes(self, keys: Any, argument: str) -> list[int]:
        axes = [axis_of(key, self._columns, argument) for key in keys]
        if not axes or len(set(axes)) < len(axes):
            raise ValueError(f"{argument}={keys!r} must name at least one axis, and none twice")
        return axes

    def _probability_of_any(self, low: Floats | None, high: Floats | None) -> Floats:
        corners = [corner for corner in (low, high) if corner is not None]
        if not len(corners[0]):
            return np.empty(0)
        box = extent(corners[0]) if len(corners) == 1 else None
        if box is None and any(np.isnan(corner.min()) for corner in corners):
            known = ~np.isnan(np.hstack(corners)).any(axis=1)
            out = np.full(len(corners[0]), np.nan)
            out[known] = self._probability_of_any(
                *(None if c is None else c[known] for c in (low, high))
            )
            return out
        out = self._probability(
            *(None if c is None else np.ascontiguousarray(c) for c in (low, high))
        )
        # Rounding must not leave a total short of 1, or make a distribution function fall.
        if out.max() > 1:
            np.minimum(out, 1.0, out=out)
        if len(corners) == 1:
            first, last = self._bulk(_ROUNDING_DEPTH)
            if box is None or (box.high[0] >= last[0] if low is None else box.low[0] < first[0]):
                out[(corners[0] >= last if low is None else low < first).all(axis=1)] = 1.0
        line = corners[0][:, 0]
        if len(corners) == self.dimension == 1 and (line[1:] >= line[:-1]).all():
            rising = out if low is None else out[::-1]
            np.maximum.accumulate(rising, out=rising)
        return out

    def _draws(self, count: int, rng: Any) -> Floats:
        out, rows = np.empty((count, self.dimension)), max(1, _VALUES_PER_DRAW // self.dimension)
        seeds = np.random.default_rng(rng).integers(2**63, size=(-(-count // rows), 2))

        def fill(job: int) -> None:
            part = out[job * rows : (job + 1) * rows]
            part[:] = self._draw(np.random.Generator(np.random.SFC64(seeds[job])), len(part))

        run(fill, range(len(seeds)), out.size * 1e-8)
        return out

    def _typical_logs(self) -> Floats:
        """The log-density at a fixed set of draws."""
        if self._typical is None:
            self._typical = self._logpdf(
                self._draws(1 << 18 if self.dimension <= 3 else 1 << 15, 0)
            )
        return self._typical

    def _curve(self) -> Curve:
        (low,), (high,) = self._bulk(_INTEGRAL_DEPTH)
        kinks = self._kinks()
        nodes = np.union1d(self._axis_by_mass(low, high), kinks[(kinks > low) & (kinks < high)])
        return Curve(lambda x: self._logpdf(x[:, None]), nodes)

    # An estimator may replace these with something quicker or more general.

    def _logpdf_later(self) -> Callable[[Delayed], Delayed]:
        """From a partition of points to a task that gives their `logpdf`."""
        return partial(task(type(self).logpdf), constant(self))

    def _moments(self) -> tuple[Floats, Floats]:
        """The mean and the variance on each axis."""
        if self.dimension > 1:
            means, variances = zip(
                *(self._marginal([axis])._moments() for axis in range(self.dimension)), strict=True
            )
            return np.concatenate(means), np.concatenate(variances)
        points, shares, _ = self._curve().quadrature()
        return moments_of(points[:, None], shares)

    def _quantiles(self, levels: Floats) -> Floats:
        (low,), (high,) = self._bulk(_GRID_DEPTH)
        (first,), (last,) = self._support()
        return quantiles(
            levels,
            lambda x: self._probability(None, x[:, None]),
            lambda x: self._probability(x[:, None], None),
            self._axis_by_mass(low, high),
            (first, last),
        )

    def _modes(self) -> Floats:
        return self._curve().peaks(periodic=False)[:, None]

    def _kinks(self) -> Floats:
        """Points at, or just either side of, the corners and jumps of a 1-D density."""
        return np.empty(0)

    # And it must supply these. Points are C-ordered rows of coordinates.

    @abstractmethod
    def _logpdf(self, queries: Floats) -> Floats:
        """A new array. The queries may be NaN or infinite."""

    @abstractmethod
    def _logpdf_on_grid(self, points: Floats, box: Box) -> Floats:
        """The same for the finite points of a grid, to the accuracy that `grid` promises."""

    @abstractmethod
    def _probability(self, low: Floats | None, high: Floats | None) -> Floats:
        """P(low < X ≤ high) for corners that may be infinite. None stands for no end."""

    @abstractmethod
    def _draw(self, rng: np.random.Generator, count: int) -> Floats: ...

    @abstractmethod
    def _support(self) -> Box:
        """The least box that holds all the mass."""

    @abstractmethod
    def _bulk(self, depth: float) -> Box:
        """A box that leaves out no more than about exp(−depth) of the mass."""

    @abstractmethod
    def _axis_by_mass(self, low: float, high: float) -> Floats:
        """Points from `low` to `high` on which the trapezoid rule finds a 1-D density's mass."""

    @abstractmethod
    def _marginal(self, axes: list[int]) -> "Density": ...

    @abstractmethod
    def _conditional(self, axes: list[int], values: Floats) -> "Density": ...

    @abstractmethod
    def _state(self) -> storage.State: ...
