"""The joint density of two variables."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from parzen.plot.frame import drawable, label, note_hidden, prepare
from parzen.plot.view import hidden_share, levels_of, view

if TYPE_CHECKING:
    from parzen import Density


def contour(
    density: "Density",
    ax: Axes | None = None,
    *,
    shares: Sequence[float] = (0.25, 0.5, 0.75, 0.95),
    size: int | None = None,
    limits: Any = None,
) -> Axes:
    """Draw the smallest regions that hold the given `shares` of a 2-D density's mass.

    For a kNN estimate they are shares of the data.

    `size` and `limits` are those of `Density.grid`. With no `limits`, a far outlier or a long
    tail is left out of view. A note above the plot gives the share of the mass out of view.
    """
    if not len(shares) or not all(0 < share < 1 for share in shares):
        raise ValueError(f"shares={shares!r} must lie between 0 and 1, such as (0.5, 0.95)")
    ax = prepare(density, ax, 2)
    cropped = view(density) if limits is None else None
    grid = density.grid(size=size, limits=cropped or limits)
    # Where a flat top gives two shares one level, the larger is the true one.
    levels = dict(zip(levels_of(density, sorted(shares)), sorted(shares), strict=True))
    levels = {level: share for level, share in levels.items() if level < grid.values.max()}
    if not levels:
        raise ValueError(
            "no contour meets the grid; set limits around most of the data, or a larger size"
        )
    hidden = hidden_share(density, grid.axes) if cropped or limits is not None else 0.0
    if cropped or hidden > 0.001:
        note_hidden(ax, hidden)

    x, y = map(drawable, grid.axes)
    heights = sorted(levels)
    # An empty line takes the next colour of the user's style.
    (line,) = ax.plot(x[:0], y[:0])
    colour = line.get_color()
    line.remove()
    shades = [to_rgba(colour, alpha) for alpha in np.linspace(0.15, 0.85, len(heights))]
    ax.contourf(x, y, grid.values.T, [*heights, 2 * grid.values.max()], colors=shades)
    ax.contour(x, y, grid.values.T, heights, colors=[colour], linewidths=0.8)
    keys = [
        Patch(facecolor=shade, edgecolor=colour, label=f"{100 * levels[height]:g}%")
        for height, shade in zip(heights, shades, strict=True)
    ]
    ax.legend(handles=keys[::-1], title="mass inside", loc="upper left", bbox_to_anchor=(1, 1))
    label([ax.xaxis, ax.yaxis], density.names, grid.axes)
    return ax
