"""A column's picture in numbers: places run from 0 to 1, and heights are shares of the rows for
each unit of that length."""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.automatic.landmarks import Landmarks
from parzen.densities.wording import counted
from parzen.report.spelling import Spelling, share

_POINTS, _MOST_BARS, _FEW_STEPS, _MARKED = 160, 120, 62, 3
_REACH = 1.0  # widths of the central 98% that stay in view on each side


class Axis(NamedTuple):
    low: float
    high: float
    logarithmic: bool

    def place(self, x: Floats) -> Floats:
        if self.logarithmic:
            return np.log(np.maximum(x, self.low / 2) / self.low) / math.log(self.high / self.low)
        return (x - self.low) / (self.high - self.low)

    def points(self, count: int) -> Floats:
        return (np.geomspace if self.logarithmic else np.linspace)(self.low, self.high, count)


class Chart(NamedTuple):
    edges: Floats
    bars: Floats
    curve: Floats
    """In even cells. It is empty if the bars say it all."""
    spikes: list[tuple[float, float, str]]
    """Place, share of the rows and label."""
    gaps: list[tuple[float, float]]
    ticks: list[tuple[float, str]]
    ends: tuple[str, str]
    caption: str
    """The scale, and what is out of view."""


def axis_of(landmarks: Landmarks) -> Axis:
    """It leaves out strays and a far tail, which would squeeze the rest flat."""
    values, step = landmarks.tally.values, landmarks.step
    below, above = landmarks.strays
    low, high = values[below], values[-1 - above]
    if 0 < (floor := landmarks.log_floor) < high:
        return Axis(max(floor - step / 2, floor / 2), float(high + step / 2), True)
    first, last = landmarks.quantile([0.01, 0.99])
    if last > first:
        reach = _REACH * (last - first)
        low = max(low, values[values.searchsorted(first - reach)])
        high = min(high, values[values.searchsorted(last + reach, "right") - 1])
    low, high = (low, high) if high > low else values[[0, -1]]
    return Axis(float(low - step / 2), float(high + step / 2), False)


def chart_of(landmarks: Landmarks, axis: Axis, spelling: Spelling) -> Chart:
    ordered, (values, _, rows), line = landmarks.ordered, landmarks.tally, landmarks.line
    edges = _edges(axis, len(ordered), landmarks.step)
    passed = np.append(ordered.searchsorted(edges[:-1]), ordered.searchsorted(edges[-1], "right"))
    places = axis.place(edges)
    bars = np.diff(passed) / len(ordered) / np.diff(places)
    towering = landmarks.spikes.places[: landmarks.spikes.towering]
    curve = np.empty(0)
    # Where each of a few steps has its own bar, a curve adds nothing.
    if line.curve and not axis.high - axis.low < min(len(bars) + 0.5, _FEW_STEPS) * landmarks.step:
        points = axis.points(_POINTS + 1)
        mass = 1 - rows[towering].sum() / len(ordered) if line.outline else line.share
        curve = mass * _POINTS * line.shape[0].between(points[:-1], points[1:])
    spikes = [
        (
            float(axis.place(values[at])),
            float(rows[at] / len(ordered)),
            spelling.recorded(values[at]),
        )
        for at in towering[:_MARKED]
        if axis.low <= values[at] <= axis.high
    ]
    ends = [
        axis.place(values[at : at + 2]).clip(0, 1) for at, _ in landmarks.singular_gaps[:_MARKED]
    ]
    shown = ordered[passed[0] : passed[-1]] if passed[-1] > passed[0] else ordered
    outside = (ordered[: passed[0]][::-1], "down"), (ordered[passed[-1] :], "up")
    hidden = [_out_of_view(part, way, len(ordered), spelling) for part, way in outside if len(part)]
    notes = ["log scale"] * axis.logarithmic + [f"not shown: {', '.join(hidden)}"] * bool(hidden)
    return Chart(
        places,
        bars,
        curve,
        spikes,
        [(float(low), float(high)) for low, high in ends if high > low],
        _ticks(axis, spelling),
        (spelling.recorded(shown[0]), spelling.recorded(shown[-1])),
        "; ".join(notes),
    )


def _out_of_view(part: Floats, way: str, rows: int, spelling: Spelling) -> str:
    amount = (
        share(len(part), rows) if len(part) > max(rows / 100, 20) else counted(len(part), "value")
    )
    return f"{amount} {'at' if part[0] == part[-1] else f'{way} to'} {spelling.recorded(part[-1])}"


def _edges(axis: Axis, rows: int, step: float) -> Floats:
    """No bar splits a step, and on a linear axis all but the last hold equally many."""
    count = int(min(max(2 * math.sqrt(rows), 8), _MOST_BARS))
    if step and not axis.logarithmic:
        width = step * math.ceil((axis.high - axis.low) / step / count - 1e-6)
        edges = axis.low + width * np.arange(max(round((axis.high - axis.low) / width), 1))
    elif step:
        edges = axis.low + step * np.floor((axis.points(count + 1)[:-1] - axis.low) / step)
    else:
        edges = axis.points(count + 1)[:-1]
    return np.union1d(edges, [axis.high])


def _ticks(axis: Axis, spelling: Spelling) -> list[tuple[float, str]]:
    low, high, logarithmic = axis
    if not spelling.column.plain:
        ticks = axis.points(7)[1::2]
        return [(float(axis.place(x)), spelling.near(x)) for x in ticks]
    if logarithmic:
        powers = np.arange(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
        ticks = np.array([float(f"1e{power}") for power in powers[:: math.ceil(len(powers) / 5)]])
    else:
        most = 6 if max(len(spelling.near(low)), len(spelling.near(high))) < 8 else 3.5
        power = math.floor(math.log10((high - low) / most))
        multiple = next(m for m in (1, 2, 5, 10) if m * 10.0**power >= (high - low) / most * 0.999)
        unit = multiple * 10.0**power
        codes = range(math.ceil(low / unit), math.floor(high / unit) + 1)
        ticks = np.array([float(f"{code * multiple}e{power}") for code in codes])
    return [(float(axis.place(x)), spelling.exact(x)) for x in ticks]
