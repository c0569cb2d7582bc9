"""`density` on a table, beside scikit-learn's Gaussian mixture chosen by BIC."""

from functools import partial

import numpy as np

import parzen as pz
from benchmarks.harness import Entry, Job, clusters


def mixture_by_bic(data, sizes=(1, 2, 4, 8, 16)):
    from sklearn.mixture import GaussianMixture

    fits = (GaussianMixture(size, random_state=0).fit(data) for size in sizes)
    return min(fits, key=lambda fit: fit.bic(data))


def entries(seed, n, d):
    """The error is the mean negative log-density of new rows, in nats."""
    data, new = (np.sinh(clusters(rows, d, seed, draw) / 2) for draw, rows in enumerate((n, 5000)))

    return [
        Entry("parzen", lambda: pz.density(data), lambda fit: -fit.logpdf(new).mean()),
        Entry("scikit-learn", partial(mixture_by_bic, data), lambda fit: -fit.score(new)),
    ]


def jobs(seed):
    return [
        Job(f"density of a table, {n:,} × {d}", partial(entries, seed, n, d))
        for n, d in [(1000, 4), (100_000, 8)]
    ]
