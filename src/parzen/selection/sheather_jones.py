"""Sheather and Jones's solve-the-equation plug-in bandwidth, with the constants of R's `bw.SJ`."""

import math
from collections.abc import Callable

import numpy as np

from parzen.selection.pair_distances import PairDistances
from parzen.selection.ties import Distinct

LEAST_STEPS = 0.5  # a Gaussian this wide leaves a ripple of 1.4% on rounded data
_LEAST_PILOT_STEPS = 1.1


def sheather_jones(distinct: Distinct, spread: float) -> float:
    """The Gaussian bandwidth. `spread` is the deviation of the normal that sets the pilots."""
    size, step = distinct.column.size, distinct.step / spread
    pairs = PairDistances(distinct.column, spread)

    def roughness(order: int, pilot: float) -> float:
        return (
            pairs.roughness(order, max(pilot, _LEAST_PILOT_STEPS * step)) * size / max(size - 1, 1)
        )

    ratio = roughness(2, 1.24 * size ** (-1 / 7)) / roughness(3, 1.23 * size ** (-1 / 9))
    pilot_factor = 1.357 * ratio ** (1 / 7)

    def optimum(bandwidth: float) -> float:
        curvature = roughness(2, pilot_factor * bandwidth ** (5 / 7))
        return float((2 * math.sqrt(math.pi) * size * curvature) ** -0.2)

    return spread * max(fixed_point(optimum, 1.144 * size**-0.2), LEAST_STEPS * step)


def local_sheather_jones(distinct: Distinct, spread: float) -> float:
    """The same, with pilots scaled to the modes and not to the gaps between them."""
    spread = _local_spread(distinct, spread)
    while True:
        bandwidth = sheather_jones(distinct, spread)
        implied = bandwidth * distinct.column.size**0.2 / 1.06  # the normal that would get this one
        if implied > spread / 5:
            return bandwidth
        spread = implied


def _local_spread(distinct: Distinct, spread: float) -> float:
    """The deviation of a normal as dense as the data typically are, if clearly below `spread`.

    Unlike the quartiles, that takes no notice of the gaps between modes.
    """
    values, masses, size = distinct.column
    parts = int(min(max(size / 6, 3), 2000))
    cumulative = np.cumsum(masses)
    levels = np.linspace(0, cumulative[-1], parts + 1)
    centred = values - values[cumulative.searchsorted(cumulative[-1] / 2)]
    typical = np.median(np.diff(np.interp(levels, cumulative - masses / 2, centred)))
    # Half of a normal's mass lies where its density is above 0.3178.
    return min(spread, 1.3 * 0.3178 * parts * float(typical) or spread)


def fixed_point(function: Callable[[float], float], start: float) -> float:
    """The nearest x to `start`, in the direction that `function` points, with function(x) = x."""

    def excess(log_x: float) -> float:
        return math.log(function(math.exp(log_x))) - log_x

    a = b = math.log(start)
    at_a = at_b = excess(a)
    for _ in range(200):
        if at_a * at_b <= 0:
            break
        a, at_a = b, at_b
        b += math.copysign(max(0.2, abs(at_b)), at_b)
        at_b = excess(b)
    for _ in range(60):  # the Illinois method
        if abs(at_b) < 1e-12 or at_a == at_b:
            break
        c = b - at_b * (b - a) / (at_b - at_a)
        at_c = excess(c)
        a, at_a = (b, at_b) if at_c * at_b < 0 else (a, at_a / 2)
        b, at_b = c, at_c
    return math.exp(b)
