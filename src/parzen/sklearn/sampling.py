"""Draws that use a `RandomState` in the order that scikit-learn does, so that seeds carry over."""

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.kde.estimate import KernelDensity
from parzen.densities.kde.fitting import kde


def draws(
    density: KernelDensity,
    rows: Floats,
    weights: Floats | None,
    count: int,
    source: np.random.RandomState,
) -> Floats:
    """`rows` and `weights` are those that `density` was fitted to."""
    if density.metric == "haversine":
        return density.sample(count, _seed(source))
    places = source.random_sample(count)
    if weights is None:
        chosen = (places * len(rows)).astype(np.intp)
    else:
        running = weights.cumsum()
        chosen = running.searchsorted(places * running[-1])
    return np.asarray(rows.take(chosen, axis=0) + _offsets(density, count, source))


def _offsets(density: KernelDensity, count: int, source: np.random.RandomState) -> Floats:
    shape, kernel, bandwidth = (count, density.dimension), density.kernel, density.bandwidth
    if (
        kernel not in ("gaussian", "tophat")
        or density.metric != "euclidean"
        or np.ndim(bandwidth) > 1
    ):
        one = kde(
            np.zeros((1, shape[1])), bandwidth=bandwidth, kernel=kernel, metric=density.metric
        )
        return one.sample(count, _seed(source)).reshape(shape)
    offsets = source.standard_normal(shape)
    if kernel == "tophat":
        from scipy.special import chdtr

        # The χ² rank of a normal vector's length is uniform, as is the volume inside a draw.
        squares = np.einsum("ij,ij->i", offsets, offsets)[:, None]
        offsets *= chdtr(shape[1], squares) ** (1 / shape[1]) / np.sqrt(squares)
    offsets *= bandwidth
    return offsets


def _seed(source: np.random.RandomState) -> list[int]:
    return [*source.bytes(16)]
