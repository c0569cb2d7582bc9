"""The bounding box of a point array, found in the same pass that copies and checks it."""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Matrix, OutMatrix, loop
from parzen.compiled.lanes import fma, load, maximum, minimum, splat, store, total
from parzen.compiled.threads import run

_LANES = 32
_VALUES_PER_JOB = 1 << 18
_NO_COPY = np.empty((0, 0))


class Box(NamedTuple):
    """The least and the greatest coordinate on each axis."""

    low: list[float]
    high: list[float]


def extent(points: Floats, copy: Floats = _NO_COPY) -> Box | None:
    """The box around C-ordered `points`, or None if any is not finite. Fills `copy` if given."""
    count, dimension = points.shape
    rows = max(_VALUES_PER_JOB // dimension, _LANES)
    if count <= rows:
        bounds = np.empty((2, _LANES * dimension))
        return Box(*bounds[:, :dimension].tolist()) if _scan(points, copy, bounds) else None

    def scan(start: int) -> Box | None:
        return extent(points[start : start + rows], copy[start : start + rows])

    boxes = run(scan, range(0, count, rows), points.size * 4e-10)
    if None in boxes:
        return None
    corners = np.array(boxes)
    return Box(corners[:, 0].min(axis=0).tolist(), corners[:, 1].max(axis=0).tolist())


@loop
def _scan(points: Matrix, copy: OutMatrix, bounds: OutMatrix) -> bool:
    count, dimension = points.shape
    period = _LANES * dimension  # after which each lane meets the same axis again
    for at in range(0, period, _LANES):
        store(bounds, at, splat(math.inf, _LANES))
        store(bounds, period + at, splat(-math.inf, _LANES))
    poison = splat(0.0, _LANES)
    for block in range(count // _LANES):
        for at in range(0, period, _LANES):
            values = load(points, block * period + at, _LANES)
            if len(copy):
                store(copy, block * period + at, values)
            poison = fma(values, 0.0, poison)
            store(bounds, at, minimum(values, load(bounds, at, _LANES)))
            store(bounds, period + at, maximum(values, load(bounds, period + at, _LANES)))
    check = total(poison)
    for axis in range(dimension):
        low, high = math.inf, -math.inf
        for at in range(axis, period, dimension):
            low = bounds[0, at] if bounds[0, at] < low else low
            high = bounds[1, at] if bounds[1, at] > high else high
        for row in range(count - count % _LANES, count):
            value = points[row, axis]
            if len(copy):
                copy[row, axis] = value
            check += value * 0.0
            low = value if value < low else low
            high = value if value > high else high
        bounds[0, axis], bounds[1, axis] = low, high
    return bool(check == 0.0)
