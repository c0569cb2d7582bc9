"""The density of one variable."""

from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from parzen.plot.frame import drawable, label, note_hidden, prepare
from parzen.plot.view import hidden_share, top_below_a_pole, view

if TYPE_CHECKING:
    from parzen import Density


def curve(
    density: "Density", ax: Axes | None = None, *, size: int | None = None, limits: Any = None
) -> Axes:
    """Draw a 1-D density as a shaded curve.

    `size` and `limits` are those of `Density.grid`. With no `limits`, a far outlier or a long
    tail is left out of view, and a note above the plot gives its share of the mass. A density
    that is infinite at an end runs off the top.
    """
    ax = prepare(density, ax, 1)
    cropped = view(density) if limits is None else None
    grid = density.grid(size=size, limits=cropped or limits)
    if cropped:
        note_hidden(ax, hidden_share(density, grid.axes))
    points = drawable(grid.axes[0])
    (line,) = ax.plot(points, grid.values)
    shade = ax.fill_between(points, grid.values, color=line.get_color(), alpha=0.2, lw=0)
    shade.sticky_edges.y.append(0)
    ax.margins(x=0)
    if top := top_below_a_pole(density, points, grid.values):
        ax.set_ylim(0, top)
    label([ax.xaxis], density.names, grid.axes)
    ax.set_ylabel("density per second" if grid.axes[0].dtype.kind in "Mm" else "density")
    return ax
