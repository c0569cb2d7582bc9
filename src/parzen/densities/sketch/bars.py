"""Histograms of every series on shared bins."""

from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample, sample_of
from parzen.densities.histogram.estimate import Histogram
from parzen.densities.histogram.fitting import histogram
from parzen.densities.sketch.profiles import raw_arguments
from parzen.densities.sketch.ruler import SECONDS, Ruler, Window
from parzen.densities.sketch.series import Variable
from parzen.selection.recording.rounding import find_lattice
from parzen.selection.recording.tally import tally_of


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
    pooled = _pooled(samples)
    x = pooled.points[:, 0]
    zeros_apart = in_logs and 0 in (x.min(), x.max()) and x.any()
    inside = (x >= window[0]) & (x <= window[1]) & ((x != 0) | (not zeros_apart))
    if not inside.any():
        raise ValueError("no value lies within the limits; give wider ones")
    if in_logs:
        shared = edges = _even_edges(_rows(pooled, inside), ruler, layout["bins"])
    else:
        first = histogram(**raw_arguments(_rows(pooled, inside)), **layout)
        shared, edges = first.edges, ruler.coordinates(first.edges)
    found = []
    for sample in samples:
        x = sample.points[:, 0]
        apart = (x == 0) & zeros_apart
        rows = (x >= edges[0]) & (x <= edges[-1]) & ~apart
        share, zeros = (float(np.average(part, weights=sample.weights)) for part in (rows, apart))
        heights = np.zeros((3, len(edges) - 1))
        if share:
            fit = histogram(**raw_arguments(_rows(sample, rows)), bins=shared)
            heights = share * np.array(_per_ruler(fit, ruler, level)[1:4])
        found.append(Bars(edges, heights[0], heights[1], heights[2], zeros))
    return found


def _even_edges(sample: Sample, ruler: Ruler, bins: Any) -> Floats:
    """Evenly spaced along the ruler, but between the values that rounded data can take."""
    x = sample.points[:, 0]
    edges = ruler.back(histogram(**raw_arguments(sample, ruler.even(x)), bins=bins).edges)
    low, high = min(edges[0], x.min()), max(edges[-1], x.max())
    edges = edges[1:-1]
    if lattice := find_lattice(tally_of(sample_of(x), 0)):
        step = lattice.step
        edges = lattice.nearest(edges - step / 2) + step / 2
        low, high = x.min() - step / 2, x.max() + step / 2
        low = x.min() if ruler.knee == 0 and low <= 0 else low
    return np.unique(np.r_[low, edges[(edges > low) & (edges < high)], high])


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
