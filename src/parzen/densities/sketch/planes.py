"""Two variables as heights on a grid, with the levels that enclose given shares of the mass."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.ranges import ranges_of
from parzen.data.sample import Sample
from parzen.densities.density import Density
from parzen.densities.kde.fitting import kde
from parzen.densities.sketch.groups import Choice, Rows
from parzen.densities.sketch.profiles import raw_arguments
from parzen.densities.sketch.ruler import REACH, Ruler, Window, ruler_for
from parzen.densities.sketch.view import drawn_table, hidden_share, levels_of, view
from parzen.selection.bandwidths import bandwidth
from parzen.selection.spread import sorted_column

MOST_COLUMNS = 12
_SIDE = 160
_FINEST = 90  # bandwidths across the picture; finer contours cannot be told apart
_ALL_DOTS = 300
_LEAST_ROWS = 20
_MOST_DOTS = 1500


class Plane(NamedTuple):
    axes: list[Floats]
    heights: Floats
    levels: dict[float, float]
    """From each height, in rising order, to the share that lies above it."""
    dots: Floats
    """Rows to draw one by one."""


class Scatter(NamedTuple):
    """Raw columns, each with its ruler and window."""

    rows: Rows
    rulers: list[Ruler]
    windows: list[Window]
    is_drawn: bool
    """Whether the rows are draws from a density, which must not be shown as if they were data."""
    supports: list[Window]
    """For each column, the range outside which that density has no mass."""

    def planes(
        self, axes: Sequence[int], shares: Sequence[float], size: Any = None
    ) -> tuple[dict[int, Plane], float, int]:
        """Each group's plane for two columns, the share out of view, and the missing rows."""
        rulers, windows = [self.rulers[a] for a in axes], [self.windows[a] for a in axes]
        samples = self.rows.samples(axes)
        supports = [self.supports[axis] for axis in axes]
        planes = {
            code: _raw_plane(sample, rulers, windows, supports, shares, size)
            for code, sample in samples
        }
        if self.is_drawn:
            planes = {c: p._replace(dots=p.dots[:0]) if p.levels else p for c, p in planes.items()}
        return planes, self.hidden(samples, axes), self.rows.missing(samples)

    def hidden(self, samples: list[tuple[int, Sample]], axes: Sequence[int]) -> float:
        """The share of the rows that lie beyond the windows."""
        low, high = np.transpose([self.windows[axis] for axis in axes])
        outside = [
            np.average(((s.points < low) | (s.points > high)).any(axis=1), weights=s.weights)
            for _, s in samples
        ]
        return float(np.average(outside, weights=[sample.size for _, sample in samples]))


def scatter_of(data: Any, choice: Choice, scale: str, limits: Any = None) -> Scatter:
    """A density is stood in for by fixed draws."""
    known: dict[Hashable, Window] = {}
    if is_drawn := isinstance(data, Density):
        choice._replace(columns=None, by=()).refuse_for_a_fit()
        density, data = data, drawn_table(data)
        found = zip(data, density._columns, *density._support(), strict=True)
        known = {key: (low, high) for key, column, low, high in found if column.plain}
    table, choice = choice.table(data)
    if len(table.columns) > MOST_COLUMNS:
        raise ValueError(
            f"data has {len(table.columns):,} columns, and a picture holds {MOST_COLUMNS}; "
            "choose some with columns, or use parzen.abstract.pca"
        )
    rows, rulers, windows = choice.rows(table), [], []
    pairs = ranges_of(limits, rows.source.columns, "limits")
    for axis, (column, ends) in enumerate(zip(rows.source.columns, pairs, strict=True)):
        groups = [sorted_column(sample, 0) for _, sample in rows.samples([axis])]
        rulers.append(ruler := ruler_for(column, groups, scale))
        margin = 0.05 + 0.6 / max(group.size for group in groups) ** 0.4  # room for contours
        low, high = ruler.padded(inner := ruler.window(groups, 0.2 if is_drawn else REACH), margin)
        if column.plain and ruler.knee != 0 and low < 0 <= inner[0]:
            low = ruler.padded((0, inner[1]), 0.02)[0]
        given = [end if end is None else column.decode(np.array([end]))[0] for end in ends]
        windows.append(ruler.limited((low, high), None if ends == (None, None) else given))
    supports = [known.get(column.name, (-np.inf, np.inf)) for column in rows.source.columns]
    return Scatter(rows, rulers, windows, is_drawn, supports)


