"""Carry out a lattice plan, on all cores and with a result that does not depend on how many."""

import math

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.memory import aligned_empty
from parzen.compiled.threads import run
from parzen.engine.lattice.design import filter_taps, lanes_for, spline_table
from parzen.engine.lattice.loops import BAND, STRIP, bucket_loop, filter_lines, spline_loops
from parzen.engine.lattice.plan import Plan, point_seconds
from parzen.engine.mixture import Mixture

_CHUNK = 1 << 16  # points that are bucketed together
_ROUND = 1 << 20  # points that are spread before Ctrl-C is heard
_UNWEIGHTED, _IN_ORDER = np.empty(0), np.empty(0, np.int64)


class Lattice:
    """A mixture's sums, held as spline coefficients.

    If `cumulative`, they are the masses below each point, and the plan must hold all the points.
    """

    def __init__(self, mixture: Mixture, plan: Plan, cumulative: bool = False) -> None:
        self._mixture, self._plan, self._cumulative = mixture, plan, cumulative
        self._dimension, order = len(plan.shape), plan.design.order
        self._spread, self._read = spline_loops(self._dimension, order, mixture.weights is not None)
        self._table = spline_table(order)
        self._point_seconds = point_seconds(self._dimension, order)
        self._frames = _frames(mixture, plan)
        spread = self._spread_line if self._dimension == 1 else self._spread_bands
        self._cells = spread(_UNWEIGHTED if mixture.weights is None else mixture.weights)
        self.peak = self._filter(filter_taps(plan.design, cumulative))
        if cumulative:
            cells = self._cells.reshape(plan.shape)
            for axis in range(self._dimension):
                np.cumsum(cells, axis=axis, out=cells)
            self._frames[1][:, (1, 4)] -= 0.5  # a running sum ends at a cell's edge

    def log_sums(
        self, queries: Floats, outside: float, least: float
    ) -> tuple[Floats, list[Integers]]:
        """The log sums, and groups of the rows where they are NaN: where a sum is below `least`.

        `outside` stands for the sum beyond the served region.
        """
        count, mixture, frame = len(queries), self._mixture, self._frames[1]
        out = np.empty(count)
        members = np.empty(count, np.int64) if self._dimension > 1 else _IN_ORDER
        if self._cumulative:  # nothing is added beyond the last point's reach
            queries = np.minimum(queries, self._plan.served.high)
        reading = (frame, self._table, self._cells, outside, least, mixture.log_factor, out)

        def read(start: int) -> Integers | None:
            stop = min(start + _CHUNK, count)
            if self._dimension > 1:
                self._bucket(queries, start, frame, members)
            if self._read(queries, members, start, stop, *reading):
                return start + np.flatnonzero(np.isnan(out[start:stop]))
            return None

        groups = run(read, range(0, count, _CHUNK), count * self._point_seconds)
        return out, [rows for rows in groups if rows is not None]

    def _spread_line(self, weights: Floats) -> Floats:
        """Each job has a line of its own, and they are added in order."""
        points, (length,), frame = self._mixture.points, self._plan.shape, self._frames[0]
        count = len(points)
        jobs = min(count // (16 * length + _CHUNK), 16 + count // (16 * _ROUND))
        if jobs < 2:
            cells = np.zeros(length)
            self._spread(
                points, weights, _IN_ORDER, np.array((0, count)), frame, self._table, cells
            )
            return cells
        # Writes that overlap stall the processor, so here each cell has room for a whole spline.
        stride = frame[0, 5] = lanes_for(self._plan.design.order)
        lines = aligned_empty((jobs, length * stride))

        def spread(job: int) -> None:
            rows = np.array((job, job + 1)) * count // jobs
            lines[job] = 0.0
            self._spread(points, weights, _IN_ORDER, rows, frame, self._table, lines[job])

        run(spread, range(jobs), count * self._point_seconds)
        splines, cells = lines.sum(axis=0).reshape(length, stride), np.zeros(length)
        for offset in range(stride):
            cells[offset:] += splines[: length - offset, offset]
        return cells

    def _spread_bands(self, weights: Floats) -> Floats:
        """Even bands of the first axis, then odd ones, so that no two threads touch one cell."""
        cells = aligned_empty((math.prod(self._plan.shape),))
        step = 1 << 18
        run(
            lambda at: cells[at : at + step].fill(0.0),
            range(0, len(cells), step),
            len(cells) * 1e-9,
        )
        for start in range(0, len(self._mixture.points), _ROUND):
            part = slice(start, start + _ROUND)
            self._spread_round(self._mixture.points[part], weights[part], cells)
        return cells

    def _spread_round(self, points: Floats, weights: Floats, cells: Floats) -> None:
        frame, starts = self._frames[0], range(0, len(points), _CHUNK)
        members = np.empty(len(points), np.int64)
        found = run(lambda at: self._bucket(points, at, frame, members), starts, len(points) * 3e-9)
        ends = np.array(found).T
        bands = self._plan.shape[0] // BAND + 1
        runs = np.stack([ends[:-1], ends[1:]], axis=-1).reshape(bands, -1)
        loads = (runs[:, 1::2] - runs[:, ::2]).sum(axis=1)

        def spread(band: int) -> None:
            self._spread(points, weights, members, runs[band], frame, self._table, cells)

        busy = np.argsort(-loads)[: np.count_nonzero(loads)]
        for parity in (0, 1):
            run(spread, busy[busy % 2 == parity].tolist(), len(points) * self._point_seconds / 2)

    def _bucket(self, points: Floats, start: int, frame: Floats, members: Integers) -> Integers:
        """Sort a chunk by band on every axis but the last. Returns where each bucket ends."""
        bands = [length // BAND + 1 for length in self._plan.shape[:-1]]
        coarse = frame[:-1].copy()
        coarse[:, 1:5] /= BAND
        coarse[:, 5] = _strides(bands)
        keys = np.empty(_CHUNK, np.int64)
        ends = np.zeros(math.prod(bands) + 1, np.int64)
        bucket_loop(len(bands))(points, start, coarse, keys, members, ends)
        return ends

    def _filter(self, taps: Floats) -> float:
        """Returns the highest coefficient."""
        cells, shape = self._cells, self._plan.shape
        if len(shape) == 1:
            return filter_lines(
                cells, taps, len(cells), 1, 0, 1, np.zeros(len(cells) + 2 * (len(taps) + STRIP))
            )
        return [
            self._filter_axis(taps, *axis) for axis in zip(shape, _strides(shape), strict=True)
        ][-1]

    def _filter_axis(self, taps: Floats, length: int, inner: int) -> float:
        cells = self._cells
        strips = len(cells) // (length * inner) * -(-inner // STRIP)
        step = max(1, strips // 16)

        def filter_strips(first: int) -> float:
            padded = aligned_empty(
                ((length + 2 * len(taps)) * (STRIP if inner > 1 else 1) + 2 * STRIP,)
            )
            padded.fill(0.0)
            return filter_lines(
                cells, taps, length, inner, first, min(first + step, strips), padded
            )

        return max(run(filter_strips, range(0, strips, step), len(cells) * len(taps) * 6e-11))


def _strides(shape: list[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def _frames(mixture: Mixture, plan: Plan) -> Floats:
    """The frame that accepts points, and the one that accepts queries."""
    resolution, spline = plan.design.resolution, lanes_for(plan.design.order)
    for_points: list[float] = []
    for_queries: list[float] = []
    stride = math.prod(plan.shape)
    for axis, length in enumerate(plan.shape):
        low, high, stride = plan.served.low[axis], plan.served.high[axis], stride // length
        at, scale = plan.margins[axis] * resolution + 0.5, resolution / mixture.widths[axis]
        for_points += low, at, scale, 0.0, length - spline, stride
        for_queries += low, at, scale, at - 0.01, at + (high - low) * scale + 0.01, stride
    return np.array(for_points + for_queries).reshape(2, -1, 6)
