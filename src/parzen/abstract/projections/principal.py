"""Principal components."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from parzen.abstract.projections.labelling import (
    Labelled,
    Usable,
    axis_count,
    labelled,
    usable,
    varying,
    with_labels,
)
from parzen.abstract.projections.moments import Centre, Moments, centred, moments_of
from parzen.abstract.projections.result import Projected, projected
from parzen.abstract.projections.spectra import exact_axes, resolved, top_axes, top_eigenvectors
from parzen.abstract.projections.stars import Stars, index_of, stars_of
from parzen.abstract.results import check_choice
from parzen.compiled.jit import Floats, Integers
from parzen.data.sample import Unchecked

_MOST_STAR_VALUES = 100_000


def pca(
    data: Any,
    k: int | None = None,
    *,
    scale: bool = False,
    labels: Any = None,
    weights: Any = None,
    counts: Any = None,
) -> Projected:
    """The k orthogonal axes that keep the most variance of the centred (n, d) `data`.

    `k` is at most min(n − 1, d), and by default 2 if there are so many. `scale` divides each column
    by its standard deviation: use it if the columns have different units. `labels`, an array or
    the name of a column, only colours the plot and names the `stars`. Time is O(n·d·min(n, d)).

    >>> pca({"x": [0, 3, 6], "y": [0, 4, 8]}, 1)
    PCA of 3 rows, 2 columns
                    h1
    x           0.6000
    y           0.8000
    R² so far   1.0000
    """
    check_choice(scale, "scale", (False, True))
    given = labelled(data, labels, weights, counts)
    rows, moments = _measured(given.source)
    dimension = len(rows.columns)
    if moments:
        centre, covariance = moments
        active = varying(rows, covariance.diagonal())
        scales = scales_of(covariance.diagonal(), scale)
    else:
        centre, scales, factor, active = factor_of(rows, scale)
    reason = f"data has n_samples={rows.n} and n_features={dimension}"
    k = axis_count(k, min(rows.n - 1, dimension), reason)
    found = min(k, len(active))
    if moments:
        covariance = covariance / scales / scales[:, None] if scale else covariance
        covariance = covariance if len(active) == dimension else covariance[np.ix_(active, active)]
        total, (variances, vectors) = covariance.trace(), top_eigenvectors(covariance, found)
        if not resolved(variances):
            variances, vectors = exact_axes(factor_of(rows, scale)[2][:, active], found)
    else:
        factor = factor if len(active) == dimension else factor[:, active]
        total, (variances, vectors) = np.einsum("ij,ij", factor, factor), top_axes(factor, found)
    axes, shares = np.zeros((dimension, k)), np.ones(k)
    axes[active, :found], shares[:found] = vectors, np.minimum(variances.cumsum() / total, 1)
    if found < k:  # only the constant columns are left
        axes[np.delete(np.arange(dimension), active)[: k - found], np.arange(found, k)] = 1
    stars = _stars_later(given, index_of(data))
    return projected("pca", with_labels(rows, given), centre, scales, axes, shares, stars=stars)


def scales_of(variances: Floats, scale: bool) -> Floats:
    return np.sqrt(np.where(scale & (variances > 0), variances, 1))


def factor_of(rows: Usable, scale: bool) -> tuple[Centre, Floats, Floats, Integers]:
    """The mean, the scales, F for which FᵀF is the scaled covariance, and the varying columns."""
    centre, factor = centred(rows.points, rows.weights)
    factor *= np.sqrt((1.0 if rows.weights is None else rows.weights[:, None]) / rows.mass)
    variances = np.einsum("ij,ij->j", factor, factor)
    active, scales = varying(rows, variances), scales_of(variances, scale)
    if scale:
        factor /= scales
    return centre, scales, factor, active


def _measured(source: Unchecked) -> tuple[Usable, Moments | None]:
    """The rows, and their moments unless there are more columns than rows."""
    if source.masses is None and source.rows >= len(source.columns):
        # A gap shows in the sums, so complete rows need no pass to check them and no new order.
        numbers = source.numbers
        points = (
            np.array(numbers).T if isinstance(numbers, list) else np.asarray(numbers, np.float64)
        )
        if np.isfinite((moments := moments_of(points, None)).covariance.trace()):
            return Usable(points, source.columns, source.rows), moments
    rows = usable(source)
    tall = len(rows.points) >= len(rows.columns)
    return rows, moments_of(rows.points, rows.weights) if tall else None


def _stars_later(given: Labelled, index: Any) -> Callable[[], Stars] | None:
    """Keep a copy of the table, unless it is too large to draw."""
    source = given.source
    if source.rows * len(source.columns) > _MOST_STAR_VALUES:
        return None
    masses = None if source.masses is None else source.masses.copy()
    own = source._replace(numbers=source.points().copy(), masses=masses)
    return partial(stars_of, given._replace(source=own), index)
