"""A scikit-learn transformer that turns each feature into a few bins."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from parzen import abstract
from parzen.abstract.breaks import between
from parzen.abstract.results import MISSING, check_choice
from parzen.data.categories import is_categorical
from parzen.data.sample import unchecked
from parzen.data.tables import Array, is_frame, table_of
from parzen.densities.histogram.bins import Bins
from parzen.densities.histogram.fitting import binned
from parzen.sklearn.validation import validated, weighting, weights_of

_UNSUPERVISED: dict[str, Any] = {
    "density": abstract.merge_bins,
    "ward": abstract.ward,
    "kmeans": abstract.kmeans,
}
_SUPERVISED: dict[str, Any] = {"table": abstract.merge_table, "levels": abstract.merge_levels}


class Binner(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Replace each feature by the number of its group. Follow it with `OneHotEncoder` if need be.

    A missing value or an unseen category gets −1, and a number beyond the data its nearest bin.

    Parameters
    ----------
    method : {"density", "ward", "kmeans", "table", "levels"}, default="density"
        `merge_bins`, `ward` or `kmeans` of each numeric feature; or the groups that predict y
        alike, by `merge_table` for classes and `merge_levels` for numbers. Those two merge any
        levels of a categorical feature, and neighbouring quantile bins of a numeric one.
    k : "auto" or int, default="auto"
        The most groups for each feature. "auto" takes each one's own suggestion.

    Attributes
    ----------
    groupings_ : list
        Each feature's result from `parzen.abstract`, with its trace. With "table" and "levels", the
        levels of a numeric feature are the numbers of its quantile bins.
    n_bins_ : ndarray
        The number of groups of each feature.
    bin_edges_ : list
        Each feature's edges, or None if it holds categories.
    n_features_in_, feature_names_in_
        The number of features, and their names if all were strings.

    >>> Binner("kmeans", k=2).fit_transform([[1], [2], [8], [9]]).ravel().tolist()
    [0, 0, 1, 1]
    """

    def __init__(self, method: str = "density", *, k: int | str = "auto") -> None:
        self.method = method
        self.k = k

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """If every `sample_weight` is a whole number, they act as repeated rows."""
        check_choice(self.method, "method", _UNSUPERVISED | _SUPERVISED)
        if self.method in _SUPERVISED:
            y = validated(self, y=y, y_numeric=self.method == "levels")
        if self.method == "table":
            check_classification_targets(y)
        columns = self._columns(X, reset=True)
        masses = weighting(weights_of(sample_weight, len(columns[0]), fitting=True))
        fits = [self._fit_one(column, y, masses) for column in columns]
        self.groupings_, self._first_cuts, self.bin_edges_ = map(list, zip(*fits, strict=True))
        self.n_bins_ = np.array([grouping.k for grouping in self.groupings_])
        return self

    def transform(self, X: Any) -> Array:
        """The groups, as integers in the shape of X."""
        check_is_fitted(self, "groupings_")
        steps = zip(self.groupings_, self._first_cuts, self._columns(X, reset=False), strict=True)
        return np.stack(
            [grouping.transform(_coarsened(column, cuts)) for grouping, cuts, column in steps],
            axis=1,
        )

    def __sklearn_tags__(self) -> Any:
        tags, supervised = super().__sklearn_tags__(), self.method in _SUPERVISED
        tags.input_tags.allow_nan, tags.transformer_tags.preserves_dtype = True, []
        tags.input_tags.string = tags.target_tags.required = supervised
        return tags

    def _columns(self, X: Any, *, reset: bool) -> list[Any]:
        """A frame's own columns, which keep their types, or else those of the checked array."""
        if is_frame(X, "X") and hasattr(X, "columns") and all(X.shape):
            validated(self, X=X, reset=reset, skip_check_array=True)
            return [column.to_native() for column in table_of(X, "X").columns]
        dtype = None if self.method in _SUPERVISED else np.float64
        return [*validated(self, X=X, reset=reset, dtype=dtype, ensure_all_finite="allow-nan").T]

    def _fit_one(self, column: Any, y: Any, masses: dict[str, Any]) -> tuple[Any, Any, Any]:
        """The grouping, the bins that a feature is first cut into, and the edges in the end."""
        if self.method in _UNSUPERVISED:
            found = _UNSUPERVISED[self.method](column, self.k, **masses)
            return found, None, found.edges if self.method == "density" else found.breaks
        merge = partial(_SUPERVISED[self.method], response=y, k=self.k, **masses)
        if is_categorical(column, "X"):
            return merge(column), None, None
        source = unchecked(column, masses.get("weights"), masses.get("counts"))
        bins = binned(source, ("quantile", None, None, None, None), "left")
        found = merge(_coarsened(column, bins), ordered=True)
        edges = bins.edges[0][[0, *(group[0] for group in found.groups[1:]), -1]]
        return found, bins, bins.columns[0].decode(edges)


def _coarsened(column: Any, bins: Bins | None) -> Any:
    """The number of each value's bin, or masked if it is missing."""
    if bins is None:
        return column
    return np.ma.masked_equal(between(bins.edges[0], bins.columns[0], column, False), MISSING)
