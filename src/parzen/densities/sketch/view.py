"""The part of a density that a picture shows, so that a far tail does not squeeze the rest flat.

A kNN estimate has no mass to share out, so its pictures go by shares of the data.
"""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from parzen.data.columns import Column
from parzen.densities.discrete import Discrete
from parzen.densities.knn import NeighbourDensity
from parzen.densities.sketch.profiles import Profile, ends_of
from parzen.densities.sketch.ruler import REACH, Ruler, Window, share_outside
from parzen.densities.sketch.series import Variable

if TYPE_CHECKING:
    from parzen import Density

_MARGINS, _TAIL = (0.08, 0.25), 1e-3
_DRAWS, _LEVEL_DRAWS = 20_000, 4096
_CALENDAR = np.array(["0001-01-02", "9999-12-30"], "datetime64[us]")  # Matplotlib's


def view(density: "Density") -> list[tuple[Any, Any]] | None:
    """Limits for each axis, or None if the default grid will do."""
    limits, cropped = [], False
    for ends, draws in zip(density.grid(2).axes, _draws(density), strict=True):
        first, last = ends
        low, high = np.sort(draws)[[_DRAWS // 20, -_DRAWS // 20]]
        reach = REACH * (high - low)
        if high > low and (low - first > reach or last - high > reach):
            near = draws[(draws >= low - reach) & (draws <= high + reach)]
            margin = np.ptp(near) / 20
            first, last = max(first, near.min() - margin), min(last, near.max() + margin)
        if ends.dtype.kind == "M" and np.datetime_data(ends.dtype)[0] != "ns":
            first, last = max(first, _CALENDAR[0]), min(last, _CALENDAR[1])
        cropped |= bool(first != ends[0] or last != ends[1])
        limits.append((first, last))
    return limits if cropped else None


def curve_view(
    variable: Variable, densities: Sequence["Density"], limits: Any
) -> tuple[Window, float]:
    """The window for curves of these densities, and the share of the mass to report beyond it."""
    ruler, groups = variable.ruler, variable.ordered
    if ruler.knee is None and not any(hasattr(density, "atoms") for density in densities):
        views = [view(density) for density in densities]
        pairs = [(own or d.grid(2).axes)[0] for own, d in zip(views, densities, strict=True)]
        ends = np.array([ruler.coordinates(np.array(pair)) for pair in pairs])
        window = ruler.limited((ends.min(), ends.max()), limits)
        if limits is not None or not any(views):
            return window, 0.0
        axes = (ruler.column.decode(np.array(window)),)
        return window, max(float(np.mean([hidden_share(d, axes) for d in densities])), 1e-9)
    low, high = _with_tails(ruler, ruler.window(groups), densities)
    ends = np.array([ends_of(density, ruler) for density in densities])
    for density, group, own in zip(densities, groups, ends, strict=True):
        if isinstance(density, Discrete) and len(densities) > 1:
            own[:] = group.values[[0, -1]]
    if ends.min() < ends.max():
        low, high = max(low, ends.min()), min(high, ends.max())
    window = ruler.limited((low, high), limits)
    return window, share_outside(groups, window)


def _with_tails(ruler: Ruler, window: Window, densities: Sequence["Density"]) -> Window:
    """A margin round the data, wider where a curve would otherwise end in mid-air."""
    (low, high), (least, most) = (ruler.padded(window, margin) for margin in _MARGINS)
    fits = [density for density in densities if hasattr(density, "atoms")]
    tails = np.ravel([ruler.coordinates(fit.quantile([_TAIL, 1 - _TAIL])) for fit in fits])
    return max(least, tails.min(initial=low)), min(most, tails.max(initial=high))


def top_below_a_pole(density: "Density", ruler: Ruler, profile: Profile) -> float | None:
    """Where to cut off a curve that is infinite at an end of its support."""
    points, heights, *_ = profile
    if ruler.knee is not None or not ruler.column.plain or isinstance(density, NeighbourDensity):
        return None
    if not len(heights) or heights.max() < 10 * np.median(heights):
        return None
    if not np.isposinf(density.logpdf(density.quantile([0, 1]))).any():
        return None
    return 2 * float(np.quantile(np.interp(np.linspace(*points[[0, -1]]), points, heights), 0.95))


def levels_of(density: "Density", shares: Sequence[float]) -> list[float]:
    """The heights above which those shares lie."""
    if isinstance(density, NeighbourDensity):
        heights = density.pdf(density._resampled(_LEVEL_DRAWS))
        return [(1 - 1e-9) * np.quantile(heights, 1 - share, method="lower") for share in shares]
    return [density.region(share).level for share in shares]


def hidden_share(density: "Density", axes: tuple[NDArray[Any], ...]) -> float:
    """The share of the mass that lies outside a grid."""
    with suppress(ValueError):  # not every density in the plane has a cdf
        low, high = ([[axis[end] for axis in axes]] for end in (0, -1))
        return 1 - float(density.cdf(high, lower=low)[0])
    outside = [
        (draws < axis[0]) | (draws > axis[-1])
        for draws, axis in zip(_draws(density), axes, strict=True)
    ]
    return float(np.any(outside, axis=0).mean())


def drawn_table(density: "Density") -> dict[Hashable, NDArray[Any]]:
    """Fixed draws, by column."""
    return dict(zip(density.names or range(density.dimension), _draws(density), strict=True))


def _draws(density: "Density") -> list[NDArray[Any]]:
    if not isinstance(density, NeighbourDensity):
        return [*map(Column.decode, density._columns, density._draws(_DRAWS, 0).T)]
    columns = density._resampled(_DRAWS).reshape(_DRAWS, -1).T
    return [np.array(list(column)) if column.dtype == object else column for column in columns]
