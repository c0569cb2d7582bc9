"""Make a kernel estimate from a user's arguments, or from a saved state."""

import math
from numbers import Real
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.extent import extent
from parzen.data.sample import Sample, repeated, sample_of
from parzen.data.streamed import is_streamed
from parzen.data.tables import values_of
from parzen.data.tensors import is_tensor
from parzen.densities.kde.domain import Axis, Domain, check_images, domain_of, fold
from parzen.densities.kde.estimate import KernelDensity
from parzen.densities.kde.model import Model
from parzen.densities.kde.summarised import SummarisedKernelDensity
from parzen.densities.kde.tensors import TensorDensity, hosted, sample_on
from parzen.densities.storage import State
from parzen.engine.gpu.devices import device_named
from parzen.kernels import kernel_named
from parzen.selection.bandwidths import bandwidth_for


def kde(
    data: Any,
    *,
    bandwidth: Any = "auto",
    kernel: str = "gaussian",
    metric: str = "euclidean",
    bounds: Any = None,
    period: Any = None,
    adaptive: Any = False,
    weights: Any = None,
    counts: Any = None,
    rtol: float = 1e-6,
    device: Any = "cpu",
) -> KernelDensity:
    """The kernel density estimate 1/(n·hᵈ) Σ K((x − xᵢ)/h).

    Parameters
    ----------
    data
        n values, or a table of shape (n, d): a list, an array, or a pandas, polars or Arrow
        object. Rows with a missing value are left out and counted. For data larger than memory,
        a `Summary` or a Dask array or frame.
    bandwidth
        A number in the data's units, one for each axis, a d×d matrix in squared units, or a rule:
        "auto", "scott", "silverman", "sj", "isj", "lscv", "bcv", "mlcv" or "plugin". It is the
        deviation of the Gaussian, the radius of a compact kernel and the side of the hypercube.
    kernel
        "gaussian", "tophat", "epanechnikov", "exponential", "linear", "cosine", "biweight",
        "triweight" or "hypercube".
    metric
        "euclidean", "manhattan", "chebyshev", or "haversine" for (latitude, longitude) in radians.
    bounds
        (low, high), at which the kernels reflect; or such a pair for each axis, in order or by
        name. None leaves an end or an axis open.
    period
        The length after which an axis wraps, or its (low, high); or one for each axis.
    adaptive
        True widens kernels where the data are sparse, by Abramson's square-root law. An array
        gives each row's factor on the bandwidth.
    weights, counts
        For each row, its importance or else how often it occurred. Either may name a column.
    rtol
        `logpdf` is within this of the exact logarithm at every point, however far from the data.
        0 asks for rounding error only.
    device
        "cuda", or one GPU such as "cuda:1", makes the kernel sums there. It needs the extra `gpu`.
        A tensor of data on that GPU is referred to, not copied.

    >>> d = kde([4, 5, 5, 6, 12, 14, 15, 15, 16, 17], bandwidth=4, kernel="hypercube")
    >>> d.pdf([3, 10, 15]).round(6).tolist()
    [0.025, 0.0, 0.1]
    """
    if not (isinstance(rtol, (float, Real)) and 0 <= rtol < 1):
        raise ValueError(f"rtol={rtol!r} is not a tolerance; give a number from 0 to below 1")
    device = device_named(device)
    if is_streamed(data):
        options = bandwidth, kernel, metric, bounds, period, adaptive, float(rtol), device
        return _of_streamed(data, weights, counts, *options)
    # A domain and the sphere move the rows, which is done on the host.
    in_place = bounds is None and period is None and metric != "haversine"
    sample = sample_on(device, data, weights, counts, in_place)
    for_rule = hosted(sample) if isinstance(bandwidth, str) else sample
    shape = kernel_named(kernel, metric, len(sample.columns))
    domain = None if bounds is None and period is None else domain_of(bounds, period, sample)
    if domain and any(axis.periodic for axis in domain):
        sample = _folded(sample, domain)
        for_rule = (
            _folded(sample, _cut_where_sparse(sample, domain))
            if isinstance(bandwidth, str)
            else sample
        )
    chosen = bandwidth_for(for_rule, bandwidth, shape, device)
    model = Model(sample, shape, chosen, float(rtol), domain, device=device)
    if adaptive is not False:
        model = model._replace(factors=_factors(adaptive, model))
    if device != "cpu" and is_tensor(data):
        return TensorDensity(_checked(model), data.device)
    return KernelDensity(_checked(model))


