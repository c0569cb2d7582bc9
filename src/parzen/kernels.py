"""Each kernel's profile, constant and variance.

A kernel is profile(r) / volume, where r is the length of the offset in bandwidths. Every profile
is 1 at r = 0. A compact kernel is 0 on its edge.
"""

import math
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True, eq=False)
class Kernel:
    """A kernel, described by just enough for the engine to evaluate it."""

    name: str
    radius: float = math.inf
    """Where the profile ends."""
    polynomial: tuple[float, ...] = ()
    """The profile inside that radius as a polynomial in 1 − r², constant first, if it is one."""

    @property
    def compact(self) -> bool:
        return self.radius < math.inf

    def log_volume(self, dimension: int) -> float:
        """The logarithm of the profile's integral."""
        return 0.0 if self is HYPERCUBE else _log_volume(self, dimension)

    def deviation(self, dimension: int) -> float:
        """The standard deviation along any axis, at bandwidth 1."""
        if self is GAUSSIAN:
            return 1.0
        if self is HYPERCUBE:
            return math.sqrt(1 / 12)
        ratio = _log_radial_moment(self, dimension + 2) - _log_radial_moment(self, dimension)
        return math.sqrt(math.exp(ratio) / dimension)

    def reach(self, height: float) -> float:
        """The distance beyond which the profile is below `height`."""
        if self is GAUSSIAN:
            return math.sqrt(-2 * math.log(height))
        return self.radius if self.compact else -math.log(height)

    def __reduce__(self) -> tuple[object, ...]:
        return kernel_named, (self.name,)


def _cosine_series() -> tuple[float, ...]:
    """cos(πr/2) in powers of 1 − r², to rounding error. It stays accurate at the edge."""
    taylor = [(-(math.pi**2) / 4) ** m / math.factorial(2 * m) for m in range(20)]
    terms = [[(-1) ** k * math.comb(m, k) * a for m, a in enumerate(taylor)] for k in range(1, 12)]
    return (0.0, *map(math.fsum, terms))


GAUSSIAN = Kernel("gaussian")
EXPONENTIAL = Kernel("exponential")
TOPHAT = Kernel("tophat", 1.0, (1.0,))
EPANECHNIKOV = Kernel("epanechnikov", 1.0, (0.0, 1.0))
BIWEIGHT = Kernel("biweight", 1.0, (0.0, 0.0, 1.0))
TRIWEIGHT = Kernel("triweight", 1.0, (0.0, 0.0, 0.0, 1.0))
COSINE = Kernel("cosine", 1.0, _cosine_series())
LINEAR = Kernel("linear", 1.0)
HYPERCUBE = Kernel("hypercube", 0.5, (1.0,))  # its r is the largest coordinate

KERNELS = {
    kernel.name: kernel
    for kernel in (
        GAUSSIAN,
        TOPHAT,
        EPANECHNIKOV,
        EXPONENTIAL,
        LINEAR,
        COSINE,
        BIWEIGHT,
        TRIWEIGHT,
        HYPERCUBE,
    )
}


def kernel_named(name: str) -> Kernel:
    if isinstance(name, str) and name in KERNELS:
        return KERNELS[name]
    raise ValueError(f"kernel={name!r} is unknown; use one of {', '.join(KERNELS)}")


@cache
def _log_volume(kernel: Kernel, dimension: int) -> float:
    log_sphere = math.log(2) + dimension / 2 * math.log(math.pi) - math.lgamma(dimension / 2)
    return log_sphere + _log_radial_moment(kernel, dimension)


def _log_radial_moment(kernel: Kernel, order: int) -> float:
    """log ∫ profile(r)·r^(order − 1) dr."""
    if kernel is GAUSSIAN:
        return (order / 2 - 1) * math.log(2) + math.lgamma(order / 2)
    if kernel is EXPONENTIAL:
        return math.lgamma(order)
    if kernel is LINEAR:
        return -math.log(order * (order + 1))
    moment, beta = 0.0, 1 / order
    for power, coefficient in enumerate(kernel.polynomial, start=1):
        moment += coefficient * beta
        beta *= power / (power + order / 2)
    return math.log(moment)
