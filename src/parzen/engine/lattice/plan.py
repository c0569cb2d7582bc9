"""Where a lattice goes, and what it would cost."""

import math
from functools import cache
from typing import NamedTuple

from parzen.data.extent import Box
from parzen.engine.lattice.design import Design, designs, lanes_for
from parzen.engine.mixture import Accuracy, Mixture

MOST_CELLS = 1 << 26


class Plan(NamedTuple):
    seconds: float
    design: Design
    lean: bool
    """Whether the points cost more than the cells, so that a smaller lattice would save little."""
    region: Box
    served: Box
    """The part of the region that the mixture reaches, in which queries are answered."""
    shape: list[int]
    margins: list[float]
    """How many bandwidths the lattice reaches below the served region."""


@cache
def point_seconds(dimension: int, order: int) -> float:
    """The time to spread or read one point."""
    return (1e-9, 5e-9, 8e-9)[dimension - 1] + 6e-11 * lanes_for(order) * math.pow(
        order, dimension - 1
    )


def plan_lattice(mixture: Mixture, region: Box, queries: int, accuracy: Accuracy) -> Plan | None:
    """The cheapest lattice for `queries` points in `region`, or None if none is small enough."""
    count, dimension = mixture.points.shape
    choices = designs(dimension, math.frexp(mixture.mass)[1], accuracy)
    reach = choices[0].reach
    served, margins, spans = Box([], []), [], []
    for axis, width in enumerate(mixture.widths):
        first, last = mixture.box.low[axis], mixture.box.high[axis]
        low = max(region.low[axis], first - reach * width)
        high = min(region.high[axis], last + reach * width)
        if low > high:
            return None
        below = min((low - first) / width, reach) if low > first else 0.0
        above = min((last - high) / width, reach) if high < last else 0.0
        served.low.append(low)
        served.high.append(high)
        margins.append(below)
        spans.append(below + (high - low) / width + above)
    if not max(spans) < accuracy.rtol * 4e13:  # positions are rounded in proportion to the length
        return None
    best = None
    for design in choices:
        spare = lanes_for(design.order) + 3
        shape = [int(span * design.resolution) + spare for span in spans]
        shape[-1] = (shape[-1] + 7) // 8 * 8 | 8  # whole cache lines, in varied cache sets
        cells = math.prod(shape)
        seconds = 2e-5 * dimension**2 + (count + queries) * point_seconds(dimension, design.order)
        filtering = cells * dimension * (8e-10 + 6e-11 * reach * design.resolution)
        if cells <= MOST_CELLS and (best is None or seconds + filtering < best.seconds):
            best = Plan(
                seconds + filtering, design, filtering < seconds, region, served, shape, margins
            )
    return best
