"""The bins that a user asks for, and the edges that they come to."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column, label_of
from parzen.data.extent import Box
from parzen.data.ranges import coordinate_of, for_each_axis, is_sequence, length_of, ranges_of
from parzen.data.sample import Sample, Unchecked, checked
from parzen.data.tables import Values, were_single
from parzen.engine.binning import MOST_AXES
from parzen.selection.bins.edges import around, check_bins, decimal, edges_at
from parzen.selection.bins.rules import RULES, Task, edges_by_rule
from parzen.selection.line import column_of

_PROBES = 1024
_MOST_SINGLE = 1e38


class Request(NamedTuple):
    """For one axis, in coordinates."""

    bins: str | int | Floats | Fraction
    """A rule, a number of bins, their edges or their width."""
    low: float | None
    high: float | None
    origin: Fraction
    cause: str
    """The argument that set `bins`, as a message shows it."""
    single: bool = False
    """Whether edges are to allow for values that were float32."""

    @property
    def is_open(self) -> bool:
        return not isinstance(self.bins, np.ndarray) and None in (self.low, self.high)


def requests_of(
    source: Unchecked, bins: Any, limits: Any, width: Any, origin: Any, centers: Any
) -> list[Request]:
    columns, dimension = source.columns, len(source.columns)
    if dimension > MOST_AXES:
        raise ValueError(
            f"data has {dimension} columns, and the limit for bins is {MOST_AXES}; "
            "use fewer columns, or else kde or knn"
        )
    each = [
        for_each_axis(bins, columns, "bins", _is_for_all(bins, dimension, True)),
        [(None, None)] * dimension if limits is None else ranges_of(limits, columns, "range"),
        for_each_axis(width, columns, "width", width is None or not is_sequence(width)),
        for_each_axis(origin, columns, "origin", origin is None or not is_sequence(origin)),
        for_each_axis(centers, columns, "centers", _is_for_all(centers, dimension, False)),
    ]
    requests = [*map(_request, columns, *each)]
    if width is None and centers is None:
        return requests
    singles = were_single(source.points(slice(None, None, source.rows // _PROBES | 1)))
    return [
        request._replace(single=single and column.plain and not request.cause.startswith("bins"))
        for request, column, single in zip(requests, columns, singles, strict=True)
    ]


def _is_for_all(given: Any, dimension: int, may_count: bool) -> bool:
    """Whether this is one setting, such as a list of edges, and not a list of settings."""
    if given is None or isinstance(given, Mapping) or not is_sequence(given):
        return True
    first = [entry for entry, _ in zip(given, range(dimension + 1), strict=False)]
    if any(
        entry is None or is_sequence(entry) or (isinstance(entry, str) and entry in RULES)
        for entry in first
    ):
        return False
    return not (may_count and len(first) == dimension and all(map(_is_whole, first)))


def _is_whole(given: Any) -> bool:
    return isinstance(given, int | np.integer) and not isinstance(given, bool | np.timedelta64)


def _request(
    column: Column,
    bins: Any,
    ends: tuple[float | None, float | None],
    width: Any,
    origin: Any,
    centers: Any,
) -> Request:
    bins = None if isinstance(bins, str) and bins == "auto" else bins
    given = {"bins": bins, "width": width, "centers": centers}
    named = [name for name, value in given.items() if value is not None]
    if len(named) > 1:
        raise ValueError(f"{named[0]} and {named[1]} were both given for an axis; give one of them")
    if origin is not None and width is None:
        raise ValueError(f"origin={origin!r} places bins of a given width; give width too")
    if not all(end is None or math.isfinite(end) for end in ends):
        raise ValueError(f"range={ends!r} is not finite; give None for an end that the data set")
    start = Fraction(0)
    if centers is not None or (bins is not None and is_sequence(bins)):
        if ends != (None, None):
            raise ValueError(f"range and a list of {named[0]} were both given; leave out range")
        edges = _rising(given[named[0]], column, named[0])
        return Request(edges if centers is None else _between(edges), *ends, start, named[0])
    if width is not None:
        if isinstance(width, np.timedelta64) and np.datetime_data(width.dtype)[0] in "YM":
            raise ValueError(f"width={width!r} varies in length; give a list of dates as bins")
        length = length_of(width, column, "width")
        if not 0 < length < math.inf:
            raise ValueError(f"width={width!r} is not a width; give a positive, finite one")
        place = ends[0] if origin is None else coordinate_of(origin, column, "origin")
        if place is not None and not math.isfinite(place):
            raise ValueError(f"origin={origin!r} is not an edge; give a finite value")
        start = Fraction(-column.origin) if place is None else decimal(place)
        return Request(decimal(length), *ends, start, f"width={width!r}")
    bins = "auto" if bins is None else bins
    if not (bins in RULES if isinstance(bins, str) else _is_whole(bins) and bins > 0):
        raise ValueError(
            f"bins={bins!r} is not a way to bin; give a whole number from 1, a list of edges, "
            f"or one of {', '.join(RULES)}"
        )
    return Request(bins if isinstance(bins, str) else int(bins), *ends, start, f"bins={bins!r}")


def _rising(given: Any, column: Column, argument: str) -> Floats:
    values = np.array(column.read(given, argument))
    check_bins(len(values) - 1, argument)
    if not are_edges(values):
        shown = np.array2string(np.asarray(given), separator=", ", threshold=8)
        raise ValueError(
            f"{argument}={shown} does not mark out bins; give two or more finite, rising values"
        )
    return values


def are_edges(values: Floats) -> bool:
    rising = values.ndim == 1 and len(values) > 1 and (values[1:] > values[:-1]).all()
    return bool(rising) and float(values[-1]) - float(values[0]) < math.inf


def _between(centres: Floats) -> Floats:
    first, width = decimal(centres[0]), decimal(centres[1]) - decimal(centres[0])
    gaps = np.diff(centres)
    if np.ptp(gaps) <= 4 * np.spacing(np.abs(centres).max()):
        width = decimal(float(f"{gaps.mean():.14g}"))
        return edges_at(first - width / 2, width, np.arange(len(centres) + 1.0))
    return np.hstack(
        [centres[0] - gaps[0] / 2, centres[:-1] + gaps / 2, centres[-1] + gaps[-1] / 2]
    )


def edges_for(
    requests: list[Request],
    columns: tuple[Column, ...],
    box: Box | None,
    sample: Sample | None,
    right: bool,
    smooth: float,
) -> tuple[Floats, ...]:
    """Only a rule needs the `sample`, and only an end that is left open needs the data's `box`."""
    dimension, cells, found = len(columns), 1, []
    if sample and any(isinstance(request.bins, str) for request in requests):
        sample = _within(sample, requests)
        box = sample.box
    for axis, (request, column) in enumerate(zip(requests, columns, strict=True)):
        bins, low, high, _, cause, single = request
        cause += f" on {dimension} columns" * (dimension > 1)
        if isinstance(bins, np.ndarray):
            edges = bins
        else:
            if box:
                low = box.low[axis] if low is None else low
                high = box.high[axis] if high is None else high
            assert low is not None
            assert high is not None
            label = label_of("data", column.name, axis, dimension)
            if low > high:
                raise nothing_inside()
            if not max(-low, high) < 1e307:
                raise ValueError(
                    f"the bins of {label} would run from {low} to {high}, too far for a float; "
                    "give a narrower range, or remove values that stand for missing ones"
                )
            if isinstance(bins, str):
                assert sample
                edges = edges_by_rule(
                    Task(bins, column_of(sample, axis), request[1:3], dimension, smooth)
                )
            elif isinstance(bins, int):
                check_bins(cells * bins, cause)
                edges = np.linspace(*around(low, high), bins + 1)
            else:
                if single:  # as they were written
                    low, high = (_as_written(end) for end in (low, high))
                first, count = _covering(request, bins, low, high, right)
                check_bins(cells * count, cause)
                edges = edges_at(first, bins, np.arange(count + 1.0))
                edges[0], edges[-1] = min(edges[0], low), max(edges[-1], high)
            if not are_edges(edges):
                raise ValueError(
                    f"{cause} makes bins too narrow for floats near {high} to tell apart; "
                    f"use wider ones, or subtract an offset from {label}"
                )
        edges = _in_both_precisions(edges, right) if single else edges
        found.append(edges if column.plain else _representable(edges, column, right))
        cells *= len(found[-1]) - 1
        check_bins(cells, cause)
    return tuple(found)


