"""The cost of each merge, and the groups that a merging or clustering leaves."""

from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from parzen.abstract.agglomeration import WardMerging
from parzen.abstract.bins import BinMerging
from parzen.abstract.hierarchy import Balance
from parzen.abstract.levels import LevelMerging
from parzen.abstract.points import Clusters
from parzen.abstract.projections import pca
from parzen.abstract.results import Merging
from parzen.abstract.tables import JointMerging, TableMerging
from parzen.densities.sketch.bars import Bars
from parzen.densities.sketch.groups import MOST_GROUPS, Choice
from parzen.densities.sketch.profiles import raw_arguments
from parzen.densities.sketch.ruler import SECONDS, Ruler, linear_ruler
from parzen.densities.sketch.series import variable_of
from parzen.plot.boxes import draw_boxes
from parzen.plot.frame import Side, current, number
from parzen.plot.histograms import error_bars, filled_bars, hist
from parzen.plot.lanes import Lanes
from parzen.plot.projections import projection
from parzen.plot.style import (
    BESIDE,
    LITERAL,
    colours,
    ink,
    legend,
    paper,
    plain_text,
    soft_ink,
    wrapped,
)

_USUAL_MERGES, _MOST_MERGES = 12, 40
_DEEPEST_LEVEL = 12


def trace(result: Merging[Any] | JointMerging, ax: Axes | None = None) -> Axes:
    """Draw the cost of the merge that leaves k groups against k, with a ring at the result's k.

    A good k is the last before the cost jumps. Merged bins have a fourth-root scale, and a line at
    the χ² that chance seldom passes. A table merged on several axes is labelled by its shape.
    """
    if not isinstance(result, Merging | JointMerging):
        raise TypeError(
            f"{type(result).__name__} has no trace; give the result of ward, balance, merge_bins, "
            "merge_levels or merge_table"
        )
    (sizes, costs), chosen, ax = result.trace, int(np.sum(result.k)), current(ax)
    is_bins = isinstance(result, BinMerging)
    count = _MOST_MERGES if is_bins else _USUAL_MERGES
    count = max(count, int(sizes.searchsorted(chosen)) + 4)
    sizes, costs, (colour,) = sizes[:count], costs[:count], colours(ax, 1)
    ax.plot(sizes, costs, "o-", color=colour, markersize=4 * (count <= 100), linewidth=1)
    keys = []
    if (at := sizes == chosen).any():
        (ring,) = ax.plot(sizes[at], costs[at], "o", color=ink(), fillstyle="none", markersize=11)
        keys.append((ring, "k = " + " × ".join(map(str, np.atleast_1d(result.k)))))
    ax.xaxis.set_major_locator(
        MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    )
    ax.set(xlabel="groups left after the merge", ylabel="cost of the merge")
    if isinstance(result, JointMerging):
        shapes = ["×".join(map(str, shape)) for shape in result.shapes[:count]]
        ax.set_xticks(sizes, shapes, size="small")
        ax.set_xlabel("table left after the merge")
    if isinstance(result, BinMerging) and len(costs):
        line = ax.axhline(result.threshold, color=soft_ink(ax), linestyle=":", linewidth=1)
        keys.append((line, "chance seldom passes this"))
        ax.set_yscale("function", functions=(_power(0.25), _power(4)))
        top = 1.5 * max(costs.max(), result.threshold)
        ticks = [float(f"{tick:.1g}") for tick in top * np.linspace(0, 0.9, 6) ** 4]
        ax.set_yticks(ticks, [*map(number, ticks)])
        ax.set(ylim=(0, top), ylabel="χ² of the merge (fourth-root scale)")
    legend(ax, keys, loc="upper right")
    return ax


def _power(exponent: float) -> Any:
    return lambda values: np.sign(values) * np.abs(values) ** exponent


