"""A scikit-learn classifier by Bayes' rule on class densities."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.sample import sample_of
from parzen.data.tensors import is_tensor, on_host
from parzen.densities.classes.fitting import SMOOTHINGS, classifier_of
from parzen.engine.gpu.devices import device_named, on_device
from parzen.sklearn.validation import refuse_categories, rows_of, validated, weighting, weights_of


class DensityClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """P(class | x) ∝ prior · density of the class at x.

    Whatever is "auto" is chosen for the least leave-one-out log loss. Fitting n rows takes
    O(n log n) time, as at most 2,000 of them are left out in turn.

    Parameters
    ----------
    method : {"parzen", "knn", "histogram", "gaussian"}, default="parzen"
        How the class densities are estimated.
    bandwidth : str, float or array, default="auto"
        For "parzen": a number, one for each feature, a matrix or a rule such as "scott", as for
        `parzen.kde`. All classes share it, so a rule gives the root mean square of their own
        bandwidths. Unless it is "auto" or a `scaling` is named, it is in the data's units.
    kernel : str, default="gaussian"
        For "parzen": any kernel of `parzen.kde`.
    k : "auto" or int, default="auto"
        For "knn": the number of neighbours.
    bins : "auto" or int, default="auto"
        For "histogram": the number of equal bins on each axis.
    shrinkage : "auto" or float, default="auto"
        For "gaussian": from 0, where each class has its own covariance, to 1, where all have the
        same round one in the scaled coordinates.
    scaling : str or None, default="auto"
        "standard", "range", "relevant", "whitened" or "discriminant", or one of them after
        "asinh-", which first draws in long tails. None leaves the features as they are.
    priors : "uniform", array, dict or Series, default=None
        Numbers in proportion to the priors, in the order of `classes_` or by class. None takes
        each class's share of the data.
    device : str, default="cpu"
        For "parzen": "cuda" makes the kernel sums on a GPU, as in `parzen.kde`. Tensors are then
        accepted, and their probabilities are tensors.

    Attributes
    ----------
    classes_, priors_ : ndarray
        The classes that have any weight, in order, and their priors.
    scaling_ : str or None
        The scaling in use.
    bandwidth_, k_, bins_ or shrinkage_
        The method's smoothing, in the scaled coordinates.
    n_features_in_, feature_names_in_
        The number of features, and their names if all were strings.

    >>> model = DensityClassifier(bandwidth=1).fit([[0], [1], [4]], ["a", "a", "b"])
    >>> model.predict_proba([[2.5], [1000]]).round(3).tolist()
    [[0.532, 0.468], [0.0, 1.0]]
    """

    def __init__(
        self,
        method: str = "parzen",
        *,
        bandwidth: Any = "auto",
        kernel: str = "gaussian",
        k: int | str = "auto",
        bins: int | str = "auto",
        shrinkage: float | str = "auto",
        scaling: str | None = "auto",
        priors: Any = None,
        device: Any = "cpu",
    ) -> None:
        self.method = method
        self.bandwidth = bandwidth
        self.kernel = kernel
        self.k = k
        self.bins = bins
        self.shrinkage = shrinkage
        self.scaling = scaling
        self.priors = priors
        self.device = device

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """If every `sample_weight` is a whole number, they act as repeated rows."""
        self._device = device_named(self.device)
        rows, labels = self._validated(self._read(X, "X"), self._read(y, "y"))
        sample_weight = self._read(sample_weight, "sample_weight")
        sample = sample_of(rows, **weighting(weights_of(sample_weight, len(rows), fitting=True)))
        if hasattr(self, "feature_names_in_"):  # which a bandwidth may go by
            sample = sample._replace(columns=tuple(map(Column, self.feature_names_in_)))
        labels = labels if sample.kept is None else labels[sample.kept]
        classes = np.unique(labels)
        name = SMOOTHINGS.get(str(self.method), "bandwidth")
        self._classifier = fitted = classifier_of(
            sample,
            classes.searchsorted(labels),
            method=self.method,
            smoothing=self._read(getattr(self, name), name),
            kernel=self.kernel,
            scaling=self.scaling,
            priors=self._read(self._priors_of(classes.tolist()), "priors"),
            device=self._device,
        )
        self.classes_, self.priors_ = classes, fitted.priors.copy()
        self.scaling_ = fitted.scaling and fitted.scaling.name
        for stale in SMOOTHINGS.values():
            self.__dict__.pop(f"{stale}_", None)
        setattr(self, f"{name}_", fitted.smoothing)
        return self

    def predict_log_proba(self, X: Any) -> Any:
        """The logarithm of each class's probability, with a column for each of `classes_`."""
        return self._beside(X, self._logs(X))

    def predict_proba(self, X: Any) -> Any:
        """Each class's probability, with a column for each of `classes_`."""
        return self._beside(X, np.exp(self._logs(X)))

    def predict(self, X: Any) -> Any:
        """The most probable class of each row. A tie goes to the first."""
        likeliest = np.exp(self._logs(X)).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows whose class is predicted rightly."""
        check_is_fitted(self, "classes_")
        weights = self._read(sample_weight, "sample_weight")
        return float(super().score(X, self._read(y, "y"), weights))

    def _logs(self, X: Any) -> Floats:
        if not hasattr(self, "classes_"):  # the full check is slow beside one query
            check_is_fitted(self, "classes_")
        return self._classifier.log_probabilities(rows_of(self, self._read(X, "X"), fitting=False))

    def _read(self, value: Any, argument: str) -> Any:
        return value if self._device == "cpu" else on_host(value, argument)

    def _beside(self, X: Any, answers: Floats) -> Any:
        return on_device(answers, X.device) if self._device != "cpu" and is_tensor(X) else answers

    def _validated(self, X: Any, y: Any) -> tuple[Floats, Any]:
        # scikit-learn's checks take as long as some fits, and whole-number labels pass them.
        if type(X) is type(y) is np.ndarray and y.dtype.kind in "iub" and y.shape == X.shape[:1]:
            return rows_of(self, X, fitting=True), y
        refuse_categories(X)
        rows, labels = validated(self, X=X, y=y, dtype=np.float64)
        check_classification_targets(labels)
        return rows, labels

    def _priors_of(self, classes: list[Any]) -> Any:
        if not hasattr(self.priors, "keys"):
            return self.priors
        if absent := [label for label in classes if label not in self.priors]:
            raise ValueError(f"priors has no entry for {absent[0]!r}; give one for each class")
        return [self.priors[label] for label in classes]
