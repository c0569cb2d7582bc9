"""Histograms and bin rules, each from the raw array to the counts or the edges."""

from functools import partial
from importlib import import_module

import numpy as np

import parzen as pz
from benchmarks.harness import Entry, Job, clusters

COUNT, BINS, ENDS = 10**7, 100, (-5.0, 5.0)


def misplaced(exact):
    """The error is the share of the mass that is not where NumPy has it."""
    return lambda found: np.abs(found - exact).sum() / exact.sum()


def boost(*columns, weights=None):
    bh = import_module("boost_histogram")
    axes = [bh.axis.Regular(BINS, *ENDS) for _ in columns]
    return bh.Histogram(*axes).fill(*columns, weight=weights, threads=pz.get_threads()).values()


def line(seed, ends=ENDS, weighted=False):
    x = clusters(COUNT, 1, seed)[:, 0]
    weights = np.random.default_rng(seed).random(COUNT) if weighted else None
    runs = {
        "parzen": lambda: pz.histogram(x, BINS, range=ends, weights=weights).counts,
        "pygram11": lambda: import_module("pygram11").fix1d(x, BINS, ends, weights)[0],
        "NumPy": lambda: np.histogram(x, BINS, ends, weights=weights)[0],
    }
    if ends:
        runs["boost-histogram"] = partial(boost, x, weights=weights)
        runs["fast-histogram"] = lambda: import_module("fast_histogram").histogram1d(
            x, BINS, ends, weights
        )
    error = misplaced(runs["NumPy"]())
    return [Entry(name, run, error) for name, run in runs.items()]


def uneven(seed):
    x = clusters(COUNT, 1, seed)[:, 0]
    edges = np.quantile(x[:10_000], np.linspace(0, 1, BINS + 1))
    runs = {
        "parzen": lambda: pz.histogram(x, edges).counts,
        "pygram11": lambda: import_module("pygram11").var1d(x, edges)[0],
        "NumPy": lambda: np.histogram(x, edges)[0],
    }
    error = misplaced(runs["NumPy"]())
    return [Entry(name, run, error) for name, run in runs.items()]


def plane(seed):
    """Each library gets the layout that it asks for: rows, or separate columns."""
    rows = clusters(COUNT, 2, seed)
    x, y = rows.T.copy()
    runs = {
        "parzen": lambda: pz.histogram(rows, BINS, range=ENDS).counts,
        "pygram11": lambda: import_module("pygram11").fix2d(x, y, BINS, [ENDS] * 2)[0],
        "boost-histogram": partial(boost, x, y),
        "fast-histogram": lambda: import_module("fast_histogram").histogram2d(
            x, y, BINS, [ENDS] * 2
        ),
    }
    error = misplaced(np.histogram2d(x, y, BINS, [ENDS] * 2)[0])
    return [Entry(name, run, error) for name, run in runs.items()]


def blocks(seed):
    """The error is the share of edges that the two do not have in common."""
    x = clusters(20_000, 1, seed)[:, 0]
    runs = {
        "parzen": lambda: pz.histogram(x, "blocks").edges,
        "astropy": lambda: import_module("astropy.stats").bayesian_blocks(x),
    }
    ours = runs["parzen"]().round(10)

    def error(edges):
        return len(np.setxor1d(edges.round(10), ours)) / len(ours)

    return [Entry(name, run, error) for name, run in runs.items()]


def automatic(seed):
    """The rules differ, so the error is only the share of values that no bin holds."""
    x = clusters(COUNT, 1, seed)[:, 0]
    runs = {"parzen": lambda: pz.histogram(x).counts, "NumPy": lambda: np.histogram(x, "auto")[0]}
    return [Entry(name, run, lambda found: 1 - found.sum() / COUNT) for name, run in runs.items()]


def jobs(seed):
    return [
        Job("histogram, 1e7 values, 100 bins", partial(line, seed), 1.3),
        Job("histogram, 1e7 rows, 100² bins", partial(plane, seed), 1),
        Job("histogram, 1e7 values, 100 bins, range from the data", partial(line, seed, None)),
        Job("histogram, 1e7 weighted values, 100 bins", partial(line, seed, weighted=True)),
        Job("histogram, 1e7 values, 100 uneven bins", partial(uneven, seed)),
        Job("histogram, 1e7 values, automatic bins", partial(automatic, seed)),
        Job("Bayesian blocks, n = 20,000", partial(blocks, seed), 20),
    ]
