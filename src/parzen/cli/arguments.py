"""Turn the text of numerical options into what the library takes."""

import math
from datetime import UTC, datetime
from typing import Any, TypeVar

import numpy as np

from parzen.data.files import Column

Item = TypeVar("Item")
Range = tuple[Any, Any]


def parse_bandwidth(text: str, names: list[str]) -> str | list[float]:
    """A rule's name, which the library checks, or a number for each column."""
    if text.isalpha():
        return text.lower()
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = [math.nan]
    if not all(0 < number < math.inf for number in numbers):
        raise ValueError(
            f"--bandwidth {text!r} is not a rule or positive numbers; "
            "write it like silverman, 0.5 or 0.5,20"
        )
    return _for_each(numbers, names, f"--bandwidth {text!r}")


def parse_limits(texts: list[str], columns: dict[str, Column]) -> dict[str, Range]:
    """The range of each column, or none."""
    if not texts:
        return {}
    texts = _for_each(texts, list(columns), "--limits")
    return {
        name: _parse_range(text, column.kind == "date")
        for text, (name, column) in zip(texts, columns.items(), strict=True)
    }


def _for_each(items: list[Item], names: list[str], option: str) -> list[Item]:
    if len(items) not in (1, len(names)):
        raise ValueError(
            f"{option} gives {len(items)} values for {', '.join(map(repr, names))}; "
            "give one, or one for each column"
        )
    return items * (len(names) // len(items))


def _parse_range(text: str, is_date: bool) -> Range:
    low: Any
    high: Any
    try:
        low, high = (_parse_date(end) if is_date else float(end) for end in text.split(","))
        if low < high and np.isfinite(high - low):
            return low, high
    except ValueError:
        pass
    example = "2024-01-01,2024-12-31" if is_date else "0,10.5"
    raise ValueError(f"--limits {text!r} is not LOW,HIGH with LOW first; write it like {example}")


def _parse_date(text: str) -> np.datetime64:
    moment = datetime.fromisoformat(text.strip())
    return np.datetime64(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment)
