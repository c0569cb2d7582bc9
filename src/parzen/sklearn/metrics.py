"""scikit-learn's metrics, as one of ours in suitable units."""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats

_ALIASES = {
    **dict.fromkeys(["euclidean", "l2"], "euclidean"),
    **dict.fromkeys(["manhattan", "cityblock", "l1"], "manhattan"),
    **dict.fromkeys(["chebyshev", "infinity"], "chebyshev"),
    "haversine": "haversine",
}
_PARAMETERS = {
    **dict.fromkeys(_ALIASES, ()),
    **dict.fromkeys(["minkowski", "p"], ("p", "w")),
    "seuclidean": ("V",),
    "mahalanobis": ("V", "VI"),
}
_BY_ORDER = {1: "manhattan", 2: "euclidean", math.inf: "chebyshev"}


class Metric(NamedTuple):
    name: str
    """As `kde` knows it."""
    units: Floats | None = None
    """The length of a unit on each axis, or a lower triangular matrix whose columns are units."""

    def in_units(self, rows: Floats) -> Floats:
        if self.units is None:
            return rows
        if self.units.ndim == 1:
            return rows / self.units
        return np.asarray(np.linalg.solve(self.units, rows.T).T, np.float64)

    def stretched(self, bandwidth: Any) -> Any:
        """A bandwidth in the metric's units, as one in the data's."""
        if self.units is None:
            return bandwidth
        size, given = len(self.units), np.asarray(bandwidth, np.float64)
        if given.shape not in ((), (size,), (size, size)) or (given.ndim < 2 and given.min() <= 0):
            return bandwidth  # for `kde` to refuse
        if given.ndim < 2 and self.units.ndim == 1:
            return given * self.units
        root = self.units if self.units.ndim == 2 else np.diag(self.units)
        return root @ (given if given.ndim == 2 else np.eye(size) * given**2) @ root.T

    def in_range(self, rows: Floats) -> Floats:
        """On the sphere scikit-learn takes any angles, and goes on over the pole."""
        if self.name != "haversine" or rows.shape[1] != 2:
            return rows
        latitude, longitude = rows.T
        past_pole = np.abs(latitude).max() > math.pi / 2 * (1 + 1e-6)
        if not past_pole and np.abs(longitude).max() <= math.tau:
            return rows
        if past_pole:
            warnings.warn(
                "X has a latitude beyond a pole; metric='haversine' takes latitude and then "
                "longitude, in radians",
                stacklevel=3,
            )
        ring = np.cos(latitude)
        return np.column_stack(
            [
                np.arctan2(np.sin(latitude), np.abs(ring)),
                (longitude + math.pi * (ring < 0)) % math.tau,
            ]
        )


def metric_of(metric: Any, parameters: dict[str, Any] | None, dimension: int) -> Metric:
    if not isinstance(metric, str) or metric not in _PARAMETERS:
        raise ValueError(f"metric={metric!r} is not available; use one of {', '.join(_PARAMETERS)}")
    given = {key: value for key, value in (parameters or {}).items() if value is not None}
    if unknown := [key for key in given if key not in _PARAMETERS[metric]]:
        raise TypeError(f"metric={metric!r} takes no {unknown[0]!r}; remove it from metric_params")
    if metric in _ALIASES:
        return Metric(_ALIASES[metric])
    if metric == "seuclidean":
        return Metric("euclidean", np.sqrt(_positive(given, "V", dimension)))
    if metric == "mahalanobis":
        return Metric("euclidean", _root(given, dimension))
    order = given.get("p", 2)
    if order not in _BY_ORDER or (order == math.inf and "w" in given):
        raise ValueError(
            f"metric={metric!r} does not take p={order!r} here; use 1, 2 or, without w, inf"
        )
    units = _positive(given, "w", dimension) ** (-1 / order) if "w" in given else None
    return Metric(_BY_ORDER[order], units)


def _positive(given: dict[str, Any], key: str, dimension: int) -> Floats:
    values = np.asarray(given.get(key, ()), np.float64)
    if values.shape != (dimension,) or not ((values > 0) & (values < math.inf)).all():
        raise ValueError(
            f"metric_params has {key}={given.get(key)!r}; give a positive number for each of "
            f"{dimension} features"
        )
    return values


def _root(given: dict[str, Any], dimension: int) -> Floats:
    matrix = np.asarray(given.get("VI", given.get("V", ())), np.float64)
    try:
        if matrix.shape != (dimension, dimension) or not np.isfinite(matrix).all():
            raise np.linalg.LinAlgError
        inverse = matrix if "VI" in given else np.linalg.inv(matrix)
        # Only the symmetric part of a quadratic form counts.
        return np.asarray(np.linalg.cholesky(np.linalg.inv((inverse + inverse.T) / 2)), np.float64)
    except np.linalg.LinAlgError:
        raise ValueError(
            f"metric='mahalanobis' needs a positive definite {dimension}×{dimension} matrix; give "
            "it in metric_params as V, or its inverse as VI"
        ) from None
