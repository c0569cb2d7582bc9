"""The density that `kde` returns."""

import math
from functools import partial
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import lazy
from parzen.data.columns import decode_rows
from parzen.data.extent import Box
from parzen.data.queries import queries_of
from parzen.data.tables import Array
from parzen.data.tensors import detached, is_tensor
from parzen.densities.density import Density, check_share
from parzen.densities.grids import MOST_BYTES
from parzen.densities.kde import layout
from parzen.densities.kde.bootstrap import Band, reweightings
from parzen.densities.kde.climbing import Landscape
from parzen.densities.kde.domain import fold
from parzen.densities.kde.folded import Folded
from parzen.densities.kde.model import Model
from parzen.densities.kde.wording import describe
from parzen.densities.storage import State
from parzen.engine import sphere
from parzen.engine.alias import Picker
from parzen.engine.cumulative.boxes import Boxes
from parzen.engine.gpu.devices import on_device, rows_in
from parzen.engine.kernel_sum import KernelSum
from parzen.engine.mixture import Accuracy
from parzen.engine.tabulation import FEW_QUERIES, LineTable
from parzen.kernels import GAUSSIAN

_GRID_ACCURACY = Accuracy(1e-4, of_peak=True)


class _Machinery:
    """What is built from a model as questions come, and never saved."""

    def __init__(self, model: Model) -> None:
        self._model, self.mixture = model, model.mixture()
        self.sums = Folded(self.mixture, model.domain) if model.domain else KernelSum(self.mixture)

    @lazy
    def boxes(self) -> Boxes:
        return Boxes(self.mixture, self._model.rtol)

    @lazy
    def tails(self) -> list[LineTable]:
        return [LineTable(self.mixture, self._model.rtol, cumulative=True) for _ in ("cdf", "sf")]

    @lazy
    def picker(self) -> Picker | None:
        return None if self.mixture.weights is None else Picker(self.mixture.weights)


