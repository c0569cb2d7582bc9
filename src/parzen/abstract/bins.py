"""Merge a histogram's bins into a few of unlike density."""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from parzen.abstract.breaks import between
from parzen.abstract.results import Merging, checked_k
from parzen.abstract.suggestion import MOST_SUGGESTED, chance_cost
from parzen.abstract.wording import ranges, subject
from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import lazy
from parzen.data.sample import Unchecked, checked, unchecked
from parzen.data.tables import Array
from parzen.densities.histogram.bins import Bins
from parzen.densities.histogram.estimate import ErrorBars, Histogram
from parzen.densities.histogram.fitting import binned
from parzen.engine.distinct import totals_by_value
from parzen.engine.merging.costs import DENSITY
from parzen.engine.merging.greedy import ADJACENT, Run
from parzen.selection.ties import share_to_keep

_SLIGHT = 0.01  # χ² for each observation
_SPIKE = 0.02  # of the observations


class Start(NamedTuple):
    bins: Bins
    smoothed: Floats
    """The counts, in effective observations, with the pseudo-counts."""
    lows: Floats
    highs: Floats
    """For labels, each bin's extreme values, or NaN if it is empty; or else its given edges."""


class BinMerging(Merging[Start]):
    """A histogram with few bins. Costs are χ² with one degree of freedom."""

    @property
    def edges(self) -> Array:
        """The k + 1 starting edges that are left."""
        return self._fit.bins.columns[0].decode(self._edges.copy())

    @property
    def sizes(self) -> Array:
        return np.add.reduceat(self.start.counts, self._kept[:-1])

    @property
    def heights(self) -> Floats:
        """The smoothed density in each bin."""
        return self.density.heights

    @lazy
    def density(self) -> Histogram:
        """These bins as a `Density`. Its counts include the pseudo-counts."""
        counts = np.add.reduceat(self._fit.smoothed, self._kept[:-1])
        bins = self._fit.bins._replace(edges=(self._edges,), counts=counts, rule="merged")
        return Histogram(bins._replace(errors=np.sqrt(counts)))

    @property
    def start(self) -> Histogram:
        """The histogram before any merge."""
        return Histogram(self._fit.bins)

    @property
    def threshold(self) -> float:
        """The χ² that chance seldom passes: the upper 0.05/(B − 1) quantile for B starting bins."""
        return chance_cost(len(self._fit.smoothed), 1, ordered=True)

    @property
    def significant_k(self) -> int:
        """The bins that are left before the first merge that passes `threshold`."""
        return self._left_before(self.threshold)

    def error_bars(self, z: float = 1.64) -> ErrorBars:
        """`z` standard errors around each height, which by default cover about 90%.

        They do not allow for the edges having been chosen from the same data.
        """
        _check_amount(z, "z")
        counts, widths = self.density.counts, np.diff(self._edges)
        shares = counts / counts.sum()
        errors = np.sqrt(shares * (1 - shares) / counts.sum())
        reach = z * errors * np.exp(-1 / (6 * np.maximum(counts, 1e-300)))
        return ErrorBars(np.maximum(shares - reach, 0) / widths, (shares + reach) / widths)

    @property
    def labels(self) -> tuple[str, ...]:
        """The values that each bin holds or, if it is empty or `bins` was given, its edges."""
        starts, edges = self._kept[:-1], self._edges
        lows = np.fmin.reduceat(self._fit.lows, starts)
        highs = np.fmax.reduceat(self._fit.highs, starts)
        ends = np.where(np.isnan(lows), [edges[:-1], edges[1:]], [lows, highs])
        return ranges(ends[0], ends[1], self._fit.bins.columns[0])

    @lazy
    def _kept(self) -> Integers:
        return np.flatnonzero(np.diff(self._codes, prepend=-1, append=-1))

    @lazy
    def _edges(self) -> Floats:
        return self._fit.bins.edges[0][self._kept]

    def _left_before(self, cost: float) -> int:
        dear = np.r_[self._tree.costs > cost, True]
        return len(dear) - int(dear.argmax())

    def _suggest(self) -> int:
        # With enough rows every difference is significant, so it must also be of some size.
        slight = _SLIGHT * float(self._fit.smoothed.sum())
        return min(self._left_before(max(self.threshold, slight)), MOST_SUGGESTED)

    def _subject(self) -> str:
        return subject("merged bins", self._fit.bins.columns[0].name)

    def _locate(self, data: Any) -> Integers:
        bins = self._fit.bins
        return between(self._edges, bins.columns[0], data, bins.closed == "right")


