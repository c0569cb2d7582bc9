"""How a column's values become float64 coordinates, and how coordinates turn back."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.categories import Levels, array_of_levels, codes_among
from parzen.data.tables import Array, Values, is_long, values_of

_TICKS_PER_SECOND = {"ms": 10**3, "us": 10**6, "ns": 10**9}
_NOUNS = {"f": "numbers", "M": "dates or times", "m": "durations"}


class Column(NamedTuple):
    """Coordinates are values less `origin`. Times and durations are counted in seconds."""

    name: Hashable = None
    kind: str = "f"
    """f for any number, M for datetimes, m for durations, c for categories."""
    origin: int = 0
    nanoseconds: bool = False
    zoned: bool | None = None
    levels: Levels = ()
    """The categories. A row's coordinate is its position among them."""

    @property
    def plain(self) -> bool:
        return self.kind == "f" and not self.origin

    def read(self, column: Any, label: str) -> Floats:
        """The coordinates of a column as the user gave it."""
        if self.kind == "c":
            return codes_among(self.levels, column, label)
        return self.encode(values_of(column, label), label)

    def encode(self, values: Values, label: str) -> Floats:
        """Coordinates, with NaN for missing values."""
        present = values.present
        if self.kind == "M" and present.dtype.kind in "OU":
            present = _parse_times(present, label)
        if not len(present):
            coordinates = np.empty(0)
        elif (kind := _kind(present, label)) != self.kind:
            raise TypeError(
                f"{label} holds {_NOUNS[kind]}, such as {present[0]}, but the data are "
                f"{_NOUNS[self.kind]}; give {_NOUNS[self.kind]}"
            )
        elif kind == "M" and {self.zoned, values.zoned} == {True, False}:
            raise TypeError(
                f"{label} has {'a' if values.zoned else 'no'} time zone, unlike the data; "
                f"give times {'without' if values.zoned else 'with'} one"
            )
        elif kind != "f":
            ticks, per_second = _ticks(present)
            coordinates = _difference(ticks, self.origin * per_second) / per_second
        elif self.origin and present.dtype.kind in "iu":
            coordinates = _difference(present, self.origin)
        else:
            coordinates = np.asarray(present, np.float64)
            coordinates = coordinates - float(self.origin) if self.origin else coordinates
        if values.absent is None:
            return coordinates
        filled = np.full(len(values.absent), np.nan)
        filled[~values.absent] = coordinates
        return filled

    def decode(self, coordinates: Floats) -> Array:
        """The nearest values that the column's type can hold."""
        if self.plain:
            return coordinates
        if self.kind == "c":
            missing = np.isnan(coordinates)
            found = array_of_levels(self.levels)[np.where(missing, 0, coordinates).astype(np.int64)]
            return np.where(missing, np.array(None), found) if missing.any() else np.asarray(found)
        if not (finite := np.isfinite(coordinates)).all():
            if self.kind == "f":  # integers have no infinity
                return np.where(
                    finite,
                    self.decode(np.where(finite, coordinates, 0)).astype(object),
                    coordinates,
                )
            return np.where(
                finite,
                self.decode(np.where(finite, coordinates, 0)),
                np.array("NaT", self.kind + "8[s]"),
            )
        if self.kind == "f":
            return _integers(self.origin, coordinates)
        in_range = abs(self.origin) + np.abs(coordinates).max(initial=0) < 9e9
        unit = "ns" if self.nanoseconds and in_range else "us"
        per_second = _TICKS_PER_SECOND[unit]
        ticks = np.round(coordinates * per_second).astype(np.int64) + self.origin * per_second
        return ticks.view(f"{self.kind}8[{unit}]")


def decode_rows(columns: tuple[Column, ...], rows: Floats) -> Array:
    """Points as users see them: one variable has no last axis, and mixed types give objects."""
    if len(columns) == 1:
        return columns[0].decode(rows[..., 0])
    if all(column.plain for column in columns):
        return rows
    decoded = np.empty(rows.shape, object)
    for axis, column in enumerate(columns):
        decoded[:, axis] = list(column.decode(rows[:, axis]))
    return decoded


def column_for(values: Values, name: Hashable, label: str) -> Column:
    """The coding that keeps these values' differences."""
    present = values.present
    kind = _kind(present, label) if len(present) else "f"
    if kind == "f":
        # Floats can be subtracted from an origin that is itself a float.
        origin = int(float(_middle(present))) if is_long(present) else 0
        return Column(name, origin=origin if abs(origin) > 2**52 else 0)
    ticks, per_second = _ticks(present)
    origin = _middle(ticks) // per_second if kind == "M" else 0
    return Column(name, kind, origin, per_second == 10**9, values.zoned)


def label_of(argument: str, name: Hashable, index: int, dimension: int) -> str:
    """How a message refers to a column."""
    if name is None and dimension == 1:
        return argument
    return f"column {index if name is None else name!r} of {argument}"


def _kind(present: Array, label: str) -> str:
    kind = present.dtype.kind
    if kind in "fbiuMm":
        return kind if kind in "Mm" else "f"
    items = present[:10_000].tolist()
    example = next((item for item in items if not isinstance(item, int | float)), items[0])
    found = "text" if isinstance(example, str | bytes) else f"{type(example).__name__} values"
    raise TypeError(
        f"{label} holds {found}, such as {example!r:.40}; "
        "leave it out, or convert it to real numbers or to datetimes of one kind"
    )


def _parse_times(texts: Array, label: str) -> Array:
    if not all(isinstance(text, str) for text in texts):
        return texts
    try:
        return texts.astype(str).astype("datetime64")
    except ValueError as error:
        raise ValueError(f"{label}: {error}; write dates as 2024-01-31") from None


def _middle(integers: Array) -> int:
    return int(np.partition(integers, len(integers) // 2)[len(integers) // 2])


def _ticks(times: Array) -> tuple[Array, int]:
    unit = np.datetime_data(times.dtype)[0]
    unit = "ns" if unit in ("ps", "fs", "as") else unit if unit in _TICKS_PER_SECOND else "s"
    return times.astype(f"{times.dtype.kind}8[{unit}]").view(np.int64), _TICKS_PER_SECOND.get(
        unit, 1
    )


def _integers(origin: int, offsets: Floats) -> Array:
    """origin + offsets, in a type of integer that holds them all, or else as floats."""
    whole = np.round(offsets)
    low, high = (
        origin + int(end) for end in ((whole.min(), whole.max()) if whole.size else (0, 0))
    )
    signed = low >= -(2**63) and high < 2**63
    if not (signed or (low >= 0 and high < 2**64)):
        return offsets + float(origin)
    # Unsigned sums wrap around, and so are right for both types.
    start, sizes = np.uint64(origin % 2**64), np.abs(whole).astype(np.uint64)
    sums = np.where(whole < 0, np.subtract(start, sizes), np.add(start, sizes))
    return sums.view(np.int64) if signed else sums


def _difference(integers: Array, origin: int) -> Floats:
    """integers − origin, rounded once, where the subtraction itself might overflow."""
    high, low = np.divmod(integers.astype(integers.dtype.kind + "8"), 2**32)
    return np.asarray((high - float(origin >> 32)) * 2.0**32 + (low - float(origin & 0xFFFFFFFF)))
