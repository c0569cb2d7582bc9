"""Our bandwidth rules on all the data that scikit-learn's take, constant features included."""

import numpy as np

from parzen.compiled.jit import Floats
from parzen.kernels import kernel_named
from parzen.selection.bandwidths import bandwidth
from parzen.selection.rules import RULES
from parzen.sklearn.validation import weighting


def chosen_bandwidth(
    rows: Floats, weights: Floats | None, rule: str, kernel: str, metric: str
) -> float | Floats:
    if weights is not None and not weights.all():
        rows, weights = rows[weights > 0], weights[weights > 0]
    masses, dimension = weighting(weights), rows.shape[1]
    varies = rows[0] != rows[-1]  # which settles most features without a pass over the rows
    varies[~varies] = (rows[:, ~varies] != rows[0, ~varies]).any(axis=0)
    if varies.all() or (metric == "haversine" and varies.any()) or rule not in RULES:
        return bandwidth(rows, rule, kernel=kernel, metric=metric, **masses)

    # A constant feature has no scale, so it keeps scikit-learn's assumption: a deviation of 1.
    count = float(masses["counts"].sum()) if "counts" in masses else len(rows)
    widths = np.full(dimension, count ** (-1 / (dimension + 4)))
    deviation = kernel_named(kernel, metric, dimension).deviation(dimension)
    if not varies.any():
        return float(widths[0] / deviation)
    chosen = bandwidth(rows[:, varies], rule, **masses)
    if np.ndim(chosen) < 2:
        widths[varies] = chosen
        return np.asarray(widths / deviation)
    matrix = np.diag(widths**2)
    matrix[np.ix_(varies, varies)] = chosen
    return np.asarray(matrix / deviation**2)
