"""From any way of stating a bandwidth to the widths and the shear that the engine uses."""

import math
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.ranges import length_of
from parzen.data.sample import Sample, sample_of
from parzen.data.streamed import is_streamed
from parzen.data.tables import array_of
from parzen.engine.gpu.devices import device_named
from parzen.kernels import Kernel, kernel_named
from parzen.selection.limits import LEAST, MOST, out_of_range, within_limits


class Bandwidth(NamedTuple):
    value: float | Floats
    """As users state it: a number, one for each axis, or a matrix in squared units."""
    widths: list[float]
    shear: Floats | None
    """With the Cholesky factor L of a matrix, L⁻¹ = shear / widths[:, None]."""
    rule: str | None = None


def bandwidth(
    data: Any,
    rule: str = "auto",
    *,
    kernel: str = "gaussian",
    metric: str = "euclidean",
    weights: Any = None,
    counts: Any = None,
    device: Any = "cpu",
) -> float | Floats:
    """The bandwidth that a rule chooses, in a form that `kde` accepts.

    That is a number for one variable or on the sphere, a matrix from "plugin", and otherwise one
    number for each axis. It is in the data's units (seconds for times), and gives `kernel` the
    variance that the rule's Gaussian would have. If the rule cannot decide, another stands in, and
    a `UserWarning` says which and why.

    Parameters
    ----------
    data, kernel, metric, weights, counts
        As for `kde`.
    rule
        In any dimension "auto", "scott", "silverman", "lscv" or "mlcv"; in up to six "plugin"; for
        one variable also "sj", "isj" or "bcv". On the sphere "auto", "scott", "silverman" or
        "mlcv".
    device
        As for `kde`. "mlcv" makes its sums there, and finds the same bandwidth.

    >>> round(bandwidth([0, 1, 2], "scott", counts=[100, 300, 100]), 6)
    0.182671
    """
    if not isinstance(rule, str):
        raise TypeError(f"rule={rule!r} is not a name; give one such as 'auto'")
    device = device_named(device)
    if is_streamed(data):
        from parzen.selection.streamed import streamed_bandwidth

        chosen = streamed_bandwidth(data, rule, kernel, metric, weights, counts, device)
    else:
        sample = sample_of(data, weights, counts)
        shape = kernel_named(kernel, metric, len(sample.columns))
        chosen = bandwidth_for(sample, rule, shape, device)
    if chosen.rule != rule:
        warnings.warn(f"the bandwidth is from another rule: {chosen.rule}", stacklevel=2)
    return chosen.value


def bandwidth_for(sample: Sample, given: Any, kernel: Kernel, device: str = "cpu") -> Bandwidth:
    dimension, rule = len(sample.columns), None
    if type(given) is float and LEAST < given < MOST:
        return Bandwidth(given, [given] * dimension, None)
    on_sphere = kernel.metric == "haversine"
    if isinstance(given, str):
        from parzen.selection.rules import choose

        gaussian, rule = choose(sample, given, on_sphere, device)
        value = gaussian / kernel.deviation(dimension) ** (2 if gaussian.ndim == 2 else 1)
    else:
        value = _numbers(given, sample)
    if on_sphere and value.shape:
        raise ValueError(
            f"bandwidth has shape {value.shape} but metric='haversine' has no axes; "
            "give one number, in radians, or the name of a rule"
        )
    if value.shape == (dimension, dimension):
        return Bandwidth(value, *_factor(value), rule)
    if value.shape not in ((), (dimension,)):
        raise ValueError(
            f"bandwidth has shape {value.shape} but data is {dimension}-dimensional; "
            f"give a number, one for each axis, a {dimension}×{dimension} matrix or the name of a "
            "rule"
        )
    if not within_limits(value):
        if rule is not None:
            raise out_of_range(given)
        raise ValueError(
            f"bandwidth={given!r} is not positive and finite; give numbers from {LEAST} to {MOST}, "
            "or the name of a rule"
        )
    widths = np.broadcast_to(value, dimension).tolist()
    return Bandwidth(widths[0] if value.size == 1 else value, widths, None, rule)


def _numbers(given: Any, sample: Sample) -> Floats:
    names = [column.name for column in sample.columns if column.name is not None]
    labels = list(given.keys()) if hasattr(given, "keys") else None
    if isinstance(given, Mapping) or (names and labels and labels != [*range(len(labels))]):
        if set(labels or ()) != set(names or [None]):
            raise ValueError(
                f"bandwidth names the columns {labels} but data has {names}; make them match"
            )
        given = given.loc[names, names] if np.ndim(given) == 2 else [given[name] for name in names]
    if (
        isinstance(given, list | tuple)
        and len(given) == len(sample.columns)
        and not any(map(np.ndim, given))
    ):
        return np.array(
            [
                length_of(item, column, "bandwidth")
                for item, column in zip(given, sample.columns, strict=True)
            ]
        )
    array = array_of(given, "bandwidth")
    if array.dtype.kind in "fiu":
        return np.array(array, np.float64)
    # A duration that is shared must suit every column.
    strictest = min(sample.columns, key=lambda column: column.kind != "f")
    return np.reshape(
        [
            length_of(item, strictest, "bandwidth")
            for item in (array.ravel() if array.dtype.kind == "m" else array.ravel().tolist())
        ],
        array.shape,
    )


def _factor(matrix: Floats) -> tuple[list[float], Floats | None]:
    with np.errstate(all="ignore"):
        spreads = np.sqrt(matrix.diagonal())
        correlation = matrix / spreads / spreads[:, None]
    try:
        if not np.allclose(correlation, correlation.T, rtol=0, atol=1e-6):
            raise np.linalg.LinAlgError
        root = np.linalg.cholesky((correlation + correlation.T) / 2)
        if not root.diagonal().min() > math.sqrt(1e-15 * len(root)):
            raise np.linalg.LinAlgError
    except np.linalg.LinAlgError:
        shown = np.array2string(matrix, threshold=16, separator=", ").replace("\n", "")
        raise ValueError(
            f"bandwidth={shown} is not symmetric and positive definite; "
            "give a covariance matrix of full rank, or one number for each axis"
        ) from None
    if not np.tril(root, -1).any():
        return spreads.tolist(), None
    shear = np.linalg.inv(root / root.diagonal()) * spreads[:, None] / spreads
    return (root.diagonal() * spreads).tolist(), np.tril(shear, -1) + np.eye(len(root))
