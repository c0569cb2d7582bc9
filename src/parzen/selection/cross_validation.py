"""Cross-validation for one variable. Each criterion is scanned around the plug-in bandwidth."""

import math
from collections.abc import Callable

import numpy as np

from parzen.data.sample import sample_of
from parzen.engine.kernel_sum import KernelSum
from parzen.engine.mixture import Accuracy, mixture_of
from parzen.kernels import GAUSSIAN
from parzen.selection.line import Line
from parzen.selection.outliers import log_background, standardised
from parzen.selection.pair_distances import own_roughness
from parzen.selection.plug_in import local_sheather_jones
from parzen.selection.search import NoAnswer, local_minima

_RANGE = 8.0
_ACCURACY = Accuracy(1e-7)


class Oversmoothed(NoAnswer):
    """Biased cross-validation still falls at the most that any density could need."""


def oversmoothed(line: Line) -> float:
    """Terrell's bound: no density of this variance has a greater optimal bandwidth."""
    return float(1.144 * line.deviation * line.size**-0.2)


def least_squares(line: Line) -> float:
    """The minimum of an unbiased estimate of the integrated squared error."""
    _require_pairs(line)
    size, roughness = line.size, line.pairs.roughness

    def error(h: float) -> float:
        others = (size * roughness(0, h) - own_roughness(0, h)) / (size - 1)
        return roughness(0, math.sqrt(2) * h) - 2 * others

    return _lowest_minimum(line, error)


def biased(line: Line) -> float:
    """The first minimum of the asymptotic error, with the curvature from pairs of other points."""
    size = line.size

    def error(h: float) -> float:
        scale = math.sqrt(2) * h
        curvature = line.pairs.roughness(2, scale) - own_roughness(2, scale) / size
        return own_roughness(0, scale) / size + h**4 / 4 * curvature

    guess, bound = local_sheather_jones(line), oversmoothed(line)
    low = max(guess / _RANGE, line.finest)
    if found := local_minima(error, low, min(guess * _RANGE, bound)):
        return found[0]
    # Outliers, gaps between modes and point masses make the bound useless.
    if 0.8 * guess < bound < 2 * guess:
        raise Oversmoothed("has no minimum below that bound")
    raise NoAnswer("has no minimum")


def likelihood(line: Line, device: str = "cpu") -> float:
    """The maximum of the leave-one-out likelihood."""
    _require_pairs(line)
    values, masses, _ = line.distinct.column
    points = standardised(values[:, None], line.centre, line.unit)
    shares, own = masses / masses.sum(), line.distinct.own / masses.sum()
    sample = sample_of(points, np.maximum(shares, 1e-300))
    background = log_background(points, line.size)
    with np.errstate(divide="ignore"):
        log_tied, log_rest = np.log(np.maximum(shares - own, 0)), np.log1p(-own)

    def loss(h: float) -> float:
        others = KernelSum(mixture_of(sample, GAUSSIAN, [h], device=device)).leave_one_out(
            _ACCURACY
        )
        logs = np.logaddexp(others, log_tied + math.log(own_roughness(0, h))) - log_rest
        return -float((shares * np.logaddexp(logs, background)).sum())

    return _lowest_minimum(line, loss)


def _require_pairs(line: Line) -> None:
    if line.size < 2:
        raise NoAnswer("needs 2 effective observations")


def _lowest_minimum(line: Line, criterion: Callable[[float], float]) -> float:
    guess = local_sheather_jones(line)
    found = local_minima(criterion, max(guess / _RANGE, line.finest), guess * _RANGE)
    if not found:
        raise NoAnswer("has no optimum")
    return found[0] if len(found) == 1 else min(found, key=criterion)
