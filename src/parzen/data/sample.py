"""One validated sample, which the library owns, from whatever the user passed."""

from collections.abc import Hashable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen.compiled.jit import Floats, Integers
from parzen.data.categories import factorise, is_categorical
from parzen.data.columns import Column, column_for, label_of
from parzen.data.extent import Box, extent
from parzen.data.tables import Array, Table, is_long, table_of, values_of

_UNNAMED = Column()
LEAST_SHARE = 1e-300

Categories = bool | Literal["exact"]
"""Whether labels are allowed. With "exact", integers that floats would round are labels too."""


class NoRows(ValueError):
    """The data have no usable row, which is no fault in one piece of many."""

    def __init__(self, message: str, missing: int = 0) -> None:
        super().__init__(message)
        self.missing = missing


class Sample(NamedTuple):
    points: Floats
    """(rows, d), finite and C-ordered."""
    box: Box
    columns: tuple[Column, ...]
    weights: Floats | None
    """Positive, and the largest is 1. None means that all are 1."""
    mass: float
    """The sum of those weights."""
    counts: Floats | None
    """How often each row occurred, if that was given. Its weight is that of all occurrences."""
    n: int
    size: float
    """The effective number of observations, which sets the smoothing."""
    missing: int
    kept: NDArray[np.bool_] | None = None
    """Which rows of the input these are, if not all."""

    def masses_without_one(self) -> Floats:
        """For each row, the mass left once one of its observations is gone.

        It stays accurate when one weight dwarfs the rest.
        """
        weights = np.ones(len(self.points)) if self.weights is None else self.weights
        own = weights if self.counts is None else weights / self.counts
        others, heaviest = self.mass - own, own.argmax()
        others[heaviest] = np.delete(weights, heaviest).sum() + (weights[heaviest] - own[heaviest])
        return others

    def input_rows(self) -> Integers:
        """Where in the input each row was."""
        return np.arange(len(self.points)) if self.kept is None else np.flatnonzero(self.kept)

    def label(self, axis: int) -> str:
        return label_of("data", self.columns[axis].name, axis, len(self.columns))


class Unchecked(NamedTuple):
    """The input as numbers, before any value has been looked at. The arrays may be the user's."""

    numbers: Array | list[Floats]
    """A matrix of any type and order, or the columns."""
    rows: int
    columns: tuple[Column, ...]
    masses: Floats | None
    argument: str
    """What the masses are: "weights" or "counts"."""

    def points(self, part: slice = slice(None)) -> Floats:
        """Some of the rows, as C-ordered floats."""
        numbers = self.numbers
        rows = (
            stack([x[part] for x in numbers], "data")
            if isinstance(numbers, list)
            else numbers[part]
        )
        return np.ascontiguousarray(rows, np.float64)


def sample_of(
    data: Any, weights: Any = None, counts: Any = None, *, categories: Categories = False
) -> Sample:
    """Leave out and count missing rows, drop those of weight 0, and refuse what else is bad.

    With `categories`, a column of labels is coded rather than refused.
    """
    return checked(unchecked(data, weights, counts, categories=categories))


def unchecked(
    data: Any,
    weights: Any,
    counts: Any,
    *,
    categories: Categories = False,
    like: tuple[Column, ...] | None = None,
) -> Unchecked:
    """`like` gives the coding of the columns, if another piece of the data has settled it."""
    if weights is not None and counts is not None:
        raise ValueError(
            "weights and counts were both given; "
            "use counts if rows were repeated, and weights if they differ in importance"
        )
    argument, given = ("weights", weights) if counts is None else ("counts", counts)
    table = table_of(data, "data")
    if isinstance(given, str):
        table, given = take_column(table, given, argument)
    numbers, columns = _numbers_like(table, like) if like else _numbers(table, categories)
    rows = _common_length(numbers, "data") if isinstance(numbers, list) else len(numbers)
    if not rows:
        raise NoRows("data is empty; give at least one value")
    masses = None if given is None else _masses(given, argument, rows)
    return Unchecked(numbers, rows, columns, masses, argument)


def checked(source: Unchecked, *, own: bool = True) -> Sample:
    """Unless it must `own` its points, the sample may go on referring to the user's array."""
    points, (columns, given, argument) = source.points(), source[2:]
    if own and not points.flags.owndata:
        borrowed, points = points, np.empty(points.shape)
        box = extent(borrowed, points)
    else:
        box = extent(points)
    if box and given is None:
        rows = len(points)
        return Sample(points, box, columns, None, rows, None, rows, rows, 0)

    if given is not None:
        _refuse_bad_masses(given, argument)
    counts = given if argument == "counts" else None
    kept = np.ones(len(points), bool) if given is None else given > 0
    if box is None:
        _refuse_infinite(points, kept, columns)
        kept &= ~np.isnan(points).any(axis=1)
    masses = np.broadcast_to(1.0, len(points)) if given is None else given
    absent = masses[~kept]
    absent = absent[absent != 0]
    if given is not None:  # a weight too small beside the largest to be a float is 0
        kept &= masses >= masses.max(where=kept, initial=0) * LEAST_SHARE
    missing = len(absent) if counts is None else int(np.nan_to_num(absent, nan=1).sum())
    if not kept.all():
        points = points[:, 0][kept][:, None] if len(columns) == 1 else points.compress(kept, axis=0)
        masses = masses[: len(points)] if given is None else masses[kept]
        columns = tuple(map(_without_unused_levels, columns, points.T))
        box = extent(points)
    if box is None or not len(points):
        raise NoRows(
            f"data has no usable rows: of {len(kept)}, {len(absent)} have a missing value and "
            f"{len(kept) - len(absent)} have {argument} of 0; give at least one complete row",
            missing,
        )
    if given is None:
        rows = len(points)
        return Sample(
            points, box, columns, None, float(rows), None, rows, float(rows), missing, kept
        )
    shares = masses / masses.max()
    mass, n = float(shares.sum()), len(points) if counts is None else int(masses.sum())
    size = mass**2 / float(np.square(shares).sum()) if counts is None else n
    uneven = None if shares.min() == 1 else shares
    return Sample(
        points,
        box,
        columns,
        uneven,
        mass,
        None if counts is None else masses.copy(),
        n,
        size,
        missing,
        None if kept.all() else kept,
    )


