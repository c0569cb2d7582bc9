"""Where the mass of a density's grid lies, to decide what a picture shows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TAIL = 0.05
_REACH = 2.0  # widths of the central mass to keep in view on each side
_VISIBLE = 1e-3  # of the peak: less than a line's width


def cell_masses(axes: Sequence[NDArray[Any]], values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mass that the trapezoid rule gives each point of a grid."""
    for index, axis in enumerate(axes):
        steps = np.diff(axis)
        if axis.dtype.kind == "M":
            steps = steps / np.timedelta64(1, "s")
        widths = (np.append(steps, 0) + np.append(0, steps)) / 2
        values = values * widths.reshape(-1, *[1] * (len(axes) - 1 - index))
    return values


def enclosing_levels(
    axes: Sequence[NDArray[Any]], values: NDArray[np.float64], shares: Sequence[float]
) -> dict[float, float]:
    """Map each level to the share of the mass above it, for the shares that the grid holds."""
    order = np.argsort(values, axis=None)[::-1]
    above = np.cumsum(cell_masses(axes, values).ravel()[order])
    # Where a flat top gives two shares one level, the larger is the true one.
    return {
        float(values.flat[order[np.searchsorted(above, share)]]): share
        for share in sorted(shares)
        if share <= above[-1]
    }


def bulk(axis: NDArray[Any], values: NDArray[np.float64]) -> tuple[tuple[Any, Any], float]:
    """The range in which a far tail does not squeeze a curve flat, and the mass outside it."""
    masses = cell_masses([axis], values)
    below = np.cumsum(masses)
    low, high = np.searchsorted(below, [_TAIL * below[-1], (1 - _TAIL) * below[-1]])
    reach = _REACH * (axis[high] - axis[low])
    near = (axis >= axis[low] - reach) & (axis <= axis[high] + reach)
    if near.all() or low == high:
        return (axis[0], axis[-1]), 0.0
    first, last = axis[near & (values >= _VISIBLE * values[near].max())][[0, -1]]
    margin = (last - first) / 50
    first, last = first - margin, last + margin
    return (first, last), float(masses[(axis < first) | (axis > last)].sum())
