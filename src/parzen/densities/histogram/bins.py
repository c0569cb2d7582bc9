"""What a histogram keeps of its data."""

from typing import NamedTuple

from parzen.compiled.jit import Floats
from parzen.data.columns import Column


class Bins(NamedTuple):
    columns: tuple[Column, ...]
    edges: tuple[Floats, ...]
    """For each axis, in coordinates."""
    counts: Floats
    """Or sums of weights. Some are positive."""
    n: int
    """The observations in the bins."""
    missing: int = 0
    errors: Floats | None = None
    """If the rows were weighted, the root of each bin's sum of squared weights."""
    outside: tuple[float, ...] = (0.0, 0.0)
    """Like a count: below and above the bins, or one total if the side is not known."""
    closed: str = "left"
    rule: str | None = None

    def beyond(self, sides: slice = slice(None)) -> float:
        """What lay outside, as an integer unless it is a weight."""
        amount = sum(self.outside[sides])
        return int(amount) if self.errors is None else float(amount)
