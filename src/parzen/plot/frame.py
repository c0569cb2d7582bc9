"""What surrounds a drawing: its axes, labels and the note on what is out of view."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from numpy.typing import NDArray

from parzen.densities.discrete import Discrete

if TYPE_CHECKING:
    from parzen import Density

_LONGEST_LABEL = 60


def prepare(density: "Density", ax: Axes | None, dimension: int) -> Axes:
    """Check that the plot suits the density, and default to the current axes."""
    if density.dimension != dimension:
        raise ValueError(
            f"this plot needs a {dimension}-D density, not {density.dimension}-D; "
            "use curve for one column and contour for two"
        )
    if isinstance(density, Discrete):
        raise ValueError("this plot needs a smooth density, not a discrete one; use masses")
    return current(ax)


def current(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.gca()


def drawable(points: NDArray[Any]) -> NDArray[Any]:
    """Matplotlib has no axis for durations, and would round long integers."""
    if points.dtype.kind == "m":
        return np.asarray(points / np.timedelta64(1, "s"))
    return points - _origin(points) if points.dtype.kind == "i" else points


def _origin(integers: NDArray[Any]) -> int:
    """A round number near them, or 0 if they are short enough as they are."""
    first, last = int(integers[0]), int(integers[-1])
    is_long = max(-first, last) > 2**52
    return round((first + last) // 2, -len(str(last - first))) if is_long else 0


def _unit(points: NDArray[Any]) -> str:
    if points.dtype.kind == "i" and _origin(points):
        return f" − {_origin(points):,}"
    return " (s)" * (points.dtype.kind == "m")


def plain_text(name: object) -> str:
    text = "".join(sign if sign.isprintable() else " " for sign in str(name))
    return text[:_LONGEST_LABEL] + "…" * (len(text) > _LONGEST_LABEL)


def label(
    sides: Sequence[Axis], names: Sequence[object] | None, points: Sequence[NDArray[Any]]
) -> None:
    """Name the axes after the columns, as plain text, and keep date ticks short."""
    for index, (axis, values) in enumerate(zip(sides, points, strict=False)):
        if names is not None or _unit(values):
            text = plain_text(names[index] if names else "value")
            axis.set_label_text(text + _unit(values), parse_math=False, usetex=False)
        if values.dtype.kind == "M":
            ticks = axis.get_major_locator()
            axis.set_major_formatter(dates.ConciseDateFormatter(ticks))  # type: ignore[no-untyped-call]


def note_hidden(ax: Axes, share: float) -> None:
    """Say that the picture leaves out part of the mass."""
    amount = f"{100 * share:.2g}%" if share >= 1e-3 else "under 0.1%"
    ax.set_title(f"{amount} of the mass is out of view", loc="right", size="small", usetex=False)
