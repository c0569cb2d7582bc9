"""`density` of one variable. The error is the greatest gap between the fitted and observed cdf."""

import numpy as np

import parzen as pz
from benchmarks.harness import Entry, Job, cauchy, clusters


def _entries(x: np.ndarray) -> list[Entry]:
    levels = np.linspace(0.01, 0.99, 99)
    points = np.quantile(x, levels)

    def error(fit) -> float:
        return float(np.abs(fit.cdf(points) - levels).max())

    def kde1d():
        from pyvinecopulib import Kde1d

        (fit := Kde1d()).fit(x)
        return fit

    return [Entry("parzen", lambda: pz.density(x), error), Entry("Kde1d", kde1d, error)]


def jobs(seed: int) -> list[Job]:
    shapes = {
        "clusters": lambda n: clusters(n, 1, seed)[:, 0],
        "Cauchy": lambda n: cauchy(n, 1, seed)[:, 0],
        "amounts in cents": lambda n: np.random.default_rng(seed).lognormal(7, 1, n).round(2),
    }
    return [
        Job(f"density, {name}, n = {n:,}", lambda make=make, n=n: _entries(make(n)), goal)
        for n, goal in ((1_000_000, 2), (1000, None))
        for name, make in shapes.items()
    ]
