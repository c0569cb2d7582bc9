"""Choose the columns of a table and fit them, together or one by one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

import parzen
from parzen.cli.arguments import Range, parse_bandwidth, parse_bounds, parse_limits, parse_periods
from parzen.cli.inputs import read_masses
from parzen.cli.streaming import Group, Stream
from parzen.cli.terminal import summary
from parzen.data.files import Column, Table
from parzen.data.files.variables import identifier_note, read_unnamed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parzen import Density

_MOST_POINTS = 20_000_000
_TIMES = ("date", "duration")


@dataclass(frozen=True)
class Settings:
    """The options of an estimate, as typed."""

    bandwidth: str
    kernel: str
    weights: str | None
    counts: str | None
    size: int | None
    limits: list[str]
    bounds: list[str]
    periods: list[str]
    adaptive: bool
    device: str


@dataclass(frozen=True)
class Estimate:
    """A density, its columns, and the grid on which to show it."""

    density: "Density"
    names: list[str]
    size: int | None
    limits: Range | list[Range] | None

    def draw(self, ax: "Axes") -> None:
        show = parzen.plot.curve if len(self.names) == 1 else parzen.plot.contour
        show(self.density, ax=ax, size=self.size, limits=self.limits)


def estimate(
    table: Table, names: list[str], settings: Settings, notes: list[str], stream: Stream | None
) -> list[Estimate]:
    """The joint density of the named columns or, with no names, one for each numeric column.

    With a `stream`, the table holds only its first rows.
    """
    if settings.size and settings.size ** max(len(names), 1) > _MOST_POINTS:
        raise ValueError(f"--size {settings.size} gives over {_MOST_POINTS:,} points; use fewer")
    masses = read_masses(table, settings.weights, settings.counts, notes)
    skipped: list[str] = []
    if names:
        columns = _named_columns(table, names)
    else:
        taken = [series.name for series in masses.values()]
        columns = _numeric_columns(table, taken, skipped)
    bandwidth = parse_bandwidth(settings.bandwidth, list(columns))
    limits = parse_limits(settings.limits, columns)
    bounds = parse_bounds(settings.bounds, columns)
    periods = parse_periods(settings.periods, columns)

    groups: list[Group] = [tuple(columns)] if names else [(name,) for name in columns]
    summary_of = stream.summaries(groups, masses) if stream else None

    def fit(group: list[str]) -> Estimate:
        smoothing: str | float | list[float] = bandwidth
        if not isinstance(bandwidth, str):
            smoothing = bandwidth if len(group) > 1 else bandwidth[list(columns).index(group[0])]
        density = parzen.kde(
            summary_of(tuple(group))
            if summary_of
            else pl.DataFrame([columns[name].values for name in group]),
            bandwidth=smoothing,
            kernel=settings.kernel,
            bounds={name: bounds[name] for name in group if name in bounds} or None,
            period={name: periods[name] for name in group if name in periods} or None,
            adaptive=settings.adaptive,
            device=settings.device,
            **({} if stream else masses),
        )
        notes.extend(note for name in group for note in columns[name].notes)
        notes.extend(summary(density))
        ranges = [limits[name] for name in group] if len(group) > 1 and limits else None
        return Estimate(density, group, settings.size, ranges or limits.get(group[0]))

    if names:
        return [fit(list(columns))]
    estimates, failures = [], []
    for name in columns:
        try:
            estimates.append(fit([name]))
        except ValueError as error:
            failures.append(error)
            skipped.append(f"column {name!r}: {error}")
    if not estimates:
        raise failures[0]
    notes.extend(f"skipped {reason}" for reason in skipped)
    return estimates


def _named_columns(table: Table, names: list[str]) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for name in table.find_all(names):
        columns[name] = column = table.column(name)
        if column.kind not in ("number", *_TIMES):
            raise ValueError(f"{column}; choose a column of numbers, dates or durations")
    return columns


def _numeric_columns(table: Table, taken: list[str], skipped: list[str]) -> dict[str, Column]:
    columns = {}
    for name in (name for name in table.names if name not in taken):
        column = read_unnamed(table, name)
        if isinstance(column, str):
            skipped.insert(0, column)  # first, as these are most likely meant to be numbers
        elif note := identifier_note(column.values):
            skipped.append(note)
        elif column.kind == "number":
            columns[name] = column
        else:
            remedy = "; name it to estimate it" if column.kind in _TIMES else ""
            skipped.append(f"{column}{remedy}")
    if not columns:
        hint = ["if the file has more columns, pass --separator"] * (len(table.names) == 1)
        raise ValueError("; ".join(["found no numeric column to estimate", *skipped[:2], *hint]))
    return columns
