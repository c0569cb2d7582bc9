"""Gamma and beta log-densities that do not cancel when their shapes are large."""

import math
from typing import Any

import numpy as np
from scipy import special

LOG_ROOT_TAU = math.log(math.tau) / 2


def log_peak(shape: Any) -> Any:
    """The log-density at 1 of the gamma distribution with this shape and mean 1."""
    if isinstance(shape, float):  # which `math` does far sooner
        if shape < 100:
            return shape * math.log(shape) - shape - math.lgamma(shape)
        return math.log(shape) / 2 - _stirling(shape)
    logs = np.log(shape)
    direct = shape * logs - shape - special.gammaln(shape)
    return np.where(shape < 100, direct, logs / 2 - _stirling(shape))


def _stirling(shape: Any) -> Any:
    inverse = 1 / shape
    return LOG_ROOT_TAU + inverse * (1 / 12 - inverse**2 * (1 / 360 - inverse**2 / 1260))


def log_unit_gamma(ratio: Any, shape: Any) -> Any:
    """The same at any `ratio` to the mean."""
    return special.xlogy(shape - 1, ratio) - shape * (ratio - 1) + log_peak(shape)


def log_beta(x: Any, rest: Any, a: Any, b: Any) -> Any:
    """The beta log-density at x, where `rest` is 1 − x."""
    both = a + b
    gammas = log_unit_gamma(x * (both / a), a) + log_unit_gamma(rest * (both / b), b)
    return gammas - log_peak(both) + np.log(both / a * (both / b))


def digamma(x: float) -> float:
    return float(special.digamma(x))


def trigamma(x: float) -> float:
    """To about 1e-9, which Newton's method does not notice, in a tenth of SciPy's time."""
    head = 0.0
    while x < 8:
        head, x = head + 1 / x / x, x + 1
    y = 1 / x / x
    return head + y / 2 + (1 + y * (1 / 6 - y * (1 / 30 - y / 42))) / x
