"""Bins and merged groups as tables."""

from typing import Any

import numpy as np
import polars as pl

from parzen.cli.rows import series_of
from parzen.cli.terminal import summary


def heading(found: Any) -> str:
    return summary(found)[0]


def labels_of(found: Any, data: pl.DataFrame | pl.Series) -> pl.Series:
    """The label of each row's group, or null."""
    codes = pl.Series(found.codes if hasattr(found, "codes") else found.transform(data))
    return pl.Series(found.labels, dtype=pl.String).gather(codes.set(codes < 0, None))


def tabulate_bins(found: dict[str, Any]) -> pl.DataFrame:
    """A row for each bin of each column."""
    tables = []
    for name, result in found.items():
        edges = pl.Series(result.edges if hasattr(result, "edges") else result.breaks)
        ends = {"column": name, "bin": result.labels, "low": edges[:-1], "high": edges[1:]}
        tables.append(pl.DataFrame(ends | _sizes(result)))
    if len({table["low"].dtype.is_numeric() for table in tables}) > 1:  # dates beside numbers
        tables = [table.cast({"low": pl.String, "high": pl.String}) for table in tables]
    return pl.concat(tables, how="vertical_relaxed")


def tabulate_groups(found: Any, data: pl.DataFrame, response: str | None) -> pl.DataFrame:
    """A row for each group, with its means and its members if it has any."""
    columns = {"group": found.labels, **_sizes(found)}
    if hasattr(found, "means"):
        means = np.reshape(found.means, (found.k, -1)).T
        for name, values in zip([response] if response else data.columns, means, strict=True):
            columns[f"mean_{name}"] = series_of(values)
    if hasattr(found, "groups"):  # a label names only the first few
        columns["members"] = ["; ".join(map(str, members)) for members in found.groups]
    return pl.DataFrame(columns)


def _sizes(found: Any) -> dict[str, Any]:
    return {"size": found.sizes, "share": found.sizes / found.sizes.sum()}
