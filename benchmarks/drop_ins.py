"""Each drop-in beside its original, and beside the `kde` call that it makes."""

from functools import partial

import numpy as np
import oracle

import parzen as pz
from benchmarks.harness import Entry, Job, clusters

RTOL = 2e-10  # what the drop-ins ask of `kde`
MOST_PAIRS = 2e7  # for an original; the time for the rest is extrapolated


def kernel_density(original, data, h):
    if original:
        from sklearn.neighbors import KernelDensity
    else:
        from parzen.sklearn import KernelDensity
    return KernelDensity(bandwidth=h).fit(data).score_samples


def gaussian_kde(original, data, h):
    if original:
        from scipy.stats import gaussian_kde
    else:
        from parzen.scipy import gaussian_kde
    estimate = gaussian_kde(data.T)
    return lambda queries: estimate.logpdf(queries.T)


def entries(fit, seed, n, m, d, beside_kde):
    """Fit and score. The error is the largest in the logarithm, over 10 queries."""
    data, queries = clusters(n, d, seed), clusters(m, d, seed, 1)
    bandwidth = 0.3
    if fit is gaussian_kde:
        bandwidth = np.cov(data.T) * n ** (-2 / (d + 4))
        bandwidth = float(bandwidth) ** 0.5 if d == 1 else bandwidth
    exact = oracle.logpdf(data, queries[:10], bandwidth)

    def error(found):
        return np.abs(found[:10] - exact).max()

    ours = Entry("parzen", lambda: fit(False, data, bandwidth)(queries), error)
    if beside_kde:
        plain = partial(pz.kde, data, bandwidth=bandwidth, rtol=RTOL)
        return [ours, Entry("pz.kde", lambda: plain().logpdf(queries), error)]
    part = queries[: int(MOST_PAIRS / n)]
    name = "SciPy" if fit is gaussian_kde else "scikit-learn"
    if len(part) == m:
        return [ours, Entry(name, lambda: fit(True, data, bandwidth)(queries), error)]
    fitted = fit(True, data, bandwidth)  # untimed, or it would be extrapolated too
    return [ours, Entry(name, partial(fitted, part), error, len(part) / m)]


def jobs(seed):
    million = 10**6
    sizes = [(100, 100, 1), (20_000, 4000, 8), (million, million, 2)]
    return [
        Job(
            f"drop-in {name}{' beside kde' * beside_kde}, {d}-D, {n:,} × {m:,}",
            partial(entries, fit, seed, n, m, d, beside_kde),
        )
        for name, fit in [("KernelDensity", kernel_density), ("gaussian_kde", gaussian_kde)]
        for beside_kde in (False, True)
        for n, m, d in sizes
    ]
