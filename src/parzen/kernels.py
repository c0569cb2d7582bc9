"""Each kernel's profile, constant, variance and sampler.

A kernel is profile(r) / volume, where r is the length of the offset in bandwidths, measured in
the kernel's metric. Every profile is 1 at r = 0. A compact kernel is 0 on its edge.
"""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

NORM_ORDERS = {"euclidean": 2, "manhattan": 1, "chebyshev": math.inf, "haversine": 2}


@dataclass(frozen=True, eq=False)
class Kernel:
    """A profile and a metric. There is one object for each pair: see `kernel_named`."""

    name: str
    radius: float = math.inf
    """Where the profile ends."""
    polynomial: tuple[float, ...] = ()
    """The profile inside that radius as a polynomial in 1 − r², constant first, if it is one."""
    metric: str = "euclidean"

    @property
    def compact(self) -> bool:
        return self.radius < math.inf

    def profile(self, r: Any) -> Any:
        if not self.compact:
            return np.exp(-r * r / 2 if self.name == "gaussian" else -r)
        inside = np.polyval(self.polynomial[::-1], 1 - r * r) if self.polynomial else 1 - r
        return np.where(r < self.radius, inside, 0.0)

    def reach(self, depth: Any) -> Any:
        """The distance beyond which the profile is below exp(−depth)."""
        if self.compact:
            return self.radius
        return (2 * depth) ** 0.5 if self.name == "gaussian" else depth

    def log_volume(self, dimension: int) -> float:
        """The logarithm of the profile's integral in flat space."""
        return _log_volume(self, dimension)

    def log_volume_on_sphere(self, widths: Any) -> Any:
        """The logarithm of the integral of profile(angle / width) over the unit sphere."""
        ends, mean = np.minimum(math.pi, widths * self.reach(45.0)), 0.0
        for node, share in zip(*np.polynomial.legendre.leggauss(48), strict=True):
            angles = ends * (node + 1) / 2
            mean += share * self.profile(angles / widths) * np.sin(angles)
        return np.log(math.pi * ends) + np.log(mean)

    def deviation(self, dimension: int) -> float:
        """The standard deviation along any axis in flat space, at bandwidth 1."""
        if self is GAUSSIAN:
            return 1.0
        # The mean square of one coordinate of a point at distance 1.
        on_shell = {
            "manhattan": 2 / (dimension * (dimension + 1)),
            "chebyshev": (dimension + 2) / (3 * dimension),
        }.get(self.metric, 1 / dimension)
        ratio = _log_radial_moment(self, dimension + 2) - _log_radial_moment(self, dimension)
        return math.sqrt(math.exp(ratio) * on_shell)

    def draw(self, rng: np.random.Generator, count: int, dimension: int) -> NDArray[np.float64]:
        """Offsets of shape (count, dimension) in flat space, at bandwidth 1."""
        shape = (count, dimension)
        if self is GAUSSIAN:
            return rng.standard_normal(shape)
        if self.metric == "chebyshev" or dimension == 1:
            directions = rng.uniform(-1, 1, shape)
        else:
            directions = (
                rng.laplace(size=shape) if self.metric == "manhattan" else rng.normal(size=shape)
            )
        lengths = np.linalg.norm(directions, NORM_ORDERS[self.metric], axis=1)
        return np.asarray(directions * (self._draw_radii(rng, count, dimension) / lengths)[:, None])

    def _draw_radii(self, rng: np.random.Generator, count: int, dimension: int) -> Any:
        if self.name == "gaussian":
            return np.sqrt(rng.chisquare(dimension, count))
        if self.name == "exponential":
            return rng.gamma(dimension, size=count)
        if self.name == "linear":
            return rng.beta(dimension, 2, count)
        masses = np.array(_term_moments(self, dimension))  # each term makes r² a beta variable
        powers = rng.choice(len(masses), count, p=masses / masses.sum())
        return self.radius * np.sqrt(rng.beta(dimension / 2, powers + 1))

    def half_profile(self) -> np.polynomial.Polynomial:
        """A compact profile as a polynomial in r / radius."""
        series = np.polynomial.Polynomial
        return series(self.polynomial)(series([1, 0, -1])) if self.polynomial else series([1, -1])

    def __reduce__(self) -> tuple[object, ...]:
        return kernel_named, (self.name, self.metric)


def _cosine_series() -> tuple[float, ...]:
    """cos(πr/2) in powers of 1 − r², to rounding error. It stays accurate at the edge."""
    taylor = [(-(math.pi**2) / 4) ** m / math.factorial(2 * m) for m in range(20)]
    terms = [[(-1) ** k * math.comb(m, k) * a for m, a in enumerate(taylor)] for k in range(1, 12)]
    return (0.0, *map(math.fsum, terms))


GAUSSIAN = Kernel("gaussian")
KERNELS = {
    kernel.name: kernel
    for kernel in (
        GAUSSIAN,
        Kernel("tophat", 1.0, (1.0,)),
        Kernel("epanechnikov", 1.0, (0.0, 1.0)),
        Kernel("exponential"),
        Kernel("linear", 1.0),
        Kernel("cosine", 1.0, _cosine_series()),
        Kernel("biweight", 1.0, (0.0, 0.0, 1.0)),
        Kernel("triweight", 1.0, (0.0, 0.0, 0.0, 1.0)),
        Kernel("hypercube", 0.5, (1.0,), "chebyshev"),
    )
}
_IN_METRIC = {
    (name, metric): kernel if metric == kernel.metric else replace(kernel, metric=metric)
    for name, kernel in KERNELS.items()
    for metric in NORM_ORDERS
}


def kernel_named(name: str, metric: str = "euclidean", dimension: int = 2) -> Kernel:
    """The kernel for data of that dimension. The hypercube is a cube in every flat metric."""
    if not isinstance(name, str) or name not in KERNELS:
        raise ValueError(f"kernel={name!r} is unknown; use one of {', '.join(KERNELS)}")
    if not isinstance(metric, str) or metric not in NORM_ORDERS:
        raise ValueError(f"metric={metric!r} is unknown; use one of {', '.join(NORM_ORDERS)}")
    if metric != "haversine":
        return KERNELS[name] if dimension == 1 or name == "hypercube" else _IN_METRIC[name, metric]
    if dimension != 2:
        raise ValueError(
            f"metric='haversine' needs two columns, and data has {dimension}; "
            "give latitude and longitude, in radians"
        )
    return _IN_METRIC[name, metric]


@cache
def _log_volume(kernel: Kernel, dimension: int) -> float:
    inverse = 1 / NORM_ORDERS[kernel.metric]
    log_ball = dimension * math.log(2 * math.gamma(1 + inverse)) - math.lgamma(
        1 + dimension * inverse
    )
    return log_ball + math.log(dimension) + _log_radial_moment(kernel, dimension)


def _log_radial_moment(kernel: Kernel, order: int) -> float:
    """log ∫ profile(r)·r^(order − 1) dr."""
    if kernel.name == "gaussian":
        return (order / 2 - 1) * math.log(2) + math.lgamma(order / 2)
    if kernel.name == "exponential":
        return math.lgamma(order)
    if kernel.name == "linear":
        return -math.log(order * (order + 1))
    return math.log(sum(_term_moments(kernel, order))) + order * math.log(kernel.radius)


def _term_moments(kernel: Kernel, order: int) -> list[float]:
    moments, beta = [], 1 / order
    for power, coefficient in enumerate(kernel.polynomial, start=1):
        moments.append(coefficient * beta)
        beta *= power / (power + order / 2)
    return moments
