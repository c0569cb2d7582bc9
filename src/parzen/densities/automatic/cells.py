"""The cells in which the continuous part is counted: narrow where it is dense."""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.automatic.bulk import Bulk
from parzen.engine.smoothing.grading import graded_edges

_MOST_MARKS = 450
LEVELS = 128


class Cells(NamedTuple):
    edges: Floats
    counts: Floats
    quantiles: Floats
    """At `LEVELS` + 1 evenly spaced levels."""

    @property
    def centres(self) -> Floats:
        return self.edges[:-1] + np.diff(self.edges) / 2

    def stretch(self, start: int, stop: int) -> "Cells":
        edges, counts = self.edges[start : stop + 1], self.counts[start:stop]
        before = np.append(0, counts.cumsum())
        levels = before[-1] * np.linspace(1e-9, 1 - 1e-9, LEVELS + 1)
        return Cells(edges, counts, np.interp(levels, before, edges))

    def tiled(self) -> "Cells":
        """Three turns of a cycle, so that the middle one has no ends."""
        turn = self.edges[-1] - self.edges[0]
        edges = np.concatenate([self.edges[:-1] - turn, self.edges, self.edges[1:] + turn])
        quantiles = self.quantiles
        return Cells(
            edges,
            np.tile(self.counts, 3),
            np.r_[quantiles[1:] - turn, quantiles, quantiles[:-1] + turn],
        )


def cells_of(bulk: Bulk, low: float, high: float) -> Cells:
    levels = np.linspace(0, 1, int(min(3 * math.sqrt(bulk.size) + 4, _MOST_MARKS)))
    levels = (levels + np.sin(levels * math.pi / 2) ** 2) / 2  # closer together in the tails
    marks = np.unique(bulk.at(bulk.size * levels))
    sizes = np.minimum(np.gradient(marks) / 1.5, (high - low) / 24)
    edges = graded_edges(
        marks, np.maximum(sizes, 1e-14 * np.abs(marks) + max(0.7 * bulk.step, 1e-305)), low, high
    )
    if step := bulk.step:  # no cell may split a rounding step
        inner = bulk.low + step * np.unique(np.rint((edges - bulk.low) / step))
        edges = np.concatenate(
            [[low], inner[(inner > low + step / 4) & (inner < high - step / 4)], [high]]
        )
    quantiles = bulk.at(np.linspace(0, bulk.size, LEVELS + 1)).clip(low, high)
    return Cells(edges, bulk.counts(edges), quantiles)
