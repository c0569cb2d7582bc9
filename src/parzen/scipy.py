"""SciPy's `gaussian_kde`, with its sums done by `parzen.kde`."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.streamed import refuse_streamed
from parzen.data.tables import Array
from parzen.densities.density import Density
from parzen.densities.kde.fitting import kde

__all__ = ["gaussian_kde"]

_RTOL = 1e-10  # about the tightest that allows the linear-time route
_LEAST_FREE_VARIANCE = 4e-15  # per dimension; a smaller share is rounding error


class _Built(NamedTuple):
    """A density, and the attributes that it was made from."""

    dataset: Array
    weights: Floats | None
    matrix: bytes
    density: Density


class gaussian_kde:
    """A Gaussian kernel estimate whose kernel has the shape of the data's covariance.

    It replaces `scipy.stats.gaussian_kde`. Like that class, and unlike the rest of parzen, it
    takes a *column* for each point.

    Parameters
    ----------
    dataset
        n values, or an array of shape (d, n).
    bw_method
        What sets `factor`: "scott" (the default), "silverman", a number, or a function of the
        estimate.
    weights
        The importance of each of the n points.

    Attributes
    ----------
    dataset, d, n
        A read-only copy of the data, and its shape.
    factor
        The kernel's spread as a multiple of the data's.
    covariance, cho_cov, log_det
        The kernel's covariance, its lower Cholesky factor, and log det(2π·covariance).

    >>> estimate = gaussian_kde([-7, -5, 1, 4, 5], bw_method=0.5)
    >>> estimate([0, 4]).round(4).tolist()
    [0.049, 0.0735]
    """

    # Defaults live on the class, as a subclass need not call `__init__`.
    _weights: Floats | None = None
    _for_values: _Built | None = None
    _for_boxes: _Built | None = None

    def __init__(self, dataset: Any, bw_method: Any = None, weights: Any = None) -> None:
        refuse_streamed(dataset, "dataset")
        self.dataset: Array = np.array(dataset, ndmin=2)
        if self.dataset.ndim > 2 or self.dataset.size < 2:
            raise ValueError(
                f"dataset has shape {self.dataset.shape}; give multiple elements, in shape (n,) "
                "or (d, n)"
            )
        if weights is not None:
            self._weights = _shares(weights, self.dataset.shape[1])
        if isinstance(dataset, np.ma.MaskedArray):
            present = ~np.atleast_2d(np.ma.getmaskarray(dataset)).any(axis=0)
            self.dataset = self.dataset[:, present]
            if self._weights is not None:
                self._weights = _shares(self._weights[present], present.sum())
        self.dataset.flags.writeable = False  # an edit in place would not reach the sums
        self.d, self.n = self.dataset.shape
        if self.d > self.n:
            raise ValueError(
                f"Number of dimensions is greater than number of samples ({self.d} > {self.n}); "
                "each column of dataset is a point, so try its transpose"
            )
        self.set_bandwidth(bw_method=bw_method)

    @property
    def weights(self) -> Floats:
        """Each point's share of the mass."""
        return self._even_weights if self._weights is None else self._weights

    @property
    def neff(self) -> float:
        """The effective number of points, 1 / Σ weights²."""
        weights = self._uneven_weights()
        return np.float64(self.n if weights is None else 1 / (weights @ weights))

    @property
    def inv_cov(self) -> Array:
        """The inverse of `covariance`."""
        return np.linalg.inv(np.asarray(self.covariance, np.float64))

    def scotts_factor(self) -> Any:
        """neff^(−1/(d+4))."""
        return self.neff ** (-1 / (self.d + 4))

    def silverman_factor(self) -> Any:
        """(neff·(d+2)/4)^(−1/(d+4))."""
        return (self.neff * (self.d + 2) / 4) ** (-1 / (self.d + 4))

    covariance_factor: Callable[..., Any] = scotts_factor
    """Returns `factor`. A subclass may override it."""

    def set_bandwidth(self, bw_method: Any = None) -> None:
        """Choose `factor` as the constructor does. None applies `covariance_factor` afresh."""
        if isinstance(bw_method, str) and bw_method in ("scott", "silverman"):
            scott = bw_method == "scott"
            self.covariance_factor = self.scotts_factor if scott else self.silverman_factor
        elif callable(bw_method):
            self.covariance_factor = partial(bw_method, self)
        elif np.isscalar(bw_method) and not isinstance(bw_method, str | bytes):
            self.covariance_factor = partial(_constant, bw_method)  # a lambda would not pickle
        elif bw_method is not None:
            raise ValueError(
                f"bw_method={bw_method!r} is unknown; give 'scott', 'silverman', a number or a "
                "function of the estimate"
            )
        self._compute_covariance()

    def evaluate(self, points: Any) -> Array:
        """The density at each column of `points`, of shape (d, m). One point may be flat."""
        queries, dtype = self._queries(points)
        return np.asarray(self._density().pdf(queries), dtype)

    __call__ = evaluate

    def pdf(self, x: Any) -> Array:
        """The same as `evaluate`."""
        return self.evaluate(x)

    def logpdf(self, x: Any) -> Array:
        """The logarithm of `evaluate`, which does not underflow."""
        queries, dtype = self._queries(x)
        return np.asarray(self._density().logpdf(queries), dtype)

    def resample(self, size: int | None = None, seed: Any = None) -> Array:
        """Draws of shape (d, size); by default `neff` of them. A seed gives SciPy's own draws."""
        size = int(self.neff * (1 + 1e-12)) if size is None else size
        source = _random_source(seed)
        offsets = source.multivariate_normal(np.zeros(self.d), self.covariance, size)
        chosen = source.choice(self.n, size, p=self.weights)
        return np.asarray(self.dataset[:, chosen] + offsets.T)

    def integrate_box_1d(self, low: Any, high: Any) -> Any:
        """The integral from `low` to `high` of a density of one variable."""
        if self.d != 1:
            raise ValueError(
                f"integrate_box_1d is for 1 dimension, not {self.d}; use integrate_box"
            )
        return self.integrate_box(low, high)

    def integrate_box(
        self, low_bounds: Any, high_bounds: Any, maxpts: int | None = None, *, rng: Any = None
    ) -> Any:
        """The integral over a box. It is deterministic, so `maxpts` and `rng` have no effect."""
        corners = np.array([np.broadcast_to(end, (1, self.d)) for end in (low_bounds, high_bounds)])
        if (turned := corners[0] > corners[1]).any():
            corners = np.where(turned, corners[::-1], corners)
        self._for_boxes = built = self._current(self._for_boxes, self.covariance, is_root=False)
        return (-1) ** int(turned.sum()) * built.density.cdf(corners[1], lower=corners[0])[0]

    def integrate_gaussian(self, mean: Any, cov: Any) -> Any:
        """The integral of the density times a normal density of that mean and covariance."""
        mean, cov = np.atleast_1d(np.squeeze(mean)), np.atleast_2d(cov)
        if (mean.shape, cov.shape) != ((self.d,), (self.d, self.d)):
            raise ValueError(
                f"mean has shape {mean.shape} and cov {cov.shape}; both must have dimension "
                f"{self.d}"
            )
        return self._blurred(cov).pdf(_finite(mean, "mean")[None])[0]

    def integrate_kde(self, other: Any) -> Any:
        """The integral of the density times that of another `gaussian_kde`, ours or SciPy's."""
        if other.d != self.d:
            raise ValueError(f"the estimates differ in dimensionality: {self.d} and {other.d}")
        return self._blurred(other.covariance).pdf(other.dataset.T) @ other.weights

    def marginal(self, dimensions: Any) -> "gaussian_kde":
        """The estimate of one axis or of a list of them, with the others integrated out."""
        given = np.atleast_1d(dimensions)
        if given.dtype.kind not in "iu":
            raise ValueError(f"Elements of `dimensions` must be integers, unlike {dimensions!r}")
        axes = np.where(given < 0, given + self.d, given)
        if len(set(axes.tolist())) < len(axes):
            raise ValueError(f"All elements of `dimensions` must be unique. These are {given}")
        if len(wrong := given[(axes < 0) | (axes >= self.d)]):
            raise ValueError(
                f"Dimensions {wrong} are invalid for a distribution in {self.d} dimensions"
            )
        return gaussian_kde(self.dataset[axes], self.covariance_factor(), self._uneven_weights())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not isinstance(value, _Built)}

    def _compute_covariance(self) -> None:
        """Apply `covariance_factor`. Much code calls this by name, so it is public in effect."""
        factor = self.covariance_factor()
        if not np.all((factor > 0) & (factor < math.inf)):
            raise ValueError(f"the bandwidth factor is {factor}; give a positive, finite number")
        if not hasattr(self, "_data_cho_cov"):
            self._data_covariance = _covariance_of(self.dataset, self._uneven_weights())
            self._data_cho_cov = _root_of(self._data_covariance)
        self.factor = factor
        self.covariance: Array = self._data_covariance * factor**2
        self.cho_cov: Floats = np.asarray(self._data_cho_cov * factor, np.float64)
        self.log_det = 2 * np.log(self.cho_cov.diagonal()).sum() + self.d * math.log(math.tau)

    @cached_property
    def _even_weights(self) -> Floats:
        return np.full(self.n, 1 / self.n)

    def _uneven_weights(self) -> Floats | None:
        overridden = type(self).weights is not gaussian_kde.weights
        return self.weights if overridden else self._weights

    def _queries(self, points: Any) -> tuple[Array, Any]:
        """The points as rows, and the type of the answers."""
        refuse_streamed(points, "points")
        columns = np.atleast_2d(np.asarray(points))
        if columns.ndim > 2:
            raise ValueError(f"points have shape {columns.shape}; give shape ({self.d}, m)")
        if len(columns) != self.d and columns.shape != (1, self.d):
            raise ValueError(
                f"points have dimension {len(columns)}, dataset has dimension {self.d}; give a "
                "column for each point"
            )
        dtype = np.common_type(self.covariance, columns)
        return _finite(columns.T if len(columns) == self.d else columns, "points"), dtype

    def _density(self) -> Density:
        self._for_values = built = self._current(self._for_values, self.cho_cov, is_root=True)
        return built.density

    def _current(self, built: _Built | None, matrix: Array, is_root: bool) -> _Built:
        """Users assign to the attributes, and as in SciPy the next call must see that."""
        weights, key = self._uneven_weights(), matrix.tobytes()
        if (
            built
            and built.dataset is self.dataset
            and built.weights is weights
            and built.matrix == key
        ):
            return built
        density = self._with_kernel(matrix @ matrix.T if is_root else matrix)
        return _Built(self.dataset, weights, key, density)

    def _blurred(self, covariance: Array) -> Density:
        """The density convolved with a normal one."""
        total = np.asarray(_finite(self.covariance + covariance, "cov"), np.float64)
        np.linalg.cholesky(total)  # callers expect its LinAlgError
        return self._with_kernel(total)

    def _with_kernel(self, covariance: Array) -> Density:
        bandwidth = math.sqrt(covariance[0, 0]) if self.d == 1 else covariance
        return kde(self.dataset.T, bandwidth=bandwidth, weights=self._uneven_weights(), rtol=_RTOL)


