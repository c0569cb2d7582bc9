"""The rows to project, with their labels, and the arguments that every projection takes."""

from itertools import compress
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.categories import Levels, factorise
from parzen.data.columns import Column, label_of
from parzen.data.sample import Unchecked, checked, take_column, unchecked
from parzen.data.tables import Array, table_of


class Labelled(NamedTuple):
    """Every row of the input, before any value has been looked at."""

    source: Unchecked
    codes: Floats | None
    """Each row's position in `classes`, or NaN if its label is missing."""
    classes: Levels


class Usable(NamedTuple):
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
    is_pandas = hasattr(data, "iloc") and hasattr(data, "to_numpy") and data.ndim == 2
    return is_pandas and data.columns.is_unique and set(data.dtypes) == {np.dtype(np.float64)}


def usable(source: Unchecked) -> Usable:
    sample = checked(source, own=False)
    return Usable(
        sample.points, sample.columns, sample.n, sample.weights, sample.missing, sample.kept
    )


def with_labels(rows: Usable, given: Labelled) -> Usable:
    """A class without any of these rows is dropped, and a row without a label gets −1."""
    if given.codes is None:
        return rows
    codes = given.codes if rows.kept is None else given.codes[rows.kept]
    codes = np.where(np.isnan(codes), -1, codes).astype(np.int64)
    used = np.bincount(codes + 1, minlength=len(given.classes) + 1)[1:] > 0
    classes = tuple(compress(given.classes, used))
    return rows._replace(codes=np.r_[used.cumsum() - 1, -1][codes], classes=classes)


def without_unlabelled(given: Labelled) -> Unchecked:
    """The source, in which a row without a label is missing."""
    source, codes, _ = given
    if codes is None or not (unlabelled := np.isnan(codes)).any():
        return source
    return source._replace(numbers=np.where(unlabelled[:, None], np.nan, source.points()))


def varying(rows: Usable, variances: Floats) -> Integers:
    """The positions of the columns that are not constant."""
    active = (variances > 1e-280) & (variances < 1e280)
    if not active.all():
        rest = np.flatnonzero(~active)
        if (extreme := (rows.points[:, rest] != rows.points[0, rest]).any(axis=0)).any():
            axis = int(rest[extreme.argmax()])
            raise ValueError(
                f"{label_of('data', rows.columns[axis].name, axis, len(active))} varies too much "
                "or too little to square; use units in which its spread is from 1e-140 to 1e140"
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


def names_of(columns: tuple[Column, ...]) -> Levels:
    return tuple(at if column.name is None else column.name for at, column in enumerate(columns))


def members_of(codes: Integers) -> list[Integers]:
    """The rows of each class."""
    sizes = np.bincount(codes)
    order = np.argsort(codes.astype(np.min_scalar_type(len(sizes))), kind="stable")  # by radix
    return np.split(order, sizes.cumsum()[:-1])
