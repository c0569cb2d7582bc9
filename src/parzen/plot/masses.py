"""The probabilities of separate values."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from parzen.data.columns import Column
from parzen.densities.density import Density
from parzen.densities.discrete import Discrete
from parzen.densities.pmf import pmf
from parzen.densities.sketch.ruler import REACH, Ruler
from parzen.plot.frame import Side, current, note
from parzen.plot.style import LITERAL, colours, plain_text

_MOST_CATEGORIES = 30
_MOST_HEADS = 100
_FAINTEST = 1e-4  # of the tallest stem, at either end
_DISCS_ACROSS = 240.0  # points


def masses(data: Any, ax: Axes | None = None) -> Axes:
    """Draw a discrete density: stems for numbers, bars for categories, discs for two variables.

    `data` is such a density, or one or two columns for `pmf` to count.

    Far outliers and all but the 30 most probable categories are left out of view, and a note
    above the plot gives their share of the mass.
    """
    density = data if isinstance(data, Density) else pmf(data)
    if not isinstance(density, Discrete) or density.dimension > 2:
        raise ValueError(
            "this plot needs a discrete density of one or two variables; "
            "use marginal to choose them, or curve or contour for a smooth density"
        )
    ax = current(ax)
    axes, shares = density.grid()
    for index, values in enumerate(axes):
        totals = shares.sum(axis=1 - index) if len(axes) == 2 else shares
        shares = shares.take(kept := _in_view(values, totals), axis=index)
        axes = (*axes[:index], values[kept], *axes[index + 1 :])
    upright = len(axes) == 2 or not _is_labels(axes[0])
    sides: list[Axis] = [ax.xaxis, ax.yaxis] if upright else [ax.yaxis]
    places, (colour,) = [*map(_placed, sides, density._columns, axes)], colours(ax, 1)
    if len(axes) == 2:
        _discs(ax, places, shares, colour)
    elif upright:
        _stems(ax, places[0], shares, colour)
    else:
        ax.barh(places[0], shares, color=colour)
        ax.set(xlabel="probability", ylim=(len(shares) - 0.4, -0.6))
    if len(axes) == 2 and _is_labels(axes[0]):
        ax.tick_params("x", labelrotation=90)
    hidden = 1 - float(shares.sum())
    note(ax, hidden * (hidden > 1e-3), density.missing)
    return ax


def _is_labels(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "Ob"


def _in_view(values: NDArray[Any], shares: NDArray[Any]) -> NDArray[Any]:
    if _is_labels(values):
        return np.sort(np.argsort(-shares, kind="stable")[:_MOST_CATEGORIES])
    low, high = values[np.cumsum(shares / shares.sum()).searchsorted([0.05, 0.95])]
    reach = 2 * REACH * (high - low)
    near = (low - values <= reach) & (values - high <= reach) if high > low else True
    visible = np.flatnonzero(near & (shares >= _FAINTEST * shares.max()))
    return np.arange(visible[0], visible[-1] + 1)


def _stems(ax: Axes, places: NDArray[Any], shares: NDArray[Any], colour: Any) -> None:
    ax.plot(places, shares, "o", color=colour, markersize=5 * (len(shares) <= _MOST_HEADS))
    stems = ax.vlines(places, 0, shares, color=colour)
    stems.sticky_edges.y.append(0)
    ax.set_ylabel("probability")


def _discs(ax: Axes, places: list[NDArray[Any]], shares: NDArray[Any], colour: Any) -> None:
    across, up = np.nonzero(shares)
    widest = max(_DISCS_ACROSS / max(*shares.shape, 6), 5)
    areas = widest**2 * shares[across, up] / shares.max()
    ax.scatter(places[0][across], places[1][up], areas, color=colour, linewidths=0)
    ax.margins(*(0.03 + 0.4 / count for count in shares.shape))
    ax.set_title(f"area is probability, up to {shares.max():.3g}", loc="left", size="small")


def _placed(axis: Axis, column: Column, values: NDArray[Any]) -> NDArray[Any]:
    """Label the axis, and say where on it the values go."""
    if _is_labels(values):
        axis.set_ticks(range(len(values)), [*map(plain_text, values)], **LITERAL)
        axis.set_label_text("" if column.name is None else plain_text(column.name), **LITERAL)
        return np.arange(len(values))
    if values.dtype.kind == "i":
        axis.set_major_locator(
            MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        )
    coordinates = column.read(values, "data")
    return Side(axis, Ruler(column), (coordinates[0], coordinates[-1]))(coordinates)
