"""What every route sums, and how accurately."""

import math
from typing import NamedTuple

from parzen.compiled.jit import Floats
from parzen.data.extent import Box
from parzen.kernels import Kernel


class Mixture(NamedTuple):
    """The function q ↦ exp(log_factor) · Σ weightᵢ · profile(|shear · (q − pointᵢ) / widths|)."""

    points: Floats
    """(n, d), finite and C-ordered."""
    weights: Floats | None
    """Positive, and the largest is 1. None means that all are 1."""
    mass: float
    """The sum of the weights."""
    box: Box
    kernel: Kernel
    widths: list[float]
    shear: Floats | None
    """Lower triangular with a unit diagonal. None means the identity."""
    log_factor: float

    def part(self, rows: slice) -> "Mixture":
        """The terms of some of the points. The box stays that of them all."""
        points = self.points[rows]
        if self.weights is None:
            return self._replace(points=points, mass=len(points))
        top = float(self.weights[rows].max())
        weights, log_factor = self.weights[rows] / top, self.log_factor + math.log(top)
        return self._replace(
            points=points, weights=weights, mass=float(weights.sum()), log_factor=log_factor
        )


class Accuracy(NamedTuple):
    """An error of at most `rtol` times the sum itself or, if `of_peak`, times its highest value."""

    rtol: float
    of_peak: bool = False
