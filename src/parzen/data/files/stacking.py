"""Several files, named by one pattern, as one table."""

from dataclasses import replace

import polars as pl

from parzen.data.files.table import Table


def stacked(tables: dict[str, Table]) -> Table:
    """The rows of each file in turn. The columns must have the same names."""
    (first_path, first), *others = tables.items()
    for path, table in others:
        if sorted(table.names) != sorted(first.names):
            lacking = next(iter(sorted({*table.names} ^ {*first.names})))
            raise ValueError(
                f"only one of {first_path} and {path} has a column {lacking!r}; "
                "use a pattern that matches like files"
            )
        if (table.lines is None, table.numbers is None) != (
            first.lines is None,
            first.numbers is None,
        ):
            raise ValueError(f"{first_path} and {path} differ in format; match files of one format")
    for name in first.names:
        _require_one_kind(name, tables)
    parts = tables.values()
    frame, lines, numbers = (
        [getattr(table, field) for table in parts] for field in ("frame", "lines", "numbers")
    )
    return replace(
        first,
        frame=pl.concat(frame, how="diagonal_relaxed"),
        lines=None if first.lines is None else pl.concat(lines),
        numbers=None if first.numbers is None else pl.concat(numbers, how="diagonal_relaxed"),
        notes=tuple(f"{path}: {note}" for path, table in tables.items() for note in table.notes),
    )


def _require_one_kind(name: str, tables: dict[str, Table]) -> None:
    """Stacked with numbers, stored times would become numbers too."""
    is_time = {
        table.frame[name].dtype.is_temporal(): path
        for path, table in tables.items()
        if table.frame[name].count() and table.frame[name].dtype != pl.String
    }
    if len(is_time) > 1:
        raise ValueError(
            f"column {name!r} holds times in {is_time[True]} but not in {is_time[False]}; "
            "use a pattern that matches like files"
        )
