"""`cdf`, `quantile` and `sample` at a million points, each beside our own `pdf` and SciPy."""

from functools import partial

import numpy as np
import oracle
from scipy.special import ndtr
from scipy.stats import gaussian_kde

import parzen as pz
from benchmarks.harness import Entry, Job, clusters

COUNT, WIDTH = 10**6, 0.05


def entries(seed, question, beside_pdf):
    """The error is in probability: at 20 points or, for draws, of their share below 20 points."""
    data, queries = clusters(COUNT, 1, seed)[:, 0], clusters(COUNT, 1, seed, 1)[:, 0]
    levels = np.random.default_rng(seed).random(COUNT)

    def exact(points):
        return np.array([ndtr((point - data) / WIDTH).mean() for point in points[:20]])

    def ours():
        return pz.kde(data, bandwidth=WIDTH)

    def scipy():
        return gaussian_kde(data, WIDTH / data.std(ddof=1))

    def scipy_cdf():
        return [*map(partial(scipy().integrate_box_1d, -np.inf), queries[:20])]

    def of_cdf(found):
        return np.abs(found[:20] - exact(queries)).max()

    def of_quantile(found):
        return np.abs(exact(found) - levels[:20]).max()

    def of_pdf(found):
        return np.abs(np.log(found[:20]) - oracle.logpdf(data, queries[:20], WIDTH)).max()

    def of_draws(draws):
        return of_cdf((draws[:, None] <= queries[:20]).mean(axis=0))

    contestants = {
        "cdf": [
            Entry("parzen", lambda: ours().cdf(queries), of_cdf),
            Entry("SciPy", scipy_cdf, of_cdf, 20 / COUNT),
        ],
        "quantile": [Entry("parzen", lambda: ours().quantile(levels), of_quantile)],
        "sample": [
            Entry("parzen", lambda: ours().sample(COUNT), of_draws),
            Entry("SciPy", lambda: scipy().resample(COUNT)[0], of_draws),
        ],
    }
    if beside_pdf:
        return [contestants[question][0], Entry("pdf", lambda: ours().pdf(queries), of_pdf)]
    return contestants[question]


def jobs(seed):
    return [
        Job(
            f"{name} 1-D, n = m = 1e6{', beside pdf' * beside_pdf}",
            partial(entries, seed, name, beside_pdf),
        )
        for name, beside_pdf in [
            ("cdf", False),
            ("sample", False),
            ("cdf", True),
            ("quantile", True),
            ("sample", True),
        ]
    ]