def nothing_inside() -> ValueError:
    return ValueError("no row of data lies within the bins; give a range or edges that hold some")


def _covering(
    request: Request, width: Fraction, low: float, high: float, right: bool
) -> tuple[Fraction, int]:
    """The first edge and the number of bins. An extreme value on an edge starts a bin, like any."""
    start, stop = ((decimal(end) - request.origin) / width for end in (low, high))
    first = math.ceil(start) - 1 if right and request.low is None else math.floor(start)
    last = math.floor(stop) + 1 if not right and request.high is None else math.ceil(stop)
    return request.origin + first * width, max(1, last - first)


def _as_written(value: float) -> float:
    """0.1 for the float32 that is nearest to it."""
    fits = abs(value) < _MOST_SINGLE and float(np.float32(value)) == value
    return float(str(np.float32(value))) if fits else value


def _in_both_precisions(edges: Floats, right: bool) -> Floats:
    """Edges moved just enough that 0.7 has the same bin as a float32 and as a float64."""
    singles = edges.clip(-_MOST_SINGLE, _MOST_SINGLE).astype(np.float32)
    lower, upper = np.minimum(edges, singles), np.maximum(edges, singles)
    inner = (upper if right else lower) if (np.diff(singles) > 0).all() else edges
    return np.concatenate([lower[:1], inner[1:-1], upper[-1:]])


def _representable(edges: Floats, column: Column, right: bool) -> Floats:
    """Edges that the column's own type can show."""
    if column.kind == "f":
        shown = np.floor(edges) if right else np.ceil(edges)
    else:
        shown = column.encode(Values(column.decode(edges)), "bins")
        shown[0], shown[-1] = min(shown[0], edges[0]), max(shown[-1], edges[-1])
    shown = np.unique(shown)
    return shown if len(shown) > 1 else edges


def _within(sample: Sample, requests: list[Request]) -> Sample:
    """The rows that a rule should see."""
    lows = [-math.inf if request.low is None else request.low for request in requests]
    highs = [math.inf if request.high is None else request.high for request in requests]
    if np.less_equal(lows, sample.box.low).all() and np.less_equal(sample.box.high, highs).all():
        return sample
    inside = ((sample.points >= lows) & (sample.points <= highs)).all(axis=1)
    if not inside.any():
        raise nothing_inside()
    argument, masses = (
        ("weights", sample.weights) if sample.counts is None else ("counts", sample.counts)
    )
    masses = None if masses is None else masses[inside]
    return checked(
        Unchecked(sample.points[inside], int(inside.sum()), sample.columns, masses, argument)
    )
