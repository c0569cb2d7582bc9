"""The joint density of two variables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from parzen.densities.density import Density
from parzen.densities.discrete import Discrete
from parzen.densities.sketch.groups import Choice
from parzen.densities.sketch.planes import Plane, Scatter, fitted_view, is_plain_plane, scatter_of
from parzen.densities.sketch.ruler import Ruler
from parzen.plot.frame import Side, current, inches_of, note
from parzen.plot.keys import Key, name_of
from parzen.plot.style import BESIDE, MARKERS, group_colours, legend, percent

SHARES, GROUP_SHARES = (0.25, 0.5, 0.75, 0.95), (0.5, 0.9)


def contour(
    data: Any,
    ax: Axes | None = None,
    *,
    columns: Any = None,
    by: Any = None,
    weights: Any = None,
    counts: Any = None,
    shares: Sequence[float] | None = None,
    scale: str = "auto",
    size: int | None = None,
    limits: Any = None,
    color: Any = None,
) -> Axes:
    """Draw the smallest regions that hold the given `shares` of the mass of two variables.

    `data` is a 2-D density, or a table whose two `columns` are fitted by `kde`; rows are then dots
    too: in a large group, up to 1,500 of those outside the last contour.
    The default shares are 25, 50, 75 and
    95%, or 50 and 90% for groups. For a kNN estimate they are shares of the data. The rest is as
    for `curve`, with `limits` for each axis.

    A fitted density is shown by a `kde` of 20,000 of its draws if it is a table's `density`, or if
    `columns`, `by` or scale="log" is given.
    """
    if shares is not None and not (len(shares) and all(0 < share < 1 for share in shares)):
        raise ValueError(f"shares={shares!r} must lie between 0 and 1, such as (0.5, 0.95)")
    if shares is None:
        shares = SHARES if by is None else GROUP_SHARES
    choice, scatter = Choice(columns, (by,), weights, counts), None
    if isinstance(data, Discrete):
        raise ValueError("this plot needs a smooth density, not a discrete one; use masses")
    if isinstance(data, Density) and is_plain_plane(data, choice, scale):
        plane, hidden = fitted_view(data, shares, size, limits)
        planes, missing = {0: plane}, data.missing
        rulers, windows = [*map(Ruler, data._columns)], [(a[0], a[-1]) for a in plane.axes]
    else:
        scatter = scatter_of(data, choice, scale, limits)
        if len(scatter.rulers) != 2:
            raise ValueError(
                f"contour needs 2 columns, not {len(scatter.rulers)}; "
                "give columns=['x', 'y'], or use curve for one column and pairs for more"
            )
        planes, hidden, missing = scatter.planes((0, 1), shares, size)
        rulers, windows = scatter.rulers, scatter.windows
    ax = current(ax)
    sides = [*map(Side, (ax.xaxis, ax.yaxis), rulers, windows)]
    shades = group_colours(ax, scatter.rows.labels if scatter else [()], color)
    keys = draw_planes(sides, planes, shades)
    if scatter and by is not None:
        enclosed = " and ".join(map(percent, sorted(shares)))
        keys = [
            *group_keys(scatter, planes, shades),
            remark_key(f"contours: {enclosed}"),
        ]
        legend(ax, keys, scatter.rows.titles[0], **BESIDE)
    else:
        legend(ax, keys, "mass inside", **BESIDE)
    note(ax, hidden, missing)
    return ax


def draw_planes(
    sides: Sequence[Side], planes: dict[int, Plane], shades: Sequence[Any]
) -> list[Key]:
    """Draw each group's contours and dots, and return keys for the last one's shades."""
    (across, up), keys = sides, []
    ax = across.axis.axes
    for code, (axes, heights, levels, dots) in planes.items():
        colour = shades[code]
        if levels:
            darkest = 0.85 if len(planes) == 1 else 0.35 * (len(planes) <= 4)
            tints = [to_rgba(colour, a) for a in np.linspace(0.18, 1, len(levels)) * darkest]
            grid = across(axes[0]), up(axes[1]), heights.T
            ax.contourf(*grid, [*levels, 2 * heights.max()], colors=tints)
            ax.contour(*grid, [*levels], colors=[colour], linewidths=0.8)
            keys = [
                (Patch(facecolor=tint, edgecolor=colour), percent(share))
                for share, tint in zip(levels.values(), tints, strict=True)
            ]
        if len(dots):
            draw_dots(across, up, dots, code, colour)
    across.show()
    up.show()
    return keys[::-1]


def draw_dots(across: Side, up: Side, dots: Any, code: int, colour: Any) -> None:
    across.axis.axes.plot(
        across(dots[:, 0]),
        up(dots[:, 1]),
        MARKERS[code % len(MARKERS)],
        color=colour,
        markersize=float(
            np.clip(28 / len(dots) ** 0.4, 1.6, 1.5 + min(*inches_of(across.axis.axes), 3))
        ),
        markeredgewidth=0,
        alpha=0.75,
    )


def remark_key(text: str) -> Key:
    return Line2D([], [], linewidth=0), text


def group_key(code: int, colour: Any, text: str) -> Key:
    return Line2D([], [], color=colour, marker=MARKERS[code % len(MARKERS)], linestyle=""), text


def group_keys(scatter: Scatter, codes: Any, shades: Sequence[Any]) -> list[Key]:
    return [group_key(code, shades[code], name_of(scatter.rows.labels[code], 30)) for code in codes]
