"""Histograms of every series on shared bins."""

from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.densities.histogram.estimate import Histogram
from parzen.densities.histogram.fitting import histogram
from parzen.densities.sketch.profiles import raw_arguments
from parzen.densities.sketch.ruler import SECONDS, Ruler, Window
from parzen.densities.sketch.series import Variable


class Bars(NamedTuple):
    """Heights are per unit of the ruler, and shares of all rows, in the bins or not."""

    edges: Floats
    heights: Floats
    lower: Floats
    upper: Floats
    zeros: float = 0.0
    """The share of exact zeros, which a logarithmic axis shows apart."""

    def centres(self, ruler: Ruler) -> Floats:
        places = ruler.even(self.edges)
        return ruler.back(places[:-1] + np.diff(places) / 2)

    def polygon(self, ruler: Ruler) -> tuple[Floats, Floats]:
        """The line through the bars' tops, down to an empty bin at each end."""
        first, second, *_ = *_, before, last = ruler.even(self.edges)
        ends = ruler.back([first - (second - first) / 2, last + (last - before) / 2])
        return np.r_[ends[0], self.centres(ruler), ends[1]], np.r_[0, self.heights, 0]


def bars_of(variable: Variable, window: Window, level: float, **layout: Any) -> list[Bars]:
    """`layout` holds arguments of `histogram`. A rule sees only the rows in the window."""
    ruler, sources = variable.ruler, [series.source for series in variable.series]
    fits = [source for source in sources if isinstance(source, Histogram)]
    if len(fits) == len(sources):
        return [_per_ruler(fit, ruler, level) for fit in fits]
    samples = [source for source in sources if isinstance(source, Sample)]
    if not samples:
        raise ValueError("hist draws raw data or a histogram; use curve for any other density")
    # Only a number or a rule leaves the bins free to be even on a logarithmic axis.
    in_logs = ruler.knee is not None and not (
        np.ndim(layout["bins"]) or layout["width"] is not None or layout["origin"] is not None
    )

    def counted(sample: Sample, **arguments: Any) -> Histogram:
        values = ruler.even(sample.points[:, 0]) if in_logs else None
        return histogram(**raw_arguments(sample, values), **arguments)

    def binnable(sample: Sample) -> Any:
        return sample.points[:, 0] != 0 if in_logs else np.ones(len(sample.points), bool)

    pooled = _pooled(samples)
    inside = (
        binnable(pooled) & (pooled.points >= window[0])[:, 0] & (pooled.points <= window[1])[:, 0]
    )
    if not inside.any():
        raise ValueError("no value lies within the limits; give wider ones")
    shared = counted(_rows(pooled, inside), **layout).edges
    edges = ruler.back(shared) if in_logs else ruler.coordinates(shared)
    found = []
    for sample in samples:
        rows, x = binnable(sample), sample.points[:, 0]
        zeros = float(np.average(~rows, weights=sample.weights))
        places, ends = (ruler.even(x), shared) if in_logs else (x, edges)
        rows &= (places >= ends[0]) & (places <= ends[-1])
        share, heights = (
            float(np.average(rows, weights=sample.weights)),
            np.zeros((3, len(edges) - 1)),
        )
        if share:
            fit = counted(_rows(sample, rows), bins=shared)
            bars = (fit.heights, *fit.error_bars(level))
            heights = share * np.array(bars if in_logs else _per_ruler(fit, ruler, level)[1:4])
        found.append(Bars(edges, heights[0], heights[1], heights[2], zeros))
    return found


def _per_ruler(fit: Histogram, ruler: Ruler, level: float) -> Bars:
    edges = ruler.coordinates(fit.edges)
    factors = SECONDS[ruler.per] * np.diff(edges) / np.diff(ruler.even(edges))
    lower, upper = fit.error_bars(level)
    return Bars(edges, fit.heights * factors, lower * factors, upper * factors)


def _rows(sample: Sample, rows: Any) -> Sample:
    """Enough of a sample for `raw_arguments`."""
    if rows.all():
        return sample
    weights, counts = (None if m is None else m[rows] for m in (sample.weights, sample.counts))
    return sample._replace(points=sample.points[rows], weights=weights, counts=counts)


def _pooled(samples: list[Sample]) -> Sample:
    """Enough of a sample for `raw_arguments`, in which each group has its effective size."""
    first, points = samples[0], np.concatenate([sample.points for sample in samples])
    if first.counts is not None:
        return first._replace(points=points, counts=np.concatenate([s.counts for s in samples]))
    if all(sample.weights is None for sample in samples):
        return first._replace(points=points)
    weights = [
        np.broadcast_to(1.0 if s.weights is None else s.weights, len(s.points)) * s.size / s.mass
        for s in samples
    ]
    return first._replace(points=points, weights=np.concatenate(weights))


def bars_view(found: list[Bars], ruler: Ruler, window: Window) -> Window:
    """The window, widened to whole bins unless a bin reaches far beyond it."""
    edges, (low, high) = np.unique(np.concatenate([bars.edges for bars in found])), window
    first = edges[max(int(edges.searchsorted(low, "right")) - 1, 0)]
    last = edges[min(int(edges.searchsorted(high)), len(edges) - 1)]
    least, most = ruler.padded(window, 0.5) if low < high else (first, last)
    return max(min(first, low), least), min(max(last, high), most)
