"""Heaping: some rows were rounded more coarsely than others, and so pile up on round amounts."""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.selection.recording.rounding import Lattice
from parzen.selection.recording.tally import Tally

_ROUND_TIMES = (86400.0, 3600.0, 1800.0, 900.0, 300.0, 60.0)
_PROBE = 8192
_WIDESPREAD = 0.2  # of the rows
_EXACT = 1e-4  # steps


class Heaps(NamedTuple):
    places: Integers
    """In the tally."""
    unit: float | None = None
    """The usual round amount, if heaping is so widespread that it hides the column's shape."""


def find_heaps(tally: Tally, lattice: Lattice | None, zero: float, times: bool) -> Heaps:
    """The tied values on round amounts, if such amounts as a class are too common."""
    tied = np.flatnonzero(tally.rows > 1)
    if len(tied) < 4 or abs(zero) > 2**52:
        return Heaps(tied[:0])
    values, rows, cumulative = tally.values, tally.rows.copy(), np.cumsum(tally.rows)
    low, high = values[cumulative.searchsorted(cumulative[-1] * np.array([0.1, 0.9]))]
    if high - low <= 1e-9 * abs(high - zero):
        return Heaps(tied[:0])
    if len(values) > _PROBE:  # rows at random, as a stride could keep time with the heaps
        kept = np.random.default_rng(0).random(_PROBE) * cumulative[-1]
        picks, times_picked = np.unique(cumulative.searchsorted(np.sort(kept)), return_counts=True)
        values, rows = values[picks], times_picked / 2
    step, size = lattice.step if lattice else (high - low) * 1e-4, rows.sum()
    decades = 10.0 ** np.arange(math.floor(math.log10(step)), math.log10(high - low))
    heaped, excesses = np.zeros(len(tied), bool), {}
    for unit in _ROUND_TIMES if times else np.outer(decades, (1, 2, 2.5, 5)).ravel()[::-1].tolist():
        cells = unit / step
        if not 1.9 < cells <= (high - low) / step / 3 or (
            lattice and abs(cells - round(cells)) > 1e-6
        ):
            continue
        distances = _steps_from_round(values - zero, unit, step)
        on, expected = distances < _EXACT, 0.0
        if lattice:
            expected = rows[np.rint(distances) == 1].sum() / (1 if cells < 2.5 else 2)
        observed = np.sort(rows[on])[:-2].sum()  # two spikes do not make a class
        if observed > 1.3 * expected + 5 * math.sqrt(expected) + 5:
            heaped |= _steps_from_round(tally.values[tied] - zero, unit, step) < _EXACT
            excesses[unit], rows[on] = rows[on].sum() - expected, 0
    running = np.cumsum([0.0, *excesses.values()])[1:]
    if not excesses or running[-1] < _WIDESPREAD * size:
        return Heaps(tied[heaped])
    units = [*excesses][: int(running.searchsorted(0.8 * running[-1])) + 1]
    common = np.gcd.reduce(np.rint(np.array(units) / decades[0] * 10).astype(np.int64))
    return Heaps(tied[heaped], float(f"{common * decades[0] / 10:.6g}"))


def smoothed(observed: Floats, expected: Floats) -> Floats:
    """Counts drawn towards their expected shares, as far as best predicts a row left out."""
    size, shares = observed.sum(), expected / expected.sum()
    strengths = size * 2.0 ** np.arange(-6, 7)[:, None]
    chances = (np.maximum(observed - 1, 0) + strengths * shares) / (size - 1 + strengths)
    strength = strengths[(np.log(chances + 1e-300) @ observed).argmax(), 0]
    return np.asarray(size * (observed + strength * shares) / (size + strength))


def _steps_from_round(values: Floats, unit: float, step: float) -> Floats:
    return np.asarray(np.abs(values - unit * np.rint(values / unit)) / step)
