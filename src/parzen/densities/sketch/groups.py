"""The columns to show, taken from what the user passed and split into groups of rows."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.categories import Levels, factorise, is_categorical
from parzen.data.columns import Column
from parzen.data.ranges import axis_of, is_sequence
from parzen.data.sample import Sample, Unchecked, checked, unchecked
from parzen.data.tables import Table, table_of

MOST_GROUPS = 100


class Rows(NamedTuple):
    """Every row of the chosen columns, with gaps still in them."""

    source: Unchecked
    codes: Floats | None
    """Each row's group, or NaN if it has none."""
    labels: list[Levels]
    """Each group's level of every column that splits the rows."""
    titles: tuple[Hashable, ...]
    """The names of those columns."""

    def samples(self, axes: Sequence[int]) -> list[tuple[int, Sample]]:
        """Some of the columns, for each group that has a complete row in them."""
        source = self.source
        points = source.points()
        source = source._replace(
            numbers=points if len(axes) == points.shape[1] == 1 else points[:, axes],
            columns=tuple(source.columns[axis] for axis in axes),
        )
        if self.codes is None:
            return [(0, checked(source, own=False))]
        points = np.where(np.isnan(self.codes)[:, None], np.nan, source.points())
        kept = checked(source._replace(numbers=points), own=False).kept
        codes = self.codes if kept is None else np.where(kept, self.codes, -1)
        members = (np.flatnonzero(codes == code) for code in range(len(self.labels)))
        return [
            (code, checked(_part(source, points, rows)))
            for code, rows in enumerate(members)
            if len(rows)
        ]

    def missing(self, samples: list[tuple[int, Sample]]) -> int:
        """The observations that are in none of the samples, apart from rows of weight 0."""
        blank = self.source._replace(numbers=np.zeros((self.source.rows, 1)), columns=(Column(),))
        whole = checked(blank, own=False)
        return whole.n + whole.missing - sum(sample.n for _, sample in samples)


def _part(source: Unchecked, points: Floats, rows: Any) -> Unchecked:
    masses = None if source.masses is None else source.masses[rows]
    return source._replace(numbers=points.take(rows, axis=0), rows=len(rows), masses=masses)


def _aligned(given: Any, data: Any) -> Any:
    """pandas pairs rows by their labels, so a sorted or filtered column keeps its own groups."""
    if hasattr(given, "reindex") and hasattr(data, "reindex"):
        own, wanted = given.index, data.index
        if not own.equals(wanted) and own.is_unique and wanted.isin(own).all():
            return given.reindex(wanted)
    return given


class Choice(NamedTuple):
    """The arguments by which a plot picks from raw data."""

    columns: Any = None
    by: tuple[Any, ...] = ()
    weights: Any = None
    counts: Any = None

    @property
    def is_empty(self) -> bool:
        return all(part is None for part in (self.columns, *self.by, self.weights, self.counts))

    def refuse_for_a_fit(self) -> None:
        if not self.is_empty:
            raise ValueError(
                "column, by, weights and counts apply to raw data, and this is a fitted result; "
                "pass the data, or a mapping from labels to fitted densities"
            )

    def table(self, data: Any) -> tuple[Table, "Choice"]:
        """The columns to show, and the same choice with arrays where it named columns.

        By default they are all that hold numbers or times and have no other role.
        """
        table = table_of(data, "data")
        columns = tuple(map(Column, table.names or [None] * len(table.columns)))
        taken: list[int] = []

        def read(given: Any, argument: str) -> Any:
            if given is None or is_sequence(given):
                return _aligned(given, data)
            taken.append(axis_of(given, columns, argument))
            return {columns[taken[-1]].name: table.columns[taken[-1]]}

        by = tuple(read(given, "by") for given in self.by if given is not None)
        weights, counts = read(self.weights, "weights"), read(self.counts, "counts")
        if self.columns is None:
            rest = [axis for axis in range(len(columns)) if axis not in taken]
            axes = [axis for axis in rest if not is_categorical(table.columns[axis], "data")]
            axes = axes or rest
        else:
            keys = self.columns if is_sequence(self.columns) else [self.columns]
            axes = [axis_of(key, columns, "column") for key in keys]
        if not axes:
            raise ValueError("data has no column left to show; give at least one of numbers")
        names = table.names and tuple(table.names[axis] for axis in axes)
        masses = (
            next(iter(part.values())) if isinstance(part, dict) else part
            for part in (weights, counts)
        )
        return Table(names, [table.columns[axis] for axis in axes]), Choice(None, by, *masses)

    def rows(self, table: Table) -> Rows:
        """For a table and a choice that `table` gave."""
        named = dict(zip(table.names or range(len(table.columns)), table.columns, strict=True))
        source = unchecked(named, self.weights, self.counts)
        columns = (c if table.names else c._replace(name=None) for c in source.columns)
        source = source._replace(numbers=source.points(), columns=tuple(columns))
        codes: Floats | None = None
        labels: list[Levels] = [()]
        titles = []
        for given in self.by:
            names, (column, *others), _ = table_of(given, "by")
            own, levels = factorise(column, "by")
            if others or len(own) != source.rows:
                raise ValueError(
                    f"by has {len(own) * (1 + len(others)):,} values for {source.rows:,} rows; "
                    "give one for each, or the name of one column"
                )
            if len(labels) * len(levels) > MOST_GROUPS:
                raise ValueError(
                    f"by makes {len(labels) * len(levels):,} groups, and a picture holds "
                    f"{MOST_GROUPS}; merge some with parzen.abstract, or select rows first"
                )
            codes = own if codes is None else codes * len(levels) + own
            labels = [(*label, level) for label in labels for level in levels]
            titles.append(names[0] if names else None)
        return Rows(source, codes, labels, tuple(titles))
