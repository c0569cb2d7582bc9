"""The density that `histogram` returns."""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.threads import lazy, run
from parzen.data.tables import Array
from parzen.densities.density import Density, check_share
from parzen.densities.histogram import uhi, wording
from parzen.densities.histogram.bins import Bins
from parzen.densities.histogram.cells import Cells
from parzen.densities.histogram.shapes import Bars, Inverse
from parzen.densities.regions import Region
from parzen.densities.storage import State
from parzen.densities.wording import one_line, sizes
from parzen.engine.binning import Binning

_LEVELS_PER_JOB = 1 << 15


class ErrorBars(NamedTuple):
    """The ends of an interval around each bin's height."""

    lower: Floats
    upper: Floats


class Histogram(Cells):
    """A `Density` that is constant in each bin. Its arrays are indexed by bin, axis by axis."""

    def __init__(self, bins: Bins) -> None:
        super().__init__(bins.columns, bins.n, bins.missing, [*map(Bars, bins.edges)], bins.counts)
        self._bins = bins

    @property
    def edges(self) -> Any:
        """The bins' edges: an array for one variable, or else a tuple with one for each axis."""
        return self._shown([*self._bins.edges])

    @property
    def centers(self) -> Any:
        """The bins' middles, in the same form as `edges`."""
        return self._shown([bars.corners[1] for bars in self._axes])

    @property
    def counts(self) -> Array:
        """The observations in each bin, as integers, or the sum of their weights."""
        whole = self._bins.errors is None and self.n < 2**63
        return self._bins.counts.astype(np.int64 if whole else float)

    @property
    def errors(self) -> Floats:
        """The standard error of each count: the root of the sum of the squared weights."""
        errors = self._bins.errors
        return np.sqrt(self._bins.counts) if errors is None else errors.copy()

    @property
    def outside(self) -> float:
        """The count, or weight, that fell in no bin. It is not part of `n` or of the density."""
        return self._bins.beyond()

    @property
    def below(self) -> float:
        """For one variable, the part of `outside` that is before the first edge."""
        return self._side(0)

    @property
    def above(self) -> float:
        """For one variable, the part of `outside` that is after the last edge."""
        return self._side(1)

    @property
    def closed(self) -> str:
        """The side on which a bin holds its edge."""
        return self._bins.closed

    @property
    def rule(self) -> str | None:
        """The rule that chose the bins."""
        return self._bins.rule

    def error_bars(self, level: float = 0.95) -> ErrorBars:
        """Wilson's interval for each bin's share of the mass, on the scale of `heights`.

        It is never negative, and an empty bin has one too. With weights, a bin's sample size is
        that of an unweighted sample in which its share would vary as much.
        """
        check_share(level, "level")
        shares, bins = self._masses, self._bins
        trials = np.full(shares.shape, float(self.n))
        if bins.errors is not None:
            own = np.square(bins.errors / bins.counts.sum())
            variances = own * np.square(1 - shares) + (own.sum() - own) * np.square(shares)
            trials[...] = 1 / own.sum()
            np.divide(
                shares * (1 - shares), variances, out=trials, where=(variances > 0) & (shares < 1)
            )
        pull = NormalDist().inv_cdf((1 - level) / 2) ** 2 / trials
        reach = shares + pull / 2 + np.sqrt(pull * (shares * (1 - shares) + pull / 4))
        lower = np.minimum(np.square(shares) / np.maximum(reach, 1e-300), shares)
        upper = (reach / (1 + pull)).clip(shares, 1.0)
        return ErrorBars(self._per_volume(lower), self._per_volume(upper))

    def to_uhi(self) -> uhi.Plottable:
        """The counts as a UHI `PlottableHistogram`, which other histogram libraries can draw."""
        axes = tuple(
            uhi.Axis(column.decode(edges.copy()), None if column.name is None else str(column.name))
            for column, edges in zip(self._columns, self._bins.edges, strict=True)
        )
        return uhi.Plottable(axes, self._bins.counts, self._bins.errors)

    def entropy(self) -> float:
        """The differential entropy −∫ f·log f, in nats. It is exact."""
        filled = self._masses > 0
        return float(-(self._masses[filled] * self._log_heights[filled]).sum())

    def region(self, mass: float) -> Region:
        """The highest bins that hold `mass` of the probability, and all that tie with them."""
        check_share(mass, "mass")
        filled = self._masses > 0
        logs, masses = self._log_heights[filled], self._masses[filled]
        order = np.argsort(-logs)
        last = masses[order[:-1]].cumsum().searchsorted(mass * (1 - 1e-12))
        level, intervals = float(logs[order[last]]) - 1e-9, None
        if self.dimension == 1:
            changes = np.flatnonzero(np.diff(np.r_[False, self._log_heights >= level, False]))
            intervals = self._columns[0].decode(self._bins.edges[0][changes].reshape(-1, 2))
        return Region(min(1.0, float(masses[logs >= level].sum())), level, self.logpdf, intervals)

    def __repr__(self) -> str:
        bins = self._bins
        used = sizes(self.n, self.missing, wording.left_out(bins))
        return one_line("histogram", self._columns, wording.layout(bins, bins.edges), used)

    def __reduce__(self) -> tuple[object, ...]:
        return Histogram, (self._bins,)

    def _side(self, side: int) -> float:
        if len(self._bins.outside) < 2 and self.outside:
            raise ValueError("rows beyond bins in several dimensions have no one side; use outside")
        return self._bins.beyond(slice(side, side + 1))

    @lazy
    def _lookup(self) -> tuple[Binning, Floats]:
        binning = Binning(self._bins.edges, self.closed == "right")
        return binning, np.r_[self._log_heights.ravel(), -np.inf, -np.inf]

    def _logpdf(self, queries: Floats) -> Floats:
        binning, logs = self._lookup
        out = logs.take(binning.locate(np.ascontiguousarray(queries)))
        if len(out) and math.isnan(queries.min()):
            out[np.isnan(queries).any(axis=1)] = np.nan
        return out

    def _quantiles(self, levels: Floats) -> Floats:
        out = np.empty(len(levels))

        def fill(start: int) -> None:
            # Each half is measured from its own end, where its running total is accurate.
            part, found = levels[start : start + _LEVELS_PER_JOB], out[start:]
            lower, upper = np.flatnonzero(part <= 0.5), np.flatnonzero(~(part <= 0.5))
            found[lower] = self._inverses[0](part[lower])
            found[upper] = -self._inverses[1](1 - part[upper])

        run(fill, range(0, len(levels), _LEVELS_PER_JOB), len(levels) * 1e-8)
        return out

    @lazy
    def _inverses(self) -> list[Inverse]:
        return [Inverse(bars, totals) for (bars,), totals in self._tails]

    def _axis_by_mass(self, low: float, high: float) -> Floats:
        """A point just either side of each edge, so that a line through them draws the bars."""
        edges, gaps = self._axes[0].points, self._axes[0].gaps
        margins = 1e-9 * np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])
        margins = np.maximum(margins, np.abs(np.spacing(edges)))
        if not (column := self._columns[0]).plain:  # its type must keep the two apart
            margins = np.maximum(
                margins, 1.0 if column.kind == "f" else 1e-9 if column.nanoseconds else 1e-6
            )
        points = np.r_[edges - margins, edges, edges + margins]
        return np.unique(np.r_[low, points[(points > low) & (points < high)], high])

    def _marginal(self, axes: list[int]) -> Density:
        bins, errors = self._bins, self._bins.errors
        if errors is not None:
            errors = np.sqrt(self._summed(np.square(errors / errors.max()), axes)) * errors.max()
        return self._on(axes, bins._replace(counts=self._summed(bins.counts, axes), errors=errors))

    def _conditional(self, axes: list[int], values: Floats) -> Density:
        bins, index = self._bins, [slice(None)] * self.dimension
        for axis, value in zip(axes, values, strict=True):
            binning = Binning([bins.edges[axis]], self.closed == "right")
            (cell,) = binning.locate(np.array([[value]]))
            index[axis] = slice(cell, cell + 1)
        rest = self._others(axes)
        counts = self._summed(bins.counts[tuple(index)], rest)
        if not counts.any():
            raise self._no_mass(axes, values)
        errors = None if bins.errors is None else self._summed(bins.errors[tuple(index)], rest)
        n = int(counts.sum()) if errors is None else self.n
        return self._on(rest, bins._replace(counts=counts, errors=errors, n=n, outside=(0.0,)))

    def _on(self, axes: list[int], bins: Bins) -> "Histogram":
        columns, edges = zip(*((bins.columns[a], bins.edges[a]) for a in axes), strict=True)
        return Histogram(bins._replace(columns=columns, edges=edges))

    def _state(self) -> State:
        bins = self._bins
        settings = {"outside": bins.outside, "closed": bins.closed, "rule": bins.rule}
        errors = {} if bins.errors is None else {"errors": bins.errors}
        return self._saved("histogram", settings, errors)
