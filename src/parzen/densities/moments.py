"""The mean and variance of mass that sits on points."""

import numpy as np

from parzen.compiled.jit import Floats


def moments_of(points: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """For each axis of (k, d) `points`. They are measured from the heaviest, to keep precision."""
    origin = points[shares.argmax()]
    offsets = points - origin
    mean = np.einsum("i,ij->j", shares, offsets)
    with np.errstate(over="ignore"):  # the mean is right even if the variance is too large
        return origin + mean, np.einsum("i,ij->j", shares, np.square(offsets - mean))
