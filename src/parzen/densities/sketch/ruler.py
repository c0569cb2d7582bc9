"""How a variable is laid along an axis, and which stretch of it to show."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.ranges import range_of
from parzen.densities.automatic.wishes import SCALES
from parzen.selection.spread import Sorted

LN10 = math.log(10)
REACH = 2.0  # widths of the central 90% to keep in view on each side
# The 95th percentile of the sizes over their median. An exponential has 4.3, and a Cauchy 12.7.
_LONG_TAIL, _LONG_TAILS = 5.0, 8.0
_SMALL_COUNT = 50
_PROBES = 1000
SECONDS = {"day": 86_400, "hour": 3600, "second": 1}

Window = tuple[float, float]


class Ruler(NamedTuple):
    column: Column
    knee: float | None = None
    """The axis turns smoothly from linear to logarithmic at this size. None stays linear."""
    per: str = "second"
    """For times, the unit of a density."""

    def even(self, x: Any) -> Floats:
        """Where coordinates lie along the axis: as they are, or in powers of ten."""
        x = np.asarray(x, np.float64)
        if self.knee is None:
            return x  # type: ignore[no-any-return]
        if not self.knee:
            return np.asarray(np.log10(np.maximum(x, 1e-300)))
        return np.asarray(np.arcsinh(x / self.knee) / LN10)

    def back(self, places: Any) -> Floats:
        """The inverse of `even`."""
        places = np.asarray(places, np.float64)
        if not self.knee:
            return np.asarray(places if self.knee is None else 10.0**places)
        return np.asarray(self.knee * np.sinh(places * LN10))

    def stretch(self, x: Floats) -> Floats:
        """The factor that turns a density into one whose areas are right along the axis."""
        if self.knee is None:
            return np.full(len(x), float(SECONDS[self.per]))
        return LN10 * np.hypot(x, self.knee)

    def coordinates(self, values: Any) -> Floats:
        return self.column.read(values, "data")

    def padded(self, window: Window, share: float) -> Window:
        low, high = self.even(window)
        margin = share * (high - low) or (0.5 if self.knee is not None else abs(low) / 20 or 0.5)
        low, high = self.back([low - margin, high + margin])
        return float(low), float(high)

    def limited(self, window: Window, limits: Any) -> Window:
        """The window with the ends that the user gave."""
        low, high = range_of(limits, self.column, "limits")
        low, high = window[0] if low is None else low, window[1] if high is None else high
        if limits is not None and (low >= high or (self.knee == 0 and low <= 0)):
            raise ValueError(
                f"limits={limits!r} leave nothing to show on this axis; give both ends, and "
                "scale='linear' if they include 0"
            )
        return low, high

    def window(self, groups: Sequence[Sorted], reach: float = REACH) -> Window:
        """From the least value to the greatest, but for those far from every group's bulk."""
        bulks = self.even([_ranked(group, np.array([0.05, 0.95]), True) for group in groups])
        low, high = bulks.min(), bulks.max()
        margin = reach * (high - low) or math.inf
        with np.errstate(over="ignore"):
            low, high = self.back([low - margin, high + margin])
        near = [v[v.searchsorted(low) : v.searchsorted(high, "right")] for v, _, _ in groups]
        return min(float(v[0]) for v in near if len(v)), max(float(v[-1]) for v in near if len(v))


def linear_ruler(column: Column, span: float) -> Ruler:
    """For dates, densities are per the longest unit that the span holds a few of."""
    units = (unit for unit, seconds in SECONDS.items() if column.kind == "M" and span > 3 * seconds)
    return Ruler(column, per=next(units, "second"))


def ruler_for(column: Column, groups: Sequence[Sorted], scale: str) -> Ruler:
    """Logarithmic by default if the values have a tail that would flatten the rest."""
    if scale not in SCALES:
        raise ValueError(f"scale={scale!r} is not a scale; use one of {SCALES}")
    if scale == "log" and not column.plain:
        raise ValueError("scale='log' needs plain numbers, not times; leave it out")
    if column.kind == "M":
        span = max(group.values[-1] for group in groups) - min(group.values[0] for group in groups)
        return linear_ruler(column, span)
    if scale == "linear" or not column.plain:
        return Ruler(column)
    levels, total = (np.arange(_PROBES) + 0.5) / _PROBES, sum(group.size for group in groups)
    probes = np.concatenate(
        [_ranked(group, levels[:: min(round(total / group.size), 200)]) for group in groups]
    )
    least = min(group.values[0] for group in groups)
    if not len(sizes := np.abs(probes[probes != 0])):
        return Ruler(column)
    small, middle, large = np.quantile(sizes, [0.02, 0.5, 0.95], method="lower")
    counts = large < _SMALL_COUNT and not (sizes % 1).any()
    if scale == "auto" and (counts or large < (_LONG_TAILS if least < 0 else _LONG_TAIL) * middle):
        return Ruler(column)
    if least > 0:
        return Ruler(column, 0.0)
    # Where values cross 0, their bulk stays on the linear part, or it would seem to have two modes.
    crosses = np.quantile(probes, 0.02) < 0 < np.quantile(probes, 0.98)
    power = np.ceil(np.log10(0.8 * middle)) if crosses else np.log10(max(small, middle / 100)) // 1
    return Ruler(column, float(10**power))


def share_outside(groups: Sequence[Sorted], window: Window) -> float:
    """Of all the groups' mass."""
    outside = [
        (masses[: values.searchsorted(window[0])].sum() / masses.sum())
        + masses[values.searchsorted(window[1], "right") :].sum() / masses.sum()
        for values, masses, _ in groups
    ]
    return float(np.average(outside, weights=[group.size for group in groups]))


def _ranked(group: Sorted, levels: Floats, inward: bool = False) -> Floats:
    """The group's own values. Moved `inward` by a row, they resist a small group's outlier."""
    totals = np.cumsum(group.masses)
    if inward and group.size > 4:
        levels = levels.clip(1.01 / group.size, 1 - 1.01 / group.size)
    return np.asarray(group.values.take(totals.searchsorted(levels * totals[-1]), mode="clip"))
