"""The continuous part of a column, with each value spread evenly over its rounding step."""

from typing import Any

import numpy as np

from parzen.compiled.jit import Floats


class Bulk:
    def __init__(self, values: Floats, masses: Floats, step: float) -> None:
        self.values, self.masses, self.step = values, masses, step
        self._before = np.zeros(len(values) + 1)
        np.cumsum(masses, out=self._before[1:])
        self.size = float(self._before[-1])
        self.low, self.high = float(values[0] - step / 2), float(values[-1] + step / 2)

    def at(self, ranks: Any) -> Floats:
        """The place below which each amount of mass lies."""
        which = self._before.searchsorted(ranks).clip(1, len(self.values)) - 1
        along = ((ranks - self._before[which]) / self.masses[which]).clip(0, 1)
        return np.asarray(self.values[which] + self.step * (along - 0.5))

    def counts(self, edges: Floats) -> Floats:
        """The mass in each cell. The outer cells also get whatever lies beyond them."""
        ends = np.concatenate([[0], self.values.searchsorted(edges[1:-1]), [len(self.values)]])
        return np.asarray(np.diff(self._before[ends]))
