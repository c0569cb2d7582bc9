"""scikit-learn's `KernelDensity`, with its sums done by `parzen.kde`."""

import math
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from parzen.compiled.jit import Floats
from parzen.densities.kde.fitting import kde
from parzen.sklearn.metrics import metric_of
from parzen.sklearn.rules import chosen_bandwidth
from parzen.sklearn.sampling import draws
from parzen.sklearn.validation import rows_of, weights_of

_DEFAULT_RTOL = 1e-10  # about the tightest that allows the linear-time route
_LOOSEST_RTOL = 1e-2
_BALL_TREE_ONLY = ("haversine", "mahalanobis", "seuclidean")


class KernelDensity(BaseEstimator):  # type: ignore[misc]
    """A kernel density estimate that replaces `sklearn.neighbors.KernelDensity`.

    Parameters
    ----------
    bandwidth : float, array or str, default=1.0
        A number, one for each feature, a matrix in squared units, or any rule of
        `parzen.bandwidth`. Rules follow the scale of each feature.
    kernel : str, default="gaussian"
        Any kernel of `parzen.kde`.
    metric : str, default="euclidean"
        "euclidean", "manhattan", "chebyshev" or one of their aliases, "haversine", "seuclidean",
        "mahalanobis", or "minkowski" with p of 1, 2 or infinity. The density integrates to 1 in
        each.
    metric_params : dict, default=None
        `p` and `w` for "minkowski", `V` for "seuclidean", and `V` or `VI` for "mahalanobis".
    rtol : float, default=0
        The largest relative error of the density at any point. 0 stands for 1e-10.
    algorithm, atol, breadth_first, leaf_size
        Checked, but without effect on the scores.

    Attributes
    ----------
    bandwidth_ : float or ndarray
        The bandwidth that was given or chosen.
    density_ : parzen.Density
        The estimate itself, which also has `cdf`, `grid`, `modes` and so on.
    n_features_in_, feature_names_in_
        The number of features, and their names if all were strings.

    >>> model = KernelDensity(bandwidth=0.5).fit([[0], [1], [4]])
    >>> model.score_samples([[1], [60]]).round(4).tolist()
    [-1.1975, -6273.3244]
    """

    # With metadata routing, `Pipeline.score` fails unless its last step requests the weights.
    __metadata_request__score: ClassVar = {"sample_weight": True}

    def __init__(
        self,
        *,
        bandwidth: Any = 1.0,
        algorithm: str = "auto",
        kernel: str = "gaussian",
        metric: str = "euclidean",
        atol: float = 0,
        rtol: float = 0,
        breadth_first: bool = True,
        leaf_size: int = 40,
        metric_params: dict[str, Any] | None = None,
    ) -> None:
        self.bandwidth = bandwidth
        self.algorithm = algorithm
        self.kernel = kernel
        self.metric = metric
        self.atol = atol
        self.rtol = rtol
        self.breadth_first = breadth_first
        self.leaf_size = leaf_size
        self.metric_params = metric_params

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Estimate the density of the rows of X. `y` is ignored.

        If every `sample_weight` is a whole number, they act as repeated rows. Otherwise they are
        importances, and a rule smooths for their effective sample size.
        """
        self._check_parameters()
        given = rows_of(self, X, fitting=True)
        weights = weights_of(sample_weight, len(given), fitting=True)
        metric = metric_of(self.metric, self.metric_params, given.shape[1])
        rows, bandwidth = metric.in_range(given), self.bandwidth
        if isinstance(bandwidth, str):
            scaled = metric.in_units(rows)
            bandwidth = chosen_bandwidth(scaled, weights, bandwidth, self.kernel, metric.name)
        self.density_ = kde(
            rows,
            bandwidth=metric.stretched(bandwidth),
            kernel=self.kernel,
            metric=metric.name,
            weights=weights,
            rtol=min(math.log1p(self.rtol), _LOOSEST_RTOL) or _DEFAULT_RTOL,
        )
        self.bandwidth_, self._metric, self._weights = bandwidth, metric, weights
        self._rows = given.copy()
        self.__dict__.pop("tree_", None)
        return self

    def score_samples(self, X: Any) -> Floats:
        """The log-density at each row of X."""
        self._check_fitted()
        rows = self._metric.in_range(rows_of(self, X, fitting=False))
        return np.asarray(self.density_.logpdf(rows))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The log-likelihood of X: the weighted sum of `score_samples`. `y` is ignored."""
        logs = self.score_samples(X)
        weights = weights_of(sample_weight, len(logs))
        total = logs.sum() if weights is None else logs[weights > 0] @ weights[weights > 0]
        return np.float64(total)

    def sample(self, n_samples: int = 1, random_state: Any = None) -> Floats:
        """Draws of shape (n_samples, n_features), from any kernel in any metric.

        A seed gives scikit-learn's own draws wherever those follow the density.
        """
        self._check_fitted()
        source = check_random_state(random_state)
        return draws(self.density_, self._rows, self._weights, n_samples, source)

    @cached_property
    def tree_(self) -> Any:
        """scikit-learn's tree of the fitted rows, built on request. Scores never use it."""
        from sklearn.neighbors import BallTree, KDTree

        self._check_fitted()
        ball = self.algorithm == "ball_tree" or self.metric in _BALL_TREE_ONLY
        return (BallTree if ball else KDTree)(
            self._rows,
            leaf_size=self.leaf_size,
            metric=self.metric,
            sample_weight=self._weights,
            **(self.metric_params or {}),
        )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "density_")

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():  # the full check is slow beside one query
            check_is_fitted(self)

    def _check_parameters(self) -> None:
        """Those that `kde` and `metric_of` do not see."""
        for name, valid, wanted in [
            (
                "algorithm",
                self.algorithm in ("auto", "kd_tree", "ball_tree"),
                "'auto', 'kd_tree' or 'ball_tree'",
            ),
            ("atol", _is_tolerance(self.atol), "a finite number from 0"),
            ("rtol", _is_tolerance(self.rtol), "a finite number from 0"),
            ("breadth_first", isinstance(self.breadth_first, bool | np.bool_), "True or False"),
            ("leaf_size", _is_size(self.leaf_size), "a whole number from 1"),
            ("metric_params", isinstance(self.metric_params, dict | None), "a dict or None"),
        ]:
            if not valid:
                raise ValueError(f"{name}={getattr(self, name)!r} is not valid; give {wanted}")
        if self.algorithm == "kd_tree" and self.metric in _BALL_TREE_ONLY:
            raise ValueError(
                f"{self.metric!r} is an invalid metric for algorithm='kd_tree'; use 'auto'"
            )


def _is_tolerance(value: Any) -> bool:
    return isinstance(value, (int, float, Real)) and 0 <= float(value) < math.inf


def _is_size(value: Any) -> bool:
    return isinstance(value, (int, Integral)) and int(value) >= 1