def breaks(result: Any, ax: Axes | None = None, *, data: Any = None) -> Axes:
    """Draw the groups that a method of `parzen.abstract` found.

    Merged bins lie over the starting histogram, with error bars. Clusters of one variable are
    lines over a histogram, taller for Ward's coarser splits; of a series, each segment's mean;
    and of a table, colours on its principal components. `balance` gives bars, and `merge_table` a
    mosaic. `merge_levels` gives each level's mean or, with the table as `data`, its box.
    """
    if data is not None and not isinstance(result, LevelMerging):
        raise ValueError("data is for the result of merge_levels; leave it out")
    if not isinstance(result, Merging | JointMerging | Clusters):
        raise TypeError(f"result is a {type(result).__name__}; give one from parzen.abstract")
    ax = current(ax)
    if isinstance(result, BinMerging):
        _bins(result, ax)
    elif isinstance(result, Clusters):
        _clusters(result, ax)
    elif isinstance(result, LevelMerging):
        _levels(result, ax, data)
    elif isinstance(result, Balance):
        _volumes(result, ax)
    else:
        _mosaic(result, ax)
    return ax


def _bins(result: BinMerging, ax: Axes) -> None:
    (column,) = result.start._columns
    fine, edges = column.read(result.start.edges, "data"), column.read(result.edges, "data")
    ruler = linear_ruler(column, edges[-1] - edges[0])
    per, (lower, upper) = SECONDS[ruler.per], result.error_bars()
    start = per * result.start.heights
    side, (colour,) = Side(ax.xaxis, ruler, (edges[0], edges[-1])), colours(ax, 1)
    bars = Bars(edges, per * result.heights, per * lower, per * upper)
    keys = [
        (filled_bars(side, bars, colour), f"{result.k} merged bins"),
        (ax.stairs(start, side(fine), color=soft_ink(ax), lw=0.6), "at the start"),
        (error_bars(side, bars, ink()), "about 90% interval"),
    ]
    side.show(0.02)
    ax.set(ylabel=side.density_label, ymargin=0.3)
    legend(ax, keys)


def _clusters(result: Clusters, ax: Axes) -> None:
    points = result._fit
    sample, columns = points.rows.sample, points.columns
    values = {
        axis if column.name is None else column.name: column.decode(sample.points[:, axis])
        for axis, column in enumerate(columns)
    }
    if len(columns) > 1:
        labels = np.array(result.labels)[result.codes[result.codes >= 0]]
        scaled = bool(np.ptp(points.scales))
        projection(pca(**raw_arguments(sample, values), labels=labels, scale=scaled), ax)
        return
    assert points.line is not None
    ruler = Ruler(points.axis)
    if points.places is None:
        hist(ax=ax, bins=40, **raw_arguments(sample))
        name, side = ax.get_xlabel(), Side(ax.xaxis, ruler, (points.line[0], points.line[-1]))
        # Once there are many levels, only the result's own is drawn.
        is_nested = isinstance(result, WardMerging) and result.k <= _DEEPEST_LEVEL
        cuts = [cast(Any, result).cut(k) for k in range(2, result.k)] if is_nested else []
        for depth, cut in enumerate([*cuts, result]):
            places, height = side(ruler.coordinates(cut.breaks[1:-1])), 1 - depth / (len(cuts) + 1)
            ax.vlines(places, 0, height, colors=[ink()], lw=1.2, transform=ax.get_xaxis_transform())
        ax.xaxis.label.set_text(name)
        return
    across = Side(ax.xaxis, ruler, (points.line[0], points.line[-1]))
    up = Side(ax.yaxis, Ruler(columns[0]), (sample.box.low[0], sample.box.high[0]))
    heights = points.leaves[:, 0] * points.scales + points.centre
    ax.plot(across(points.line), up(heights), color=colours(ax, 1)[0], linewidth=1)
    ends = across(ruler.coordinates(result.breaks))
    means = ax.hlines(
        up(up.ruler.coordinates(result.means)), ends[:-1], ends[1:], colors=[ink()], lw=2
    )
    if points.axis.name is None:
        ax.set_xlabel("time" if points.axis.kind != "f" else "position")
    legend(ax, [(means, "mean of each segment")])