def is_plain_plane(density: Density, choice: Choice, scale: str) -> bool:
    """Whether its own grid shows it. The point masses of a table would fall between the lines."""
    plain = density.dimension == 2 and not hasattr(density, "atoms")
    return plain and choice.is_empty and scale in ("auto", "linear")


def fitted_view(
    density: Density, shares: Sequence[float], size: Any, limits: Any
) -> tuple[Plane, float]:
    """The plane, and the share of the mass to report beyond it."""
    cropped = view(density) if limits is None else None
    grid = density.grid(size=size, limits=cropped or limits)
    axes = [c.read(axis, "limits") for c, axis in zip(density._columns, grid.axes, strict=True)]
    levels = _met(levels_of(density, sorted(shares)), shares, grid.values)
    if not levels:
        raise ValueError(
            "no contour meets the grid; set limits around most of the data, or a larger size"
        )
    hidden = hidden_share(density, grid.axes) if cropped or limits is not None else 0.0
    hidden = max(hidden, 1e-9) if cropped else hidden * (hidden > 1e-3)
    return Plane(axes, grid.values, levels, np.empty((0, 2))), hidden


def _raw_plane(
    sample: Sample,
    rulers: Sequence[Ruler],
    windows: Sequence[Window],
    supports: Sequence[Window],
    shares: Sequence[float],
    size: Any,
) -> Plane:
    """A kernel estimate along the rulers, and the rows outside its last contour.

    Few rows, or a constant column, give dots alone.
    """
    if sample.size < _LEAST_ROWS or not np.subtract(sample.box.high, sample.box.low).all():
        return Plane([], np.empty((0, 0)), {}, thinned(sample.points))
    places = np.column_stack([*map(Ruler.even, rulers, sample.points.T)])
    walls = [*map(_walls, rulers, supports, *sample.box)]
    bounds = walls if np.isfinite(walls).any() else None
    arguments = raw_arguments(sample, places)
    finest = [np.ptp(ends) / _FINEST for ends in map(Ruler.even, rulers, windows)]
    widths = np.maximum(bandwidth(**arguments), finest)
    estimate = kde(**arguments, bandwidth=widths, bounds=bounds, rtol=1e-2)
    limits = []
    for ruler, window, wall, own in zip(rulers, windows, walls, estimate.grid(2).axes, strict=True):
        limits.append(tuple(np.clip(np.clip(ruler.even(window), *own), *wall)))
    if any(low >= high for low, high in limits):
        return Plane([], np.empty((0, 0)), {}, thinned(sample.points))
    axes, heights = estimate.grid(size or _SIDE, limits)
    typical = estimate.pdf(estimate.sample(1 << 14, rng=0))
    levels = _met(np.quantile(typical, 1 - np.sort(shares)).tolist(), shares, heights)
    dots = sample.points
    if len(dots) > _ALL_DOTS:
        dots = dots[estimate.pdf(places) < min(levels, default=np.inf)]
    return Plane([*map(Ruler.back, rulers, axes)], heights, levels, thinned(dots))


def _walls(ruler: Ruler, support: Window, least: float, most: float) -> Window:
    """Along the ruler, the bounds that the rows come near. Values of one sign stop at 0."""
    low, high = support
    if ruler.column.plain and least >= 0:
        low = max(low, 0.0)
    near = (most - least) / 10
    has_floor = 0 <= least - low < near and not (ruler.knee == 0 and low <= 0)
    return (
        float(ruler.even(low)) if has_floor else -np.inf,
        float(ruler.even(high)) if 0 <= high - most < near else np.inf,
    )


def thinned(rows: Floats, most: int = _MOST_DOTS) -> Floats:
    """At most so many, with the extremes of each column among them, whatever their order."""
    if len(rows) <= most:
        return rows
    rows = rows[np.lexsort(rows.T)]
    chosen = np.random.default_rng(0).choice(len(rows), most, replace=False)
    return rows[np.union1d(chosen, [rows.argmin(axis=0), rows.argmax(axis=0)])]


def _met(heights: Sequence[float], shares: Sequence[float], grid: Floats) -> dict[float, float]:
    # Where a flat top gives two shares one level, the larger is the true one.
    levels = dict(zip(heights, sorted(shares), strict=True))
    return {level: levels[level] for level in sorted(levels) if level < grid.max()}
