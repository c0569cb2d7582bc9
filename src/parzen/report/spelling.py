"""Values as people write them, and as JSON holds them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from parzen.data.columns import Column
from parzen.densities.automatic.landmarks import Landmarks

_LONGEST = 40
_UNITS = (("day", 86400.0), ("hour", 3600.0), ("minute", 60.0), ("second", 1.0))


class Spelling(NamedTuple):
    """How one column's coordinates are written."""

    column: Column
    grain: float = 0.0
    """Differences below this are not worth a digit in a figure that is only estimated."""
    rounded: bool = False
    """Whether the column's own values are short enough to be shown whole."""
    years: bool = False

    def value(self, x: float) -> Any:
        """For JSON: a number, an ISO 8601 time, or a duration's seconds."""
        if self.column.kind == "M":
            time = self.column._replace(nanoseconds=False).decode(np.array([x]))[0]
            return str(np.datetime_as_string(time, "auto"))
        if self.column.origin:
            return self.column.origin + round(x)
        return int(x) if x % 1 == 0 and abs(x) <= 2**53 else float(x)

    def estimate(self, x: float) -> Any:
        """The same for a figure that arithmetic has given more digits than it deserves."""
        return self.value(self._to_grain(x, self.grain / 1000 if self.column.kind == "f" else 1))

    def exact(self, x: float) -> str:
        value = self.value(x)
        if self.column.kind == "M":
            return str(value).replace("T", " ")
        if self.column.kind == "m":
            return self.length(x)
        value = float(f"{value:.14g}") if isinstance(value, float) and not self.rounded else value
        return number(value).replace(",", "") if self.years else number(value)

    def recorded(self, x: float) -> str:
        """One of the column's values."""
        short = self.rounded or x == float(f"{x:.5g}")
        return self.exact(x if short else self._to_grain(x, min(self.grain / 10, 1)))

    def near(self, x: float) -> str:
        return self.exact(self._to_grain(x, self.grain))

    def finer(self) -> "Spelling":
        """For figures that are computed exactly, which readers will check in a spreadsheet."""
        return self if self.column.kind == "M" else self._replace(grain=min(self.grain / 10, 1))

    def length(self, length: float) -> str:
        if self.column.kind == "f":
            return number(float(f"{length:.6g}"))
        noun, seconds = next((unit for unit in _UNITS if abs(length) >= unit[1]), _UNITS[-1])
        amount = float(f"{length / seconds:.4g}")
        return f"{number(amount)} {noun}" + "s" * (amount != 1)

    def _to_grain(self, x: float, grain: float) -> float:
        if not grain:
            return float(x)
        if self.column.kind == "M":
            unit = next((seconds for _, seconds in _UNITS if seconds <= grain), 1e-6)
            return unit * round((x + self.column.origin) / unit) - self.column.origin
        # Small values of a skewed column keep their own digits.
        grain = min(grain, abs(x) / 10) if x and not self.years else grain
        return round(float(x), -math.floor(math.log10(grain))) + 0.0


def spelling_of(column: Column, landmarks: Landmarks) -> Spelling:
    low, first, third, high = landmarks.quantile([0, 0.25, 0.75, 1])
    step, lattice = landmarks.step, landmarks.line.findings.lattice
    grain = float(third - first or high - low) / 50
    years = column.plain and 1500 <= low <= high <= 2200 and not (step % 1 or low % 1 or high % 1)
    if column.kind == "M" or years:
        grain = max(24 * grain if column.kind == "M" else 1, step)
    written = bool(lattice and lattice.digits is not None and step > grain / 1e4)
    rounded = written or (not column.plain and column.kind != "m")
    return Spelling(column, grain, rounded, bool(years))


def number(value: float) -> str:
    """With thousands separated, and a power of ten only where the digits would be too many."""
    if isinstance(value, int) or not value:
        return f"{int(value):,}"
    if not 1e-6 <= abs(value) < 1e16:
        return f"{value:.6g}"
    whole, _, decimals = np.format_float_positional(abs(value), trim="-").partition(".")
    return "-" * bool(value < 0) + f"{int(whole):,}" + f".{decimals}" * bool(decimals)


def share(part: float, whole: float) -> str:
    """A percentage that is 0% or 100% only if it is exactly so."""
    percent = 100 * part / whole
    if 0 < percent < 0.1 or 99.9 < percent < 100:
        return "under 0.1%" if percent < 1 else "over 99.9%"
    return f"{percent:.{0 if 10 <= percent <= 99 else 1}f}".removesuffix(".0") + "%"


def label(text: Any, longest: int = _LONGEST) -> str:
    """Users' text on one short line, with control characters spelt out."""
    text = str(text)
    text = text if text.isprintable() else repr(text)[1:-1]
    return (text if len(text) <= longest else text[: longest - 1] + "…") or "(blank)"


def series(items: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else items[0]


def values_are(count: float) -> str:
    return "1 value is" if count == 1 else f"{count:,.0f} values are"
