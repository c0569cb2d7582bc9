"""Data as what was recorded: the mass in each of some intervals."""

from dataclasses import dataclass, field

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import lazy

_PILOT_CELLS, _INTEGRATED_CELLS, _BLOCKS = 128, 1024, 8192


@dataclass(frozen=True, eq=False)
class Cells:
    """Intervals in order. An exact value is one of no width."""

    values: Floats
    masses: Floats
    """Positive, and their sum is the effective number of observations."""
    below: Floats
    """How far each reaches from its value. Edges themselves might round beside an offset."""
    above: Floats
    holes: Floats = field(default_factory=lambda: np.empty((2, 0)))
    """The low and the high edges of intervals whose observations are not among these."""
    squares: Floats | None = None
    """If observations differ in weight, the variance of each mass, in any unit."""

    @property
    def exact(self) -> bool:
        return not self.below[-1] + self.above[-1]

    def edges(self, rows: slice | Integers = slice(None)) -> tuple[Floats, Floats]:
        return self.values[rows] - self.below[rows], self.values[rows] + self.above[rows]

    def take(self, rows: Integers) -> "Cells":
        parts = self.values[rows], self.masses[rows], self.below[rows], self.above[rows]
        return Cells(*parts, self.holes, None if self.squares is None else self.squares[rows])

    def standardised(self, origin: float, span: float) -> "Cells":
        if (origin, span) == (0, 1):
            return self
        widths = (self.below, self.above) if span == 1 else (self.below / span, self.above / span)
        values, holes = (self.values - origin) / span, (self.holes - origin) / span
        return Cells(values, self.masses, *widths, holes)

    @lazy
    def log_widths(self) -> float:
        """Σ mass·log(width)."""
        return float((self.masses * np.log(self.below + self.above)).sum())

    @lazy
    def pilot(self) -> "Cells":
        """Few enough cells to fit quickly. They grow finer in mass towards each end."""
        count, most = len(self.values), _PILOT_CELLS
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

    @lazy
    def split(self) -> "tuple[Cells, Cells | None, float]":
        """The cells that need integrating; points that stand for the rest; and its `log_widths`.

        Among many cells, only the heaviest and the outermost are wide enough to curve. Each point
        lies `above` beyond its value.
        """
        if (count := len(self.values)) <= _INTEGRATED_CELLS:
            return self, None, 0.0
        rank = count - _INTEGRATED_CELLS // 2
        wide = self.masses > max(np.sort(self.masses)[rank], 2 * self.masses.min())
        wide[:32] = wide[-32:] = True
        rest = self.take(np.flatnonzero(~wide))
        return (
            self.take(np.flatnonzero(wide)),
            _condensed(rest.values, rest.masses),
            rest.log_widths,
        )


def _condensed(values: Floats, masses: Floats) -> Cells:
    """Two points for each block of values, with its mean and variance. Outer blocks are short."""
    if (count := len(values)) <= 2 * _BLOCKS:
        return Cells(values, masses, np.zeros(count), np.zeros(count))
    depth = np.log(count)
    starts = np.unique((count / (1 + np.exp(np.linspace(depth, -depth, _BLOCKS)))).astype(int))
    span = values[-1] - values[0]
    offsets = (values - np.repeat(values[starts], np.diff(starts, append=count))) / span
    totals, first, second = (np.add.reduceat(masses * offsets**k, starts) for k in range(3))
    means = first / totals
    deviations = np.sqrt(np.maximum(second / totals - means**2, 0))
    beyond = span * np.r_[means - deviations, means + deviations]
    return Cells(np.tile(values[starts], 2), np.tile(totals / 2, 2), -beyond, beyond)
