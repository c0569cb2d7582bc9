import numpy as np

import parzen as pz
from cases import LINE


def fit(family, data=LINE, bounds=None, step=None):
    def make(unit=1.0, origin=0.0, repeats=1, **rows):
        ends = bounds and [None if end is None else origin + unit * end for end in bounds]
        values = origin + unit * np.repeat(data, repeats)
        return pz.parametric(values, family, bounds=ends, step=step and unit * step, **rows)

    return make


# Heavy tails and infinite peaks defeat the battery's even grid, and are tested against SciPy.
CASES = {
    **{f"{family} fit": fit(family) for family in ("normal", "t", "laplace", "gumbel")},
    **{f"{family} fit": fit(family, LINE + 1, (0, None)) for family in ("gamma", "weibull")},
    "lognormal fit": fit("lognormal", bounds=(-6, None)),
    "exponential fit": fit("exponential", bounds=(0, None)),
    "beta fit": fit("beta", bounds=(-1, 8)),
    "rounded normal fit": fit("normal", LINE.round(), step=1),
}
