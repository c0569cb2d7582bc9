"""Labels for groups, and a result in a few lines."""

from collections.abc import Hashable, Sequence

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.tables import Array
from parzen.densities import wording
from parzen.densities.histogram.wording import length_in_words

_MOST_LINES = 12


def summary(head: str, n: int, missing: int, labels: Sequence[str], sizes: Array) -> str:
    shown = labels[:_MOST_LINES]
    amounts = [
        f"{size:,}" if isinstance(size, int) else f"{size:,.6g}"
        for size in sizes[:_MOST_LINES].tolist()
    ]
    width, room = max(map(len, shown)), max(map(len, amounts))
    lines = [f"{a:<{width}}  {b:>{room}}" for a, b in zip(shown, amounts, strict=True)]
    lines += [f"… and {len(labels) - len(shown):,} more"] * (len(labels) > len(shown))
    return "\n  ".join([f"<{head}; {wording.sizes(n, missing)}>", *lines])


def subject(method: str, *names: Hashable) -> str:
    return method if names[0] is None else f"{method} of {wording.listed([*map(repr, names)])}"


def joined(members: Sequence[Hashable], ordered: bool = False) -> str:
    if ordered and len(members) > 1:
        return f"{members[0]} to {members[-1]}"
    return wording.listed([*map(str, members)])


def ranges(lows: Floats, highs: Floats, column: Column) -> tuple[str, ...]:
    """Such as "1 to 4", or one value if the ends are the same."""
    values, places = np.unique(np.r_[lows, highs], return_inverse=True)
    gaps = np.diff(values)
    nearest = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf])
    detail, widths = np.full(len(values), np.inf), np.tile(highs - lows, 2)
    np.minimum.at(detail, places, np.where(widths > 0, widths, nearest[places]))
    texts = _shown(values, detail, column)
    return tuple(
        texts[low] if low == high else f"{texts[low]} to {texts[high]}"
        for low, high in places.reshape(2, -1).T.tolist()
    )


def _shown(values: Floats, detail: Floats, column: Column) -> list[str]:
    """Each value with the digits that show a difference of its `detail`."""
    if column.kind == "M":
        times = column.decode(np.where(detail > 10, values.round(), values))
        return [*map(str, np.datetime_as_string(times, "auto"))]
    if not column.plain and column.kind == "f":
        return [*map(str, column.decode(values))]
    if column.kind == "m":
        texts = [length_in_words(value, column) for value in values.tolist()]
        return texts if len(set(texts)) == len(texts) else [f"{v!r} s" for v in values.tolist()]
    sizes = np.log10(np.maximum(np.abs(values), 1e-300))
    digits = np.maximum(sizes - np.log10(detail) + 3, np.where(sizes < 15, sizes + 1, 0))
    shown = zip(values.tolist(), digits.clip(4, 17).astype(int).tolist(), strict=True)
    return [f"{value + 0.0:.{count}g}" if count < 17 else repr(value) for value, count in shown]
