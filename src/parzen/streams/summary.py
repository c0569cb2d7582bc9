"""The public `Summary`."""

from typing import Any, Self

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column, label_of
from parzen.data.sample import Sample
from parzen.data.streamed import Summarised
from parzen.engine.cells import loops as fields
from parzen.engine.cells.twins import Twins
from parzen.streams.chunks import chunk_of, no_rows
from parzen.streams.digest import Digest, digest_of

CELLS = {1: 1 << 16, 2: 1024, 3: 96}
_FEWEST_CELLS, _MOST_CELLS = 16, 1 << 22
_TICKS = 1e6  # in a second; whole microseconds are exact floats for 285 years either side of 1970


class Summary(Summarised):
    """A stand-in for any number of rows of 1 to 3 variables, made in one pass and bounded memory.

    `kde`, `histogram` and `bandwidth` take one in place of data, and for one variable so does
    `density`. It holds the rows exactly while at most 65,536 are distinct. Beyond that it holds
    cells, with the count, the mean and the extremes of each. The cells do not depend on the order
    of updates and merges. An estimate states its `accuracy`, and is refused if the cells would
    blur it by more than 2% of its peak.

    Parameters
    ----------
    cells
        Each axis keeps the finest even steps, and the finest logarithmic ones, of which the data
        occupy at most this many. The default is 65,536 for one variable, 1,024 for two and 96
        for three. For d variables, memory grows as `cells`ᵈ.

    >>> import parzen as pz
    >>> summary = Summary().update([1, 2, 2]).merge(Summary().update([2, 5, None]))
    >>> summary
    <Summary: n = 5, 1 missing; exact>
    >>> pz.histogram(summary, [0, 2, 4, 6]).counts.tolist()
    [1, 3, 1]
    """

    def __init__(self, *, cells: int | None = None) -> None:
        if cells is not None and not (
            isinstance(cells, int | np.integer) and _FEWEST_CELLS <= cells <= _MOST_CELLS
        ):
            raise ValueError(
                f"cells={cells!r} is not a number of cells; give a whole number from "
                f"{_FEWEST_CELLS} to {_MOST_CELLS:,}"
            )
        self._cells, self._n, self._missing = cells, 0, 0
        self._columns: tuple[Column, ...] = ()
        self._table: Twins | None = None

    @property
    def n(self) -> int:
        """The number of observations that it stands for."""
        return self._n

    @property
    def missing(self) -> int:
        """The number of observations that were left out because a value was missing."""
        return self._missing

    @property
    def exact(self) -> bool:
        """Whether it still holds every value exactly."""
        return self._table is None or self._table.joined().exact

    @property
    def accuracy(self) -> float:
        """The largest share of the mass that lies in one cell with different values.

        For one variable, the share below any value is certain to within this.
        """
        return 0.0 if self.exact else self._digest().blurred_share

    def update(self, chunk: Any, *, weights: Any = None, counts: Any = None) -> Self:
        """Add rows, in any form that `kde` takes, and return this summary. There may be none.

        Times are kept to the microsecond. If the rows are refused, the summary stays as it was.
        """
        rows, missing = chunk_of(chunk, weights, counts)
        if rows:
            points, table = _held(rows.sample), self._table_for(rows.sample.columns, "chunk")
            table.add(points, rows.masses, rows.weighted)
            self._n += rows.sample.n
        self._missing += missing
        return self

    def merge(self, other: "Summary") -> Self:
        """Add the rows of another summary, which stays as it is, and return this one."""
        if not isinstance(other, Summary):
            raise TypeError(
                f"other is a {type(other).__name__}, not a Summary; use update for rows"
            )
        if other._table:
            self._table_for(other._columns, "other").joined().merge(other._table.joined())
        self._n, self._missing = self._n + other._n, self._missing + other._missing
        return self

    def __copy__(self) -> "Summary":
        return Summary(cells=self._cells).merge(self)

    def __repr__(self) -> str:
        names = ", ".join(repr(column.name) for column in self._columns if column.name is not None)
        missing = f", {self._missing:,} missing" * bool(self._missing)
        held = (
            f"in {len(self._table.joined().records()):,} cells"
            if self._table and not self.exact
            else ""
        )
        return f"<Summary{names and ' of '}{names}: n = {self._n:,}{missing}; {held or 'exact'}>"

    def _table_for(self, columns: tuple[Column, ...], argument: str) -> Twins:
        columns = tuple(column._replace(origin=0, nanoseconds=False) for column in columns)
        if self._table is None:
            dimension = len(columns)
            if dimension not in CELLS:
                raise ValueError(
                    f"{argument} has {dimension} columns, and a Summary holds at most 3; "
                    "use fewer, or give kde a Dask collection"
                )
            self._columns = columns
            self._table = Twins(dimension, int(self._cells or CELLS[dimension]))
        elif (found := _in_words(columns)) != (held := _in_words(self._columns)):
            raise ValueError(
                f"{argument} has {found}, but the summary has {held}; give the same columns in "
                "the same order"
            )
        return self._table

    def _digest(self, axis: int | None = None) -> Digest:
        """Of all the columns or of one, in coordinates like those of data in memory."""
        if self._table is None:
            raise no_rows(self._missing)
        table = self._table.joined() if axis is None else self._table.joined().margin(axis)
        axes = range(len(self._columns)) if axis is None else [axis]
        digest = digest_of(table, tuple(self._columns[a] for a in axes), self._missing)
        columns = list(digest.columns)
        for place, index in enumerate(axes):
            if columns[place].kind == "M":
                lows = self._table.joined().records()[:, 3 * index + fields.LOW]
                origin = int(np.median(lows) // _TICKS)
                columns[place] = columns[place]._replace(origin=origin)
                for ticks in digest[:3]:
                    ticks[:, place] = (ticks[:, place] - origin * _TICKS) / _TICKS
        return digest._replace(columns=tuple(columns))


def _held(sample: Sample) -> Floats:
    """The points in coordinates that every chunk shares."""
    points = sample.points
    for axis, column in enumerate(sample.columns):
        if column.kind == "M":
            points = points.copy() if points is sample.points else points
            points[:, axis] = np.rint(points[:, axis] * _TICKS) + column.origin * _TICKS
        elif column.origin:
            raise ValueError(
                f"{label_of('chunk', column.name, axis, len(sample.columns))} has integers near "
                f"{column.origin}, which a Summary's floats would round; subtract an offset, or "
                "convert them to floats or times"
            )
    return points


def _in_words(columns: tuple[Column, ...]) -> str:
    kinds = {"f": "numbers", "M": "times", "m": "durations"}
    return ", ".join(
        f"{column.name!r} of " * (column.name is not None)
        + kinds[column.kind]
        + " with a zone" * bool(column.zoned)
        for column in columns
    )


def digest_in(summary: Summary, weights: Any, counts: Any, axis: int | None = None) -> Digest:
    """What an estimator reads, which was also given `weights` and `counts`."""
    if weights is not None or counts is not None:
        argument = "counts" if weights is None else "weights"
        raise ValueError(f"{argument} was given with a Summary; give it to update, with the rows")
    return summary._digest(axis)
