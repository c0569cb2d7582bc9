"""One bandwidth for all classes, from a rule that is made for one sample."""

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.sample import Sample, sample_of
from parzen.kernels import Kernel
from parzen.selection.rules import choose
from parzen.selection.spread import rounding_noise


def pooled_bandwidth(
    sample: Sample, codes: Integers, rule: str, kernel: Kernel, device: str = "cpu"
) -> float | Floats:
    """The root mean square of the classes' own bandwidths, weighted by their shares of the data.

    As in a pooled variance, a class adds 0 on an axis where it is constant.
    """
    dimension = sample.points.shape[1]
    matrix, shares = np.zeros((dimension, dimension)), np.bincount(codes, sample.weights)
    for code, share in enumerate(shares / shares.sum()):
        rows = codes == code
        points = sample.points[rows]
        if len(axes := np.flatnonzero(_ranges(points))):
            counts = None if sample.counts is None else sample.counts[rows]
            weights = None if sample.weights is None or counts is not None else sample.weights[rows]
            own = choose(sample_of(points[:, axes], weights, counts), rule, device=device).gaussian
            matrix[np.ix_(axes, axes)] += share * (own if own.ndim == 2 else np.diag(own**2))
    # Where no class varies, any difference between them is decisive.
    flat, ranges = np.flatnonzero(matrix.diagonal() == 0), _ranges(sample.points)
    matrix[flat, flat] = np.where(ranges > 0, ranges / 1000, 1.0)[flat] ** 2
    matrix /= kernel.deviation(dimension) ** 2
    if dimension == 1:
        return float(matrix[0, 0] ** 0.5)
    return matrix if np.tril(matrix, -1).any() else np.sqrt(matrix.diagonal())


def _ranges(points: Floats) -> Floats:
    """0 for a column that varies by rounding alone."""
    high = points.max(axis=0)
    ranges = high - points.min(axis=0)
    return np.where(ranges > [*map(rounding_noise, high)], ranges, 0.0)
