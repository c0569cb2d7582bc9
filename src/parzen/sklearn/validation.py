"""Accept and refuse the input that scikit-learn's own estimators do."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array, validate_data

from parzen.compiled.jit import Floats
from parzen.data.categories import factorise, is_categorical
from parzen.data.streamed import refuse_streamed
from parzen.data.tables import table_of


def rows_of(estimator: Any, X: Any, *, fitting: bool) -> Floats:
    """X as finite rows. Its width and names are recorded when fitting, and otherwise checked."""
    # `validate_data` takes longer than a small estimate, so plainly good arrays go round it.
    if (
        type(X) is np.ndarray
        and X.dtype == np.float64
        and X.ndim == 2
        and X.size
        and not hasattr(estimator, "feature_names_in_")
        and (fitting or X.shape[1] == estimator.n_features_in_)
        and np.isfinite(X).all()
    ):
        if fitting:
            estimator.n_features_in_ = X.shape[1]
        return X
    return np.asarray(validated(estimator, X=X, dtype=np.float64, reset=fitting))


def validated(estimator: Any, **arguments: Any) -> Any:
    """`validate_data`, which by itself would gather a Dask collection."""
    for name, given in arguments.items():
        refuse_streamed(given, name)
    return validate_data(estimator, **arguments)


def refuse_categories(X: Any) -> None:
    """Name a frame's column of text, which scikit-learn's own error does not."""
    if hasattr(X, "columns"):
        table = table_of(X, "X")
        for name, column in zip(table.names or (), table.columns, strict=False):
            if is_categorical(column, "X") and any(
                isinstance(level, str) for level in factorise(column, "X")[1]
            ):
                raise ValueError(
                    f"column {name!r} of X holds text; leave it out, or encode it first, as "
                    "OneHotEncoder does"
                )


def weights_of(sample_weight: Any, rows: int, *, fitting: bool = False) -> Floats | None:
    if sample_weight is None:
        return None
    refuse_streamed(sample_weight, "sample_weight")
    if isinstance(sample_weight, Real):
        sample_weight = np.full(rows, sample_weight)
    weights: Floats = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}; give one for each of {rows} rows"
        )
    if weights.min() < 0:
        raise ValueError(f"sample_weight has {weights.min()}; negative values are not allowed")
    if fitting and not weights.any():
        raise ValueError("every sample_weight is zero; give at least one that is positive")
    return weights


def weighting(weights: Floats | None) -> dict[str, Any]:
    """The argument for `kde` or `bandwidth`. In scikit-learn, whole numbers mean repeated rows."""
    if weights is None:
        return {}
    whole = weights.max() < 2**53 and (weights == np.floor(weights)).all()
    return {"counts" if whole else "weights": weights}
