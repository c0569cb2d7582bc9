"""Fit and predict, beside scikit-learn. The error is the share of test rows that are wrong."""

from functools import partial

import numpy as np

from benchmarks.harness import Entry, Job, clusters

BANDWIDTH = 0.5
MOST_PAIRS = 2e7  # for scikit-learn's kernel sums; the time for the rest is extrapolated


def labelled(n, d, seed, draw):
    """Three overlapping classes, each made of six clusters."""
    X = np.concatenate([clusters(n // 3, d, 3 * seed + code, draw) for code in range(3)])
    order = np.random.default_rng(draw).permutation(len(X))
    return X[order] / d**0.25, order // (n // 3)


class Recipe:
    """One of scikit-learn's `KernelDensity` for each class. The classes are of equal size."""

    def fit(self, X, y):
        from sklearn.neighbors import KernelDensity

        self.densities = [KernelDensity(bandwidth=BANDWIDTH).fit(X[y == c]) for c in np.unique(y)]
        return self

    def predict(self, X):
        return np.argmax([density.score_samples(X) for density in self.densities], axis=0)


def entries(kind, n, d, seed):
    from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
    from sklearn.neighbors import KNeighborsClassifier

    from parzen.sklearn import DensityClassifier

    (X, y), (queries, truth) = labelled(n, d, seed, 0), labelled(n, d, seed, 1)

    def error(found):
        return (found != truth[: len(found)]).mean()

    def entry(name, model):
        return Entry(name, lambda: model.fit(X, y).predict(queries), error)

    if kind == "knn":
        ours = DensityClassifier("knn", k=5, scaling=None)
        return [entry("parzen", ours), entry("KNeighborsClassifier", KNeighborsClassifier(5))]
    if kind == "gaussian":
        ours = DensityClassifier("gaussian", shrinkage=0, scaling=None)
        return [entry("parzen", ours), entry("QDA", QuadraticDiscriminantAnalysis())]
    ours = DensityClassifier(bandwidth="auto" if kind == "defaults" else BANDWIDTH)
    part, peer = queries[: int(MOST_PAIRS / n)], entry("KernelDensity", Recipe())
    if len(part) < len(queries):  # the fit is untimed, or it would be extrapolated too
        predict = partial(Recipe().fit(X, y).predict, part)
        peer = Entry(peer.name, predict, error, len(part) / len(queries))
    return [entry("parzen", ours), peer]


def jobs(seed):
    return [
        Job(f"classifier, {kind}, {d}-D, {n:,} × {n:,}", partial(entries, kind, n, d, seed))
        for kind in ("defaults", "windows", "knn", "gaussian")
        for n, d in [(150, 4), (6000, 16), (100_000, 2), (100_000, 8)]
    ]
