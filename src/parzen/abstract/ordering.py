"""The order in which people read levels of text, such as "5-9" before "10-14"."""

import re

import numpy as np

from parzen.compiled.jit import Integers
from parzen.data.columns import Column

_LEAD = re.compile(r"^(?:under|over|below|above|(?:less|more) than|[^\w-])+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_NUMBER = re.compile(r"((?:^-)?\d+(?:\.\d+)?)")


def in_reading_order(column: Column) -> tuple[Column, Integers]:
    """The column, and where each of its levels was before.

    Text in alphabetical order is sorted again by the numbers in it. Any other order was chosen.
    """
    texts = [level for level in column.levels if isinstance(level, str)]
    alphabetical = len(texts) == len(column.levels) and texts == sorted(texts)
    if not (alphabetical and any(map(_NUMBER.search, texts))):
        return column, np.arange(len(column.levels))
    order = sorted(range(len(texts)), key=lambda place: _key(texts[place]))
    return column._replace(levels=tuple(texts[place] for place in order)), np.array(order)


def _key(text: str) -> list[str | float]:
    is_interval = text.startswith(("(", "["))  # whose comma parts two numbers
    text = _LEAD.sub("", (text if is_interval else _THOUSANDS.sub("", text)).casefold())
    if text.startswith("-inf"):
        return ["", -np.inf]
    parts = _NUMBER.split(text)
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]
