"""Distinct values and rows. Values that lie a whole number apart are counted without a sort."""

import numpy as np

from parzen.compiled.jit import Floats, Integers, OutVector, Vector, loop

_MOST_STEPS = 1 << 22
_EQUAL = np.empty(0)


def totals_by_value(
    line: Floats, masses: Floats | None, low: float, high: float
) -> tuple[Floats, Floats]:
    """The distinct values of `line`, from `low` to `high`, and the mass or count of each."""
    if (totals := _by_steps(line, masses, low, high)) is not None:
        return np.flatnonzero(totals).astype(np.float64) + low, totals[totals > 0]
    if masses is None:
        values, rows = np.unique(line, return_counts=True)
        return values + 0.0, rows.astype(np.float64)
    order = np.argsort(line)
    ordered = line[order]
    starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    return ordered[starts] + 0.0, np.add.reduceat(masses[order], starts)


def _by_steps(line: Floats, masses: Floats | None, low: float, high: float) -> Floats | None:
    """The mass at low, low + 1, and so on, or None if `line` has other values or is too sparse."""
    if high - low >= min(_MOST_STEPS, 4 * len(line)):
        return None
    totals, masses = np.zeros(int(high - low) + 1), _EQUAL if masses is None else masses
    return totals if _count(np.ascontiguousarray(line), masses, low, totals) else None


@loop
def _count(line: Vector, masses: Vector, low: float, totals: OutVector) -> bool:
    for row in range(len(line)):
        step = int(line[row] - low)
        if low + step != line[row] or not 0 <= step < len(totals):
            return False
        totals[np.uint64(step)] += masses[row] if len(masses) else 1.0
    return True


def _ranked(line: Floats) -> tuple[Floats, Integers]:
    """The distinct values, and the place of each of `line` among them."""
    low = float(line.min())
    if (totals := _by_steps(line, None, low, float(line.max()))) is None:
        return np.unique(line, return_inverse=True)
    places = np.cumsum(totals > 0) - 1
    return np.flatnonzero(totals).astype(np.float64) + low, places[(line - low).astype(np.int64)]


class RowIndex:
    """Numbers the distinct rows of `points` in order, and finds other rows among them."""

    def __init__(self, points: Floats) -> None:
        # Renumbering after each column keeps the keys small, however many columns there are.
        self._first, self.ranks = _ranked(np.ascontiguousarray(points[:, 0]))
        self._stages: list[tuple[Floats, Floats]] = []
        for line in points.T[1:]:
            values, places = _ranked(np.ascontiguousarray(line))
            known, self.ranks = _ranked(self.ranks * float(len(values)) + places)
            self._stages.append((values, known))

    def find(self, points: Floats) -> Integers:
        """The number of each row, or −1."""
        ranks = _find(self._first, points[:, 0])
        for line, (values, known) in zip(points.T[1:], self._stages, strict=True):
            places = _find(values, line)
            ranks = _find(known, np.where(places < 0, -1.0, ranks * float(len(values)) + places))
        return ranks


def _find(known: Floats, wanted: Floats) -> Integers:
    places = known[:-1].searchsorted(wanted)
    places[known[places] != wanted] = -1
    return places
