"""The jobs for `kde`: those with a goal, and then inputs that invite a cliff."""

from functools import partial

import numpy as np
import oracle

import parzen as pz
from benchmarks import kde_peers as peers
from benchmarks.harness import Entry, Job, cauchy, clusters

# Each peer, and the most pairs that it is given; the time for the rest is extrapolated.
PEERS = {
    "KDEpy+interp": (peers.kdepy_logpdf, np.inf),
    "FINUFFT": (peers.finufft_logpdf, np.inf),
    "kern-kde": (peers.kern_logpdf, 1e9),
    "kern-kde cut": (peers.kern_cut_logpdf, 1e9),
    "mlpack": (peers.mlpack_logpdf, 3e9),
    "matmul": (peers.matmul_logpdf, 1e9),
    "KeOps": (peers.keops_logpdf, 2e8),
    "SciPy": (peers.scipy_logpdf, 2e7),
    "scikit-learn": (peers.sklearn_logpdf, 2e7),
}
EXACT = ["matmul", "KeOps", "SciPy", "scikit-learn"]


def far_queries(n, d, seed, draw=0):
    return np.random.default_rng([seed, draw]).standard_normal((n, d)) * (20 if draw else 1)


def our_logpdf(data, queries, h, kernel, weights):
    return pz.kde(data, bandwidth=h, kernel=kernel, weights=weights).logpdf(queries)


def our_grid(data, size, h, kernel, weights):
    return pz.kde(data, bandwidth=h, kernel=kernel, weights=weights).grid(size)


def logpdf_entries(seed, n, m, d, h, names, kernel="gaussian", draw=clusters, weighted=False):
    """The error is the largest in the logarithm, over the 10 least likely queries and 10 others."""
    data, queries = draw(n, d, seed), draw(m, d, seed, 1)
    weights = np.random.default_rng(seed).uniform(size=n) if weighted else None
    least_likely = np.argsort(our_logpdf(data, queries, h, kernel, weights))[:10]
    front = np.arange(len(least_likely))
    queries = np.r_[queries[least_likely], np.delete(queries, least_likely, axis=0)]
    exact = oracle.logpdf(data, queries[: 2 * len(front)], h, kernel, weights)

    def error(found):
        differ = found[: len(exact)] != exact
        ulps = 1e-15 * np.nan_to_num(np.abs(exact[differ]), posinf=0)
        return (np.abs(found[: len(exact)][differ] - exact[differ]) - ulps).max(initial=0)

    entries = [Entry("parzen", partial(our_logpdf, data, queries, h, kernel, weights), error)]
    for name in names:
        function, most_pairs = PEERS[name]
        part = queries[: int(min(m, max(most_pairs / n, 20)))]
        entries.append(
            Entry(name, partial(function, data, part, h, kernel, weights), error, len(part) / m)
        )
    return entries


def grid_entries(seed, n, size, d, h, kernel="gaussian", draw=clusters, weighted=False):
    """The error is the largest at 20 points of each library's own grid, as a share of the peak."""
    data = draw(n, d, seed)
    weights = np.random.default_rng(seed).uniform(size=n) if weighted else None

    def error(grid):
        axes, values = grid
        ranked = np.argsort(-values, axis=None)[np.geomspace(1, values.size, 20).astype(int) - 1]
        at = np.unravel_index(ranked, values.shape)
        points = np.stack([axis[index] for axis, index in zip(axes, at, strict=True)], axis=1)
        exact = np.exp(oracle.logpdf(data, points, h, kernel, weights))
        return np.abs(values[at] - exact).max() / (exact.max() or 1.0)

    functions = {"parzen": our_grid, "KDEpy": peers.kdepy_grid}
    if d == 1 and kernel == "gaussian" and not weighted:
        functions["statsmodels"] = peers.statsmodels_grid
    return [
        Entry(name, partial(f, data, size, h, kernel, weights), error)
        for name, f in functions.items()
    ]


