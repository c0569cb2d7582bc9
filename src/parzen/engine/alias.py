"""Pick rows in proportion to their weights, in constant time each, by Walker's alias method."""

import numpy as np

from parzen.compiled.jit import Floats, Integers, OutMatrix, loop


class Picker:
    def __init__(self, weights: Floats) -> None:
        # For each slot, the chance that it keeps a pick, and the row that gets it otherwise.
        self._slots = np.empty((len(weights), 2))
        np.multiply(weights, len(weights) / weights.sum(), out=self._slots[:, 0])
        _pair_up(self._slots)

    def pick(self, rng: np.random.Generator, count: int) -> Integers:
        rows = rng.integers(len(self._slots), size=count)
        chances, others = self._slots.take(rows, axis=0).T
        return np.where(rng.random(count) < chances, rows, others.astype(np.int64))


@loop
def _pair_up(slots: OutMatrix) -> None:
    """Top up each light slot from a heavy one, which may then become light itself."""
    count, heavy = len(slots), 0
    for row in range(count):
        slots[row, 1] = row
    for row in range(count):
        light = row
        while light <= row and slots[light, 0] < 1.0:
            while heavy < count and slots[heavy, 0] < 1.0:
                heavy += 1
            if heavy == count:  # only rounding is left
                return
            slots[light, 1] = heavy
            slots[heavy, 0] -= 1.0 - slots[light, 0]
            light = heavy
