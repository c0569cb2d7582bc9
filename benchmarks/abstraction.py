"""Merging and clustering. The error is the relative excess in the sum of squares, or 0 if exact."""

from functools import partial

import numpy as np

import parzen as pz
from benchmarks.harness import Entry, Job, cauchy, clusters

DRAWS = {"clusters": clusters, "Cauchy": cauchy}


def ward(draw, n, d, seed):
    X = draw(n, d, seed)
    whole = np.square(X - X.mean(axis=0)).sum()

    def error(linkage):  # the costs of all the merges add up to the whole sum of squares
        return abs(np.square(linkage[:, 2]).sum() / 2 / whole - 1)

    def peer():
        import fastcluster

        return fastcluster.linkage_vector(X, "ward")

    ours = Entry("parzen", lambda: pz.abstract.ward(X).linkage(), error)
    return [ours, Entry("fastcluster", peer, error)]


def kmeans(draw, n, k, seed):
    x = draw(n, 1, seed)[:, 0]
    least = pz.abstract.kmeans(x, k).sum_of_squares

    def error(codes):
        means = np.bincount(codes, x) / np.bincount(codes)
        return np.square(x - means[codes]).sum() / least - 1

    def peer():
        import ckwrap

        return ckwrap.ckmeans(x, k).labels

    return [
        Entry("parzen", lambda: pz.abstract.kmeans(x, k).codes, error),
        Entry("ckwrap", peer, error),
    ]


def alone(method, make, seed, **options):
    """No other library has these, so the error is the share of the data that the groups lose."""
    arguments = make(np.random.default_rng(seed))
    run = partial(getattr(pz.abstract, method), *arguments, **options)
    return [Entry("parzen", run, lambda found: abs(found.sizes.sum() / found.n - 1))]


def hierarchy(rng):
    volumes = rng.zipf(2, (50, 50, 40)).tolist()
    return [
        {i: {j: dict(enumerate(own)) for j, own in enumerate(row)} for i, row in enumerate(volumes)}
    ]


def levels(rng):
    return rng.integers(2000, size=100_000), rng.normal(size=100_000)


def jobs(seed):
    found = []
    for name, draw in DRAWS.items():
        found += [
            Job(f"abstraction, ward, {name}, 20,000 × 4", partial(ward, draw, 20_000, 4, seed), 4),
            Job(f"abstraction, ward, {name}, 5,000 × 50", partial(ward, draw, 5000, 50, seed)),
            Job(
                f"abstraction, kmeans, {name}, 1e6, k = 8", partial(kmeans, draw, 10**6, 8, seed), 2
            ),
        ]
    for title, method, make, options in [
        ("1e6 values", "ward", lambda rng: [rng.normal(size=10**6)], {}),
        ("1e6 values", "merge_bins", lambda rng: [rng.lognormal(size=10**6)], {}),
        ("100,000 leaves", "balance", hierarchy, {}),
        ("2,000 × 10", "merge_table", lambda rng: [rng.poisson(20, (2000, 10))], {}),
        ("2,000 levels", "merge_levels", levels, {"variance": "unequal"}),
    ]:
        found.append(
            Job(f"abstraction, {method}, {title}", partial(alone, method, make, seed, **options))
        )
    return found
