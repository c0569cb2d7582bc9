"""The kNN estimate, from the raw arrays to log-densities, beside the exact searches."""

import math
from functools import partial

import numpy as np

import parzen as pz
from benchmarks.harness import Entry, Job, cauchy, clusters


def uniform(n, d, seed, draw=0):
    return np.random.default_rng([seed, draw]).random((n, d))


def scipy_radii(data, queries, k):
    from scipy.spatial import cKDTree

    return cKDTree(data).query(queries, [k], workers=pz.get_threads())[0][:, 0]


def sklearn_radii(data, queries, k):
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=k, n_jobs=-1).fit(data).kneighbors(queries)[0][:, -1]


def entries(shape, seed, n, m, d, k):
    """The error is the largest in the logarithm, over 10 queries."""
    data, queries = shape(n, d, seed), shape(m, d, seed, 1)
    constant = math.log(k / n) - d / 2 * math.log(math.pi) + math.lgamma(d / 2 + 1)

    def logpdf(radii):
        return constant - d * np.log(radii)

    exact = logpdf([np.sort(np.linalg.norm(data - q, axis=1))[k - 1] for q in queries[:10]])

    def error(found):
        return np.abs(found[:10] - exact).max()

    name, radii = ("cKDTree", scipy_radii) if d < 16 else ("scikit-learn", sklearn_radii)
    return [
        Entry("parzen", lambda: pz.knn(data, k).logpdf(queries), error),
        Entry(name, lambda: logpdf(radii(data, queries, k)), error),
    ]


def jobs(seed):
    cases = [
        (clusters, 500_000, 500_000, 3, 10, 3),
        (clusters, 20_000, 20_000, 32, 10, 3),
        (uniform, 500_000, 500_000, 3, 10, None),
        (uniform, 20_000, 20_000, 32, 10, None),
        (clusters, 1000, 1000, 2, 10, None),
        (clusters, 10**6, 10**6, 1, 10, None),
        (clusters, 500_000, 500_000, 2, 1, None),
        (cauchy, 500_000, 500_000, 2, 10, None),
        (clusters, 100_000, 20_000, 2, 1000, None),
        (clusters, 10**6, 10, 3, 10, None),
        (clusters, 50_000, 50_000, 8, 10, None),
        (clusters, 10_000, 5000, 784, 10, None),
    ]
    return [
        Job(
            f"knn, {d}-D {shape.__name__}, {n:,} × {m:,}, k = {k}",
            partial(entries, shape, seed, n, m, d, k),
            target,
        )
        for shape, n, m, d, k, target in cases
    ]
