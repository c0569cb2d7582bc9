"""Find stretches that hold no value, though the values beside them say that they should."""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.selection.recording.dispersion import dispersion
from parzen.selection.recording.tally import Tally

_FALSE_ALARMS = 1e-4  # for each column
_SIDE, _FULL_SIDE, _WINDOW_VALUES = 24, 3, 10  # distinct values
_MOST_WINDOWS = 1000
_LEAST_LOST = 25.0  # rows
_EDGE_ROWS, _FADING = 20, 2.5
_LEAST_SIDE = 200  # rows; with fewer on both sides, two tails can look like edges
_MOST_STRAYS, _STRAY_SHARE, _TAIL = 10, 0.05, 20
_REPEATED, _PLAIN_LEAP = 5, 8.0  # so many rows so far out need no test, as with a code of -999
_LEAST_LEAP, _STRAY_ALARMS = 1.8, 1e-3


class Gap(NamedTuple):
    after: int
    """The place in the tally of the last value before it."""
    expected: float
    """The rows it would hold at the density of its thinner side."""


def find_gaps(tally: Tally, step: float) -> list[Gap]:
    """The gaps with two sharp edges, from the one that lacks most rows.

    A valley between two peaks fades out, and is no gap. The cost is linear.
    """
    tests = _among_spacings, _among_full_steps, _among_full_windows
    places = np.unique(np.concatenate([test(tally, step) for test in tests]))
    if not len(places):
        return []
    values, before = tally.values, np.append(0, tally.rows.cumsum())
    mirrored, after = -values[::-1], before[-1] - before[::-1]
    gaps = []
    for at in places.tolist():
        if max(before[at + 1], before[-1] - before[at + 1]) < _LEAST_SIDE:
            continue
        edges = _edge(values, before, at + 1), _edge(mirrored, after, len(values) - 1 - at)
        rates, fadings = zip(*edges, strict=True)
        # On a slope one side rises as much as the other falls; in a valley both rise.
        if max(fadings) <= _FADING and math.prod(fadings) <= _FADING:
            gaps.append(Gap(at, min(rates) * float(values[at + 1] - values[at] - step)))
    return sorted(gaps, key=lambda gap: -gap.expected)


def find_strays(tally: Tally, median: float) -> tuple[int, int]:
    """How many of the least and of the greatest distinct values lie apart from their tail.

    In a power-law tail, the j-th leap in log-distance from the median is exponential with a mean
    proportional to 1/j. Lighter tails leap less, so this errs towards silence.
    """
    counts, allowed = [], max(_STRAY_SHARE * tally.rows.sum(), 1)
    for way in (1, -1):
        distances = way * (median - tally.values[::way][: _MOST_STRAYS + _TAIL + 1])
        leaps = -np.diff(np.log(distances[distances > 0]))
        rows, found = tally.rows[::way][: len(leaps) + 1], 0
        beyond = rows.cumsum()
        for at in np.flatnonzero(leaps[:_MOST_STRAYS] > math.log(_LEAST_LEAP)).tolist():
            # Leaps grow again near the median, so with few values only the outer half count.
            inner = np.arange(at + 1, len(leaps))
            inner = inner[: _TAIL if len(inner) >= _TAIL else max(len(inner) // 2, 4)]
            usual = beyond[inner] @ leaps[inner] / max(rows[inner + 1].sum(), 1) * len(inner)
            chance = (1 + (at + 1) * leaps[at] / (usual + 1e-300)) ** -len(inner)
            plain = beyond[at] >= _REPEATED and leaps[at] > math.log(_PLAIN_LEAP)
            if (plain or chance < _STRAY_ALARMS) and beyond[at] <= allowed:
                found = at + 1
        counts.append(found)
    return counts[0], counts[1]


def _among_spacings(tally: Tally, step: float) -> Integers:
    """Spacings too long to be exponential like those beside them. Ties and copies count once."""
    values = tally.values
    if len(values) < 2 * _SIDE + 2:
        return np.empty(0, np.int64)
    spans = values[_SIDE:] - values[:-_SIDE]
    beside = 2 * np.maximum(spans[: -_SIDE - 1], spans[_SIDE + 1 :])
    limit = math.expm1(math.log(len(values) / _FALSE_ALARMS) / (2 * _SIDE))
    return np.flatnonzero(np.diff(values)[_SIDE:-_SIDE] - step > limit * beside) + _SIDE


def _among_full_steps(tally: Tally, step: float) -> Integers:
    """Empty steps between runs of well-filled ones."""
    values, _, rows = tally
    inner = slice(_FULL_SIDE, -_FULL_SIDE - 1)
    at = np.flatnonzero((rows[inner] >= 3) & (np.diff(values)[_FULL_SIDE:-_FULL_SIDE] > 1.5 * step))
    if not (step and len(at)):
        return at[:0]
    around = at[:, None] + np.arange(2 * _FULL_SIDE + 2)
    spacings = np.diff(values[around])
    own, others = spacings[:, _FULL_SIDE], np.delete(spacings, _FULL_SIDE, axis=1)
    unit = others.max(axis=1)
    lost = rows[around].min(axis=1) * (own / unit - 1) / dispersion(values, rows, step)
    found = (unit < 1.1 * others.min(axis=1)) & (own > 1.9 * unit) & (lost >= _LEAST_LOST)
    return np.asarray(at[found] + _FULL_SIDE)


def _among_full_windows(tally: Tally, step: float) -> Integers:
    """Empty windows among equally wide ones that are all well filled, as weeks of weekdays are."""
    values, _, rows = tally
    spacings = np.diff(values)
    at = np.flatnonzero(spacings > _WINDOW_VALUES * step)
    if not (step and len(at)):
        return at[:0]
    at = at[np.argsort(-spacings[at] * (rows[at] + rows[at + 1]), kind="stable")[:_MOST_WINDOWS]]
    reaches = spacings[at, None] * np.arange(_FULL_SIDE + 1)
    edges = values.searchsorted(
        [values[at, None] + step / 2 - reaches, values[at + 1, None] - step / 2 + reaches]
    )
    distinct = np.abs(np.diff(edges)).min(axis=(0, 2))
    lost = np.abs(np.diff(np.append(0, rows.cumsum())[edges])).min(axis=(0, 2))
    enough = lost >= _LEAST_LOST * dispersion(values, rows, step)
    return np.asarray(at[enough & (distinct >= _WINDOW_VALUES)])


def _edge(values: Floats, before: Floats, first: int) -> tuple[float, float]:
    """Rows for each unit of length from `first` up, and the factor by which that then grows."""
    stop = max(int(before.searchsorted(before[first] + _EDGE_ROWS)), first + 2)
    if before[-1] - before[first] < 3 * _EDGE_ROWS or stop >= len(values):
        return 0.0, math.inf
    width = values[stop] - values[first]
    near = before[stop] - before[first]
    further = before[values.searchsorted(values[stop] + width * (1 - 1e-6))] - before[stop]
    outermost, second = np.diff(before[first : first + 3])
    # Steps so coarse that the tail is within them show it in their first two counts.
    sudden = second > _FADING * outermost + _EDGE_ROWS / 2
    return float(near / width), math.inf if sudden else float(further / near)
