"""`parametric` beside SciPy's `fit`, `rank_families` beside a loop over it, and `pmf`."""

from functools import partial

import numpy as np
from scipy import stats

import parzen as pz
from benchmarks.harness import Entry, Job

FROM_0 = {"floc": 0}
# A member of each family, and what makes SciPy fit the same parameters.
MEMBERS = {
    "normal": (stats.norm(3, 2), {}),
    "t": (stats.t(3), {}),
    "gumbel": (stats.gumbel_r(1, 3), {}),
    "lognormal": (stats.lognorm(0.8), FROM_0),
    "exponential": (stats.expon(0, 3), FROM_0),
    "gamma": (stats.gamma(2, 0, 30), FROM_0),
    "weibull": (stats.weibull_min(1.7), FROM_0),
    "beta": (stats.beta(2, 5), {"floc": 0, "fscale": 1}),
}
SEARCHED = 20_000  # the most values given to SciPy where it searches without derivatives


def scipy_fit(family, data):
    member, fixed = MEMBERS[family]
    return member.dist, member.dist.fit(data, **fixed)


def fits(seed, family, n, times):
    """The error is the log-likelihood for each value by which a fit trails the better one."""
    data = MEMBERS[family][0].rvs(n, np.random.default_rng(seed))
    part = data[:SEARCHED] if family in ("t", "weibull") else data

    def trailing(values, likelihood, other):
        return max(other - likelihood, 0) / len(values)

    def of_scipy(fit):
        return fit[0].logpdf(part, *fit[1]).sum()

    def our_error(_):
        ours = pz.parametric(part, family).scipy.logpdf(part).sum()
        return trailing(part, ours, of_scipy(scipy_fit(family, part)))

    def their_error(fit):
        return trailing(part, of_scipy(fit), pz.parametric(part, family).log_likelihood)

    def repeated(fit, values):
        return lambda: [fit(values) for _ in range(times)][-1]

    return [
        Entry("parzen", repeated(partial(pz.parametric, family=family), data), our_error),
        Entry("SciPy", repeated(partial(scipy_fit, family), part), their_error, len(part) / n),
    ]


def rankings(seed, n, decimals):
    """The error is the winner's greatest distance from the true cdf. SciPy fits fewer families."""
    truth = MEMBERS["gamma"][0]
    data = truth.rvs(n, np.random.default_rng(seed)).round(decimals)
    part, points = data[data > 0][:SEARCHED], truth.ppf(np.linspace(0.01, 0.99, 99))

    def loop():
        fitted = [scipy_fit(family, part) for family in MEMBERS if family != "beta"]
        family, parameters = max(fitted, key=lambda fit: fit[0].logpdf(part, *fit[1]).sum())
        return family(*parameters)

    def error(best):
        return np.abs(best.cdf(points) - truth.cdf(points)).max()

    return [
        Entry("parzen", lambda: pz.rank_families(data).best, error),
        Entry("SciPy", loop, error, len(part) / n),
    ]


def tallies(seed, n):
    data = np.random.default_rng(seed).poisson(20, n)
    exact = np.bincount(data)[np.unique(data)] / n

    def error(shares):
        return np.abs(shares - exact).max()

    return [
        Entry("parzen", lambda: pz.pmf(data).probabilities, error),
        Entry("NumPy unique", lambda: np.unique(data, return_counts=True)[1] / n, error),
    ]


def jobs(seed):
    sizes = {"100, 20 times": (100, 20), "1e6": (10**6, 1)}
    return [
        *(
            Job(f"parametric {family}, n = {text}", partial(fits, seed, family, *size), 2)
            for family in MEMBERS
            for text, size in sizes.items()
        ),
        *(
            Job(f"rank_families, {kind}, n = {text}", partial(rankings, seed, n, decimals), 2)
            for kind, decimals in [("exact", 15), ("whole numbers", 0)]
            for text, n in [("3,000", 3000), ("1e6", 10**6)]
        ),
        Job("pmf of counts, n = 1e6", partial(tallies, seed, 10**6)),
    ]
