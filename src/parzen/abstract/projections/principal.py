"""Principal components."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from parzen.abstract.projections.moments import Centre, centred, moments_of
from parzen.abstract.projections.result import Projected, projected
from parzen.abstract.projections.rows import (
    Labelled,
    axis_count,
    check_scale,
    labelled,
    usable,
    varying,
)
from parzen.abstract.projections.spectra import exact_axes, resolved, top_axes, top_eigenvectors
from parzen.abstract.projections.stars import Stars, index_of, stars_of
from parzen.compiled.jit import Floats
from parzen.data.sample import Sample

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
    check_scale(scale)
    given = labelled(data, labels, weights, counts)
    rows = usable(given)
    sample, active = rows.sample, varying(rows.sample)
    count, dimension = sample.points.shape
    reason = f"data has n_samples={sample.n} and n_features={dimension}"
    k = axis_count(k, min(sample.n - 1, dimension), reason)
    found = min(k, len(active))
    if count >= dimension:
        centre, covariance = moments_of(sample.points, sample.weights)
        scales = scales_of(covariance.diagonal(), scale)
        covariance = covariance / scales / scales[:, None] if scale else covariance
        total = covariance.trace()
        covariance = covariance if len(active) == dimension else covariance[np.ix_(active, active)]
        variances, vectors = top_eigenvectors(covariance, found)
        if not resolved(variances):
            variances, vectors = exact_axes(factor_of(sample, scale)[2][:, active], found)
    else:
        centre, scales, factor = factor_of(sample, scale)
        total = np.vdot(factor, factor)
        factor = factor if len(active) == dimension else factor[:, active]
        variances, vectors = top_axes(factor, found)
    axes, shares = np.zeros((dimension, k)), np.ones(k)
    axes[active, :found], shares[:found] = vectors, np.minimum(variances.cumsum() / total, 1)
    if found < k:  # only the constant columns are left
        axes[np.delete(np.arange(dimension), active)[: k - found], np.arange(found, k)] = 1
    return projected("pca", rows, centre, scales, axes, shares, _stars_later(given, index_of(data)))


def scales_of(variances: Floats, scale: bool) -> Floats:
    return np.sqrt(np.where(scale & (variances > 0), variances, 1))


def factor_of(sample: Sample, scale: bool) -> tuple[Centre, Floats, Floats]:
    """The mean, the scales, and the (n, d) matrix F for which FᵀF is the scaled covariance."""
    centre, factor = centred(sample.points, sample.weights)
    shares = (1.0 if sample.weights is None else sample.weights[:, None]) / sample.mass
    factor *= np.sqrt(shares)
    scales = scales_of(np.einsum("ij,ij->j", factor, factor), scale)
    if scale:
        factor /= scales
    return centre, scales, factor


def _stars_later(given: Labelled, index: Any) -> Callable[[], Stars] | None:
    """Keep a copy of the table, unless it is too large to draw."""
    source = given.source
    if source.rows * len(source.columns) > _MOST_STAR_VALUES:
        return None
    masses = None if source.masses is None else source.masses.copy()
    own = source._replace(numbers=source.points().copy(), masses=masses)
    return partial(stars_of, given._replace(source=own), index)
