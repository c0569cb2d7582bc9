"""Axes, ends and lengths as users state them, in the coordinates of the data."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from parzen.data.columns import Column
from parzen.data.tables import values_of


def axis_of(key: Any, columns: tuple[Column, ...], argument: str) -> int:
    """The axis that has this name or, failing that, this position."""
    names = [column.name for column in columns]
    if names[0] is not None and key in names:
        return names.index(key)
    if isinstance(key, int | np.integer) and -len(columns) <= key < len(columns):
        return int(key) % len(columns)
    named = f"one of {names} or " if names[0] is not None else ""
    raise ValueError(
        f"{argument} has {key!r}, which is not an axis; use {named}a position from 0 to "
        f"{len(columns) - 1}"
    )


def is_sequence(given: Any) -> bool:
    return isinstance(given, list | tuple) or np.ndim(given) > 0


def for_each_axis(
    given: Any, columns: tuple[Column, ...], argument: str, is_one: bool
) -> list[Any]:
    """One setting for all axes if `is_one`; or else one for each, in order or by name."""
    if isinstance(given, Mapping):
        found = {axis_of(key, columns, argument): value for key, value in given.items()}
        return [found.get(axis) for axis in range(len(columns))]
    if is_one:
        return [given] * len(columns)
    if len(given) != len(columns):
        raise ValueError(
            f"{argument}={given!r} has {len(given)} entries; give one for each of the "
            f"{len(columns)} axes"
        )
    return list(given)


def ranges_of(
    given: Any, columns: tuple[Column, ...], argument: str
) -> list[tuple[float | None, float | None]]:
    """(low, high) for each axis, from one pair for all or a pair for each. Any part may be None."""
    is_one = not is_sequence(given) or not any(map(is_sequence, given))
    if is_sequence(given) and all(entry is None for entry in given):
        given = None
    pairs = for_each_axis(given, columns, argument, is_one)
    return [range_of(pair, column, argument) for pair, column in zip(pairs, columns, strict=True)]


def range_of(pair: Any, column: Column, argument: str) -> tuple[float | None, float | None]:
    if pair is None:
        return None, None
    if not is_sequence(pair) or len(pair) != 2:
        raise ValueError(
            f"{argument}={pair!r} is not a range; give (low, high), or such a pair for each axis"
        )
    low, high = (None if end is None else coordinate_of(end, column, argument) for end in pair)
    if not (-math.inf if low is None else low) < (math.inf if high is None else high):
        raise ValueError(f"{argument}={pair!r} is not a range; give (low, high) with low < high")
    return low, high


def coordinate_of(value: Any, column: Column, argument: str) -> float:
    if isinstance(value, float) and (column.plain or (math.isinf(value) and column.kind != "c")):
        return value
    return float(column.read([value], argument)[0])


def length_of(value: Any, column: Column, argument: str) -> float:
    """A number or, for a column of times, a duration."""
    values = values_of([value], argument)
    kind = values.present.dtype.kind
    if kind in "fiu" and len(values.present):
        return float(values.present[0])
    if kind == "m" and column.kind != "f" and len(values.present):
        return float(Column(kind="m").encode(values, argument)[0])
    raise TypeError(
        f"{argument}={value!r} is not a number; give a number or, for times, a duration"
    )
