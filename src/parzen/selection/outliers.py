"""Keep a few far rows from deciding the bandwidth for all."""

import math

import numpy as np

from parzen.compiled.jit import Floats

_FARTHEST = 1e60  # so that no sum of fourth powers overflows
CONTAMINATION = 1e-6


def standardised(points: Floats, centres: Floats | float, units: Floats | float) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(((points - centres) / units).clip(-_FARTHEST, _FARTHEST))


def log_background(points: Floats, size: float) -> Floats:
    """A faint Cauchy density at standardised rows, to be added to their leave-one-out densities.

    Without it the likelihood widens the kernel until it reaches the loneliest row. With it, a row
    stops pulling at about 6 bandwidths from its neighbours, and the other rows do not notice.
    """
    logs = -np.log(math.pi * (1 + np.square(points))).sum(axis=1)
    return np.asarray(logs + math.log(CONTAMINATION / size))
