import numpy as np

import parzen as pz
from cases import LINE, PLANE, SPACE

UNEVEN = np.array([0, 0.7, 1.4, 2.1, 3.5, 4.2, 7])  # like the other edges, on the battery's grid


def binned(estimator, data, bins, then=lambda density, place: density, **fixed):
    def make(unit=1.0, origin=0.0, repeats=1, **rows):
        def place(x):
            return origin + unit * np.asarray(x)

        edges = place(bins) if isinstance(bins, np.ndarray) else bins
        points = place(np.repeat(data, repeats, axis=0))
        return then(getattr(pz, estimator)(points, edges, **fixed, **rows), place)

    return make


def given(values):
    return lambda density, place: density.conditional({k: place(v) for k, v in values.items()})


CASES = {
    **{
        f"histogram {rule}": binned("histogram", LINE, rule)
        for rule in ("auto", "fd", "knuth", "cv", "blocks", "quantile")
    },
    "histogram uneven": binned("histogram", LINE, UNEVEN, closed="right"),
    "histogram marginal": binned("histogram", SPACE, 5, lambda density, _: density.marginal(1)),
    "histogram conditional": binned("histogram", SPACE, 3, given({0: 4, 2: 0.3})),
    "plane histogram": binned("histogram", PLANE, [10, 5]),
    "plane histogram uneven": binned("histogram", PLANE, UNEVEN),
    "polygon": binned("polygon", LINE, "auto"),
    "polygon uneven": binned("polygon", LINE, UNEVEN),
    "polygon conditional": binned("polygon", SPACE, 4, given({2: 0.3, 0: 4})),
    "ash": binned("ash", LINE, "auto"),
    "ash uneven": binned("ash", LINE, UNEVEN, shifts=3),
    "plane polygon": binned("polygon", PLANE, UNEVEN),
    "plane ash": binned("ash", PLANE, 5, shifts=3),
}