def _constant(value: Any) -> Any:
    return value


def _finite(values: Array, argument: str) -> Array:
    if not np.isfinite(values).all():
        raise ValueError(f"{argument} must not contain infs or NaNs")
    return values


def _shares(weights: Any, count: int) -> Floats:
    refuse_streamed(weights, "weights")
    given = _finite(np.array(weights, np.float64, ndmin=1), "weights")
    if given.shape != (count,):
        raise ValueError(f"weights has shape {given.shape}; give one for each of {count} points")
    if not given.any() or given.min() < 0 < given.max():
        raise ValueError("weights cannot be negative, or all 0")
    return np.asarray(given / given.sum())


@np.errstate(invalid="ignore", over="ignore")  # bad data show in the result, which is checked
def _covariance_of(dataset: Array, weights: Floats | None) -> Array:
    if dataset.dtype.kind not in "biuf":
        raise TypeError(f"dataset has type {dataset.dtype}; give real numbers")
    if dataset.dtype.kind in "iu":  # large ones lose digits as floats; their differences need not
        whole = dataset.astype(np.uint64)
        dataset = whole - dataset.min(axis=1, keepdims=True).astype(np.uint64)
    # Measured from one of its own points, a constant axis has a variance of exactly 0.
    anchor = dataset[:, 0 if weights is None else weights.argmax(), None]
    offsets = np.subtract(dataset, anchor, dtype=np.result_type(dataset, np.float64), order="C")
    if weights is None:
        offsets -= offsets.mean(axis=1, keepdims=True)
        return np.asarray(offsets @ offsets.T / max(offsets.shape[1] - 1, 1))
    offsets -= (offsets @ weights)[:, None]
    offsets *= np.sqrt(weights)
    return np.asarray(offsets @ offsets.T / (weights @ (1 - weights) or 1))


def _root_of(covariance: Array) -> Array:
    covariance = np.asarray(_finite(covariance, "dataset and its covariance"), np.float64)
    try:
        root = np.linalg.cholesky(covariance)
        if (root.diagonal() ** 2 > _LEAST_FREE_VARIANCE * len(root) * covariance.diagonal()).all():
            return root
    except np.linalg.LinAlgError:
        pass
    raise np.linalg.LinAlgError(
        "The data appears to lie in a lower-dimensional subspace, so its covariance is singular; "
        "drop the constant or dependent axes, or use parzen.kde with a bandwidth"
    )


def _random_source(seed: Any) -> Any:
    if seed is None or seed is np.random:
        return np.random  # its functions use the global state that np.random.seed sets
    if isinstance(seed, int | np.integer):
        return np.random.RandomState(seed)
    if isinstance(seed, np.random.RandomState | np.random.Generator):
        return seed
    raise ValueError(f"seed={seed!r} is not a seed; give an integer, a Generator or a RandomState")
