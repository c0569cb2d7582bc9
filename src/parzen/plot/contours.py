"""The joint density of two variables."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from parzen.plot.frame import label, note_hidden, prepare
from parzen.plot.mass import cell_masses, enclosing_levels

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

    `size` and `limits` are those of `Density.grid`. The shares are of the whole mass; one that
    does not fit within `limits` is not drawn.
    """
    if not len(shares) or not all(0 < share < 1 for share in shares):
        raise ValueError(f"shares={shares!r} must lie between 0 and 1, such as (0.5, 0.95)")
    ax = prepare(density, ax, 2)
    grid = density.grid(size=size, limits=limits)
    mass = cell_masses(grid.axes, grid.values).sum()
    levels = enclosing_levels(grid.axes, grid.values, shares)
    if not levels or mass > 1.1:
        raise ValueError(
            f"the grid shows a mass of {mass:.3g}, so no contour can be drawn; "
            "set limits around most of the data, or a larger size"
        )
    if limits is not None and mass < 0.999:
        note_hidden(ax, 1 - mass)

    heights = sorted(levels)
    # An empty line takes the next colour of the user's style.
    (line,) = ax.plot(grid.axes[0][:0], grid.axes[1][:0])
    colour = line.get_color()
    line.remove()
    shades = [to_rgba(colour, alpha) for alpha in np.linspace(0.15, 0.85, len(heights))]
    # Just under each level, so that a flat top at that level lies inside its contour.
    edges = np.multiply(heights, 1 - 1e-9)
    ax.contourf(*grid.axes, grid.values.T, [*edges, 2 * grid.values.max()], colors=shades)
    ax.contour(*grid.axes, grid.values.T, edges, colors=[colour], linewidths=0.8)
    keys = [
        Patch(facecolor=shade, edgecolor=colour, label=f"{100 * levels[height]:g}%")
        for height, shade in zip(heights, shades, strict=True)
    ]
    ax.legend(handles=keys[::-1], title="mass inside", loc="upper left", bbox_to_anchor=(1, 1))
    label(ax, density.names, grid.axes)
    return ax