def merge_bins(
    data: Any,
    k: int | str = "auto",
    *,
    bins: Any = "auto",
    closed: str = "left",
    pseudocounts: float = 8.0,
    weights: Any = None,
    counts: Any = None,
) -> BinMerging:
    """Merge the neighbouring bins whose densities differ least by χ², until `k` are left.

    Counts c on widths w cost (c₁w₂ − c₂w₁)² / ((c₁ + c₂)·w₁·w₂). It takes a sort and a histogram.

    Parameters
    ----------
    data
        n numbers, times or durations. Missing values are left out and counted.
    k
        The number of bins. "auto" stops before the first merge that is both significant and over
        1% of n, and leaves at most 10.
    bins, closed
        The starting bins, as for `histogram`. They must cover the data. With "auto", a value that
        2% of the rows share, and far more than share its neighbours, also gets a bin of its own.
    pseudocounts
        Observations spread evenly over the range, so that no height is 0.
    weights, counts
        For each row, its importance or else how often it occurred. Either may name a column.

    >>> merge_bins([0.5, 1.5, 2.5, 4], counts=[10, 12, 30, 8], bins=[0, 1, 2, 3, 5])
    <merged bins: 3 groups from 4 (as suggested); n = 60>
      0 to 2  22
      2 to 3  30
      3 to 5   8
    """
    wanted, source = checked_k(k), unchecked(data, weights, counts)
    _check_amount(pseudocounts, "pseudocounts")
    if len(source.columns) > 1:
        raise ValueError(f"data has {len(source.columns)} columns; give one of them")
    found, lows, highs = _starting_bins(source, bins, closed)
    edges = found.edges[0]
    if found.beyond():
        low, high = found.columns[0].decode(edges[[0, -1]])
        raise ValueError(
            f"bins run from {low} to {high}, and data has values beyond them; "
            "give edges that cover the data, or leave those rows out"
        )
    amounts, widths = found.counts, np.diff(edges) / (edges[-1] - edges[0])
    if found.errors is not None:
        shares = amounts / amounts.sum()
        amounts = shares / np.square(found.errors / amounts.sum()).sum()
    smoothed = amounts + pseudocounts * widths
    tree = Run(np.c_[smoothed, np.maximum(widths, 1e-300)], DENSITY, ADJACENT).finish()
    return BinMerging(Start(found, smoothed, lows, highs), tree, wanted, found.n, found.missing)


def _check_amount(value: Any, argument: str) -> None:
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise ValueError(f"{argument}={value!r} is not an amount; give a finite number from 0")


def _starting_bins(source: Unchecked, bins: Any, closed: str) -> tuple[Bins, Floats, Floats]:
    arguments = (bins, None, None, None, None)
    if not (isinstance(bins, str) and bins == "auto"):
        found = binned(source, arguments, closed)
        return found, found.edges[0][:-1], found.edges[0][1:]
    sample = checked(source, own=False)
    values, masses = totals_by_value(
        sample.points[:, 0], sample.weights, *sample.box.low, *sample.box.high
    )
    spikes = _spikes(masses * (sample.size / sample.mass))

    def isolated(axes: tuple[Floats, ...]) -> tuple[Floats, ...]:
        (edges,) = axes
        for spike in spikes.tolist() if len(values) > 1 else ():
            value, nearby = values[spike], values[max(spike - 1, 0) : spike + 2]
            reach = min(np.diff(nearby).min(), np.diff(axes[0]).min()) / 2
            reach = max(reach, 2 * np.spacing(abs(value)))
            outside = edges[np.abs(edges - value) > reach * 1.001]
            edges = np.union1d(outside, [value - reach, value + reach])
            edges = edges[edges >= value - reach] if spike == 0 else edges
            edges = edges[edges <= value + reach] if spike == len(values) - 1 else edges
        return (np.r_[min(edges[0], values[0]), edges[1:-1], max(edges[-1], values[-1])],)

    found = binned(source, arguments, closed, refine=isolated)
    inner = values.searchsorted(found.edges[0][1:-1], "left" if closed == "left" else "right")
    first, last = np.r_[0, inner], np.r_[inner, len(values)] - 1
    lows, highs = np.where(first <= last, values.take([first, last], mode="clip"), np.nan)
    return found, lows, highs


def _spikes(rows: Floats) -> Integers:
    """Which distinct values are point masses, given the observations at each."""
    if len(rows) == 1:
        return np.zeros(1, np.int64)
    heavy = np.flatnonzero(rows >= _SPIKE * rows.sum())
    near = [np.r_[rows[max(at - 2, 0) : at], rows[at + 1 : at + 3]] for at in heavy]
    return heavy[share_to_keep(rows[heavy], np.array([*map(np.mean, near)])) < 1]
