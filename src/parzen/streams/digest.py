"""What a summary knows: cells, each with its rows' box, mean and mass."""

from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.columns import Column
from parzen.data.extent import Box
from parzen.data.sample import Sample
from parzen.engine.cells import loops as fields
from parzen.engine.cells.table import CellTable
from parzen.streams.chunks import effective_size

TOLERANCE = 0.02
"""The largest error, as a share of the peak, at which an estimate is still given."""


class Digest(NamedTuple):
    """The cells are in order. A cell whose box is a point is pure: its rows are known exactly."""

    lows: Floats
    highs: Floats
    means: Floats
    masses: Floats
    rows: Floats
    squares: Floats
    """The sums of the squared weights."""
    weighted: bool
    columns: tuple[Column, ...]
    missing: int

    @property
    def exact(self) -> bool:
        return bool((self.lows == self.highs).all())

    @property
    def box(self) -> Box:
        return Box(self.lows.min(axis=0).tolist(), self.highs.max(axis=0).tolist())

    @property
    def n(self) -> int:
        return round(float(self.rows.sum()))

    @property
    def size(self) -> float:
        if not self.weighted:
            return self.n
        return effective_size(float(self.masses.sum()), float(self.squares.sum()))

    @property
    def blurred_share(self) -> float:
        """That of the heaviest cell that is not pure."""
        blurred = (self.lows < self.highs).any(axis=1)
        return float(self.masses.max(where=blurred, initial=0) / self.masses.sum())

    def take(self, which: Any) -> "Digest":
        return self._with([array[which] for array in self[:6]])

    def joined(self, other: "Digest") -> "Digest":
        """The cells of both, no longer in order."""
        return self._with([*map(np.concatenate, zip(self[:6], other[:6], strict=True))])

    def _with(self, arrays: list[Floats]) -> "Digest":
        parts: list[Any] = [*arrays, *self[6:]]
        return Digest(*parts)

    def shared(self, cells: Any, shares: Floats) -> "Digest":
        """Parts of these `cells`, each with a share of its cell's rows."""
        part = self.take(cells)
        masses, rows, squares = (amounts * shares for amounts in part[3:6])
        return part._replace(masses=masses, rows=rows, squares=squares)

    def sample(self) -> Sample:
        """Each cell's rows, moved to their mean."""
        shares = np.maximum(self.masses / self.masses.max(), 1e-300)
        return Sample(
            self.means,
            self.box,
            self.columns,
            None if shares.min() == 1 else shares,
            float(shares.sum()),
            None if (self.rows == 1).all() else self.rows,
            self.n,
            self.size,
            self.missing,
        )


def digest_of(table: CellTable, columns: tuple[Column, ...], missing: int) -> Digest:
    records = table.records()
    lows, highs, sums = (
        records[:, field : 1 + 3 * len(columns) : 3]
        for field in (fields.LOW, fields.HIGH, fields.SUM)
    )
    masses = records[:, fields.MASS]
    rows, squares = records[:, [fields.ROWS, fields.SQUARES]].T if table.weighted else [masses] * 2
    means = np.minimum(lows + sums / masses[:, None], highs)
    digest = Digest(lows, highs, means, masses, rows, squares, table.weighted, columns, missing)
    return digest.take(np.lexsort(lows.T[::-1]) if len(columns) > 1 else lows[:, 0].argsort())


def parts_of(counts: Integers) -> tuple[Integers, Integers]:
    """If each cell is divided into so many parts: each part's cell, and its turn in that."""
    cells = np.repeat(np.arange(len(counts)), counts)
    return cells, np.arange(len(cells)) - (counts.cumsum() - counts)[cells]


def too_fine(asked: str, error: float, remedy: str) -> ValueError:
    return ValueError(
        f"{asked} needs more resolution than the summary kept: the error could be {error:.0%} of "
        f"the peak, and the limit is {TOLERANCE:.0%}; {remedy}, or summarise the data with more "
        "cells, as in Summary(cells=...)"
    )
