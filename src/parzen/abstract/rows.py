"""Read rows that have categories, times or a response beside their weights."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.categories import factorise
from parzen.data.columns import Column, column_for, label_of
from parzen.data.sample import Sample, Unchecked, checked, stack, take_column, unchecked
from parzen.data.tables import Array, Table, table_of, values_of


class Rows(NamedTuple):
    sample: Sample
    masses: Floats | None
    """The weights or counts of the sample's rows, as they were given."""
    weighted: bool

    @property
    def worth(self) -> float:
        """The observations that one unit of mass is worth in a test."""
        if self.masses is None or not self.weighted:
            return 1.0
        return self.sample.size / float(self.masses.sum())

    def codes(self, axis: int) -> Integers:
        return self.sample.points[:, axis].astype(np.int64)


def rows_of(source: Unchecked) -> Rows:
    sample, masses = checked(source), source.masses
    if masses is not None:
        masses = masses.copy() if sample.kept is None else masses[sample.kept]
    return Rows(sample, masses, masses is not None and source.argument == "weights")


def as_sizes(masses: Array, weighted: bool) -> Array:
    return masses if weighted or masses.sum() >= 2.0**63 else masses.astype(np.int64)


def separated(data: Any, **given: Any) -> tuple[Table, list[Any]]:
    """The columns of `data`, and each of `given`, which is taken out of them if it is a name."""
    table, found = table_of(data, "data"), []
    for argument, value in given.items():
        if isinstance(value, str):
            table, value = take_column(table, value, argument)
        found.append(value)
    if not len(table.columns):
        raise ValueError("data has no columns to group; give at least one")
    return table, found


def name_of(given: Any) -> Hashable:
    """The name of a column that was given by name, or that knows its own."""
    name: Hashable = given if isinstance(given, str) else getattr(given, "name", None)
    return None if name == "" else name


def coded(given: Any, name: Hashable, label: str, categories: bool) -> tuple[Column, Floats]:
    """One column, as `categories` whatever it holds, or else as numbers."""
    if categories:
        codes, levels = factorise(given, label)
        return Column(name, "c", levels=levels), codes
    values = values_of(given, label)
    column = column_for(values, name, label)
    return column, column.encode(values, label)


def all_coded(table: Table, categories: bool) -> list[tuple[Column, Floats]]:
    names = table.names or (None,) * len(table.columns)
    return [
        coded(given, name, label_of("data", name, axis, len(names)), categories)
        for axis, (given, name) in enumerate(zip(table.columns, names, strict=True))
    ]


def rows_from(
    columns: list[tuple[Column, Floats]], weights: Any, counts: Any, last: str = "data"
) -> Rows:
    """`last` is the argument that the last column came from."""
    kinds, lines = zip(*columns, strict=True)
    if last != "data" and len(lines[-1]) != len(lines[0]):
        raise ValueError(
            f"{last} has {len(lines[-1])} values for {len(lines[0])} rows; give one for each"
        )
    if last != "data" and kinds[-1].name is None:
        kinds = (*kinds[:-1], kinds[-1]._replace(name=last))
    source = unchecked(stack([*lines], "data"), weights, counts)
    return rows_of(source._replace(columns=kinds))
