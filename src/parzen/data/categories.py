"""Columns of labels: text, booleans, and whatever a frame declares to be categorical."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.tables import Array, is_gap, raw_column

Levels = tuple[Hashable, ...]

UNSEEN = -1.0
_LABELS = ("String", "Categorical", "Enum", "Boolean")


def is_categorical(column: Any, label: str) -> bool:
    raw = raw_column(column, label)
    if not isinstance(raw, np.ndarray):
        if (kind := type(raw.dtype).__name__) != "Object":
            return kind in _LABELS
        raw = raw.to_numpy()
    if raw.dtype.kind != "O":
        return raw.dtype.kind in "USTb"
    kinds = set(map(type, raw.tolist()))
    return any(issubclass(kind, str | bytes | bool | np.bool_) for kind in kinds)


def factorise(column: Any, label: str) -> tuple[Floats, Levels]:
    """Each row's position among the levels, or NaN if it is missing; and the levels that occur.

    They are in the order that the frame declares, or else sorted. Any column may be read so.
    """
    raw = raw_column(column, label)
    try:
        places, found = _numbered(raw)
    except TypeError as error:
        raise TypeError(
            f"{label} holds values that cannot be categories ({error}); give text or numbers"
        ) from None
    found = [item.item() if isinstance(item, np.generic) else item for item in found]
    present = [item for item in found if not is_gap(item)]
    if declared := {level: place for place, level in enumerate(_declared(raw))}:
        present.sort(key=declared.__getitem__)
    else:
        try:
            present.sort()
        except TypeError:
            present.sort(key=lambda item: (type(item).__name__, str(item)))
    codes = {level: code for code, level in enumerate(present)}
    table = np.array([*(codes.get(item, np.nan) for item in found), np.nan])
    return table.take(places), tuple(present)


def codes_among(levels: Levels, column: Any, label: str) -> Floats:
    """Each row's position among `levels`: NaN if it is missing, and `UNSEEN` if it is not one."""
    codes, found = factorise(column, label)
    places = {level: place for place, level in enumerate(levels)}
    table = np.array([*(places.get(level, UNSEEN) for level in found), np.nan])
    return np.asarray(table[np.nan_to_num(codes, nan=-1).astype(np.int64)])


def array_of_levels(levels: Levels) -> Array:
    kinds = set(map(type, levels))
    plain = len(kinds) == 1 and kinds <= {bool, int, float}
    if kinds == {int} and np.array(levels).dtype.kind == "f":  # both short and beyond int64
        plain = False
    return np.array(levels) if plain else np.fromiter(levels, object, len(levels))


def _numbered(raw: Any) -> tuple[Integers, list[Any]]:
    """Each row's place among the distinct items, or −1 if it is null; and those, in any order."""
    if type(raw) is np.ndarray and raw.dtype == bool and raw.any() and not raw.all():
        return raw.astype(np.int64), [False, True]
    if isinstance(raw, np.ndarray):
        # In a list, times of a fine unit would turn into integers.
        items = (raw.astype(raw.dtype.kind + "8[us]") if raw.dtype.kind in "Mm" else raw).tolist()
    elif raw.implementation.is_pandas():  # where replacing values is ten times slower
        places, found = raw.to_native().factorize()
        return places, found.tolist()
    elif type(raw.dtype).__name__ in _LABELS and (found := raw.unique().drop_nulls().to_list()):
        import narwhals.stable.v2 as nw

        numbers = raw.replace_strict(found, range(len(found)), default=-1, return_dtype=nw.Int64)
        return numbers.to_numpy(), found
    else:
        items = raw.to_list()
    numbers = {item: place for place, item in enumerate(dict.fromkeys(items))}
    return np.fromiter(map(numbers.__getitem__, items), np.int64, len(items)), [*numbers]


def _declared(raw: Any) -> list[Hashable]:
    if categories := getattr(raw.dtype, "categories", None):
        return list(categories)
    native: Any = None if isinstance(raw, np.ndarray) else raw.to_native()
    has_order = hasattr(getattr(native, "cat", None), "categories")  # pandas, even if unordered
    return list(native.cat.categories) if has_order else []
