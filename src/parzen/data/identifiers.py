"""Recognise columns that name or number things, and so have no distribution worth stating."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np

from parzen.data.tables import raw_column, values_of

# Last words of a name. The first kind settles it; the second needs values that seldom repeat.
_CERTAIN = re.compile(
    r"id|ids|identifier|uuid|guid|rownames?|rowid|zip|zipcode|postcode|ssn|isbn|iban|sku|fips"
)
_LIKELY = re.compile(r"no|nr|number|code|key|ref|serial|account|invoice|phone|#")
_MOSTLY_DISTINCT = 0.9
_FEW = 20
_YEARS = range(1500, 2200)


def identifier_reason(column: Any, name: Hashable = None) -> str | None:
    """Why a column is an identifier, in words that follow "it", or None if it is not one.

    `column` is a series, a vector or a list. Only whole numbers and text can be identifiers, and
    the order of the rows does not matter. The cost is at most that of a sort.

    >>> identifier_reason([17, 4, 17, 9], "customerID")
    'is named like an identifier'
    >>> identifier_reason(["00417", "10032"], "branch")
    'holds codes with leading zeros'
    >>> identifier_reason([17, 4, 17, 9], "paid") is None
    True
    """
    label = f"column {name!r}"
    raw = raw_column(column, label)
    if type(raw.dtype).__name__ in ("String", "Categorical", "Enum"):
        present = raw.drop_nulls()
        return _judge_text(present.unique().to_list(), len(present), name)
    values = values_of(raw, label).present
    if values.dtype.kind in "fiu":
        return _judge_numbers(values[np.isfinite(values)], name)
    if values.dtype.kind in "OUT" and all(isinstance(item, str) for item in values):
        return _judge_text(list(set(values.tolist())), len(values), name)
    return None


def _judge_numbers(values: Any, name: Hashable) -> str | None:
    count = len(values)
    if not count or (values != np.floor(values)).any():
        return None
    if _CERTAIN.fullmatch(word := _last_word(name)):
        return "is named like an identifier"
    low, high = int(values.min()), int(values.max())
    # A short run that starts elsewhere may be heights or years, each measured once.
    starts_like_a_count = count >= (_FEW if low in (0, 1) else 5 * _FEW)
    is_run = high - low + 1 == count and starts_like_a_count and low not in _YEARS
    if is_run and len(np.unique(values)) == count:
        return "numbers the rows"
    is_likely = _LIKELY.fullmatch(word) and count >= _FEW // 2 and low >= 0
    if is_likely and len(np.unique(values)) >= _MOSTLY_DISTINCT * count:
        return "is named like an identifier and seldom repeats"
    return None


def _judge_text(levels: list[Any], count: int, name: Hashable) -> str | None:
    if not all(isinstance(level, str) for level in levels):
        return None
    if all(map(str.isdecimal, levels)) and any(
        len(level) > 2 and level[0] == "0" for level in levels
    ):
        return "holds codes with leading zeros"
    seldom_repeats = len(levels) >= _MOSTLY_DISTINCT * count > 0
    if _CERTAIN.fullmatch(_last_word(name)) and (seldom_repeats or len(levels) > _FEW):
        return "is named like an identifier"
    return "has different text in nearly every row" if seldom_repeats and count >= _FEW else None


def _last_word(name: Hashable) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()
    words = re.findall(r"[^\W_]+|#", re.sub(r"(zip|post|postal)[\W_]code", "zip", spaced))
    return "id" if words[:1] == ["id"] else "".join(words[-1:])
