"""Keep one tall peak from turning the rest of the estimate into needles.

The squared error is all in the tallest peak. At a singularity, as in probabilities near 0 or
amounts over many powers of ten, its best bandwidth leaves most rows without a neighbour.
"""

import math

import numpy as np

from parzen.selection.line import Line
from parzen.selection.search import NoAnswer

_SMOOTH_SHARE = 2 / 3
_PROBES = (np.arange(200) + 0.5) / 200
_SPLITS = np.linspace(0, 1, 5)
_LEAST_SIZE = 10  # with fewer, one outlier is too great a share
_WIDEST = 1e40  # robust deviations
MOST_WIDENING = 4.0


def least_smooth(line: Line) -> float:
    """The bandwidth at which two thirds of the mass has √n / 2 observations under its kernel."""
    if line.size < _LEAST_SIZE:
        return 0.0
    values, masses, _ = line.distinct.column
    levels, whole = line.cumulative - masses / 2, line.cumulative[-1]
    share = 0.5 / math.sqrt(line.size)
    # The neighbours may lie to either side, so the edge of a mode does not reach across a gap.
    starts = (_PROBES[:, None] - share * _SPLITS).clip(0, 1 - share)
    probes = np.broadcast_to(_PROBES[:, None], starts.shape)
    centred = values - line.centre
    low, middle, high = np.interp(
        np.array([starts, probes, starts + share]) * whole, levels, centred
    )
    radii = np.sort(np.maximum(middle - low, high - middle).min(axis=1))
    # A Gaussian averages as many observations as a flat window √π deviations to each side.
    least = float(radii[int(_SMOOTH_SHARE * len(radii))]) / line.unit / math.sqrt(math.pi)
    if not least < _WIDEST:
        raise NoAnswer("cannot span so many powers of ten")
    return least


def without_needles(bandwidth: float, least: float) -> float:
    """Below `least` the peak is lost anyway, so the further below, the more the rest is served."""
    if bandwidth >= least:
        return bandwidth
    return least * min(least / bandwidth, MOST_WIDENING)