def _of_streamed(
    data: Any,
    weights: Any,
    counts: Any,
    given: Any,
    kernel: str,
    metric: str,
    bounds: Any,
    period: Any,
    adaptive: Any,
    rtol: float,
    device: str,
) -> KernelDensity:
    from parzen.densities.kde.partitioned import PartitionedKernelDensity, Piece
    from parzen.selection.streamed import Evidence, evidence_in, resolved, surveyed
    from parzen.streams.partitions import Partitions
    from parzen.streams.summary import Summary, digest_in

    if adaptive is not False:
        raise ValueError(
            "adaptive kernels need the rows in memory; leave adaptive out, or use density, which "
            "adapts by itself"
        )

    def model_for(evidence: Evidence) -> Model:
        sample, rows, _ = evidence
        shape = kernel_named(kernel, metric, len(sample.columns))
        domain = None if bounds is None and period is None else domain_of(bounds, period, sample)
        if domain and any(axis.periodic for axis in domain):
            sample, rows = _folded(sample, domain), _folded(rows, _cut_where_sparse(rows, domain))
        chosen = evidence._replace(rows=rows).bandwidth(given, shape, device)
        return Model(sample, shape, chosen, rtol, domain, device=device)

    if not isinstance(data, Summary):
        partitions = Partitions(data, weights, counts)
        flat = period is None and metric != "haversine"
        model, mass = surveyed(partitions, given, flat, model_for)
        piece = Piece(_checked(model), mass, [*range(len(model.sample.columns))])
        return PartitionedKernelDensity(partitions, piece)
    model = model_for(evidence_in(digest := digest_in(data, weights, counts), given))
    chosen, accuracy = resolved(digest, model.bandwidth, given, model.kernel)
    return SummarisedKernelDensity(_checked(model._replace(bandwidth=chosen)), accuracy)


def restore(state: State) -> KernelDensity:
    """The inverse of `KernelDensity._state`. It checks all that `kde` would."""
    settings, arrays = state.settings, state.arrays
    sample = sample_of(arrays["points"], counts=arrays.get("counts"))
    if "weights" in arrays:
        counts, sample = sample.counts, sample_of(arrays["points"], arrays["weights"])
        sample = sample if counts is None else repeated(sample, counts)
    kept = arrays["kept"] > 0 if "kept" in arrays else None
    rows = len(sample.points) if kept is None else kept.sum()
    if sample.kept is not None or (rows, len(state.columns)) != sample.points.shape:
        raise ValueError("its arrays do not match")
    sample = sample._replace(columns=state.columns, n=state.n, missing=state.missing)
    kernel = kernel_named(settings["kernel"], settings["metric"], len(state.columns))
    bandwidth = bandwidth_for(sample, arrays["bandwidth"], kernel)._replace(rule=settings["rule"])
    domain = None
    if "domain" in arrays:
        domain = tuple(
            Axis(low, high, bool(wraps)) for low, high, wraps in arrays["domain"].tolist()
        )
    model = Model(sample, kernel, bandwidth, float(settings["rtol"]), domain)
    factors = _factors(arrays["factors"], model) if "factors" in arrays else None
    model = _checked(model._replace(sample=sample._replace(kept=kept), factors=factors))
    if "accuracy" in settings:
        return SummarisedKernelDensity(model, float(settings["accuracy"]))
    return KernelDensity(model)


def _checked(model: Model) -> Model:
    if model.domain:
        if model.bandwidth.shear is not None:
            raise ValueError(
                "bounds and period do not work with a matrix bandwidth; give a number, or one "
                "for each axis"
            )
        if model.kernel.metric == "haversine":
            raise ValueError(
                "bounds and period do not work with metric='haversine', which wraps by itself; "
                "leave them out"
            )
        check_images(model.domain, [span * model.kernel.reach(25.0) for span in model.spans()])
    if (
        model.factors is not None
        and model.kernel.compact
        and np.ptp(model.mixture().log_heights()) > 650
    ):
        raise ValueError(
            f"adaptive {model.kernel.name} kernels differ in height by more than a float can hold "
            "in so many dimensions; use kernel='gaussian'"
        )
    return model


def _folded(sample: Sample, domain: Domain) -> Sample:
    points = fold(domain, sample.points, periodic_only=True)
    return sample._replace(points=points, box=extent(points) or sample.box)


def _cut_where_sparse(sample: Sample, domain: Domain) -> Domain:
    """The same cycles, cut opposite the data's mean direction, so that a rule sees their spread."""
    axes = []
    for (low, high, periodic), values in zip(domain, sample.points.T, strict=True):
        if periodic:
            directions = np.exp(2j * math.pi * (values - low) / (high - low))
            turn = (
                float(np.angle(np.average(directions, weights=sample.weights))) / (2 * math.pi)
                - 0.5
            )
            low, high = low + turn * (high - low), high + turn * (high - low)
        axes.append(Axis(low, high, periodic))
    return tuple(axes)


def _factors(adaptive: Any, model: Model) -> Floats | None:
    sample = model.sample
    if adaptive is None or isinstance(adaptive, bool | np.bool_):
        if not adaptive:
            return None
        pilot = KernelDensity(_checked(model))._logpdf(sample.points)
        return np.asarray(np.exp((np.average(pilot, weights=sample.weights) - pilot) / 2))
    factors = Column().encode(values_of(adaptive, "adaptive"), "adaptive")
    rows = len(sample.points if sample.kept is None else sample.kept)
    if len(factors) != rows:
        raise ValueError(
            f"adaptive has {len(factors)} values for {rows} rows; give True, or a factor for each "
            "row"
        )
    factors = factors.copy() if sample.kept is None else factors[sample.kept]
    if len(wrong := factors[~((factors > 1e-100) & (factors < 1e100))]):
        raise ValueError(f"adaptive has {wrong[0]}; give positive, finite factors")
    return factors
