"""The jobs for `bandwidth`: those with a goal, and then inputs that invite a cliff."""

from functools import partial

import numpy as np

import parzen as pz
from benchmarks.harness import Entry, Job, cauchy, clusters


def normal(n, d, seed):
    return np.random.default_rng(seed).standard_normal((n, d))


def rounded(n, d, seed):
    return np.round(normal(n, d, seed), 2)


def kdepy_isj(data):
    from KDEpy.bw_selection import improved_sheather_jones

    return improved_sheather_jones(data)


def grid_search(data):
    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KernelDensity

    search = GridSearchCV(KernelDensity(), {"bandwidth": np.logspace(-1, 1, 20)})
    return search.fit(data).best_params_["bandwidth"]


def isj_entries(seed, n):
    """The error is relative, from the bandwidth that is best for the normal that was sampled."""
    data, best = normal(n, 1, seed), (4 / (3 * n)) ** 0.2

    def error(found):
        return abs(found / best - 1)

    return [
        Entry("parzen", partial(pz.bandwidth, data[:, 0], "isj"), error),
        Entry("KDEpy", partial(kdepy_isj, data), error),
    ]


def mlcv_entries(seed):
    """The error is how far the mean leave-one-out log-density is below the best that was seen."""
    from scipy.optimize import minimize
    from scipy.spatial.distance import cdist
    from scipy.special import softmax
    from sklearn.datasets import load_digits
    from sklearn.decomposition import PCA

    data = PCA(15, random_state=seed).fit_transform(load_digits().data)

    def loss(log_widths):
        scaled = data / np.exp(log_widths)
        powers = -0.5 * cdist(scaled, scaled, "sqeuclidean")
        np.fill_diagonal(powers, -np.inf)
        shares = softmax(powers, axis=1)
        logs = powers.max(axis=1) - np.log(shares.max(axis=1))
        squares = (1 + shares.sum(axis=0))[:, None] * scaled**2 - 2 * scaled * (shares @ scaled)
        return log_widths.sum() - logs.mean(), 1 - squares.mean(axis=0)

    least = minimize(loss, np.ones(15), jac=True, method="L-BFGS-B").fun

    def error(found):
        return loss(np.log(found) * np.ones(15))[0] - least

    return [
        Entry("parzen", partial(pz.bandwidth, data, "mlcv"), error),
        Entry("GridSearchCV", partial(grid_search, data), error),
    ]


def lone_entries(seed, rule, n, d, draw):
    """With nothing to compare, the error is how far the result moves if the rows are reversed."""
    data = draw(n, d, seed)

    def error(found):
        return np.abs(found / pz.bandwidth(data[::-1], rule) - 1).max()

    return [Entry("parzen", partial(pz.bandwidth, data, rule), error)]


def jobs(seed):
    def alone(rule, n, d, draw=clusters):
        title = f"bandwidth cliff: {rule}, {d}-D, n = {n:,}, {draw.__name__}"
        return Job(title, partial(lone_entries, seed, rule, n, d, draw))

    million = 10**6
    return [
        Job("bandwidth isj, n = 1e6", partial(isj_entries, seed, million), 3),
        Job("bandwidth mlcv, digits in 15 components", partial(mlcv_entries, seed), 100),
        *(alone(rule, million, 1) for rule in ("auto", "sj", "plugin", "lscv", "bcv", "mlcv")),
        alone("auto", million, 1, cauchy),
        alone("auto", million, 1, rounded),
        alone("auto", 1000, 2),
        alone("auto", million, 2),
        alone("auto", 10_000, 784),
        alone("mlcv", million, 2),
        alone("lscv", million, 2),
        alone("plugin", million, 2),
        alone("plugin", million, 6),
    ]
