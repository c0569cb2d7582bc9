"""Two tables that take half of each long chunk, so that two cores can work at once."""

from parzen.compiled.jit import Floats
from parzen.compiled.threads import run
from parzen.engine.cells.table import CellTable

_WORTH_TWO = 1 << 17  # rows


class Twins:
    def __init__(self, dimension: int, most: int) -> None:
        self._tables = [CellTable(dimension, most)]
        # A second table of several axes would take too much memory.
        self._most = most if dimension == 1 else None

    def add(self, points: Floats, masses: Floats | None, weighted: bool) -> None:
        if self._most is None or len(points) < _WORTH_TWO:
            self._tables[0].add(points, masses, weighted)
            return
        if len(self._tables) == 1:
            self._tables.append(CellTable(1, self._most))
        halves = slice(len(points) // 2), slice(len(points) // 2, None)

        def add_half(side: int) -> None:
            rows = halves[side]
            self._tables[side].add(points[rows], None if masses is None else masses[rows], weighted)

        run(add_half, range(2), len(points) * 2e-9)

    def joined(self) -> CellTable:
        """All the rows, in one table."""
        if len(self._tables) > 1:
            self._tables[0].merge(self._tables.pop())
        return self._tables[0]

    def __getstate__(self) -> object:
        self.joined().records()  # which leaves out the empty slots
        return self.__dict__
