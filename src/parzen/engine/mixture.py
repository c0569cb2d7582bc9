"""What every route sums, and how accurately."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen.compiled.jit import Floats
from parzen.data.extent import Box
from parzen.data.sample import Sample
from parzen.engine.sphere import unit_vectors
from parzen.kernels import Kernel


class Mixture(NamedTuple):
    """The function q ↦ exp(log_factor) · Σ weightᵢ · profile(|shear · (q − pointᵢ) / widths|)."""

    points: Floats
    """(n, d), finite and C-ordered. On the sphere, they are unit vectors."""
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
    factors: Floats | None = None
    """If given, each point's term is wider by its factor, and lower so that it keeps its mass."""
    device: str = "cpu"
    """Where it is summed. On a GPU, `points` may be a tensor there."""

    def log_heights(self) -> Floats:
        """The logarithm of each term at its own point, without `log_factor`."""
        heights = np.zeros(len(self.points)) if self.weights is None else np.log(self.weights)
        if self.factors is None:
            return np.asarray(heights)
        if self.kernel.metric != "haversine":
            return np.asarray(heights - len(self.widths) * np.log(self.factors))
        volume, width = self.kernel.log_volume_on_sphere, self.widths[0]
        return np.asarray(heights + volume(width) - volume(width * self.factors))

    def pull(self, offsets: Floats) -> Floats:
        """The gradient of −r²/2 at these offsets from a point."""
        if self.shear is None:
            return np.asarray(-offsets / self.widths / self.widths)
        return np.asarray(-(offsets @ self.shear.T / self.widths / self.widths) @ self.shear)

    def part(self, rows: Any) -> "Mixture":
        """The terms of some of the points. The box stays that of them all."""
        points, factors = self.points[rows], None if self.factors is None else self.factors[rows]
        part = self._replace(points=points, mass=len(points), factors=factors)
        if self.weights is None:
            return part
        top = float(self.weights[rows].max())
        weights, log_factor = self.weights[rows] / top, self.log_factor + math.log(top)
        return part._replace(weights=weights, mass=float(weights.sum()), log_factor=log_factor)


def root_of(widths: list[float], shear: Floats | None) -> Floats:
    """The matrix that turns an offset at bandwidth 1 into one in the data's units."""
    return np.diag(widths) if shear is None else np.asarray(np.linalg.inv(shear) * widths)


def by_octave(factors: Floats) -> list[tuple[float, NDArray[np.bool_]]]:
    """Each power of 2 with the rows whose factors are from it to twice it."""
    octaves = np.floor(np.log2(factors))
    return [(2**octave, octaves == octave) for octave in np.unique(octaves)]


def mixture_of(
    sample: Sample,
    kernel: Kernel,
    widths: list[float],
    shear: Floats | None = None,
    factors: Floats | None = None,
    device: str = "cpu",
) -> Mixture:
    """The kernel density estimate of a sample."""
    points, box = sample.points, sample.box
    if kernel.metric == "haversine":
        points, box, widths = unit_vectors(points), Box([-1.0] * 3, [1.0] * 3), widths[:1] * 3
        log_volume = float(kernel.log_volume_on_sphere(widths[0]))
    else:
        log_volume = kernel.log_volume(len(widths)) + math.fsum(map(math.log, widths))
    log_factor = -math.log(sample.mass) - log_volume
    return Mixture(
        points, sample.weights, sample.mass, box, kernel, widths, shear, log_factor, factors, device
    )


class Accuracy(NamedTuple):
    """An error of at most `rtol` times the sum itself or, if `of_peak`, times its highest value."""

    rtol: float
    of_peak: bool = False
