"""Seeded data that are hard for a fast sum, with queries near them and far from them."""

import numpy as np


def clusters(rng, n, d):
    which = rng.integers(6, size=n)
    return rng.normal(0, 2, (6, d))[which] + rng.uniform(0.3, 1.2, (6, 1))[which] * rng.normal(
        size=(n, d)
    )


def heavy_tails(rng, n, d):
    return rng.standard_cauchy((n, d)) * rng.choice([1, 1e4], (n, 1), p=[0.98, 0.02])


def lattice(rng, n, d):
    return rng.integers(-6, 7, (n, d)) * 0.25


def thin_curve(rng, n, d):
    t = rng.uniform(0, 6, (n, 1))
    return 3 * np.sin(t * np.arange(1, d + 1) / d + np.arange(d)) + 1e-4 * rng.normal(size=(n, d))


def large_offset(rng, n, d):
    return clusters(rng, n, d) + 1.7e9


def far_apart(rng, n, d):
    return rng.normal(size=(n, d)) + rng.choice([-1e13, 0, 1e7], (n, 1))


def sorted_ties(rng, n, d):
    return np.sort(rng.choice([0.0, 0.0, 0.0, 1.0, 2.5], (n, d)), axis=0)


SHAPES = [clusters, heavy_tails, lattice, thin_curve, large_offset, far_apart, sorted_ties]


def queries_around(rng, data, m, width):
    """Data points moved by 0 to 50 bandwidths."""
    moves = rng.choice([0, 0.3, 1, 3, 6, 50], (m, 1)) * rng.normal(size=(m, data.shape[1]))
    return data[rng.integers(len(data), size=m)] + width * moves / data.shape[1] ** 0.5


def random_bandwidth(rng, d, form, width):
    if form == "scalar":
        return width
    scales = width * rng.uniform(0.5, 2, d)
    if form == "axes":
        return scales
    root = np.tril(rng.normal(0, 1 / d**0.5, (d, d)), -1) + np.eye(d)
    return root @ root.T * np.outer(scales, scales)
