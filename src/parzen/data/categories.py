"""Columns of labels: text, booleans, and whatever a frame declares to be categorical."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.tables import Array, is_gap, raw_column

Levels = tuple[Hashable, ...]

UNSEEN = -1.0


def is_categorical(column: Any, label: str) -> bool:
    raw = raw_column(column, label)
    if not isinstance(raw, np.ndarray):
        if (kind := type(raw.dtype).__name__) != "Object":
            return kind in ("String", "Categorical", "Enum", "Boolean")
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
    items = _items(raw)
    try:
        codes = dict.fromkeys(items, np.nan)
    except TypeError as error:
        raise TypeError(
            f"{label} holds values that cannot be categories ({error}); give text or numbers"
        ) from None
    found = [item.item() if isinstance(item, np.generic) else item for item in codes]
    present = [item for item in found if not is_gap(item)]
    declared = {level: place for place, level in enumerate(_declared(raw))}
    if declared:
        present.sort(key=declared.__getitem__)
    else:
        try:
            present.sort()
        except TypeError:
            present.sort(key=lambda item: (type(item).__name__, str(item)))
    codes.update(zip(present, range(len(present)), strict=True))
    return np.fromiter(map(codes.__getitem__, items), np.float64, len(items)), tuple(present)


def codes_among(levels: Levels, column: Any, label: str) -> Floats:
    """Each row's position among `levels`: NaN if it is missing, and `UNSEEN` if it is not one."""
    codes, found = factorise(column, label)
    places = {level: place for place, level in enumerate(levels)}
    table = np.array([*(places.get(level, UNSEEN) for level in found), np.nan])
    return np.asarray(table[np.nan_to_num(codes, nan=-1).astype(np.int64)])


def array_of_levels(levels: Levels) -> Array:
    kinds = set(map(type, levels))
    plain = len(kinds) == 1 and kinds <= {bool, int, float}
    return np.array(levels) if plain else np.fromiter(levels, object, len(levels))


def _items(raw: Any) -> list[Any]:
    if not isinstance(raw, np.ndarray):
        return list(raw.to_list())
    # In a list, times of a fine unit would turn into integers.
    return list((raw.astype(raw.dtype.kind + "8[us]") if raw.dtype.kind in "Mm" else raw).tolist())


def _declared(raw: Any) -> list[Hashable]:
    if categories := getattr(raw.dtype, "categories", None):
        return list(categories)
    native: Any = None if isinstance(raw, np.ndarray) else raw.to_native()
    has_order = hasattr(getattr(native, "cat", None), "categories")  # pandas, even if unordered
    return list(native.cat.categories) if has_order else []
