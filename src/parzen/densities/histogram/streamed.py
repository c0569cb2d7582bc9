"""Histograms of a summary, whose cells are shared among the bins, and of a Dask collection."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.extent import Box
from parzen.data.sample import Unchecked
from parzen.densities.histogram.bins import Bins
from parzen.densities.histogram.request import Request, edges_for, nothing_inside, requests_of
from parzen.densities.histogram.tallies import Edges, bins_from
from parzen.densities.histogram.estimate import Histogram
from parzen.densities.summarised import FromSummary
from parzen.engine.binning import Binning, Tally
from parzen.selection.bins.rules import Task, edges_by_rule
from parzen.selection.stand_ins import lattice_of, rows_for_rules, without_spikes
from parzen.selection.streamed import needs_rows
from parzen.streams.chunks import Chunk
from parzen.streams.digest import TOLERANCE, Digest, digest_of, too_fine
from parzen.streams.partitions import Partitions, Reduction
from parzen.streams.summary import Summary, digest_in
from parzen.streams.surveys import TOTALS, cells_along

_FORMULAS, _NEED_ROWS = ("sturges", "scott", "fd", "quantile"), ("knuth", "cv", "blocks")
_MOST_MERGED = 4


class SummarisedHistogram(FromSummary, Histogram):
    """Its `accuracy` is a share of the highest count."""


def streamed_histogram(
    data: Any, arguments: tuple[Any, ...], closed: str, weights: Any, counts: Any
) -> Histogram:
    if isinstance(data, Summary):
        return _of_summary(data, digest_in(data, weights, counts), arguments, closed)
    return Histogram(_of_partitions(Partitions(data, weights, counts), arguments, closed))


def _of_partitions(partitions: Partitions, arguments: tuple[Any, ...], closed: str) -> Bins:
    """One pass counts the rows exactly. One before it finds the edges, unless they are given."""
    requests, columns = requests_of(partitions.probe, *arguments), partitions.probe.columns
    ruled = [axis for axis, request in enumerate(requests) if isinstance(request.bins, str)]
    box, lines = None, {}
    if ruled or any(request.is_open for request in requests):
        (totals, *tables), _ = partitions.reduce(TOTALS, *map(cells_along, ruled))
        box = totals.box
        lines = {a: digest_of(t, columns[a : a + 1], 0) for a, t in zip(ruled, tables, strict=True)}
    edges = _edges(requests, columns, box, lines.__getitem__, closed)
    tally = Reduction(partial(_tallied, Binning(edges, closed == "right")), _added)
    (found,), missing = partitions.reduce(tally)
    return bins_from(found, requests, columns, edges, missing, closed)


def _tallied(binning: Binning, chunk: Chunk, index: int) -> Tally:
    points = chunk.sample.points
    tally = binning.tally(len(points), points.__getitem__, chunk.masses, whole=False)
    assert tally
    return tally if chunk.weighted else tally._replace(squares=None)


def _added(one: Tally, other: Tally) -> Tally:
    squares = None if one.squares is None or other.squares is None else one.squares + other.squares
    return Tally(one.sums + other.sums, squares, one.rows + other.rows)


def _of_summary(
    summary: Summary, digest: Digest, arguments: tuple[Any, ...], closed: str
) -> SummarisedHistogram:
    columns = digest.columns
    requests = requests_of(Unchecked(digest.lows, len(digest.lows), columns, None, ""), *arguments)
    edges = _edges(requests, columns, digest.box, partial(digest_in, summary, None, None), closed)
    cells = digest
    if len(columns) == 1 and not digest.exact:
        rest, spikes = without_spikes(digest)
        cells = digest._make([*map(np.concatenate, zip(rest[:6], spikes[:6], strict=True)), *digest[6:]])
    automatic = [isinstance(request.bins, str) and request.bins == "auto" for request in requests]
    for merged in range(1, _MOST_MERGED + 1 if any(automatic) else 2):
        tried = tuple(
            np.r_[axis[:-1:merged], axis[-1]] if free else axis
            for axis, free in zip(edges, automatic, strict=True)
        )
        tally, error = _shared_out(cells, tried, closed)
        if error <= TOLERANCE:
            bins = bins_from(tally, requests, columns, tried, digest.missing, closed)
            widened = f"{bins.rule}, widened to what the summary resolves"
            return SummarisedHistogram(bins if merged == 1 else bins._replace(rule=widened), error)
    raise too_fine(requests[0].cause, error, "use wider bins")


def _edges(
    requests: list[Request],
    columns: tuple[Column, ...],
    box: Box | None,
    line_of: Callable[[int], Digest],
    closed: str,
) -> Edges:
    settled = list(requests)
    for axis, request in enumerate(requests):
        rule, low, high = request[:3]
        if isinstance(rule, str):
            line = line_of(axis)
            if rule in _NEED_ROWS and not line.exact:
                raise needs_rows(rule, "'auto', 'wand' or 'quantile'")
            line = line.take(
                (line.lows[:, 0] >= (-np.inf if low is None else low))
                & (line.highs[:, 0] <= (np.inf if high is None else high))
            )
            if not len(line.rows):
                raise nothing_inside()
            task = Task(rule, rows_for_rules(line, rule not in _FORMULAS), (low, high), len(columns))
            settled[axis] = request._replace(bins=edges_by_rule(task))
    return edges_for(settled, columns, box, None, closed == "right", 0.0)


def _shared_out(
    cells: Digest, edges: Edges, closed: str
) -> tuple[Tally, float]:
    """The tally and its error. A cell that an edge cuts is shared in proportion."""
    doubts = np.zeros(len(cells.rows))
    for axis, cuts in enumerate(edges):
        cells, doubts = _cut(cells, doubts, axis, cuts, closed)
    places = Binning(edges, closed == "right").locate(np.ascontiguousarray(cells.means))
    size = int(np.prod([len(axis) - 1 for axis in edges])) + 2
    sums, squares, rows, errors = (
        np.bincount(places, amounts, size)
        for amounts in (cells.masses, cells.squares, cells.rows, cells.masses * doubts)
    )
    error = float(errors[:-2].max() / max(sums[:-2].max(), 1e-300))
    if not cells.weighted:  # whole counts, with the same total
        sums = np.diff(np.rint(sums.cumsum()), prepend=0.0)
    return Tally(sums, squares if cells.weighted else None, round(rows[:-2].sum())), error


def _cut(cells: Digest, doubts: Floats, axis: int, edges: Floats, closed: str) -> tuple[Digest, Floats]:
    """Pieces that each lie in one bin of this axis, and how much of each one's mass is in doubt."""
    lows, highs, means = (places[:, axis] for places in cells[:3])
    if (lows == highs).all():
        return cells, doubts
    bounds, half = edges, 0.0
    if lattice := lattice_of(cells, axis):  # each possible value stands for its whole step
        half, codes = lattice.step / 2, lattice.codes(edges)
        nearest, right = lattice.values(codes), np.full(len(edges), closed == "right")
        right[0], right[-1] = False, True
        bounds = nearest + half * np.where(np.where(right, nearest <= edges, nearest < edges), 1, -1)
    first, last = bounds.searchsorted(lows, "right"), bounds.searchsorted(highs, "left")
    pieces = np.maximum(last - first, 0) + 1
    which = np.repeat(np.arange(len(pieces)), pieces)
    bins = first[which] + np.arange(len(which)) - (pieces.cumsum() - pieces)[which]
    cut = np.flatnonzero(pieces[which] > 1)
    whole, bins = which[cut], bins[cut]
    low, high = lows[whole] - half, highs[whole] + half
    starts, stops = (np.r_[-np.inf, bounds, np.inf][at].clip(low, high) for at in (bins, bins + 1))
    shares = np.ones(len(which))
    shares[cut] = (stops - starts) / (high - low)
    parts, doubts = cells.shared(which, shares), doubts[which]
    outer = np.r_[np.nextafter(edges[0], -np.inf), edges[:-1] + np.diff(edges) / 2, np.nextafter(edges[-1], np.inf)]
    parts.means[cut, axis] = outer[bins]
    # A cell is uneven by chance, or as its mean shows. Of a bin within it, nothing is known.
    uneven = 3 * np.abs(means[whole] - (low + (high - low) / 2)) / (high - low)
    doubt = (uneven + cells.rows[whole] ** -0.5) / np.maximum(shares[cut], 1e-9)
    doubts[cut] += np.where((starts > low) & (stops < high), 1.0, doubt)
    return parts, doubts
