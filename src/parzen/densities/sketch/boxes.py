"""Tukey's summary of a series."""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.densities.sketch.series import Series
from parzen.selection.spread import quantiles_of


class BoxSummary(NamedTuple):
    whiskers: Floats
    """The outermost values within 1.5 quartile ranges of the box."""
    quartiles: Floats
    """All three."""
    notch: Floats
    """The median ± 1.58 · quartile range / √(effective rows), within the values' range."""
    outliers: Floats
    """The rows beyond the whiskers. A fitted density has none."""


def box_summary(series: Series) -> BoxSummary:
    values, source = series.ordered.values, series.source
    first, median, third = quartiles = quantiles_of(series.ordered, (0.25, 0.5, 0.75))
    reach = 1.5 * (third - first) * (1 + 1e-12)  # a value on a fence is inside, in any unit
    start, stop = values.searchsorted(first - reach), values.searchsorted(third + reach, "right")
    inside = np.r_[first, third, values[start:stop][:1], values[start:stop][-1:]]
    is_raw = isinstance(source, Sample)
    half = 1.58 * (third - first) / math.sqrt(series.ordered.size if is_raw else source.n)
    return BoxSummary(
        np.array([inside.min(), inside.max()]),
        quartiles,
        np.clip([median - half, median + half], values[0], values[-1]),
        np.r_[values[:start], values[stop:]] if is_raw else values[:0],
    )
