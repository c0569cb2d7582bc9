"""Plug-in rules for one variable: estimate the density's curvature, and smooth to suit it."""

import math

import numpy as np

from parzen.selection.line import Line
from parzen.selection.needles import MOST_WIDENING, least_smooth, without_needles
from parzen.selection.pair_distances import own_roughness
from parzen.selection.search import NoAnswer, fixed_point

_STAGES = 7
_MOST_RESCALINGS = 100


def _optimum(line: Line, pilot: float) -> float:
    """The bandwidth of least asymptotic error, with the curvature as seen at `pilot`."""
    return float((2 * math.sqrt(math.pi) * line.size * line.roughness(2, pilot)) ** -0.2)


def balanced_pilot(line: Line, order: int, next_roughness: float, factor: float = 1.0) -> float:
    """The scale at which the two biases in the roughness of `order` cancel."""
    ratio = 2 * factor * own_roughness(order) / (line.size * next_roughness)
    return float(ratio ** (1 / (2 * order + 3)))


def direct_plug_in(line: Line) -> float:
    """Two stages from a normal reference, as R's `dpik`."""
    pilot = balanced_pilot(line, 3, own_roughness(4, math.sqrt(2)))
    return _optimum(line, balanced_pilot(line, 2, line.roughness(3, pilot)))


def sheather_jones(line: Line, spread: float = 1.0) -> float:
    """Solve the equation, with the constants of R's `bw.SJ`.

    `spread` is the deviation of the normal that sets the pilots.
    """
    size = line.size
    second = line.roughness(2, 1.24 * spread * size ** (-1 / 7))
    third = line.roughness(3, 1.23 * spread * size ** (-1 / 9))
    factor, pairs = 1.357 * (second / third) ** (1 / 7), (max(size - 1, 1) / size) ** 0.2
    found = fixed_point(
        lambda h: pairs * _optimum(line, factor * h ** (5 / 7)), 1.144 * spread * size**-0.2
    )
    return max(found, line.least)


def local_sheather_jones(line: Line) -> float:
    """The same, with pilots scaled to the modes and not to the gaps, and leaving few needles."""
    spread, least = _local_spread(line), least_smooth(line)
    for _ in range(_MOST_RESCALINGS):
        try:
            bandwidth = sheather_jones(line, spread)
        except NoAnswer:  # it ran off into a spike
            if least > 0:
                return MOST_WIDENING * least
            raise
        implied = bandwidth * line.size**0.2 / 1.06  # the normal that would get this one
        if implied > spread / 5 or bandwidth < least / MOST_WIDENING:
            return without_needles(bandwidth, least)
        spread = implied
    raise NoAnswer("has no solution")


def improved_sheather_jones(line: Line) -> float:
    """Botev's rule: each pilot comes from the next derivative's, and the last from the answer."""

    def implied(bandwidth: float) -> float:
        pilot = math.sqrt(2) * bandwidth
        for order in range(_STAGES - 1, 1, -1):
            factor = (1 + 0.5 ** (order + 0.5)) * 2 ** (order + 1.5) / 3
            pilot = balanced_pilot(line, order, line.roughness(order + 1, pilot), factor)
        return _optimum(line, pilot)

    # Of several solutions the least is wanted, so come from below.
    return fixed_point(implied, local_sheather_jones(line) / 2, math.log(16))


def _local_spread(line: Line) -> float:
    """The deviation of a normal as dense as the data typically are, if clearly below 1.

    Unlike the quartiles, that takes no notice of the gaps between modes.
    """
    values, masses, size = line.distinct.column
    parts = int(min(max(size / 6, 3), 2000))
    cumulative, centred = line.cumulative, values - line.centre
    levels = np.linspace(0, cumulative[-1], parts + 1)
    typical = np.median(np.diff(np.interp(levels, cumulative - masses / 2, centred)))
    # Half of a normal's mass lies where its density is above 0.3178.
    return min(1.0, 1.3 * 0.3178 * parts * float(typical) / line.unit or 1.0)
