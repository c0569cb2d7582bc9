"""Where the density leaps from one level to another, as at a threshold or beside a gap."""

import numpy as np

from parzen.compiled.jit import Floats

_FLANK = 4  # cells
_CLEAR = 5.0  # standard errors
_ABRUPT = 3.0  # the leap over the changes beside it


def cuts_at_jumps(counts: Floats, widths: Floats) -> list[int]:
    """The two edges of each cell that holds a jump, by their numbers and in order."""
    if len(counts) <= 4 * _FLANK:
        return []
    flank = np.ones(_FLANK)
    rows = np.convolve(counts, flank, "valid") + 0.5
    logs = np.log(rows / np.convolve(widths, flank, "valid"))
    at = np.arange(2 * _FLANK, len(counts) - 2 * _FLANK)
    left, right = at - _FLANK, at + 1
    leaps = np.abs(logs[right] - logs[left])
    slopes = np.abs(logs[left] - logs[left - _FLANK]) + np.abs(logs[right + _FLANK] - logs[right])
    errors = np.sqrt(1 / rows[left] + 1 / rows[right])
    scores = np.where(leaps > _ABRUPT * slopes, (leaps - slopes) / errors, 0)
    cuts: list[int] = []
    while scores[best := int(scores.argmax())] > _CLEAR:
        near = slice(max(best - _FLANK, 0), best + _FLANK + 1)
        cell = int(at[near][_likeliest(counts[at[near]], widths[at[near]])])
        cuts += [cell, cell + 1]
        scores[max(best - 2 * _FLANK, 0) : best + 2 * _FLANK + 1] = 0
    return sorted(set(cuts))


def _likeliest(counts: Floats, widths: Floats) -> int:
    """The cell that best divides these into two level stretches."""
    rows, lengths = (
        np.array([x.cumsum() - x, x, x[::-1].cumsum()[::-1] - x]) for x in (counts, widths)
    )
    return int((rows * np.log((rows + 1e-9) / (lengths + 1e-9 * widths))).sum(axis=0).argmax())
