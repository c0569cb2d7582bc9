"""Every pair of a table's columns."""

from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator, NullLocator

from parzen.densities.sketch.groups import Choice
from parzen.densities.sketch.planes import Scatter, scatter_of
from parzen.densities.sketch.profiles import profile_of
from parzen.densities.sketch.series import Series, Variable
from parzen.plot.contours import GROUP_SHARES, SHARES, draw_planes, group_keys, remark_key
from parzen.plot.curves import trace_out
from parzen.plot.frame import Side, canvas
from parzen.plot.keys import Key, few_dots, stems
from parzen.plot.style import LITERAL, colours, legend, percent, wrapped
from parzen.selection.spread import sorted_column


def pairs(
    data: Any,
    figure: FigureBase | Axes | None = None,
    *,
    columns: Any = None,
    by: Any = None,
    weights: Any = None,
    counts: Any = None,
    scale: str = "auto",
) -> FigureBase:
    """Draw each column's `curve` on the diagonal and each pair's `contour` below it.

    `data` is a table of up to 12 `columns`, by default all that hold numbers or times, or a
    density, which is shown by 20,000 of its draws. Each panel uses every row that it can.
    It fills `figure`, or the place of an axes, or a new figure, and returns the figure.
    """
    scatter = scatter_of(data, Choice(columns, (by,), weights, counts), scale)
    remarks = ["from draws of the estimate" * scatter.is_drawn]
    count, shares = len(scatter.rulers), SHARES if by is None else GROUP_SHARES
    inches = min(1.5 + 1.7 * count, 16)
    figure, grid = canvas(figure, (count, count), (inches, inches))
    shades: list[Any] = []
    present, keys, hidden, missing = set[int](), list[Key](), 0.0, 0
    for axis in range(count):
        ax = figure.add_subplot(grid[axis, axis])
        shades = shades or colours(ax, len(scatter.rows.labels))
        present |= _margin(ax, scatter, axis, shades, axis == count - 1)
    for first, second in combinations(range(count), 2):
        ax = figure.add_subplot(grid[second, first])
        sides = [
            _side(ax.xaxis, scatter, first, second == count - 1),
            _side(ax.yaxis, scatter, second, first == 0),
        ]
        planes, outside, absent = scatter.planes((first, second), shares, 96)
        keys = draw_planes(sides, planes, shades) or keys
        hidden, missing = max(hidden, outside), max(missing, absent)
    title: object = "mass inside"
    if by is not None:
        keys, title = group_keys(scatter, sorted(present), shades), scatter.rows.titles[0]
        remarks.append(f"contours hold {' and '.join(map(percent, shares))}")
    remarks.append(f"up to {percent(hidden)} out of view" * (hidden >= 1e-3))
    remarks.append(f"up to {missing:,} missing" * bool(missing))
    corner = figure.add_subplot(grid[0, -1])
    corner.set_axis_off()
    keys += [remark_key(text) for text in remarks if text]
    legend(corner, keys, title, loc="upper right", frameon=False, borderaxespad=0)
    if box := corner.get_legend():
        box.set_in_layout(False)
    return figure


def _side(axis: Any, scatter: Scatter, index: int, is_outer: bool) -> Side:
    side = Side(axis, scatter.rulers[index], scatter.windows[index])
    name = f"column {index}" if side.ruler.column.name is None else side.name
    text = "\n".join(wrapped(name + side.unit, 3, 22))
    axis.set_label_text(text * is_outer, size="small", **LITERAL)
    axis.set_tick_params(labelsize="x-small", label1On=is_outer)
    axis.get_offset_text().set(visible=is_outer, size="x-small")
    if side.ruler.column.kind != "M" and side.ruler.knee is None:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    elif side.ruler.knee is None or np.ptp(side.ruler.even(side.window)) > 4:
        axis.set_tick_params(labelrotation=90 * (axis is axis.axes.xaxis))
    return side


def _margin(ax: Axes, scatter: Scatter, axis: int, shades: list[Any], is_last: bool) -> set[int]:
    """Draw one column's curves, and say which groups have any."""
    side, samples = _side(ax.xaxis, scatter, axis, is_last), scatter.rows.samples([axis])
    marks = []
    variable = Variable(side.ruler, [Series((), s, sorted_column(s, 0)) for _, s in samples], (), 0)
    for (code, _), series in zip(samples, variable.series, strict=True):
        if variable.is_minor(series):
            few_dots(side, series, shades[code])
            continue
        density = series.density()
        marks.append((shades[code], profile := profile_of(density, side.ruler, side.window)))
        trace_out(side, profile, shades[code], 0.2 * (len(samples) <= 4))
    stems(side, marks)
    side.show()
    ax.yaxis.set_major_locator(NullLocator())
    if axis == 0:
        ax.set_ylabel("density", size="small")
    return {code for code, _ in samples}
