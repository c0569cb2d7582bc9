"""What the estimate of one variable lets users read about its findings."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from parzen.compiled.jit import Integers
from parzen.data.columns import Column
from parzen.data.sample import Sample
from parzen.densities.automatic.line import Line
from parzen.selection.recording.rounding import MONTH


def bounds_of(line: Line, column: Column) -> tuple[Any, Any] | None:
    _, low, high, periodic, *_ = line.findings
    if periodic or column.kind == "c":
        return None
    first, last = (_values(column, [end])[0] if math.isfinite(end) else None for end in (low, high))
    return first, last


def step_of(line: Line, column: Column) -> Any:
    if (lattice := line.findings.lattice) is None:
        return None
    if lattice.epoch is not None:
        return np.timedelta64(round(lattice.step / MONTH), "M")
    return (
        lattice.step
        if column.kind == "f"
        else _values(column._replace(kind="m", origin=0), [lattice.step])[0]
    )


def atoms_of(line: Line, column: Column) -> dict[Hashable, float]:
    return dict(
        zip(_values(column, line.findings.atoms), line.findings.shares.tolist(), strict=True)
    )


def period_of(line: Line, column: Column) -> tuple[Any, Any] | None:
    _, low, high, periodic, *_ = line.findings
    return (*_values(column, [low, high]),) if periodic else None


def _values(column: Column, coordinates: Any) -> list[Any]:
    decoded = column.decode(np.asarray(coordinates, np.float64))
    return list(decoded if decoded.dtype.kind in "Mm" else decoded.tolist())


class Readings:
    """`density` accepts each of these back under the same name."""

    _line: Line
    _columns: tuple[Column, ...]
    _sample: Sample | None

    @property
    def bounds(self) -> tuple[Any, Any] | None:
        """(low, high), outside which there is no mass. None is an open end."""
        return bounds_of(self._line, self._columns[0])

    @property
    def step(self) -> Any:
        """The step to which the values are rounded, or None."""
        return step_of(self._line, self._columns[0])

    @property
    def atoms(self) -> dict[Hashable, float]:
        """Each value that has a point mass, and that mass."""
        return atoms_of(self._line, self._columns[0])

    @property
    def period(self) -> tuple[Any, Any] | None:
        """Where the cycle starts and ends, or None."""
        return period_of(self._line, self._columns[0])

    @property
    def scale(self) -> str:
        """It is "log" if the curve is smoothest in the logarithm of the distance from a bound."""
        return "log" if self._line.logarithmic else "linear"

    @property
    def rows(self) -> Integers:
        """Where in the input each fitted row was. Missing and weightless rows are not fitted."""
        return self._fitted("rows").input_rows()

    def _fitted(self, wanted: str) -> Sample:
        if self._sample is None:
            raise ValueError(
                f"{wanted} needs the rows that were fitted, which a saved, marginal or conditional "
                "estimate does not hold; call density on the data, or use logpdf"
            )
        return self._sample
