"""One variable as bars, or as the polygon through their tops."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba

from parzen.densities.density import check_share
from parzen.densities.histogram.estimate import Histogram
from parzen.densities.sketch.bars import Bars, bars_of, bars_view
from parzen.densities.sketch.groups import Choice
from parzen.densities.sketch.profiles import Profile
from parzen.densities.sketch.ruler import Ruler, share_outside
from parzen.densities.sketch.series import variable_of
from parzen.plot.curves import trace_out
from parzen.plot.frame import Side, current, fitted_to, note, scale_on
from parzen.plot.keys import Key, few_dots, finish
from parzen.plot.style import colours, dashes, group_colours, ink, paper, percent

_MOST_PARTED = 80


def hist(
    data: Any,
    ax: Axes | None = None,
    *,
    column: Any = None,
    by: Any = None,
    weights: Any = None,
    counts: Any = None,
    bins: Any = "auto",
    width: Any = None,
    origin: Any = None,
    errors: float | None = None,
    polygon: bool = False,
    overlay: Any = None,
    scale: str = "auto",
    limits: Any = None,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw a histogram on the density scale. Groups share their bins, and each has area 1.

    `data` is values, a table, a fitted `histogram` or a mapping of them. `bins`, `width` and
    `origin` are those of `histogram`. `errors` is a level such as 0.95, for Wilson's interval
    on each bar. A 2-D `histogram` is drawn as shaded cells.
    `polygon` draws the frequency polygon instead. The rest is as for `curve`.
    """
    level = 0.95 if errors is None else errors
    check_share(level, "errors")
    if isinstance(data, Histogram) and data.dimension == 2:
        return _cells(data, current(ax), color)
    if scale == "auto" and (np.ndim(bins) or width is not None or origin is not None):
        scale = "linear"
    ax = current(ax)
    variable = variable_of(data, Choice(column, (by,), weights, counts), scale_on(ax.xaxis, scale))
    variable = fitted_to(ax.xaxis, variable)
    ruler = variable.ruler
    window = ruler.limited(ruler.window(variable.ordered), limits)
    found = bars_of(variable, window, level, bins=bins, width=width, origin=origin)
    window = ruler.limited(bars_view(found, ruler, window), limits)
    side = Side(ax.xaxis, ruler, window)
    shades = group_colours(ax, [series.label for series in variable.series], color)
    marks, keys = [], list[Key]()
    for series, bars, colour, style in zip(
        variable.series, found, shades, dashes(shades), strict=True
    ):
        if variable.is_minor(series):
            marks.append(few_dots(side, series, colour))
            continue
        if polygon:
            line = Profile(*bars.polygon(ruler))
            artist = trace_out(side, line, colour, 0.2 * (len(found) == 1), style)
        elif len(found) == 1:
            artist = filled_bars(side, bars, colour)
        else:
            face = to_rgba(colour, 0.15 * (len(found) <= 3))
            look = {"edgecolor": colour, "facecolor": face, "linewidth": 1.4, "linestyle": style}
            artist = ax.stairs(bars.heights, side(bars.edges), fill=True, **look)
        if errors is not None:
            spans = error_bars(side, bars, ink() if len(found) == 1 else colour)
            keys = keys or [(spans, f"{percent(errors)} interval")]
        zeros = np.array([bars.zeros] if bars.zeros else [])
        marks.append((artist, colour, Profile(atoms=0 * zeros, shares=zeros)))
    side.show((0.06 if polygon else 0.02) * (limits is None))
    finish(side, variable, marks, label, overlay, keys)
    note(ax, share_outside(variable.ordered, window), variable.missing)
    return ax


def _cells(fit: Histogram, ax: Axes, color: Any) -> Axes:
    places = []
    for axis, column, edges in zip((ax.xaxis, ax.yaxis), fit._columns, fit.edges, strict=True):
        coordinates = column.read(edges, "data")
        places.append(Side(axis, Ruler(column), (coordinates[0], coordinates[-1]))(coordinates))
    (colour,) = colours(ax, 1, color)
    tints = LinearSegmentedColormap.from_list("", [to_rgba(colour, 0.1), to_rgba(colour)])
    mesh = ax.pcolormesh(*places, np.ma.masked_equal(fit.heights.T, 0), cmap=tints, vmin=0)
    ax.figure.colorbar(mesh, ax=ax, label="density")
    note(ax, fit.outside / (fit.outside + fit.counts.sum()), fit.missing, "data")
    return ax


def filled_bars(side: Side, bars: Bars, colour: Any) -> Any:
    ax, edges = side.axis.axes, side(bars.edges)
    artist = ax.stairs(bars.heights, edges, fill=True, color=colour, alpha=0.6, linewidth=0)
    if np.count_nonzero(bars.heights) <= _MOST_PARTED:
        walls = np.minimum(bars.heights[1:], bars.heights[:-1])
        ax.vlines(edges[1:-1], 0, walls, colors=[paper(ax)], linewidth=0.6)
    return artist


def error_bars(side: Side, bars: Bars, colour: Any) -> Any:
    centres = side(bars.centres(side.ruler))
    reaches = np.abs([bars.heights - bars.lower, bars.upper - bars.heights])
    return side.axis.axes.errorbar(
        centres, bars.heights, reaches, fmt="o", markersize=2, color=colour, linewidth=0.9
    )