class KernelDensity(Density):
    """A kernel estimate: a `Density` that also has `leave_one_out`, `gradient` and `band`."""

    __slots__ = ("_built", "_model")

    def __init__(self, model: Model) -> None:
        super().__init__(model.sample.columns, model.sample.n, model.sample.missing)
        self._model, self._built = model, _Machinery(model)

    @property
    def kernel(self) -> str:
        """The kernel's name."""
        return self._model.kernel.name

    @property
    def metric(self) -> str:
        """The metric in use. For one variable all are Euclidean; the hypercube's is Chebyshev."""
        return self._model.kernel.metric

    @property
    def bandwidth(self) -> float | Floats:
        """The bandwidth, in a form that `kde` accepts."""
        value = self._model.bandwidth.value
        return value if isinstance(value, float) else value.copy()

    @property
    def rule(self) -> str | None:
        """The rule that chose the bandwidth, and why if it is not the one asked for."""
        return self._model.bandwidth.rule

    @property
    def rtol(self) -> float:
        """The largest error of `logpdf`."""
        return self._model.rtol

    @property
    def device(self) -> str:
        """Where the kernel sums are made."""
        return self._model.device

    @property
    def factors(self) -> Floats | None:
        """If the estimate is adaptive, each fitted row's factor on the bandwidth."""
        return None if self._model.factors is None else self._model.factors.copy()

    @property
    def data(self) -> Array:
        """A copy of the fitted rows."""
        return decode_rows(self._columns, self._model.sample.points.copy())

    @property
    def rows(self) -> Integers:
        """Where in the input each fitted row was. Missing and weightless rows are not fitted."""
        return self._model.sample.input_rows()

    def logpdf(self, points: Any) -> Any:
        """See `Density.logpdf`. With a GPU, a tensor gives a float64 tensor on its own device."""
        if not self._answers_in_kind(points):
            return super().logpdf(points)
        rows, sums = rows_in(detached(points, "points")), self._built.sums
        as_given = self.metric != "haversine" and all(column.plain for column in self._columns)
        if (
            rows is None
            or rows.shape[1] != self.dimension
            or not as_given
            or isinstance(sums, Folded)
        ):
            return on_device(super().logpdf(points), points.device)
        return sums.gpu.log_sums(rows, self.rtol).to(points.device)

    def pdf(self, points: Any) -> Any:
        """The density at each point. See `logpdf`, which does not underflow."""
        return self.logpdf(points).exp_() if self._answers_in_kind(points) else super().pdf(points)

    def leave_one_out(self) -> Floats:
        """The log-density of each fitted row (see `rows`) under the estimate made without it.

        The bandwidth and factors stay as they are. With `counts`, one occurrence is left out.
        """
        sample, built = self._model.sample, self._built
        others = built.sums.leave_one_out(Accuracy(self.rtol))
        if sample.counts is not None:
            share = 1 / sample.counts  # of the row's own term
            rest = np.log1p(-share, where=share < 1, out=np.full(len(share), -np.inf))
            others = np.logaddexp(others + np.log(share), self._logpdf(sample.points) + rest)
        remaining = sample.masses_without_one()
        if not remaining.all():
            raise ValueError(
                "leave_one_out needs at least 2 observations with some weight; there is 1"
            )
        return np.asarray(others + math.log(sample.mass) - np.log(remaining))

    def gradient(self, points: Any, *, log: bool = False) -> Any:
        """The gradient of the density or, if `log`, of its logarithm, in the shape of `points`."""
        self._needs_gaussian("gradient")
        queries, shape = queries_of(points, self._columns, "points")
        finite = np.isfinite(queries).all(axis=1)
        out = np.full(queries.shape, np.nan)
        if not log:
            out[~np.isnan(queries).any(axis=1)] = 0.0
        logs, slopes = self._built.sums.slopes(queries[finite], Accuracy(self.rtol))
        reached = logs > -np.inf
        scales = 1.0 if log else np.exp(logs[reached])[:, None]
        out[np.flatnonzero(finite)[reached]] = slopes[reached] * scales
        return out.reshape(shape if self.dimension == 1 else (*shape, self.dimension))[()]

    def band(
        self,
        level: float = 0.95,
        size: Any = None,
        limits: Any = None,
        *,
        resamples: int = 1000,
        rng: Any = 0,
    ) -> Band:
        """A pointwise bootstrap interval around a 1-D estimate, on its `grid(size, limits)`.

        It shows sampling noise at this bandwidth. The smoothing's own bias is not in it.
        """
        if self.dimension > 1:
            raise ValueError(
                f"band is for one variable, not {self.dimension}; use marginal(axis).band()"
            )
        check_share(level, "level")
        (axis,), values = self.grid(size, limits)
        most = MOST_BYTES // (16 * len(axis))
        if not (isinstance(resamples, int | np.integer) and 2 <= resamples <= most):
            raise ValueError(
                f"resamples={resamples!r} must be a whole number from 2 to {most:,} for this size "
                "of grid"
            )
        points = queries_of(axis, self._columns, "limits")[0]
        box = Box([float(points[0, 0])], [float(points[-1, 0])])
        models = reweightings(self._model, resamples, np.random.default_rng(rng))
        curves = np.exp([KernelDensity(model)._logpdf_on_grid(points, box) for model in models])
        ends = np.quantile(curves[1:], [(1 - level) / 2, (1 + level) / 2], axis=0)
        lower, upper = np.maximum(values + (ends - curves[0]), 0.0)
        return Band(axis, values, lower, upper)

    def __repr__(self) -> str:
        return describe(self._model)

    def __reduce__(self) -> tuple[object, ...]:
        return KernelDensity, (self._model,)

    def _answers_in_kind(self, points: Any) -> bool:
        return self.device != "cpu" and is_tensor(points)

    def _needs_gaussian(self, question: str) -> None:
        if self.dimension > 1 and self._model.kernel is not GAUSSIAN:
            raise ValueError(
                f"{question} is not available for kernel={self.kernel!r} with "
                f"metric={self.metric!r} in {self.dimension} dimensions; "
                "use kernel='gaussian' with metric='euclidean', or sample()"
            )

    def _logpdf(self, queries: Floats) -> Floats:
        if self.metric == "haversine":
            queries = sphere.unit_vectors(queries, "points")
        return self._built.sums.log_sums(queries, Accuracy(self._model.rtol))

    def _logpdf_on_grid(self, points: Floats, box: Box) -> Floats:
        if self.metric == "haversine":
            return self._built.sums.log_sums(sphere.unit_vectors(points, "limits"), _GRID_ACCURACY)
        return self._built.sums.log_sums(points, _GRID_ACCURACY, box)

    def _probability_of_any(self, low: Floats | None, high: Floats | None) -> Floats:
        corner = high if low is None else low if high is None else None
        for index, axis in enumerate(self._model.domain or ()):
            # A cycle of datetimes is held on an arbitrary turn, so only their place in it counts.
            if corner is not None and axis.periodic and self._columns[index].kind == "M":
                values = corner[:, index]
                values[:] = np.where(
                    np.isfinite(values) & (values != axis.high), axis.fold(values), values
                )
        return super()._probability_of_any(low, high)

    def _probability(self, low: Floats | None, high: Floats | None) -> Floats:
        self._needs_gaussian("cdf or sf")
        sums, boxes = self._built.sums, self._built.boxes
        exact = (
            partial(sums.probabilities, boxes) if isinstance(sums, Folded) else boxes.probabilities
        )
        if self.dimension > 1:
            return exact(low, high)
        if low is None and high is not None:
            return self._built.tails[0].evaluate(high, lambda x: exact(None, x))
        if high is None and low is not None:
            return self._built.tails[1].evaluate(low, lambda x: exact(x, None))
        assert low is not None
        assert high is not None
        domain = self._model.domain
        if self._model.factors is None or (domain and domain[0].periodic) or len(low) < FEW_QUERIES:
            return exact(low, high)
        # With factors, only the tails have a table.
        below = self._probability(None, low)
        rises = np.where(
            below < 0.5,
            self._probability(None, high) - below,
            self._probability(low, None) - self._probability(high, None),
        )
        return np.where(low[:, 0] < high[:, 0], np.maximum(rises, 0.0), 0.0)

    def _draw(self, rng: np.random.Generator, count: int) -> Floats:
        model, picker = self._model, self._built.picker
        rows = (
            picker.pick(rng, count)
            if picker
            else rng.integers(len(model.sample.points), size=count)
        )
        centres, widths = model.sample.points.take(rows, axis=0), model.bandwidth.widths
        factors = np.ones(1) if model.factors is None else model.factors[rows]
        if self.metric == "haversine":
            return sphere.scatter(
                rng, centres, model.kernel, np.broadcast_to(widths[0] * factors, count)
            )
        offsets = model.kernel.draw(rng, count, self.dimension)
        if model.bandwidth.shear is None:
            offsets *= widths
        else:
            offsets = offsets @ model.root().T
        centres += offsets if model.factors is None else offsets * factors[:, None]
        return fold(model.domain, centres) if model.domain else centres

    def _moments(self) -> tuple[Floats, Floats]:
        model = self._model
        if not model.domain and self.metric != "haversine":
            return model.plain_moments()
        self._needs_gaussian("mean or var with bounds, a period or the sphere")
        if self.dimension > 1 or not (clear := model.clear_of_walls()).any():
            return super()._moments()
        if clear.all():
            return model.plain_moments()
        # Only the kernels that meet a wall need integrating.
        mean, variance = model.part(clear).plain_moments()
        other_mean, other_variance = KernelDensity(model.part(~clear))._moments()
        share, gap = np.average(~clear, weights=model.sample.weights), other_mean - mean
        spread = (1 - share) * (variance + share * gap**2) + share * other_variance
        return mean + share * gap, spread

    def _modes(self) -> Floats:
        self._needs_gaussian("modes")
        domain = self._model.domain
        if self.dimension == 1:
            return self._curve().peaks(periodic=bool(domain and domain[0].periodic))[:, None]
        return Landscape(
            self._model, partial(self._built.sums.slopes, accuracy=Accuracy(0.0))
        ).modes()

    def _marginal(self, axes: list[int]) -> Density:
        self._needs_gaussian("marginal")
        return KernelDensity(self._model.marginal(axes))

    def _conditional(self, axes: list[int], values: Floats) -> Density:
        self._needs_gaussian("conditional")
        return KernelDensity(self._model.conditional(axes, values))

    def _support(self) -> Box:
        return layout.box_within(self._model, self._model.kernel.radius)

    def _bulk(self, depth: float) -> Box:
        return layout.box_within(
            self._model, layout.PAST_THE_EDGE * self._model.kernel.reach(depth)
        )

    def _axis_by_mass(self, low: float, high: float) -> Floats:
        return layout.axis_by_mass(self._model, low, high)

    def _kinks(self) -> Floats:
        return layout.kinks(self._model)

    def _state(self) -> State:
        sample, _, bandwidth, rtol, domain, factors, _ = self._model
        repeats_only = sample.counts is not None and sample.size == sample.n
        masses = {"weights": None if repeats_only else sample.weights, "counts": sample.counts}
        arrays: dict[str, Any] = {
            "points": sample.points,
            "kept": sample.kept,
            "bandwidth": bandwidth.value,
        }
        arrays |= masses | {"domain": domain, "factors": factors}
        settings = {"kernel": self.kernel, "metric": self.metric, "rule": self.rule, "rtol": rtol}
        present = {
            name: np.asarray(array, float) for name, array in arrays.items() if array is not None
        }
        return State("kde", self._columns, self.n, self.missing, settings, present)
