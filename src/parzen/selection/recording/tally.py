"""One column as distinct values in order, with how much of the sample each holds."""

from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.selection.blur import sharpened
from parzen.selection.spread import sorted_column

NOISE = 4e-15  # relative
_STRETCH = 8192


class Tally(NamedTuple):
    values: Floats
    masses: Floats
    """They add up to the effective number of observations."""
    rows: Floats
    """How often each value occurred, whatever the weights."""

    def take(self, which: Any) -> "Tally":
        return Tally(*(array[which] for array in self))

    def merged(self) -> "Tally":
        """With equal values as one."""
        starts = np.flatnonzero(np.append(True, self.values[1:] > self.values[:-1]))
        if len(starts) == len(self.values):
            return self
        if self.rows.strides == (0,):
            rows = np.diff(starts, append=float(len(self.rows)))
        else:
            rows = np.add.reduceat(self.rows, starts)
        masses = rows if self.masses is self.rows else np.add.reduceat(self.masses, starts)
        return Tally(self.values[starts], masses, rows)


def tally_of(sample: Sample, axis: int) -> Tally:
    values, masses, size = sorted_column(sample, axis)
    rows = masses
    if sample.weights is not None and sample.counts is None:
        rows, masses = np.broadcast_to(1.0, values.shape), masses * (size / masses.sum())
    tally = Tally(values, masses, rows).merged()
    # Noise that matters shows in any long stretch.
    middle = len(tally.values) // 2
    stretch = tally.take(slice(max(middle - _STRETCH, 0), middle + _STRETCH))
    if len(_without_noise(stretch).values) == len(stretch.values):
        return tally
    return _without_noise(tally)


def _without_noise(tally: Tally) -> Tally:
    """With values that differ only by the rounding of arithmetic as one."""
    values = sharpened(tally.values, tally.rows)
    moved = tally.rows[values != tally.values]
    # Noise takes few values. Many different ones near 0 are real, as with p-values.
    if len(moved) > max(0.9 * moved.sum(), 16):
        values = tally.values
    gaps, noise = values[1:] - values[:-1], NOISE / 4 * np.abs(values[1:])
    apart = np.append(True, gaps > noise)
    # If slightly wider gaps are as common, the values are merely crowded.
    if (~apart).sum() > ((gaps > noise) & (gaps < 10 * noise)).sum():
        firsts = values[apart][apart.cumsum() - 1]
        if (values - firsts <= NOISE * np.abs(firsts)).all():  # not small steps that add up
            values = firsts
    return tally._replace(values=values).merged()
