"""How much a 1-D estimate would vary from one sample to another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import sample_of
from parzen.data.tables import Array
from parzen.densities.kde.model import Model


class Band(NamedTuple):
    """At each point of `axis`, the estimate and the ends of its interval."""

    axis: Array
    values: Floats
    lower: Floats
    upper: Floats


def reweightings(model: Model, count: int, rng: np.random.Generator) -> Iterator[Model]:
    """The model with nearby rows merged, and then `count` Bayesian bootstrap copies of that.

    A group's weight is drawn with the mean and the variance that the sum of its rows' would have,
    so the cost does not grow with the number of rows.
    """
    sample, x = model.sample, model.sample.points[:, 0]
    weights = np.ones(len(x)) if sample.weights is None else sample.weights
    factors = np.ones(len(x)) if model.factors is None else model.factors
    sizes = np.round(16 * np.log2(factors))
    cells = np.floor((x - np.median(x)) / (model.bandwidth.widths[0] * 2 ** (sizes / 16 - 6)))
    _, firsts, groups = np.unique(
        cells if model.factors is None else cells + 1j * sizes,
        return_index=True,
        return_inverse=True,
    )
    masses = np.bincount(groups, weights)
    shares = weights / masses[groups]
    rows = 1 / np.bincount(groups, shares**2 / (1 if sample.counts is None else sample.counts))
    centres = x[firsts] + np.bincount(groups, shares * (x - x[firsts][groups]))
    merged = model._replace(
        device="cpu",  # these sums are many and small
        factors=None
        if model.factors is None
        else np.bincount(groups, shares * factors).astype(np.float64),
    )
    for copy in range(count + 1):
        drawn = masses * rng.gamma(rows) / rows if copy else masses
        yield merged._replace(sample=sample_of(centres, np.maximum(drawn, 1e-300)))
