"""One variable, made ready for the rules that look at its shape."""

import math
from collections.abc import Callable

import numpy as np

from parzen.data.extent import Box
from parzen.data.sample import Sample
from parzen.selection.cells import in_cells
from parzen.selection.pair_distances import PairDistances
from parzen.selection.search import NoAnswer
from parzen.selection.spread import deviations, quartile_range
from parzen.selection.ties import LEAST_STEPS, Distinct, distinct_values

_WORTH_CELLS = 50_000
_CELLS = (1 << 14, 1 << 18)
_LEAST_CELLS = 10  # in a bandwidth


class Line:
    """Distinct values and the distances between them. Scales are in `unit`, a robust deviation."""

    def __init__(self, distinct: Distinct, deviation: float, cell: float = 0.0) -> None:
        self.distinct, self.size = distinct, distinct.column.size
        self.unit = min(deviation, quartile_range(distinct.column) / 1.349 or deviation)
        if not 0 < self.unit < math.inf:
            raise NoAnswer("cannot span so many powers of ten")
        values, masses, _ = distinct.column
        self.cumulative = np.cumsum(masses)
        # A value near the median, and the same one however rounding breaks an even split.
        self.centre = float(values[self.cumulative.searchsorted(0.499_993 * self.cumulative[-1])])
        self.deviation = deviation / self.unit
        self.least = LEAST_STEPS * distinct.step / self.unit
        """The least bandwidth that hides the rounding."""
        self.finest = max(self.least, 2 * cell / self.unit)
        """The least scale at which the values still show the data's shape."""
        self.pairs = PairDistances(distinct.column, self.unit)

    def roughness(self, order: int, pilot: float) -> float:
        """∫ (f⁽ᵒʳᵈᵉʳ⁾)², at a scale no finer than hides the rounding from that derivative."""
        return self.pairs.roughness(order, max(pilot, self.finest * max(2.2, 1.3 + 0.3 * order)))


def choose_on_line(sample: Sample, select: Callable[[Line], float]) -> tuple[float, Line]:
    """The bandwidth for one column in its own units, from the coarsest `Line` that resolves it."""
    span = sample.box.high[0] - sample.box.low[0]
    for cells in _CELLS if sample.size >= _WORTH_CELLS else ():
        if distinct := in_cells(sample, cells):
            values, masses, _ = distinct.column
            shares, positions = masses / masses.sum(), (values - values[0]) / span
            variance = (shares * np.square(positions - (shares * positions).sum())).sum()
            line = Line(distinct, span * math.sqrt(variance), span / cells)
            try:
                found = select(line) * line.unit
            except NoAnswer:
                continue
            if found > _LEAST_CELLS * span / cells:
                return found, line
    distinct = distinct_values(sample)
    if len(distinct.column.values) < 3:
        raise NoAnswer("needs 3 distinct values")
    line = Line(distinct, float(deviations(sample)[0]))
    return max(select(line), line.least) * line.unit, line


def column_of(sample: Sample, axis: int) -> Sample:
    one = slice(axis, axis + 1)
    return sample._replace(
        points=np.ascontiguousarray(sample.points[:, one]),
        box=Box(sample.box.low[one], sample.box.high[one]),
        columns=sample.columns[one],
    )
