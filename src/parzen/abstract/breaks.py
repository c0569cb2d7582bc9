"""Groups that are intervals of one variable."""

from typing import Any

import numpy as np

from parzen.abstract.results import MISSING
from parzen.compiled.jit import Floats, Integers
from parzen.data.columns import Column
from parzen.data.queries import queries_of


def midway(lows: Floats, highs: Floats) -> Floats:
    """Points from `lows` up to, but never at, `highs`."""
    middles = lows / 2 + highs / 2
    return np.where(middles < highs, middles, lows)


def between(breaks: Floats, column: Column, data: Any, right: bool = True) -> Integers:
    """The interval of each value. The outer two have no outer ends."""
    points, shape = queries_of(data, (column,), "data")
    codes = breaks[1:-1].searchsorted(points[:, 0], "left" if right else "right")
    codes[np.isnan(points[:, 0])] = MISSING
    return codes.reshape(shape)
