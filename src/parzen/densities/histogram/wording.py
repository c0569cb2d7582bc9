"""Bins, and what lay beyond them, in words."""

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.densities.histogram.bins import Bins
from parzen.densities.histogram.shapes import widths_of
from parzen.densities.wording import joined


def layout(bins: Bins, edges: tuple[Floats, ...]) -> str:
    sizes = [len(axis) - 1 for axis in edges]
    text = " × ".join(f"{size:,}" for size in sizes) + " bin" + "s" * (sizes != [1])
    if len(edges) <= 3:
        text += " of width " + " × ".join(map(_width, edges, bins.columns))
    if len(edges) == 1:
        text += " from {} to {}".format(*_ends(edges[0], bins.columns[0]))
    return text + f" ({bins.rule})" * bool(bins.rule) + ", right-closed" * (bins.closed == "right")


def left_out(bins: Bins) -> str:
    form = "{:,.0f}" if bins.errors is None else "weight {:.4g}"
    sides = ["below", "above"] if len(bins.outside) == 2 else ["outside"]
    pairs = zip(bins.outside, sides, strict=True)
    return joined(f"{form.format(amount)} {side}" for amount, side in pairs if amount)


def _width(edges: Floats, column: Column) -> str:
    widths = widths_of(edges)
    shown = [length_in_words(width, column) for width in (widths.min(), widths.max())]
    return "–".join(dict.fromkeys(shown))


def length_in_words(length: float, column: Column) -> str:
    if column.kind == "f":
        return f"{length:.4g}"
    units = [(86400, "days"), (3600, "h"), (60, "min")]
    size, unit = next(((size, unit) for size, unit in units if length >= size), (1, "s"))
    return "1 day" if length == 86400 else f"{length / size:.4g} {unit}"


def _ends(edges: Floats, column: Column) -> list[str]:
    ends = edges[[0, -1]]
    if column.kind == "m":
        return [length_in_words(end, column) for end in ends]
    if column.kind == "M":
        whole = ends.round() if ends[1] - ends[0] > 1000 else ends
        return [*np.datetime_as_string(column.decode(whole), "auto")]
    if not column.plain:
        return [*map(str, column.decode(ends))]
    digits = min(17, 6 + int(np.log10(np.abs(ends).max() / (ends[1] - ends[0]))))
    return [f"{end:.{digits}g}" for end in ends]
