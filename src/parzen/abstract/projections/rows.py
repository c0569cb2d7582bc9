"""The rows to project, with their labels, and the arguments that every projection takes."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.categories import Levels, factorise
from parzen.data.columns import Column, label_of
from parzen.data.sample import Unchecked, take_column, checked, unchecked
from parzen.data.tables import Array, table_of


class Labelled(NamedTuple):
    """Every row of the input, before any value has been looked at."""

    source: Unchecked
    codes: Floats | None
    """Each row's position in `classes`, or NaN if its label is missing."""
    classes: Levels


class Rows(NamedTuple):
    """The complete rows that have any weight. The points may be the user's own array."""

    points: Floats
    columns: tuple[Column, ...]
    n: int
    weights: Floats | None = None
    missing: int = 0
    kept: Array | None = None
    codes: Integers | None = None
    classes: Levels = ()

    @property
    def mass(self) -> float:
        return len(self.points) if self.weights is None else float(self.weights.sum())


def labelled(data: Any, labels: Any, weights: Any, counts: Any) -> Labelled:
    if isinstance(labels, str):
        table, labels = take_column(table_of(data, "data"), labels, "labels")
        data = dict(zip(table.names or (), table.columns, strict=True))
    if _is_one_block(data) and not isinstance(weights if counts is None else counts, str):
        source = unchecked(data.to_numpy(), weights, counts)
        source = source._replace(columns=tuple(map(Column, data.columns.tolist())))
    else:
        source = unchecked(data, weights, counts)
    if labels is None:
        return Labelled(source, None, ())
    codes, classes = factorise(labels, "labels")
    if len(codes) != source.rows:
        raise ValueError(
            f"labels has {len(codes)} values for {source.rows} rows; give one for each"
        )
    return Labelled(source, codes, classes)


def _is_one_block(data: Any) -> bool:
    """Whether this is a pandas frame of floats, which need not be read column by column."""
    is_pandas = hasattr(data, "iloc") and data.ndim == 2
    return is_pandas and data.columns.is_unique and set(data.dtypes) == {np.dtype(np.float64)}


def usable(given: Labelled) -> Rows:
    source, codes, classes = given
    if codes is not None and (unlabelled := np.isnan(codes)).any():
        source = source._replace(numbers=np.where(unlabelled[:, None], np.nan, source.points()))
    sample = checked(source, own=False)
    rows = Rows(
        sample.points, sample.columns, sample.n, sample.weights, sample.missing, sample.kept
    )
    if codes is None:
        return rows
    if sample.kept is None:
        return rows._replace(codes=codes.astype(np.int64), classes=classes)
    used, kept_codes = np.unique(codes[sample.kept], return_inverse=True)
    return rows._replace(codes=kept_codes, classes=tuple(classes[int(code)] for code in used))


def varying(rows: Rows, variances: Floats) -> Integers:
    """The positions of the columns that are not constant."""
    active = (variances > 1e-280) & (variances < 1e280)
    if not active.all():
        rest = np.flatnonzero(~active)
        if (extreme := (rows.points[:, rest] != rows.points[0, rest]).any(axis=0)).any():
            axis = int(rest[extreme.argmax()])
            raise ValueError(
                f"{label_of('data', rows.columns[axis].name, axis, len(active))} varies too much "
                "or "
                "too little to square; use units in which its spread is from 1e-140 to 1e140"
            )
        if not active.any():
            found = "1 sample" if rows.n == 1 else f"{rows.n:,} equal rows"
            raise ValueError(
                f"data has only {found}, so no axis shows anything; give rows that differ"
            )
    return np.flatnonzero(active)


def axis_count(k: Any, most: int, reason: str) -> int:
    if k is None:
        return min(2, most)
    if not isinstance(k, Integral) or isinstance(k, bool) or not 1 <= int(k) <= most:
        raise ValueError(
            f"k={k!r} is not possible, as {reason}; give a whole number from 1 to {most}"
        )
    return int(k)


def check_scale(scale: Any) -> None:
    if not isinstance(scale, bool | np.bool_):
        raise TypeError(f"scale={scale!r} is neither True nor False; give one of them")


def names_of(columns: tuple[Column, ...]) -> Levels:
    return tuple(at if column.name is None else column.name for at, column in enumerate(columns))


def members_of(codes: Integers) -> list[Integers]:
    """The rows of each class."""
    sizes = np.bincount(codes)
    order = np.argsort(codes.astype(np.min_scalar_type(len(sizes))), kind="stable")  # by radix
    return np.split(order, sizes.cumsum()[:-1])
