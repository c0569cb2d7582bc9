"""Other libraries' ways to a KDE. Each imports its library when called, and may be missing.

A `*_logpdf` takes (data, queries, h, kernel, weights). A `*_grid` takes a size in place of the
queries, and returns axes and values.
"""

import numpy as np

# KDEpy's bandwidth is the standard deviation of the 1-D kernel.
_KDEPY = {
    "gaussian": ("gaussian", 1.0),
    "epanechnikov": ("epa", 5**-0.5),
    "exponential": ("exponential", 2**0.5),
    "triweight": ("triweight", 1 / 3),
    "tophat": ("box", 3**-0.5),
}


def _log(values):
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(values, 0))


def _gaussian_constant(data, h):
    return -np.log(len(data)) - data.shape[1] * np.log(h * np.sqrt(2 * np.pi))


def _kdepy(data, h, kernel, weights):
    from KDEpy import FFTKDE

    name, scale = _KDEPY[kernel]
    return FFTKDE(kernel=name, bw=h * scale).fit(data, weights)


def kdepy_grid(data, size, h, kernel, weights):
    d = data.shape[1]
    points, values = _kdepy(data, h, kernel, weights).evaluate(size if d == 1 else (size,) * d)
    points = points.reshape(-1, d)
    axes = [points[:: size ** (d - 1 - axis), axis][:size] for axis in range(d)]
    return axes, values.reshape((size,) * d)


def statsmodels_grid(data, size, h, kernel, weights):
    from statsmodels.nonparametric.kde import KDEUnivariate

    fitted = KDEUnivariate(data[:, 0]).fit(bw=h, gridsize=size)
    return [fitted.support], fitted.density


def kdepy_logpdf(data, queries, h, kernel, weights):
    """Its grid, and linear interpolation by index, which is quicker than `np.interp`."""
    from scipy.ndimage import map_coordinates

    size = (4096, 512, 96)[data.shape[1] - 1]
    axes, values = kdepy_grid(data, size, h, kernel, weights)
    places = [(q - a[0]) / (a[1] - a[0]) for q, a in zip(queries.T, axes, strict=True)]
    if len(axes) > 1:
        return _log(map_coordinates(values, places, order=1))
    cells = places[0].astype(np.intp)
    slopes = np.diff(values).take(cells, mode="clip")
    return _log(values.take(cells, mode="clip") + (places[0] - cells) * slopes)


def finufft_logpdf(data, queries, h, kernel, weights):
    """A type 1 transform, the Gaussian's spectrum, and a type 2 transform, all at 1e-6."""
    import finufft

    d = data.shape[1]
    columns, targets = np.ascontiguousarray(data.T), np.ascontiguousarray(queries.T)
    low = np.minimum(columns.min(axis=1), targets.min(axis=1))[:, None]
    period = np.maximum(columns.max(axis=1), targets.max(axis=1))[:, None] - low + 6 * h
    modes = tuple(2 * int(5.3 * length / (2 * np.pi * h)) + 1 for length in period[:, 0])
    forward, back = (getattr(finufft, f"nufft{d}d{kind}") for kind in (1, 2))
    strengths = np.full(len(data), 1 / (len(data) * period.prod()), complex)
    spectrum = forward(*(columns - low) * (2 * np.pi / period), strengths, modes, eps=1e-6)
    for axis, count in enumerate(modes):
        frequencies = (np.arange(count) - count // 2) * 2 * np.pi / period[axis]
        spectrum *= np.exp(-((frequencies * h) ** 2) / 2).reshape(-1, *[1] * (d - 1 - axis))
    return _log(back(*(targets - low) * (2 * np.pi / period), spectrum, eps=1e-6).real)


def kern_logpdf(data, queries, h, kernel, weights):
    from kern import KernelDensity

    return _log(KernelDensity(bandwidth=h).fit(data[:, 0]).evaluate(queries[:, 0]))


def kern_cut_logpdf(data, queries, h, kernel, weights):
    """Its sorted estimator, with the Gaussian cut where it falls to 1e-6."""
    from kern import ApproximateKernelDensity

    fitted = ApproximateKernelDensity(bandwidth=h, cutoff=5.3).fit(data[:, 0])
    return _log(fitted.evaluate(queries[:, 0]))


def mlpack_logpdf(data, queries, h, kernel, weights):
    import mlpack

    settings = {"bandwidth": h, "kernel": kernel, "rel_error": 1e-6}
    return _log(mlpack.kde(reference=data.copy(), query=queries.copy(), **settings)["predictions"])


def matmul_logpdf(data, queries, h, kernel, weights):
    """Squared distances by matrix product, in chunks that stay in the cache."""
    centre = data.mean(axis=0)
    x, q = (data - centre) / h, (queries - centre) / h
    columns, halves = np.ascontiguousarray(x.T), 0.5 * (x * x).sum(axis=1)
    out, rows = np.empty(len(q)), max(64, min(data.shape[1], 512))
    for start in range(0, len(q), rows):
        block = q[start : start + rows] @ columns
        block -= halves
        top = block.max(axis=1, keepdims=True)
        block -= top
        out[start : start + rows] = np.log(np.exp(block, out=block).sum(axis=1)) + top[:, 0]
    return out - 0.5 * (q * q).sum(axis=1) + _gaussian_constant(data, h)


def sklearn_logpdf(data, queries, h, kernel, weights):
    from sklearn.neighbors import KernelDensity

    fitted = KernelDensity(bandwidth=h, kernel=kernel, rtol=1e-6).fit(data, sample_weight=weights)
    return fitted.score_samples(queries)


def scipy_logpdf(data, queries, h, kernel, weights):
    """SciPy always scales the data's covariance, so its factor is replaced with h·I."""
    from scipy.stats import gaussian_kde

    fitted = gaussian_kde(data.T, weights=weights)
    fitted.cho_cov = h * np.eye(data.shape[1])
    return fitted.logpdf(queries.T)


def keops_logpdf(data, queries, h, kernel, weights):
    from pykeops.numpy import LazyTensor

    squares = ((LazyTensor(queries[:, None] / h) - LazyTensor(data[None] / h)) ** 2).sum(-1)
    return (-0.5 * squares).logsumexp(axis=1)[:, 0] + _gaussian_constant(data, h)
