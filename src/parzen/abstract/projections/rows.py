"""The rows to project, with their labels, and the arguments that every projection takes."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.categories import Levels, factorise
from parzen.data.columns import Column
from parzen.data.sample import Sample, Unchecked, _take_column, checked, unchecked
from parzen.data.tables import table_of


class Labelled(NamedTuple):
    """Every row of the input, before any value has been looked at."""

    source: Unchecked
    codes: Floats | None
    """Each row's position in `classes`, or NaN if its label is missing."""
    classes: Levels


class Rows(NamedTuple):
    """The complete rows that have any weight. The points may be the user's own array."""

    sample: Sample
    codes: Integers | None
    classes: Levels


def labelled(data: Any, labels: Any, weights: Any, counts: Any) -> Labelled:
    if isinstance(labels, str):
        table, labels = _take_column(table_of(data, "data"), labels, "labels")
        data = dict(zip(table.names or (), table.columns, strict=True))
    source = unchecked(data, weights, counts)
    if labels is None:
        return Labelled(source, None, ())
    codes, classes = factorise(labels, "labels")
    if len(codes) != source.rows:
        raise ValueError(
            f"labels has {len(codes)} values for {source.rows} rows; give one for each"
        )
    return Labelled(source, codes, classes)


def usable(given: Labelled) -> Rows:
    source, codes, classes = given
    if codes is None:
        return Rows(checked(source, own=False), None, ())
    if (unlabelled := np.isnan(codes)).any():
        source = source._replace(numbers=np.where(unlabelled[:, None], np.nan, source.points()))
    sample = checked(source, own=False)
    if sample.kept is None:
        return Rows(sample, codes.astype(np.int64), classes)
    used, kept_codes = np.unique(codes[sample.kept], return_inverse=True)
    return Rows(sample, kept_codes, tuple(classes[int(code)] for code in used))


def varying(sample: Sample) -> Integers:
    """The positions of the columns that are not constant."""
    spans = np.subtract(sample.box.high, sample.box.low)
    if not spans.any():
        rows = "1 sample" if sample.n == 1 else f"{sample.n:,} equal rows"
        raise ValueError(f"data has only {rows}, so no axis shows anything; give rows that differ")
    if (extreme := (spans > 1e140) | ((spans > 0) & (spans < 1e-140))).any():
        axis = int(extreme.argmax())
        raise ValueError(
            f"{sample.label(axis)} spans {spans[axis]:.3g}, which is too extreme to square; "
            "change its units so that it spans between 1e-140 and 1e140"
        )
    return np.flatnonzero(spans)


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
