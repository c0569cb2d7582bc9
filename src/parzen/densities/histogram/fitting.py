"""Make a histogram from a user's arguments, or from a saved state."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.extent import Box, extent
from parzen.data.sample import LEAST_SHARE, Unchecked, checked, unchecked
from parzen.data.streamed import is_streamed
from parzen.densities.histogram.bins import Bins
from parzen.densities.histogram.estimate import Histogram
from parzen.densities.histogram.request import are_edges, edges_for, requests_of
from parzen.densities.histogram.tallies import Edges as Edges
from parzen.densities.histogram.tallies import bins_from
from parzen.densities.storage import State
from parzen.engine.binning import Binning


def histogram(
    data: Any,
    bins: Any = "auto",
    *,
    range: Any = None,
    width: Any = None,
    origin: Any = None,
    centers: Any = None,
    closed: str = "left",
    weights: Any = None,
    counts: Any = None,
) -> Histogram:
    """The density count / (n · width) in each bin. Counting takes one pass over the data.

    Give one of `bins`, `width` and `centers`. For a table, each setting is one for all axes, or
    one for each axis in order or by name. There may be 2²⁴ bins in all.

    Parameters
    ----------
    data
        n values, or a table of shape (n, d); or a `Summary` or a Dask collection. Rows with a
        missing value are left out and counted.
    bins
        A number of equal bins, their edges, or a rule: "auto", "sturges", "scott", "fd", "wand",
        "knuth", "cv", "blocks" or "quantile".
    range
        (low, high) for the bins to cover. None leaves an end at the data's. Rows beyond the bins
        are counted in `outside`.
    width, origin
        The bins' width, which for times is a duration, and any one edge. The origin's default is
        the start of `range`, or else 0.
    centers
        The bins' middles.
    closed
        "left" for bins [a, b), as in NumPy; "right" for (a, b], as in R. Both outer edges count.
    weights, counts
        For each row, its importance or else how often it occurred. Either may name a column.

    >>> h = histogram([0, 1, 2, 4, 9], 4, range=(0, 4))
    >>> h.counts.tolist(), h.outside, float(h.pdf(0.5))
    ([1, 1, 1, 1], 1, 0.25)
    """
    arguments = bins, range, width, origin, centers
    if not is_streamed(data):
        return Histogram(binned(unchecked(data, weights, counts), arguments, closed))
    from parzen.densities.histogram.streamed import streamed_histogram

    _check_side(closed)
    return streamed_histogram(data, arguments, closed, weights, counts)


def _check_side(closed: str) -> None:
    if closed not in ("left", "right"):
        raise ValueError(f"closed={closed!r} is not a side; give 'left' or 'right'")


def binned(
    source: Unchecked,
    arguments: tuple[Any, ...],
    closed: str,
    smooth: float = 0.0,
    refine: Callable[[Edges], Edges] = tuple,
) -> Bins:
    """Count the rows in the bins that `arguments` ask for, as `refine` divides them."""
    _check_side(closed)
    columns, right = source.columns, closed == "right"
    requests = requests_of(source, *arguments)
    rules = [request.bins for request in requests if isinstance(request.bins, str)]
    # If the edges are known, the pass that counts is also the one that checks the values.
    box = sample = None
    if rules or any(request.is_open for request in requests):
        source = source._replace(numbers=source.points())
        box = None if rules else _box_of_all(source)
        if box is None:
            sample = checked(source, own=False)
            box = sample.box
    edges = refine(edges_for(requests, columns, box, sample, right, smooth))
    binning, weighted = Binning(edges, right), source.argument == "weights"
    masses, unit, tally = source.masses, 1.0, None
    if sample is None or sample.kept is None:
        tally = binning.tally(source.rows, source.points, masses, whole=not weighted)
    # Squares of very large or small weights need another unit.
    most = 1e200 if weighted else 2.0**126
    if tally is None or not (tally.squares is None or 1e-200 < tally.squares.max() < most):
        sample = sample or checked(source, own=False)
        if masses is not None:
            masses = masses if sample.kept is None else masses[sample.kept]
            unit = math.ldexp(1.0, math.frexp(masses.max())[1] - 1)
            masses = masses / unit
        tally = binning.tally(len(sample.points), sample.points.__getitem__, masses, whole=False)
    assert tally
    tally = tally if weighted else tally._replace(squares=None)
    return bins_from(tally, requests, columns, edges, sample.missing if sample else 0, closed, unit)


def _box_of_all(source: Unchecked) -> Box | None:
    """The box around the rows, unless some are to be left out."""
    if source.masses is not None:
        masses = extent(source.masses[:, None])
        if masses is None or masses.low[0] <= masses.high[0] * LEAST_SHARE:
            return None
    return extent(source.points())


def restore(state: State) -> Histogram:
    """The inverse of `Histogram._state`."""
    arrays, settings = state.arrays, state.settings
    edges, counts = saved_cells(state, 1)
    errors = arrays["errors"].reshape(counts.shape) if "errors" in arrays else None
    outside = tuple(map(float, settings["outside"]))
    settled = outside, settings["closed"], settings["rule"]
    bins = Bins(state.columns, edges, counts, state.n, state.missing, errors, *settled)
    if "accuracy" not in settings:
        return Histogram(bins)
    from parzen.densities.histogram.streamed import SummarisedHistogram

    return SummarisedHistogram(bins, float(settings["accuracy"]))


def saved_cells(state: State, more_points: int) -> tuple[Edges, Floats]:
    """The points on each axis, and the amounts, of which there are `more_points` fewer along it."""
    axes = tuple(state.arrays[f"axis {axis}"] for axis in np.arange(len(state.columns)))
    values = state.arrays["amounts"]
    fits = values.shape == tuple(len(axis) - more_points for axis in axes)
    if not (fits and all(map(are_edges, axes)) and values.min() >= 0 < values.sum() < math.inf):
        raise ValueError("its arrays do not match")
    return axes, values
