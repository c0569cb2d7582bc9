"""The textbook formulas, naively and in float64. They share no code with the library."""

from math import pi

import numpy as np
from scipy.integrate import quad
from scipy.linalg import solve_triangular
from scipy.special import gammaln, ndtri

PROFILES = {
    "gaussian": lambda r: np.exp(-(r**2) / 2),
    "exponential": lambda r: np.exp(-r),
    "tophat": lambda r: 1.0 * (r < 1),
    "epanechnikov": lambda r: (1 - r**2) * (r < 1),
    "biweight": lambda r: (1 - r**2) ** 2 * (r < 1),
    "triweight": lambda r: (1 - r**2) ** 3 * (r < 1),
    "linear": lambda r: (1 - r) * (r < 1),
    "cosine": lambda r: np.cos(pi / 2 * r) * (r < 1),
    "hypercube": lambda r: 1.0 * (r < 0.5),
}
KERNELS = list(PROFILES)
SMOOTH = ("gaussian", "exponential")


def Z(n):
    """A perfectly regular normal sample."""
    return ndtri((np.arange(n) + 0.5) / n)


def G(*shape):
    return np.random.RandomState(0).standard_normal(shape)


def norm_order(kernel, metric):
    return np.inf if kernel == "hypercube" else {"manhattan": 1, "chebyshev": np.inf}.get(metric, 2)


def log_volume(kernel, d, metric="euclidean"):
    if kernel == "hypercube":
        return 0.0
    log_shell = (
        np.log(d)
        + {
            "euclidean": d / 2 * np.log(pi) - gammaln(d / 2 + 1),
            "manhattan": d * np.log(2) - gammaln(d + 1),
            "chebyshev": d * np.log(2),
        }[metric]
    )
    if kernel in SMOOTH:
        return log_shell + (
            gammaln(d) if kernel == "exponential" else gammaln(d / 2) + (d / 2 - 1) * np.log(2)
        )
    radial = quad(lambda r: PROFILES[kernel](r) * r ** (d - 1), 0, 1, epsabs=0, epsrel=1e-13)[0]
    return log_shell + np.log(radial)


def logpdf(
    data,
    queries,
    bandwidth,
    kernel="gaussian",
    weights=None,
    stretch=1.0,
    metric="euclidean",
    factors=1.0,
):
    """`stretch` scales every distance, to show what a rounding error would do."""
    data = np.asarray(data, float).reshape(len(data), -1)
    d = data.shape[1]
    weights = np.ones(len(data)) if weights is None else np.asarray(weights, float)
    heights = weights / weights.sum() / factors**d
    root = np.linalg.cholesky(bandwidth) if np.ndim(bandwidth) == 2 else None
    scales = np.broadcast_to(bandwidth, d) if root is None else root.diagonal()
    out = []
    for query in np.asarray(queries, float).reshape(-1, d):
        offsets = query - data
        u = offsets / scales if root is None else solve_triangular(root, offsets.T, lower=True).T
        r = stretch * np.linalg.norm(u, norm_order(kernel, metric), axis=1) / factors
        with np.errstate(divide="ignore"):
            if kernel in SMOOTH:
                terms = np.log(heights) - (r**2 / 2 if kernel == "gaussian" else r)
                out.append(terms.max() + np.log(np.exp(terms - terms.max()).sum()))
            else:
                out.append(np.log(heights @ PROFILES[kernel](r)))
    return np.array(out) - np.log(scales).sum() - log_volume(kernel, d, metric)


def assert_promise(
    found, data, queries, bandwidth, kernel="gaussian", weights=None, rtol=1e-6, **options
):
    """Within `rtol` of the oracle, whose distances are themselves good to a few ulps only."""
    ulps = 4e-16 * (4 + np.size(data[0]) ** 0.5)
    if np.ndim(bandwidth) == 2:
        ulps *= np.linalg.cond(np.linalg.cholesky(bandwidth) / np.sqrt(np.diag(bandwidth))[:, None])
    low, high = (
        logpdf(data, queries, bandwidth, kernel, weights, 1 + s * ulps, **options) for s in (1, -1)
    )
    slack = rtol + 1e-13 + 1e-15 * np.where(np.isfinite(high), np.abs(high), 0)
    wrong = ~((found >= low - slack) & (found <= high + slack))
    assert not wrong.any(), (np.flatnonzero(wrong)[:5], found[wrong][:5], high[wrong][:5])
