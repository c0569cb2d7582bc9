"""Make a classifier from a sample, its classes and a user's options."""

from collections.abc import Callable
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.extent import extent
from parzen.data.sample import Sample
from parzen.densities.classes.bayes import Classifier
from parzen.densities.classes.cells import Cells
from parzen.densities.classes.choice import Judge, Trial
from parzen.densities.classes.gaussians import Gaussians
from parzen.densities.classes.method import Method
from parzen.densities.classes.votes import Votes
from parzen.densities.classes.windows import Windows
from parzen.kernels import GAUSSIAN, kernel_named
from parzen.selection.bandwidths import bandwidth_for
from parzen.selection.labelled import Labelled, labelled_of
from parzen.selection.pooling import pooled_bandwidth
from parzen.selection.rules import RULES
from parzen.selection.scalings import SCALINGS, columns_of, promising_names, scaling_named

SMOOTHINGS = {"parzen": "bandwidth", "knn": "k", "histogram": "bins", "gaussian": "shrinkage"}
"""What each method calls its smoothing."""

_MOST_COMPARED = 2000  # rows on which scalings are compared
_MOST_JUDGED = 2000  # rows left out in turn from all
_MOST_BINS = 10**6


def classifier_of(
    sample: Sample,
    codes: Integers,
    *,
    method: str = "parzen",
    smoothing: Any = "auto",
    kernel: str = "gaussian",
    scaling: str | None = "auto",
    priors: Any = None,
    device: str = "cpu",
) -> Classifier:
    """`codes` number the classes of the sample's rows from 0, and skip none.

    The options are those of `parzen.sklearn.DensityClassifier`. For n rows the cost is O(n log n).
    """
    build, smoothing = _builder(method, kernel, device), _checked(method, smoothing, sample)
    if scaling is not None and not (isinstance(scaling, str) and scaling in ("auto", *SCALINGS)):
        raise ValueError(f"scaling={scaling!r} is unknown; use 'auto', None or one of {SCALINGS}")
    if method == "parzen" and smoothing is not None:
        if scaling == "auto":
            scaling = None  # a bandwidth is in the data's units
        elif scaling and np.ndim(smoothing):
            raise ValueError(
                f"scaling={scaling!r} does not work with a bandwidth for each axis; "
                "give one number, or scaling=None"
            )
    # Copies of a row would mislead a choice, and slow the search for tied neighbours.
    rows = labelled_of(sample, codes, merge=bool(scaling) or smoothing is None or method == "knn")
    shares = _priors(priors, rows.totals())
    columns = scaler = trial = None
    if scaling:
        few = rows.thinned(_MOST_COMPARED)
        columns = columns_of(rows, few)
        rows, few = (some._replace(points=columns.apply(some.points)) for some in (rows, few))
        if scaling == "auto":
            scaling, trial = _best_scaling(few, build, smoothing, shares)
            trial = trial if len(few.points) == len(rows.points) else None
        scaler = scaling_named(scaling, rows)
        rows = rows._replace(points=scaler.apply(rows.points))
    fitted, doubt = build(rows), 0.0
    if isinstance(smoothing, str):
        if columns and scaler:
            sample = sample._replace(points=scaler.apply(columns.apply(sample.points)))
        smoothing = pooled_bandwidth(sample, codes, smoothing, kernel_named(kernel), device)
    if smoothing is None:
        trial = trial or Judge(fitted, shares, _MOST_JUDGED).best(fitted.ladder())
        smoothing, doubt = trial.smoothing, trial.doubt * fitted.too_sure
    low, high = np.array(extent(rows.points))
    side = float((high - low).max()) or 1.0
    return Classifier(columns, scaler, fitted, smoothing, shares, doubt, low / 2 + high / 2, side)


def _best_scaling(
    rows: Labelled, build: Callable[[Labelled], Method], smoothing: Any, priors: Floats
) -> tuple[str, Trial]:
    found = []
    for name in promising_names(rows):
        scaling = scaling_named(name, rows)
        method = build(rows._replace(points=scaling.apply(rows.points)))
        judge = Judge(method, priors, len(rows.points))
        trial = judge.trial(smoothing) if smoothing is not None else judge.best(method.ladder())
        # As in Akaike's prediction error.
        loss = trial.loss * (1 + 2 * scaling.freedom / judge.size)
        found.append((round(loss, 7), name, trial))
    return min(found, key=lambda entry: entry[0])[1:]


def _builder(method: str, kernel: str, device: str) -> Callable[[Labelled], Method]:
    if not isinstance(method, str) or method not in SMOOTHINGS:
        raise ValueError(f"method={method!r} is unknown; use one of {', '.join(SMOOTHINGS)}")
    if device != "cpu" and method != "parzen":
        raise ValueError(
            f"device={device!r} does not work with method={method!r}; "
            "use method='parzen', or device='cpu'"
        )
    builders: dict[str, Callable[[Labelled], Method]] = {
        "parzen": partial(Windows, kernel=kernel_named(kernel), device=device),
        "knn": Votes,
        "histogram": Cells,
        "gaussian": Gaussians,
    }
    return builders[method]


def _checked(method: str, value: Any, sample: Sample) -> Any:
    """The smoothing, or None if it is to be chosen."""
    if isinstance(value, str) and value == "auto":
        return None
    number = isinstance(value, Real) and not isinstance(value, bool)
    if method == "parzen":
        if not isinstance(value, str):
            return bandwidth_for(sample, value, GAUSSIAN).value
        if value in RULES:
            return value
        wanted = f"a number, one for each axis, a matrix or one of {', '.join(RULES[1:])}"
    elif method == "gaussian":
        if number and 0 <= value <= 1:
            return float(value)
        wanted = "a number from 0 to 1"
    else:
        most = sample.n if method == "knn" else _MOST_BINS
        if number and isinstance(value, Integral) and 1 <= int(value) <= most:
            return int(value)
        wanted = f"a whole number from 1 to {most}"
    raise ValueError(f"{SMOOTHINGS[method]}={value!r} is not valid; give 'auto' or {wanted}")


def _priors(given: Any, totals: Floats) -> Floats:
    if given is None:
        shares = totals
    elif isinstance(given, str) and given == "uniform":
        shares = np.ones(len(totals))
    else:
        shares = np.asarray(given)
        numbers = shares.shape == totals.shape and shares.dtype.kind in "fiu"
        if not (numbers and shares.min() >= 0 and 0 < shares.sum() < np.inf):
            raise ValueError(
                f"priors={given!r} is not valid; give None, 'uniform', or a number from 0 for "
                f"each of the {len(totals)} classes"
            )
    return np.asarray(shares / shares.sum(dtype=np.float64))
