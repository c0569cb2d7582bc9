"""The kernel (Parzen window) estimate."""

import math
from numbers import Real
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.extent import Box
from parzen.data.sample import Sample, sample_of
from parzen.densities.density import Density
from parzen.densities.grids import axis_near
from parzen.engine.kernel_sum import KernelSum
from parzen.engine.mixture import Accuracy, Mixture
from parzen.kernels import GAUSSIAN, Kernel, kernel_named
from parzen.selection.bandwidths import Bandwidth, bandwidth_for

_GRID_ACCURACY = Accuracy(1e-4, of_peak=True)
_PAST_THE_EDGE = 1.07  # so that a grid ends at 0, and its points miss the edges of compact kernels


def kde(
    data: Any,
    *,
    bandwidth: Any = "auto",
    kernel: str = "gaussian",
    weights: Any = None,
    counts: Any = None,
    rtol: float = 1e-6,
) -> "KernelDensity":
    """The kernel density estimate 1/(n·hᵈ) Σ K((x − xᵢ)/h).

    Parameters
    ----------
    data
        n values, or a table of shape (n, d): a list, an array, or a pandas, polars or Arrow
        object. Rows with a missing value are left out and counted.
    bandwidth
        A number in the data's units, one for each axis, a d×d matrix in squared units, or a rule:
        "auto", "scott", "silverman" or "sj". It is the standard deviation of the Gaussian, the
        radius of a compact kernel and the side of the hypercube.
    kernel
        "gaussian", "tophat", "epanechnikov", "exponential", "linear", "cosine", "biweight",
        "triweight" or "hypercube".
    weights, counts
        For each row, its importance or else how often it occurred. Either may name a column.
    rtol
        `logpdf` is within this of the exact logarithm at every point, however far from the data.
        0 asks for rounding error only.

    >>> d = kde([4, 5, 5, 6, 12, 14, 15, 15, 16, 17], bandwidth=4, kernel="hypercube")
    >>> d.pdf([3, 10, 15]).round(6).tolist()
    [0.025, 0.0, 0.1]
    """
    shape = kernel_named(kernel)
    if not (isinstance(rtol, (float, Real)) and 0 <= rtol < 1):
        raise ValueError(f"rtol={rtol!r} is not a tolerance; give a number from 0 to below 1")
    sample = sample_of(data, weights, counts)
    return KernelDensity(sample, shape, bandwidth_for(sample, bandwidth, shape), float(rtol))


class KernelDensity(Density):
    """What `kde` returns."""

    __slots__ = ("_bandwidth", "_kernel", "_rtol", "_sample", "_sum")

    def __init__(self, sample: Sample, kernel: Kernel, bandwidth: Bandwidth, rtol: float) -> None:
        super().__init__(sample.columns, sample.n, sample.missing)
        self._sample, self._kernel, self._bandwidth, self._rtol = sample, kernel, bandwidth, rtol
        widths = bandwidth.widths
        log_volume = kernel.log_volume(len(widths)) + math.fsum(map(math.log, widths))
        log_factor = -math.log(sample.mass) - log_volume
        self._sum = KernelSum(
            Mixture(
                sample.points,
                sample.weights,
                sample.mass,
                sample.box,
                kernel,
                widths,
                bandwidth.shear,
                log_factor,
            )
        )

    @property
    def kernel(self) -> str:
        """The kernel's name."""
        return self._kernel.name

    @property
    def bandwidth(self) -> float | Floats:
        """The bandwidth, in a form that `kde` accepts."""
        value = self._bandwidth.value
        return value if isinstance(value, float) else value.copy()

    @property
    def rule(self) -> str | None:
        """The rule that chose the bandwidth, and why if it is not the one asked for."""
        return self._bandwidth.rule

    @property
    def rtol(self) -> float:
        """The largest error of `logpdf`."""
        return self._rtol

    def __repr__(self) -> str:
        names, value = self.names, self._bandwidth.value
        subject = (
            _listed([*map(repr, names)])
            if names
            else f"{self.dimension} variable" + "s" * (self.dimension > 1)
        )
        if np.ndim(value) == 2:
            width = "matrix"
        else:
            pairs = zip(np.atleast_1d(value), self._columns, strict=False)
            width = _listed([f"{h:.4g}" + " s" * (column.kind != "f") for h, column in pairs])
        weighted = self._sample.counts is None and self._sample.weights is not None
        return (
            f"<kde of {subject}: {self.kernel} kernel, bandwidth {width}"
            + (f" ({self.rule})" if self.rule else "")
            + f"; n = {self.n:,}"
            + (f", effectively {self._sample.size:,.0f}" if weighted else "")
            + (f"; {self.missing:,} missing>" if self.missing else ">")
        )

    def __reduce__(self) -> tuple[object, ...]:
        return KernelDensity, (self._sample, self._kernel, self._bandwidth, self._rtol)

    def _logpdf(self, queries: Floats) -> Floats:
        return self._sum.log_sums(queries, Accuracy(self._rtol))

    def _logpdf_on_grid(self, points: Floats, box: Box) -> Floats:
        return self._sum.log_sums(points, _GRID_ACCURACY, box)

    def _bulk(self) -> Box:
        _, widths, shear, _ = self._bandwidth
        if shear is not None:
            order = 1 if self._kernel.metric == "chebyshev" else 2
            widths = np.linalg.norm(np.linalg.inv(shear) * widths, order, axis=1).tolist()
        reach, box = _PAST_THE_EDGE * self._kernel.reach(8.5), Box([], [])
        for low, high, width in zip(*self._sample.box, widths, strict=True):
            box.low.append(min(low - reach * width, math.nextafter(low, -math.inf)))
            box.high.append(max(high + reach * width, math.nextafter(high, math.inf)))
        return box

    def _axis_by_mass(self, low: float, high: float) -> Floats:
        kernel, (width,) = self._kernel, self._bandwidth.widths
        # A whole number of steps across a compact kernel makes even a tophat's area exact.
        step = width / 8 if kernel is GAUSSIAN else width * min(kernel.radius, 1) / 32
        # Far enough that a straight line across the longest gap holds no mass.
        height = max(1e-6 * min(width / (high - low), 1), 1e-300)
        reach = _PAST_THE_EDGE * width * kernel.reach(-math.log(height))
        return axis_near(self._sample.points[:, 0], low, high, step, reach)


def _listed(items: list[str]) -> str:
    return ", ".join(items if len(items) <= 6 else [*items[:5], f"… ({len(items)} in all)"])
