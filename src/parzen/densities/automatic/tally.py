"""One column as distinct values in order, with how much of the sample each holds."""

from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.selection.spread import sorted_column, unblurred

NOISE = 4e-15  # relative


class Tally(NamedTuple):
    values: Floats
    masses: Floats
    """They add up to the effective number of observations."""
    rows: Floats
    """How often each value occurred, whatever the weights."""

    def take(self, which: Any) -> "Tally":
        return Tally(*(array[which] for array in self))

    def merged(self) -> "Tally":
        """With values that differ only in their last bits as one."""
        values = self.values
        apart = values[1:] - values[:-1] > NOISE / 4 * np.abs(values[1:])
        if apart.all():
            return self
        starts = np.flatnonzero(np.append(True, apart))
        firsts, lasts = values[starts], values[np.append(starts[1:] - 1, -1)]
        if (lasts - firsts > NOISE * np.abs(firsts)).any():  # small steps that add up
            starts = np.flatnonzero(np.append(True, values[1:] > values[:-1]))
        return Tally(values[starts], *(np.add.reduceat(array, starts) for array in self[1:]))


def tally_of(sample: Sample, axis: int) -> Tally:
    counted = sample.counts is not None
    recorded = sorted_column(sample, axis)
    values, masses, size = unblurred(recorded, counted)
    if values is not recorded.values:
        # Noise takes few values. Many different ones near 0 are real, as with p-values.
        moved = recorded.values[values != recorded.values]
        if np.count_nonzero(np.diff(moved)) > max(0.9 * len(moved), 16):
            values = recorded.values
    rows = masses if counted else np.broadcast_to(1.0, values.shape)
    if sample.weights is not None and not counted:
        masses = masses * (size / masses.sum())
    return Tally(values, masses, rows).merged()