def _levels(result: LevelMerging, ax: Axes, data: Any) -> None:
    (categories, response), order = result._fit, result.order
    _check_count(len(order))
    groups = {level: code for code, group in enumerate(result.groups) for level in group}
    parts = np.flatnonzero(np.diff([groups[level] for level in order])) + 0.5
    look: dict[str, Any] = {"color": soft_ink(ax), "linestyle": "--", "linewidth": 1}
    is_horizontal = True
    if data is None:
        means = dict(zip(categories.column.levels, response.means + response.centre, strict=True))
        side = Side(ax.xaxis, Ruler(response.column), (min(means.values()), max(means.values())))
        ax.plot(
            side([means[level] for level in order]), range(len(order)), "o", color=colours(ax, 1)[0]
        )
        ax.xaxis.label.set_text(f"mean of {side.name}{side.unit}")
        _name_rows(ax, order, categories.column.name)
    else:
        variable = variable_of(
            data, Choice(response.column.name, (categories.column.name,)), "auto"
        )
        series = {series.label[0]: series for series in variable.series}
        if absent := [level for level in order if level not in series]:
            raise ValueError(
                f"data has no rows of level {absent[0]!r}; give the table that was merged"
            )
        lanes = Lanes(
            ax, variable._replace(series=[series[level] for level in order]), None, None, None
        )
        draw_boxes(lanes, notch=False)
        is_horizontal = lanes.horizontal
    for place in parts:
        (ax.axhline if is_horizontal else ax.axvline)(place, **look)


def _volumes(result: Balance, ax: Axes) -> None:
    _check_count(result.k)
    ax.barh(range(result.k), result.sizes, color=colours(ax, 1)[0])
    even = ax.axvline(result.sizes.sum() / result.k, color=ink(), linestyle="--", linewidth=1)
    _name_rows(ax, result.labels, None)
    ax.set_xlabel("volume")
    legend(ax, [(even, "an equal share")])


def _mosaic(result: Any, ax: Axes) -> None:
    """Rows of the table as bars of their own thickness, divided by the last axis."""
    parts: list[TableMerging] = [*result.axes] if isinstance(result, JointMerging) else [result]
    columns = parts[0]._fit[1][0].columns
    names = [[*map(str, column.levels)] for column in columns]
    for part in parts:
        names[part._fit[1][1]] = [*part.labels]
    table = result.table.sum(axis=tuple(range(1, len(columns) - 1)))
    _check_count(max(table.shape))
    sizes = table.sum(axis=1) / table.sum()
    middles = np.cumsum(sizes + 0.015) - sizes / 2
    shares = table / np.maximum(table.sum(axis=1, keepdims=True), 1e-300)
    shades = colours(ax, table.shape[1])
    for own, end, colour in zip(shares.T, shares.cumsum(axis=1).T, shades, strict=True):
        ax.barh(middles, own, sizes, end - own, color=colour, edgecolor=paper(ax), linewidth=0.8)
    _name_rows(ax, names[0], columns[0].name, middles)
    ax.set(xlim=(0, 1), xlabel="share of the row (thickness is the row's size)")
    keys = [(Patch(color=c), plain_text(n, 30)) for c, n in zip(shades, names[-1], strict=True)]
    legend(ax, keys, columns[-1].name, **BESIDE)


def _name_rows(ax: Axes, names: Any, title: object, places: Any = None) -> None:
    texts = ["\n".join(wrapped(name, 2)) for name in names]
    ax.set_yticks(range(len(texts)) if places is None else places, texts, **LITERAL)
    ax.set_ylabel("" if title is None else plain_text(title), **LITERAL)
    ax.yaxis.set_inverted(True)


def _check_count(count: int) -> None:
    if count > MOST_GROUPS:
        raise ValueError(
            f"result has {count:,} rows to show, and a picture holds {MOST_GROUPS}; use trace"
        )