def jobs(seed):
    def grid(title, *settings, goal=None, **options):
        return Job(f"grid {title}", partial(grid_entries, seed, *settings, **options), goal)

    def logpdf(title, *settings, goal=None, **options):
        return Job(f"logpdf {title}", partial(logpdf_entries, seed, *settings, **options), goal)

    million, binned = 10**6, ["KDEpy+interp", "FINUFFT"]
    return [
        grid("512, n = 1,000, h = 0.2", 1000, 512, 1, 0.2, goal=1.5),
        grid("1,024, n = 1e7, h = 0.05", 10**7, 1024, 1, 0.05, goal=4),
        grid("256², n = 1e6, h = 0.15", million, 256, 2, 0.15, goal=6),
        grid("64³, n = 1e6, h = 0.4", million, 64, 3, 0.4, goal=10),
        logpdf(
            "1-D, n = m = 30,000, h = 0.1",
            30_000,
            30_000,
            1,
            0.1,
            ["kern-kde", "kern-kde cut", "mlpack", *EXACT],
            goal=100,
        ),
        logpdf("2-D, n = m = 30,000, h = 0.2", 30_000, 30_000, 2, 0.2, ["mlpack", *EXACT], goal=50),
        logpdf("3-D, n = m = 30,000, h = 0.3", 30_000, 30_000, 3, 0.3, ["mlpack", *EXACT], goal=30),
        logpdf("1-D, n = m = 1e6, h = 0.05", million, million, 1, 0.05, binned, goal=2),
        logpdf("2-D, n = m = 1e6, h = 0.1", million, million, 2, 0.1, binned, goal=2),
        logpdf("8-D, 20,000 × 10,000, h = 0.6", 20_000, 10_000, 8, 0.6, EXACT, goal=6),
        logpdf("64-D, 20,000 × 4,000, h = 1", 20_000, 4000, 64, 1.0, EXACT, goal=2.5),
        logpdf(
            "2-D, n = m = 50,000, h = 0.4, Epanechnikov",
            50_000,
            50_000,
            2,
            0.4,
            ["mlpack", "scikit-learn"],
            "epanechnikov",
            goal=10,
        ),
        grid("cliff: 1,024, n = 1e6, Cauchy", million, 1024, 1, 0.05, draw=cauchy),
        grid("cliff: 1,024, n = 1e6, Epanechnikov", million, 1024, 1, 0.1, "epanechnikov"),
        grid("cliff: 1,024, n = 1e6, exponential", million, 1024, 1, 0.05, "exponential"),
        grid("cliff: 256², n = 1e6, weights", million, 256, 2, 0.15, weighted=True),
        grid("cliff: 256², n = 1e6, h = 0.0015", million, 256, 2, 0.0015),
        grid("cliff: 256², n = 1e6, h = 15", million, 256, 2, 15.0),
        grid("cliff: 256², n = 1e6, Epanechnikov", million, 256, 2, 0.35, "epanechnikov"),
        grid("cliff: 256², n = 1e6, exponential", million, 256, 2, 0.1, "exponential"),
        logpdf(
            "cliff: 1-D, n = m = 1e6, Cauchy", million, million, 1, 0.05, binned[:1], draw=cauchy
        ),
        logpdf(
            "cliff: 1-D, n = m = 1e6, triweight", million, million, 1, 0.15, binned[:1], "triweight"
        ),
        logpdf(
            "cliff: 1-D, n = 1e6, one query", million, 1, 1, 0.05, ["kern-kde", "SciPy", "matmul"]
        ),
        logpdf("cliff: 2-D, n = m = 30,000, h = 0.002", 30_000, 30_000, 2, 0.002, ["mlpack"]),
        logpdf("cliff: 2-D, n = m = 30,000, h = 20", 30_000, 30_000, 2, 20.0, ["mlpack", "matmul"]),
        logpdf(
            "cliff: 2-D, n = m = 30,000, Cauchy",
            30_000,
            30_000,
            2,
            0.2,
            ["mlpack", "matmul"],
            draw=cauchy,
        ),
        logpdf(
            "cliff: 2-D, n = m = 50,000, h = 40, Epanechnikov",
            50_000,
            50_000,
            2,
            40.0,
            ["mlpack"],
            "epanechnikov",
        ),
        logpdf(
            "cliff: 2-D, 1e6 × 20,000, h = 3, queries 20 times as spread",
            million,
            20_000,
            2,
            3.0,
            ["matmul"],
            draw=far_queries,
        ),
        logpdf("cliff: 3-D, n = m = 1e6, h = 0.3", million, million, 3, 0.3, binned),
        logpdf("cliff: 8-D, 20,000 × 10,000, h = 60", 20_000, 10_000, 8, 60.0, ["matmul"]),
        logpdf("cliff: 64-D, 20,000 × 4,000, h = 100", 20_000, 4000, 64, 100.0, ["matmul"]),
        logpdf("cliff: 784-D, 10,000 × 2,000, h = 1", 10_000, 2000, 784, 1.0, ["matmul"]),
        logpdf("cliff: 784-D, 10,000 × 2,000, h = 100", 10_000, 2000, 784, 100.0, ["matmul"]),
    ]
