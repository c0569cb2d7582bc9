"""Add up the mass on each distinct value or row."""

import numpy as np

from parzen.compiled.jit import Floats, Integers

_BLOCK = 1 << 15


def tally(line: Floats, masses: Floats | None, low: float, high: float) -> tuple[Floats, Floats]:
    """The distinct values of `line`, from `low` to `high`, and the mass or count of each."""
    if high - low < min(_BLOCK, 4 * len(line)):
        totals = _tally_steps(line, masses, low, int(high - low) + 1)
        if totals is not None:
            return np.flatnonzero(totals).astype(np.float64) + low, totals[totals > 0]
    order = None if masses is None else np.argsort(line)
    ordered = np.sort(line) if order is None else line[order]
    starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    if masses is None:
        return ordered[starts] + 0.0, np.diff(starts, append=float(len(line)))
    return ordered[starts] + 0.0, np.add.reduceat(masses[order], starts)


def _tally_steps(line: Floats, masses: Floats | None, low: float, size: int) -> Floats | None:
    """The mass at low, low + 1, and so on, if there are no other values."""
    totals = np.zeros(size)
    for start in range(0, len(line), _BLOCK):
        part = slice(start, start + _BLOCK)
        steps = (line[part] - low).astype(np.int64)
        if not (steps + low == line[part]).all():
            return None
        totals += np.bincount(steps, None if masses is None else masses[part], size)
    return totals


class RowIndex:
    """Numbers the distinct rows of `points` in order, and finds other rows among them."""

    def __init__(self, points: Floats) -> None:
        # Renumbering after each column keeps the keys small, however many columns there are.
        self._stages: list[tuple[Floats, Integers]] = []
        self.ranks: Integers = np.zeros(len(points), np.int64)
        for line in points.T:
            values = np.unique(line)
            keys = self.ranks * len(values) + values.searchsorted(line)
            self._stages.append((values, known := np.unique(keys)))
            self.ranks = known.searchsorted(keys)

    def find(self, points: Floats) -> Integers:
        """The number of each row, or −1."""
        ranks = None
        for line, (values, known) in zip(points.T, self._stages, strict=True):
            places = _find(values, line)
            if ranks is not None:
                places = _find(known, np.where(places < 0, -1, ranks * len(values) + places))
            ranks = places
        return np.asarray(ranks)


def _find(known: Floats | Integers, wanted: Floats | Integers) -> Integers:
    places = known[:-1].searchsorted(wanted)
    places[known[places] != wanted] = -1
    return places
