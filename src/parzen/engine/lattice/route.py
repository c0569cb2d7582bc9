"""Carry out a lattice plan, on all cores and with a result that does not depend on how many."""

import math

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.memory import aligned_empty
from parzen.compiled.threads import run
from parzen.engine.lattice.design import filter_taps, lanes_for, spline_table
from parzen.engine.lattice.loops import BAND, BLOCK, STRIP, bucket_loop, filter_lines, spline_loops
from parzen.engine.lattice.plan import Plan, point_seconds
from parzen.engine.mixture import Mixture

_CHUNK = 1 << 16  # points that are bucketed together
_ROUND = 1 << 20  # points that are spread before Ctrl-C is heard
_UNWEIGHTED, _IN_ORDER = np.empty(0), np.empty(0, np.int64)


def _scratch() -> tuple[Integers, Floats]:
    return np.empty(BLOCK, np.int64), np.empty((3, BLOCK))


class Lattice:
    """A mixture's sums, held as spline coefficients."""

    def __init__(self, mixture: Mixture, plan: Plan) -> None:
        self._mixture, self._plan = mixture, plan
        self._dimension, order = len(plan.shape), plan.design.order
        self._spread, self._read = spline_loops(self._dimension, order)
        self._table = spline_table(order)
        self._point_seconds = point_seconds(self._dimension, order)
        self._frames = _frames(mixture, plan)
        spread = self._spread_line if self._dimension == 1 else self._spread_bands
        self._cells = spread(_UNWEIGHTED if mixture.weights is None else mixture.weights)
        self.peak = self._filter()

    def log_sums(self, queries: Floats, outside: float) -> tuple[Floats, int]:
        """The log sums, with NaN where they cannot be trusted, and the number of those.

        `outside` stands for the sum beyond the served region.
        """
        count, mixture, frame = len(queries), self._mixture, self._frames[1]
        out = np.empty(count)
        members = np.empty(count, np.int64) if self._dimension > 1 else _IN_ORDER
        least = mixture.mass * self._plan.design.trusted_share
        untrusted = []

        def read(start: int) -> None:
            stop = min(start + _CHUNK, count)
            if self._dimension > 1:
                self._bucket(queries, start, frame, members)
            place = (queries, members, start, stop, frame, self._table, *_scratch())
            untrusted.append(
                self._read(*place, self._cells, outside, least, mixture.log_factor, out)
            )

        run(read, range(0, count, _CHUNK), count * self._point_seconds)
        return out, sum(untrusted)

    def _spread_line(self, weights: Floats) -> Floats:
        """Each job has a line of its own, and they are added in order."""
        points, (length,), frame = self._mixture.points, self._plan.shape, self._frames[0]
        jobs = max(1, min(len(points) // (16 * length + _CHUNK), 16 + len(points) // (16 * _ROUND)))
        # Writes that overlap stall the processor, so in a crowded line each cell gets a whole spline.
        stride = lanes_for(self._plan.design.order) if jobs > 1 else 1
        frame[0, 5] = stride
        lines = aligned_empty((jobs, length * stride)) if jobs > 1 else np.empty((1, length))

        def spread(job: int) -> None:
            runs = np.array([len(points) * job // jobs, len(points) * (job + 1) // jobs])
            line = lines[job]
            line.fill(0.0)
            self._spread(points, weights, _IN_ORDER, runs, frame, self._table, *_scratch(), line)

        run(spread, range(jobs), len(points) * self._point_seconds)
        if jobs == 1:
            return np.asarray(lines[0])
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
        found = {}
        run(
            lambda at: found.update({at: self._bucket(points, at, frame, members)}),
            starts,
            len(points) * 3e-9,
        )
        ends = np.array([found[at] for at in starts]).T
        bands = self._plan.shape[0] // BAND + 1
        runs = np.stack([ends[:-1], ends[1:]], axis=-1).reshape(bands, -1)
        loads = (runs[:, 1::2] - runs[:, ::2]).sum(axis=1)

        def spread(band: int) -> None:
            self._spread(
                points, weights, members, runs[band], frame, self._table, *_scratch(), cells
            )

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
        bucket_loop(len(bands))(points, start, coarse, keys, _scratch()[1], members, ends)
        return ends

    def _filter(self) -> float:
        shape = self._plan.shape
        return [self._filter_axis(*axis) for axis in zip(shape, _strides(shape), strict=True)][-1]

    def _filter_axis(self, length: int, inner: int) -> float:
        cells, taps = self._cells, filter_taps(self._plan.design)
        strips = len(cells) // (length * inner) * -(-inner // STRIP)
        step = max(1, strips // 16)
        room = (length + 2 * len(taps)) * (STRIP if inner > 1 else 1) + 2 * STRIP
        peaks = []

        def filter_strips(first: int) -> None:
            padded = aligned_empty((room,)) if inner > 1 else np.empty(room)
            padded.fill(0.0)
            last = min(first + step, strips)
            peaks.append(filter_lines(cells, taps, length, inner, first, last, padded))

        run(filter_strips, range(0, strips, step), len(cells) * len(taps) * 6e-11)
        return max(peaks)


def _strides(shape: list[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def _frames(mixture: Mixture, plan: Plan) -> tuple[Floats, Floats]:
    """The frames that accept points and queries."""
    resolution, width = plan.design.resolution, lanes_for(plan.design.order)
    for_points, for_queries = [], []
    axes = (*plan.served, mixture.widths, plan.margins, plan.shape, _strides(plan.shape))
    for low, high, bandwidth, margin, length, stride in zip(*axes, strict=True):
        at, scale = margin * resolution + 0.5, resolution / bandwidth
        for_points.append((low, at, scale, 0.0, length - width, stride))
        for_queries.append((low, at, scale, at - 0.01, at + (high - low) * scale + 0.01, stride))
    return np.array(for_points), np.array(for_queries)
