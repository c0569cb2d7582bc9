"""Histograms of a summary, whose cells are shared among the bins, and of a Dask collection."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from parzen.data.columns import Column
from parzen.data.extent import Box
from parzen.data.sample import Unchecked
from parzen.densities.histogram.bins import Bins
from parzen.densities.histogram.estimate import Histogram
from parzen.densities.histogram.request import Request, edges_for, nothing_inside, requests_of
from parzen.densities.histogram.sharing import shared_out
from parzen.densities.histogram.tallies import Edges, bins_from
from parzen.densities.summarised import FromSummary
from parzen.engine.binning import Binning, Tally
from parzen.selection.bins.rules import Task, edges_by_rule
from parzen.selection.stand_ins import rows_for_rules, without_spikes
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
    requests, columns = partitions.first(lambda rows: (requests_of(rows, *arguments), rows.columns))
    ruled = [axis for axis, request in enumerate(requests) if isinstance(request.bins, str)]

    def from_survey(found: list[Any], missing: int) -> Edges:
        totals, *tables = found
        lines = {a: digest_of(t, columns[a : a + 1], 0) for a, t in zip(ruled, tables, strict=True)}
        return _edges(requests, columns, totals.box, lines.__getitem__, closed)

    if ruled or any(request.is_open for request in requests):
        edges = partitions.conclude(from_survey, TOTALS, *map(cells_along, ruled))
    else:
        edges = edges_for(requests, columns, None, None, closed == "right", 0.0)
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
        cells = Digest.joined(*without_spikes(digest))
    automatic = [isinstance(request.bins, str) and request.bins == "auto" for request in requests]
    for merged in range(1, _MOST_MERGED + 1 if any(automatic) else 2):
        tried = tuple(
            np.r_[axis[:-1:merged], axis[-1]] if free else axis
            for axis, free in zip(edges, automatic, strict=True)
        )
        tally, blur, chance = shared_out(cells, tried, closed)
        if blur <= TOLERANCE:
            bins = bins_from(tally, requests, columns, tried, digest.missing, closed)
            widened = f"{bins.rule}, widened to what the summary resolves"
            return SummarisedHistogram(
                bins if merged == 1 else bins._replace(rule=widened), blur + chance
            )
    raise too_fine(requests[0].cause, blur, "use wider bins")


def _edges(
    requests: list[Request],
    columns: tuple[Column, ...],
    box: Box,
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
            task = Task(
                rule, rows_for_rules(line, rule not in _FORMULAS), (low, high), len(columns)
            )
            settled[axis] = request._replace(bins=edges_by_rule(task))
    return edges_for(settled, columns, box, None, closed == "right", 0.0)
