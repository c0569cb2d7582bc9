"""Data as what was recorded: the mass in each of some intervals."""

from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers

NO_HOLES = np.empty((2, 0))


class Cells(NamedTuple):
    """Intervals in order. An exact value is one of no width."""

    values: Floats
    masses: Floats
    """Positive, and their sum is the effective number of observations."""
    below: Floats
    """How far each reaches from its value. Edges themselves might round beside an offset."""
    above: Floats
    holes: Floats = NO_HOLES
    """The low and the high edges of intervals whose observations are not among these."""

    @property
    def exact(self) -> bool:
        return not self.below[-1] + self.above[-1]

    def edges(self, rows: slice | Integers = slice(None)) -> tuple[Floats, Floats]:
        return self.values[rows] - self.below[rows], self.values[rows] + self.above[rows]

    def take(self, rows: Integers) -> "Cells":
        return Cells(*(array[rows] for array in self[:4]), self.holes)  # type: ignore[call-arg]

    def standardised(self, origin: float, span: float) -> "Cells":
        if (origin, span) == (0, 1):
            return self
        widths = (self.below, self.above) if span == 1 else (self.below / span, self.above / span)
        values, holes = (self.values - origin) / span, (self.holes - origin) / span
        return Cells(values, self.masses, *widths, holes)

    def merged(self, most: int) -> "Cells":
        """About `most` cells, which grow finer in mass towards each end."""
        count = len(self.values)
        if count <= most:
            return self
        shares = np.cumsum(self.masses) / self.masses.sum()
        depth = np.log(max(self.masses.sum(), count))
        cuts = shares.searchsorted(1 / (1 + np.exp(np.linspace(depth, -depth, most // 2))))
        even = shares.searchsorted(np.linspace(0, 1, most // 4))
        beside_holes = self.values.searchsorted(self.holes[0])
        starts = np.unique(np.r_[0, 1, cuts, even, beside_holes, count - 1].clip(0, count - 1))
        ends = np.r_[starts[1:], count] - 1
        first, last = self.values[starts], self.values[ends]
        middles = first + (last - first) / 2
        below, above = middles - first + self.below[starts], last - middles + self.above[ends]
        return Cells(middles, np.add.reduceat(self.masses, starts), below, above, self.holes)
