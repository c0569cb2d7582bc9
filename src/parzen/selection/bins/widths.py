"""The rules that give one width for all the bins of a column."""

import math
from collections.abc import Callable

import numpy as np

from parzen.compiled.jit import Floats
from parzen.selection.bins.edges import occupied
from parzen.selection.bins.steps import Steps
from parzen.selection.line import Line
from parzen.selection.pair_distances import own_roughness
from parzen.selection.plug_in import balanced_pilot, local_sheather_jones
from parzen.selection.spread import Sorted

_MOST_TRIALS, _FEWEST_TRIALS, _WORK = 500, 40, 2e7

Criterion = Callable[[Floats, float, float, float], float]
"""To be maximised, from the counts that are not 0, their sum, the number of bins and the width."""


def normal_reference(size: float, dimension: int = 1) -> float:
    """Scott's width for a standard normal."""
    return float(2 * (3 * math.pi ** (dimension / 2) / size) ** (1 / (dimension + 2)))


def wand(line: Line) -> float:
    """Two stages from a normal reference, as R's `dpih`."""
    return _optimum(
        line, line.roughness(2, balanced_pilot(line, 2, own_roughness(3, math.sqrt(2))))
    )


def local_wand(line: Line) -> float:
    """The same, with the curvature that the automatic bandwidth found, so that modes count."""
    return _optimum(
        line, 1 / (2 * math.sqrt(math.pi) * line.size * local_sheather_jones(line) ** 5)
    )


def _optimum(line: Line, curvature: float) -> float:
    return float(
        (6 / (line.size * line.roughness(1, balanced_pilot(line, 1, curvature)))) ** (1 / 3)
    )


def knuth(counts: Floats, size: float, bins: float, width: float) -> float:
    """The log-posterior of the number of bins, under Jeffreys' prior on their shares."""
    from scipy.special import betaln, gammaln

    shares = (gammaln(counts + 0.5) - gammaln(0.5)).sum() + betaln(bins / 2, size)
    return float(shares - size * math.log(width))


def cross_validation(counts: Floats, size: float, bins: float, width: float) -> float:
    """Less Rudemo's estimate of the integrated squared error, but for constants."""
    return float((size + 1) * np.square(counts / size).sum() - 2) / width


def best_width(
    criterion: Criterion,
    column: Sorted,
    ends: tuple[float, float],
    steps: Steps | None,
    least: float,
) -> float:
    """The best of the widths from `least` up that fill the range, or are whole steps."""
    values, masses, size = column
    low, span = ends[0], ends[1] - ends[0]
    if steps:
        low, span = float(steps.first_edge), float(steps.size * steps.values)
    most = max(1.0, span // least)
    trials = int(np.clip(_WORK / min(most, len(values)), _FEWEST_TRIALS, _MOST_TRIALS))
    tried = np.arange(1, most + 1) if most <= trials else np.geomspace(1, most, trials).round()
    widths = span / tried
    if steps:
        widths = np.ceil(widths / float(steps.size) - 1e-6) * float(steps.size)
    totals = np.r_[0.0, masses.cumsum()] * (size / masses.sum())

    def score(width: float) -> float:
        bins = math.ceil(span / width * (1 - 1e-12))
        if 8 * bins < len(values) or bins < 1000:
            inner = values.searchsorted(low + width * np.arange(1, bins))
            counts = np.diff(np.r_[0.0, totals[inner], size])
        else:  # the greatest value belongs to the last bin
            counts = occupied(column, low, width * (1 + 1e-15))[1]
        return criterion(counts[counts > 0], size, bins, width / span)

    return float(max(np.unique(widths)[::-1], key=score))
