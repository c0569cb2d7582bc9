"""Where a grid's points go, and whether it fits in memory."""

import math
import operator
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.extent import Box
from parzen.data.ranges import ranges_of
from parzen.data.tables import Array

MOST_BYTES = 1 << 32
_DEFAULT_CELLS = 1 << 18
_MANY_POINTS = 1 << 16


class Grid(NamedTuple):
    """A density's values at every combination of the points on each axis."""

    axes: tuple[Array, ...]
    values: Floats
    """`values[i, j]` belongs to `axes[0][i]` and `axes[1][j]`."""


def sizes_of(size: Any, dimension: int) -> list[int]:
    """The number of points on each axis."""
    if size is None:
        size = min(256, max(3, int(_DEFAULT_CELLS ** (1 / dimension) + 1e-9)))
    try:
        sizes = (
            [*map(operator.index, size)]
            if hasattr(size, "__len__")
            else [operator.index(size)] * dimension
        )
    except TypeError:
        sizes = []
    if len(sizes) != dimension or min(sizes) < 2:
        raise ValueError(
            f"size={size!r} is not a number of points; give a whole number from 2, "
            f"or one for each of the {dimension} axes"
        )
    check_fits(math.prod(sizes), dimension, size)
    return sizes


def check_fits(cells: int, dimension: int, size: Any) -> None:
    most = MOST_BYTES // (8 * (dimension + 3))
    if cells > most:
        raise ValueError(
            f"size={size!r} makes a {dimension}-dimensional grid of about "
            f"10^{math.log10(cells):.1f} points, "
            f"and the limit is {most:,}; give a smaller size, or use fewer columns"
        )


def limits_of(limits: Any, columns: tuple[Column, ...], default: Box) -> Box:
    """The ends of each axis, in coordinates. An end given as None stays at its default."""
    if limits is None and max(map(operator.sub, default.high, default.low)) < math.inf:
        return default
    box = Box([], [])
    for (first, last), low, high in zip(
        ranges_of(limits, columns, "limits"), *default, strict=True
    ):
        box.low.append(low if first is None else first)
        box.high.append(high if last is None else last)
        if not 0 < box.high[-1] - box.low[-1] < math.inf:
            raise ValueError(
                f"limits={limits!r} make the range ({box.low[-1]}, {box.high[-1]}); give finite "
                "limits with low < high"
            )
    return box


def even_axis(low: float, high: float, size: int) -> Floats:
    """`np.linspace`, in a fifth of the time that it takes for a small grid."""
    axis = np.arange(float(size))
    axis *= (high - low) / (size - 1)
    axis += low
    axis[-1] = high
    return axis


def axis_near(
    values: Floats, low: float, high: float, step: float, coarsest: float, reach: float
) -> Floats:
    """Points from `low` to `high` that are `step` apart, but only within `reach` of `values`.

    If that makes very many, the step doubles, up to `coarsest`.
    """
    if high - low <= 4096 * step:
        starts, stops = np.array([low]), np.array([high])
        step /= math.ceil(512 * step / (high - low))
    else:
        ordered = np.sort(values[(values > low - reach) & (values < high + reach)])
        # Floats cannot trace a kernel on a value such as 1e20, and one point is worse than none.
        ordered = ordered[np.abs(np.spacing(ordered)) < coarsest]
        breaks = np.flatnonzero(np.diff(ordered) > 2 * reach)
        starts = np.maximum(np.r_[ordered[:1], ordered[breaks + 1]] - reach, low)
        stops = np.minimum(np.r_[ordered[breaks], ordered[-1:]] + reach, high)
        while 2 * step <= coarsest and (stops - starts).sum() > _MANY_POINTS * step:
            step *= 2
    counts = np.ceil((stops - starts) / step - 1e-6).astype(np.int64) + 1
    check_fits(int(counts.sum()), 1, None)
    ends = np.cumsum(counts)
    axis = np.repeat(starts, counts) + step * (
        np.arange(counts.sum()) - np.repeat(ends - counts, counts)
    )
    axis[ends - 1] = stops
    return np.unique(np.r_[low, axis, high])


def points_of(axes: list[Floats]) -> Floats:
    """Every combination of the axes' points, as rows, with the last axis varying fastest."""
    if len(axes) == 1:
        return axes[0][:, None]
    points = np.empty((*map(len, axes), len(axes)))
    for index, axis in enumerate(axes):
        points[..., index] = axis.reshape(-1, *[1] * (len(axes) - 1 - index))
    return points.reshape(-1, len(axes))
