"""Turn the text of numerical options into what the library takes."""

import contextlib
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
    return {
        name: _parse_range(text, columns[name], "--limits")
        for name, text in _by_column(texts, columns, "--limits").items()
    }


def parse_bounds(texts: list[str], columns: dict[str, Column]) -> dict[str, Range]:
    """The same, with None for an end that is left empty."""
    return {
        name: _parse_range(text, columns[name], "--bounds", open_ends=True)
        for name, text in _by_column(texts, columns, "--bounds").items()
    }


def parse_periods(texts: list[str], columns: dict[str, Column]) -> dict[str, float | Range]:
    """The length or the range of each column that wraps."""
    return {
        name: _parse_range(text, columns[name], "--period") if "," in text else _parse_length(text)
        for name, text in _by_column(texts, columns, "--period").items()
        if text.strip().lower() not in ("", "none")
    }


def _by_column(texts: list[str], columns: dict[str, Column], option: str) -> dict[str, str]:
    if not texts:
        return {}
    return dict(zip(columns, _for_each(texts, list(columns), option), strict=True))


def _for_each(items: list[Item], names: list[str], option: str) -> list[Item]:
    if len(items) not in (1, len(names)):
        raise ValueError(
            f"{option} gives {len(items)} values for {', '.join(map(repr, names))}; "
            "give one, or one for each column"
        )
    return items * (len(names) // len(items))


def _parse_length(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise ValueError(f"--period {text!r} is not a length; write it like 360, -180,180 or none")


def _parse_range(text: str, column: Column, option: str, open_ends: bool = False) -> Range:
    with contextlib.suppress(ValueError, OverflowError):
        low, high = (
            None if open_ends and not end.strip() else _parse_value(end, column)
            for end in text.split(",")
        )
        if low is None or high is None or low < high:
            return low, high
    example = "2024-01-01,2024-12-31" if column.kind == "date" else "0,10.5"
    raise ValueError(
        f"{option} {text!r} is not LOW,HIGH with LOW first; write it like {example}"
        + ", or leave an end empty" * open_ends
    )


def _parse_value(text: str, column: Column) -> Any:
    if column.kind == "date":
        return _parse_date(text)
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    if column.kind == "duration":
        return np.timedelta64(round(number * 1e9), "ns")
    if column.values.dtype.is_integer() and -(2.0**63) < number < 2.0**64:
        with contextlib.suppress(ValueError):
            return int(text)
    return number


def _parse_date(text: str) -> np.datetime64:
    moment = datetime.fromisoformat(text.strip())
    return np.datetime64(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment)