def repeated(sample: Sample, counts: Floats) -> Sample:
    """A weighted sample in which each row's weight is shared by `counts` equal observations."""
    squares = 1.0 if sample.weights is None else np.square(sample.weights)
    return sample._replace(counts=counts, size=sample.mass**2 / float(np.sum(squares / counts)))


def take_column(table: Table, name: str, argument: str) -> tuple[Table, Any]:
    if name not in (table.names or ()):
        remedy = f"use one of {table.names}" if table.names else "give an array"
        raise ValueError(f"{argument}={name!r} is not a column of data; {remedy}")
    rest = dict(zip(table.names or (), table.columns, strict=True))
    column = rest.pop(name)
    return table_of(rest, "data"), column


def _without_unused_levels(column: Column, codes: Floats) -> Column:
    """Renumbers `codes` in place."""
    if column.kind != "c":
        return column
    used, codes[:] = np.unique(codes, return_inverse=True)
    return column._replace(levels=tuple(column.levels[int(code)] for code in used))


def _coded(given: Any, name: Hashable, label: str, categories: Categories) -> tuple[Column, Floats]:
    if not (categories and is_categorical(given, label)):
        values = values_of(given, label)
        column = column_for(values, name, label)
        coordinates = column.encode(values, label)
        at_risk = categories == "exact" and is_long(values.present)
        if not (at_risk and np.nanmax(np.abs(coordinates)) >= 2**53):
            return column, coordinates
    codes, levels = factorise(given, label)
    return Column(name, "c", levels=levels), codes


def _numbers(
    table: Table, categories: Categories
) -> tuple[Array | list[Floats], tuple[Column, ...]]:
    dimension, matrix = len(table.columns), table.matrix
    if not dimension:
        raise ValueError("data has no columns; give at least one")
    if matrix is None or (categories and matrix.dtype == bool):
        names = table.names or (None,) * dimension
        labels = [label_of("data", name, axis, dimension) for axis, name in enumerate(names)]
        coded = [*map(_coded, table.columns, names, labels, [categories] * dimension)]
        return [numbers for _, numbers in coded], tuple(column for column, _ in coded)
    return matrix, (_UNNAMED,) * dimension


def _numbers_like(
    table: Table, columns: tuple[Column, ...]
) -> tuple[Array | list[Floats], tuple[Column, ...]]:
    if table.matrix is not None and all(column.plain for column in columns):
        return table.matrix, columns
    return [
        column.read(values, label_of("data", column.name, axis, len(columns)))
        for axis, (column, values) in enumerate(zip(columns, table.columns, strict=True))
    ], columns


def stack(coordinates: list[Floats], argument: str) -> Floats:
    _common_length(coordinates, argument)
    return coordinates[0][:, None] if len(coordinates) == 1 else np.stack(coordinates, axis=1)


def _common_length(coordinates: list[Floats], argument: str) -> int:
    if len(lengths := {len(column) for column in coordinates}) > 1:
        raise ValueError(f"{argument} has columns of lengths {sorted(lengths)}; make them equal")
    return lengths.pop()


def _masses(given: Any, argument: str, rows: int) -> Floats:
    masses = _UNNAMED.encode(values_of(given, argument), argument)
    if len(masses) != rows:
        raise ValueError(f"{argument} has {len(masses)} values for {rows} rows; give one for each")
    return np.ascontiguousarray(masses)


def _refuse_bad_masses(masses: Floats, argument: str) -> None:
    bad, wanted = (masses < 0) | (masses == np.inf), "finite numbers from 0"
    if argument == "counts":
        bad |= (masses > np.floor(masses)) | (masses > 2.0**63)
        wanted = "whole numbers from 0, or use weights"
    if bad.any():
        raise ValueError(
            f"{argument} has {masses[bad.argmax()]} at index {bad.argmax()}; give {wanted}"
        )


def _refuse_infinite(points: Floats, kept: Any, columns: tuple[Column, ...]) -> None:
    infinite = np.isinf(points) & kept[:, None]
    if infinite.any():
        row, axis = divmod(int(infinite.argmax()), len(columns))
        raise ValueError(
            f"{label_of('data', columns[axis].name, axis, len(columns))} has {points[row, axis]} "
            f"at index {row}; "
            "remove infinite values, or make them NaN to have them left out"
        )
