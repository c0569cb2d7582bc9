"""A hash table of the occupied cells, which coarsens its rulers as it fills."""

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.memory import aligned_empty
from parzen.engine.cells.loops import (
    BLOCK,
    HIGH,
    LOW,
    MASS,
    ROWS,
    SQUARES,
    SUM,
    absorber,
    adder,
    plan_for,
)
from parzen.engine.cells.rulers import Rulers

MOST_EXACT = 1 << 16
_LEAST_SLOTS = 1 << 10
_EQUAL = np.empty(0)


class CellTable:
    def __init__(self, dimension: int, most: int) -> None:
        """Each ruler may have `most` occupied steps."""
        self._dimension, self._most = dimension, most
        self._rulers, self._table = [Rulers()] * dimension, np.empty((0, 1 + 3 * dimension))
        self._room, self._settled = 0, True
        """With no room, the table is a plain list of records. If settled, they are final."""

    @property
    def weighted(self) -> bool:
        return bool(self._table.shape[1] > 1 + 3 * self._dimension)

    @property
    def exact(self) -> bool:
        records = self.records()[:, : 1 + 3 * self._dimension]
        return bool((records[:, LOW::3] == records[:, HIGH::3]).all())

    def add(self, points: Floats, masses: Floats | None, weighted: bool) -> None:
        """Add finite points. Their positive `masses` are weights, or else counts."""
        if weighted and not self.weighted:
            self._table, self._room = _with_weights(self._occupied()), 0
        masses, done = _EQUAL if masses is None else masses, 0
        while done < len(points):
            if self._room <= BLOCK:
                self._refill(self.records(), min(len(points) - done, MOST_EXACT))
            add = adder(self._dimension, self._table.shape[1], not len(masses))
            more, self._room = add(
                points[done:].ravel(), masses[done:], weighted, self._plan, self._table, self._room
            )
            done, self._settled = done + more, False

    def merge(self, other: "CellTable") -> None:
        parts = [self._occupied(), other._occupied()]
        if self.weighted != other.weighted:
            parts[self.weighted] = _with_weights(parts[self.weighted])
        self._most = min(self._most, other._most)
        self._rulers = [*map(Rulers.coarsest, self._rulers, other._rulers)]
        self._table, self._room, self._settled = np.concatenate(parts), 0, False
        self.records()

    def margin(self, axis: int) -> "CellTable":
        """The cells of one axis."""
        records, line = self.records(), CellTable(1, self._most)
        fields = [
            MASS,
            *range(3 * axis + LOW, 3 * axis + SUM + 1),
            *[ROWS, SQUARES] * self.weighted,
        ]
        line._table, line._settled = np.ascontiguousarray(records[:, fields]), False
        line._rulers = [self._rulers[axis]]
        return line

    def records(self) -> Floats:
        """Those of the occupied cells on the finest rulers allowed, in no particular order."""
        records = self._occupied()
        if not self._settled:
            if not self._room:  # after a merge, a cell may have two records
                records = self._refill(records, 0)._occupied()
            if len(records) > MOST_EXACT or self._rulers != [Rulers()] * self._dimension:
                lines, before = records[:, LOW : 3 * self._dimension : 3].T, self._rulers
                self._rulers = [
                    r.coarsened(x, self._most) for r, x in zip(before, lines, strict=True)
                ]
                if self._rulers != before:
                    records = self._refill(records, 0)._occupied()
            self._table, self._room, self._settled = records, 0, True
        return records

    def _occupied(self) -> Floats:
        return self._table.compress(self._table[:, MASS] > 0, axis=0) if self._room else self._table

    def _refill(self, records: Floats, expected: int) -> "CellTable":
        """Start a table with `records`, and with room for some more."""
        wanted = len(records) + (max(len(records) // 2, expected) if expected else 0)
        slots = max(1 << (3 * wanted // 2 + BLOCK).bit_length(), _LEAST_SLOTS)
        lines = records[:, LOW : 3 * self._dimension : 3].T
        self._plan = np.concatenate([*map(plan_for, self._rulers, lines)])
        self._table = aligned_empty((slots, records.shape[1]))
        self._table.fill(0.0)
        filled = absorber(self._dimension, records.shape[1])(records, self._plan, self._table)
        self._room = wanted - filled + 2 * BLOCK
        return self


def _with_weights(records: Floats) -> Floats:
    return np.hstack([records, records[:, [MASS, MASS]]])
