"""k-means: exact for one variable, and the best of several starts for more."""

import warnings
from typing import Any

import numpy as np

from parzen.abstract.agglomeration import ward_of
from parzen.abstract.breaks import midway
from parzen.abstract.points import Clusters, Points, means_by, points_of
from parzen.abstract.results import check_choice, checked_k
from parzen.abstract.wording import subject
from parzen.compiled.jit import Floats, Integers
from parzen.engine.neighbours.search import Neighbours
from parzen.engine.segments import best_starts

_MOST_STARTS, _FEWEST_STARTS = 100, 3
_WORK_FOR_STARTS = 2e6  # rows × columns × clusters
_MOST_ROUNDS = 300
_MOST_FOR_WARD = 5000  # rows


class KMeansClusters(Clusters):
    """Clusters in which every point is nearest to its own mean."""

    def __init__(self, points: Points, codes: Integers) -> None:
        self._fit, self._codes, self.k = points, codes, int(codes.max()) + 1
        self.n, self.missing = points.rows.sample.n, points.rows.sample.missing

    def _leaf_codes(self) -> Integers:
        return self._codes

    def _parting(self, lows: Floats, highs: Floats) -> Floats:
        means = self._means[:, 0] * self._fit.scales + self._fit.centre
        return midway(means[:-1], means[1:]).clip(lows, np.nextafter(highs, lows))

    def _anchors(self) -> tuple[Floats, Integers]:
        return self._means, np.arange(self.k)

    def _subject(self) -> str:
        return subject("k-means", *(column.name for column in self._fit.columns))


def kmeans(
    data: Any,
    k: int | str = "auto",
    *,
    scale: bool = False,
    start: str = "best",
    rng: Any = 0,
    weights: Any = None,
    counts: Any = None,
) -> KMeansClusters:
    """`k` clusters with a small sum of squares: for one variable, the least that there is.

    One variable takes O(k·n log n) time and O(n) memory. More go to the usual iteration.

    Parameters
    ----------
    data, k, scale, weights, counts
        As for `ward`, whose suggestion k="auto" takes.
    start
        For several variables. "ward" starts from Ward's clusters. "best" keeps the best of up to
        100 k-means++ starts, fewer for large data, and of Ward's for up to 5,000 distinct rows.
    rng
        A seed or a NumPy generator for those starts.

    >>> found = kmeans([1, 2, 4, 8, 13, 15, 22], 2)
    >>> found.labels, round(found.sum_of_squares, 2)
    (('1 to 8', '13 to 22'), 73.42)
    """
    check_choice(start, "start", ("best", "ward"))
    wanted, points = checked_k(k), points_of(data, weights, counts, scale)
    leaves, merged = points.leaves, None if wanted else ward_of(points, None)
    count = merged.k if merged else min(wanted or 1, len(leaves))
    if count in (1, len(leaves)):
        return KMeansClusters(points, np.arange(len(leaves)) % count)
    if points.line is not None:
        starts = best_starts(leaves[:, 0], points.weights, count)
        return KMeansClusters(points, np.arange(count).repeat(np.diff(starts, append=len(leaves))))
    seeds = []
    if merged or start == "ward" or len(leaves) <= _MOST_FOR_WARD:
        seeds.append((merged or ward_of(points, count))._means)
    if start == "best":
        seeds.append(_best_of_several(points, count, rng))
    found = [_settled(points, means) for means in seeds]
    least = min(scatter for scatter, _ in found)
    codes = next(codes for scatter, codes in found if scatter <= least * (1 + 1e-10))
    firsts = np.unique(codes, return_index=True)[1]
    return KMeansClusters(points, firsts.argsort().argsort()[codes])


def _best_of_several(points: Points, k: int, rng: Any) -> Floats:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    tries = int(np.clip(_WORK_FOR_STARTS / points.leaves.size / k, _FEWEST_STARTS, _MOST_STARTS))
    seed, rows = (
        int(np.random.default_rng(rng).integers(2**31)),
        (points.leaves, None, points.weights),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # `_settled` mends
        rough = KMeans(k, n_init=tries, random_state=seed).fit(*rows).cluster_centers_
        return np.asarray(KMeans(k, init=rough, n_init=1, tol=0).fit(*rows).cluster_centers_)


def _settled(points: Points, means: Floats) -> tuple[float, Integers]:
    """The sum of squares and the clusters, once no point moves.

    scikit-learn finds distances from dot products, which beside a far outlier lose them.
    """
    leaves, weights = points.leaves, points.weights
    codes: Integers = np.empty(0, np.int64)
    for _ in range(_MOST_ROUNDS):
        lengths, nearest = Neighbours(means).nearest(leaves, 1)
        before, codes, distances = codes, nearest[:, 0], lengths[:, 0]
        while not (sizes := np.bincount(codes, minlength=len(means))).all():
            codes[np.where(sizes[codes] > 1, distances, -1).argmax()] = sizes.argmin()
        if np.array_equal(codes, before):
            break
        means = means_by(codes, leaves, weights)
    return float((weights * np.square(distances)).sum()), codes
