"""All that defines a kernel estimate, and the estimates of fewer variables that follow from it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen.compiled.jit import Floats
from parzen.data.extent import Box
from parzen.data.sample import Sample, repeated, sample_of
from parzen.densities.kde.domain import Axis, Domain, fold, images
from parzen.engine.mixture import Mixture, mixture_of, root_of
from parzen.engine.routes import middle_of
from parzen.kernels import GAUSSIAN, Kernel
from parzen.selection.bandwidths import Bandwidth, bandwidth_for


class Model(NamedTuple):
    sample: Sample
    kernel: Kernel
    bandwidth: Bandwidth
    rtol: float
    domain: Domain | None = None
    factors: Floats | None = None
    device: str = "cpu"

    def mixture(self) -> Mixture:
        """The sum of kernels, before it is folded into the domain."""
        widths, shear = self.bandwidth.widths, self.bandwidth.shear
        return mixture_of(self.sample, self.kernel, widths, shear, self.factors, self.device)

    def root(self) -> Floats:
        return root_of(self.bandwidth.widths, self.bandwidth.shear)

    def spans(self) -> list[float]:
        """How far the widest kernel reaches along each axis, for each bandwidth of its radius."""
        spans = self.bandwidth.widths
        if self.bandwidth.shear is not None:
            dual = {"manhattan": np.maximum, "chebyshev": np.add}.get(self.kernel.metric, np.hypot)
            spans = dual.reduce(np.abs(self.root()), axis=1).tolist()
        return (
            spans if self.factors is None else [span * float(self.factors.max()) for span in spans]
        )

    def plain_moments(self) -> tuple[Floats, Floats]:
        """The mean and the variance on each axis, before folding."""
        points, weights = self.sample.points, self.sample.weights
        origin = middle_of(points)
        growth = 1.0 if self.factors is None else np.average(self.factors**2, weights=weights)
        with np.errstate(over="ignore"):  # a variance may be too large where the mean is not
            mean = np.average(points - origin, axis=0, weights=weights)
            between = np.average((points - origin - mean) ** 2, axis=0, weights=weights)
            within = (self.root() ** 2).sum(axis=1) * self.kernel.deviation(len(origin)) ** 2
            return origin + mean, between + growth * within

    def clear_of_walls(self) -> NDArray[np.bool_]:
        """For one variable, the rows whose kernels the domain leaves whole."""
        (axis,), x = self.domain or (Axis(),), self.sample.points[:, 0]
        return np.asarray(
            np.minimum(x - axis.low, axis.high - x) > self.spans()[0] * self.kernel.reach(37.0)
        )

    def part(self, rows: NDArray[np.bool_]) -> "Model":
        weights = None if self.sample.weights is None else self.sample.weights[rows]
        factors = None if self.factors is None else self.factors[rows]
        return self._replace(sample=sample_of(self.sample.points[rows], weights), factors=factors)

    def marginal(self, axes: list[int]) -> "Model":
        sample = self.sample
        sample = sample._replace(
            points=np.ascontiguousarray(sample.points[:, axes]),
            box=Box(*([corner[axis] for axis in axes] for corner in sample.box)),
            columns=tuple(sample.columns[axis] for axis in axes),
        )
        return self._on_axes(sample, axes, self.root()[axes], self.factors)

    def conditional(self, fixed: list[int], values: Floats) -> "Model":
        """Each point is weighted by its kernel on the fixed axes, and moves by regression."""
        free = [axis for axis in range(len(self.sample.columns)) if axis not in fixed]
        given, root = self.marginal(fixed), self.root()
        with np.errstate(over="ignore"):
            logs = given._log_terms(values)
        if not logs.max() > -math.inf:
            raise ValueError(
                f"the density is 0 at given={values.tolist()}; give values nearer the data, and "
                "within the bounds"
            )
        points, spread = self.sample.points[:, free], root[free]
        if self.bandwidth.shear is not None:
            # In this order the root is triangular again, with the regression in its first columns.
            lower = np.linalg.qr(root[fixed + free].T).R.T
            split = len(fixed)
            standard = np.linalg.solve(lower[:split, :split], (values - given.sample.points).T)
            points, spread = points + (lower[split:, :split] @ standard).T, lower[split:, split:]
        sample = sample_of(points, np.exp(logs - logs.max()))
        factors = (
            self.factors
            if self.factors is None or sample.kept is None
            else self.factors[sample.kept]
        )
        if (counts := self.sample.counts) is not None:
            sample = repeated(sample, counts if sample.kept is None else counts[sample.kept])
        columns = tuple(self.sample.columns[axis] for axis in free)
        sample = sample._replace(columns=columns, n=self.sample.n, missing=self.sample.missing)
        if self.sample.kept is not None:
            kept = self.sample.kept.copy()
            kept[self.sample.kept] = True if sample.kept is None else sample.kept
            sample = sample._replace(kept=kept)
        return self._on_axes(sample, free, spread, factors)

    def _on_axes(
        self, sample: Sample, axes: list[int], root: Floats, factors: Floats | None
    ) -> "Model":
        independent = self.bandwidth.shear is None or len(axes) == 1
        value = np.hypot.reduce(np.abs(root), axis=1) if independent else root @ root.T
        domain = self.domain and tuple(self.domain[axis] for axis in axes)
        domain = domain if domain and not all(axis.free for axis in domain) else None
        return Model(
            sample,
            GAUSSIAN,
            bandwidth_for(sample, value, GAUSSIAN),
            self.rtol,
            domain,
            factors,
            self.device,
        )

    def _log_terms(self, point: Floats) -> Floats:
        """The logarithm of each row's Gaussian term at one point, less a constant."""
        mixture, factors = self.mixture(), 1.0 if self.factors is None else self.factors
        if self.domain is None:
            standard = np.linalg.solve(self.root(), (point - mixture.points).T) / factors
            return np.asarray(mixture.log_heights() - 0.5 * (standard**2).sum(axis=0))
        logs, (point,) = mixture.log_heights(), fold(self.domain, point[None], periodic_only=True)
        for index, axis in enumerate(self.domain):
            scales = self.bandwidth.widths[index] * factors
            logs += _log_folded(axis, point[index], mixture.points[:, index], scales)
        return logs


def _log_folded(axis: Axis, value: float, centres: Floats, scales: Floats | float) -> Floats:
    if not axis.low <= value <= axis.high:
        return np.full(len(centres), -np.inf)
    logs = -0.5 * ((value - centres) / scales) ** 2
    here, box = np.array([[value]]), Box([float(centres.min())], [float(centres.max())])
    reach = np.sqrt(80 - 2 * logs.max(keepdims=True))
    for _, move in images((axis,), here, here, box, [float(np.max(scales))], reach):
        logs = np.logaddexp(logs, -0.5 * ((move(here)[0] - centres) / scales) ** 2)
    return logs
