"""Fit two axes and score the rows, beside scikit-learn.

The error is the sine of the angle between the plane found and the exact one.
"""

from functools import partial

import numpy as np
from scipy.linalg import eigh, subspace_angles

from benchmarks.harness import Entry, Job

SHAPES = [(150, 4), (5000, 12), (100_000, 50), (1_000_000, 20), (10_000, 784), (200, 5000)]


def table(n, d, seed):
    """Five classes with correlated columns, well away from the origin."""
    rng = np.random.default_rng(seed)
    labels, hidden = rng.integers(5, size=n), min(d, 100)
    latent = rng.standard_normal((n, hidden)) * rng.uniform(0.5, 1.5, (5, hidden))[labels]
    latent += rng.normal(0, 0.5, (5, hidden))[labels]
    mixing = rng.standard_normal((hidden, d)) / np.arange(1, hidden + 1)[:, None]
    return latent @ mixing + 0.3 * rng.standard_normal((n, d)) + rng.uniform(0, 10, d), labels


def entries(method, n, d, seed):
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA

    from parzen.abstract.projections import pca, project

    X, y = table(n, d, seed)
    centred = X - X.mean(axis=0)
    if method == "pca":
        exact = centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T
        runs = {"parzen": lambda: pca(X).scores, "PCA": lambda: PCA(2).fit_transform(X)}
    else:
        within = X - np.array([X[y == label].mean(axis=0) for label in range(5)])[y]
        exact = centred @ eigh(centred.T @ centred, within.T @ within)[1][:, -2:]
        runs = {"parzen": lambda: project(X, y, method="m").scores}
        for solver in "svd", "eigen":
            runs[f"LDA {solver}"] = partial(LDA(solver, n_components=2).fit_transform, X, y)

    def error(scores):
        return np.sin(subspace_angles(scores - scores.mean(axis=0), exact).max())

    return [Entry(name, run, error) for name, run in runs.items()]


def jobs(seed):
    return [
        Job(f"projection, {method}, {n:,} × {d:,}", partial(entries, method, n, d, seed), 1)
        for method in ("pca", "m")
        for n, d in SHAPES
        if method == "pca" or n > d
    ]
