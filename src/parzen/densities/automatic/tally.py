"""One column as distinct values in order, with how much of the sample each holds."""

from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.selection.spread import sorted_column, unblurred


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
        apart = values[1:] - values[:-1] > 1e-15 * np.abs(values[1:])
        if apart.all():
            return self
        starts = np.flatnonzero(np.append(True, apart))
        return Tally(values[starts], *(np.add.reduceat(array, starts) for array in self[1:]))


def tally_of(sample: Sample, axis: int) -> Tally:
    counted = sample.counts is not None
    values, masses, size = unblurred(sorted_column(sample, axis), counted)
    rows = masses if counted else np.broadcast_to(1.0, values.shape)
    if sample.weights is not None and not counted:
        masses = masses * (size / masses.sum())
    return Tally(values, masses, rows).merged()
