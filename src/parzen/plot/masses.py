"""The probabilities of separate values."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from parzen.densities.discrete import Discrete
from parzen.plot.frame import current, drawable, label, note_hidden, plain_text
from parzen.plot.view import REACH

_MOST_CATEGORIES = 30
_MOST_HEADS = 100
_FAINTEST = 1e-4  # of the tallest stem, at either end
_DISCS_ACROSS = 240.0  # points


def masses(density: Discrete, ax: Axes | None = None) -> Axes:
    """Draw a discrete density: stems for numbers, bars for categories, discs for two variables.

    Far outliers and all but the 30 most probable categories are left out of view, and a note
    above the plot gives their share of the mass.
    """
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
    if len(axes) == 2:
        _discs(ax, axes, shares)
    elif _is_labels(axes[0]):
        ax.barh(_places(axes[0]), shares)
        ax.set(xlabel="probability", ylim=(len(shares) - 0.4, -0.6))
    else:
        _stems(ax, _places(axes[0]), shares)
    sides: list[Axis] = (
        [ax.yaxis] if len(axes) == 1 and _is_labels(axes[0]) else [ax.xaxis, ax.yaxis]
    )
    for side, values in zip(sides, axes, strict=False):
        _mark(side, values)
    label(sides, density.names, axes)
    if len(axes) == 2 and _is_labels(axes[0]):
        ax.tick_params("x", labelrotation=90)
    if (hidden := 1 - float(shares.sum())) > 1e-3:
        note_hidden(ax, hidden)
    return ax


def _is_labels(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "Ob"


def _places(values: NDArray[Any]) -> NDArray[Any]:
    return np.arange(len(values)) if _is_labels(values) else drawable(values)


def _in_view(values: NDArray[Any], shares: NDArray[Any]) -> NDArray[Any]:
    if _is_labels(values):
        return np.sort(np.argsort(-shares, kind="stable")[:_MOST_CATEGORIES])
    low, high = values[np.cumsum(shares / shares.sum()).searchsorted([0.05, 0.95])]
    reach = 2 * REACH * (high - low)
    near = (low - values <= reach) & (values - high <= reach) if high > low else True
    visible = np.flatnonzero(near & (shares >= _FAINTEST * shares.max()))
    return np.arange(visible[0], visible[-1] + 1)


def _stems(ax: Axes, places: NDArray[Any], shares: NDArray[Any]) -> None:
    (heads,) = ax.plot(places, shares, "o", markersize=5 * (len(shares) <= _MOST_HEADS))
    stems = ax.vlines(places, 0, shares, color=heads.get_color())
    stems.sticky_edges.y.append(0)
    ax.set_ylabel("probability")


def _discs(ax: Axes, axes: tuple[NDArray[Any], ...], shares: NDArray[Any]) -> None:
    across, up = np.nonzero(shares)
    widest = max(_DISCS_ACROSS / max(*shares.shape, 6), 5)
    areas = widest**2 * shares[across, up] / shares.max()
    ax.scatter(_places(axes[0])[across], _places(axes[1])[up], areas, linewidths=0)
    ax.margins(*(0.03 + 0.4 / count for count in shares.shape))
    ax.set_title(f"area is probability, up to {shares.max():.3g}", loc="left", size="small")


def _mark(side: Axis, values: NDArray[Any]) -> None:
    if _is_labels(values):
        texts = [*map(plain_text, values)]
        side.set_ticks(_places(values), texts, parse_math=False, usetex=False)
    elif values.dtype.kind == "i":
        side.set_major_locator(
            MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        )
