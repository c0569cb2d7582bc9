"""A scikit-learn transformer for the m, v and mv projections and for principal components."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted

from parzen.abstract.projections import pca, project
from parzen.compiled.jit import Floats
from parzen.data.streamed import refuse_streamed
from parzen.sklearn.validation import rows_of, validated, weighting, weights_of


class Projection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Project rows onto a few axes, by `parzen.abstract.project` or `parzen.abstract.pca`.

    Parameters
    ----------
    method : {"mv", "m", "v", "pca"}, default="mv"
        Separate the classes by means and covariances, by means, or by covariances; or ignore them
        and keep the most variance.
    n_components : int or None, default=None
        The number of axes. None gives 2 if the data have so many.
    scale : bool or None, default=None
        Whether to divide each feature by its standard deviation. None does, except for "pca".
    shrinkage : "auto" or float, default="auto"
        From 0 to below 1: how far each class's covariance moves towards the pooled one.
        "auto" is ½ if a class is flat in some direction or has under 10 rows for each, or else 0.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The axes, each of length 1: scores are (X − mean_) / scale_ @ components_.T.
    mean_, scale_ : ndarray of shape (n_features,)
    objective_ : float
        R² for "pca", and otherwise J.
    n_features_in_, feature_names_in_
        The number of features, and their names if all were strings.

    >>> Projection("pca", 1).fit_transform([[0, 0], [3, 4], [6, 8]]).round(9).tolist()
    [[-5.0], [0.0], [5.0]]
    """

    def __init__(
        self,
        method: str = "mv",
        n_components: int | None = None,
        *,
        scale: bool | None = None,
        shrinkage: float | str = "auto",
    ) -> None:
        self.method = method
        self.n_components = n_components
        self.scale = scale
        self.shrinkage = shrinkage

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """If every `sample_weight` is a whole number, they act as repeated rows."""
        if self.method not in ("mv", "m", "v", "pca"):
            raise ValueError(f"method={self.method!r} is unknown; use 'mv', 'm', 'v' or 'pca'")
        if self.method == "pca":
            rows, labels = rows_of(self, X, fitting=True), None
        else:
            rows, labels = validated(self, X=X, y=y, dtype=np.float64)
            check_classification_targets(labels)
        options = weighting(weights_of(sample_weight, len(rows), fitting=True))
        options |= {"k": self.n_components} | ({} if self.scale is None else {"scale": self.scale})
        fitted = (
            pca(rows, **options)
            if labels is None
            else project(rows, labels, method=self.method, shrinkage=self.shrinkage, **options)
        )
        self._projected, self._n_features_out = fitted.without_rows(), fitted.k
        self.components_, self.scale_ = fitted.weights.T.copy(), fitted.scales.copy()
        self.mean_, self.objective_ = np.atleast_1d(fitted.mean), fitted.objective
        return self

    def transform(self, X: Any) -> Floats:
        """The scores, with a column for each axis."""
        if not hasattr(self, "components_"):  # the full check is slow beside a small table
            check_is_fitted(self, "components_")
        return self._projected.transform(rows_of(self, X, fitting=False))

    @available_if(lambda self: self.method == "pca")  # type: ignore[untyped-decorator]
    def inverse_transform(self, X: Any) -> Floats:
        """For "pca": the rows that have these scores and lie in the span of the components."""
        check_is_fitted(self, "components_")
        refuse_streamed(X, "X")
        return self._projected.inverse_transform(check_array(X))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.method != "pca"
        return tags
