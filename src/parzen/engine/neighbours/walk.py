"""Set up the neighbour loop, and share its queries between cores."""

from collections.abc import Callable
from typing import cast

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.memory import aligned_empty
from parzen.compiled.threads import run
from parzen.engine.kdtree import LEAF, spatial_order, tile
from parzen.engine.neighbours.loop import neighbour_loop, shortlist_capacity
from parzen.engine.neighbours.shortlist import FEW
from parzen.engine.pairs.distances import PACKET

Receiver = Callable[[Integers, Floats, Floats, Integers], None]
"""Takes some queries' rows, their radii, and their neighbours' distances and rows in order."""

_LONGEST_JOB = 0.4  # seconds
_VALUES_PER_JOB = 1 << 16
_SHORTLIST_VALUES = 1 << 18


def pair_seconds(dimension: int) -> float:
    return 3e-11 + 2.2e-11 * dimension


def nearest_first(distances: Floats, rows: Integers, k: int) -> tuple[Floats, Integers]:
    """The k nearest on each line, in order."""
    order = distances.argsort()[:, :k] + np.arange(0, rows.size, rows.shape[1])[:, None]
    return distances.take(order), rows.take(order)


class Walk:
    """Points in leaves, under a tree if `ordered`, and rounded to float32 if `single`."""

    def __init__(
        self, points: Floats, weights: Floats | None, norm: int, ordered: bool, single: bool
    ) -> None:
        self._count, self._ones = len(points), np.ones(points.shape[1])
        self._tiles = tile(points, weights, self._ones, ordered)
        self._find = neighbour_loop(norm, weights is not None, single)
        self._type = np.float32 if single else np.float64
        if single:
            leaves, length = self._tiles.coordinates.shape
            rounded = aligned_empty((leaves, length // 2)).view(np.float32)
            exact, step = self._tiles.coordinates, 4 * _VALUES_PER_JOB // length + 1
            run(
                lambda at: np.copyto(rounded[at : at + step], exact[at : at + step]),
                range(0, leaves, step),
                points.size * 1e-9,
            )
            self._tiles = self._tiles._replace(coordinates=cast(Floats, rounded))

    def search(
        self, queries: Floats, need: float, most: int, listed: bool, receive: Receiver
    ) -> None:
        """Find the ball around each query that holds `need`, as any `most` points do.

        Distances are squared, except for Manhattan's. The neighbours are only found if `listed`.
        """
        coordinates, weights, nodes, split_axes, order = self._tiles
        count, dimension = queries.shape
        rows = spatial_order(queries, self._ones)[0] if len(order) else np.arange(count)
        capacity, width = shortlist_capacity(most), most * listed
        step, seconds = self._share(count, most, listed)
        lanes = min(PACKET, step, _SHORTLIST_VALUES // capacity + 1)

        def evaluate(start: int) -> None:
            part = rows[start : start + step]
            packet, lines = (
                aligned_empty((dimension, PACKET)),
                np.empty((lanes, dimension), self._type),
            )
            packet.fill(0.0)
            values, tags = aligned_empty((2, lanes * capacity))
            radii, (distances, slots) = np.empty(len(part)), np.empty((2, len(part), width))
            self._find(
                *(coordinates, weights, nodes, split_axes, self._ones, self._count, need),
                *(queries, part, packet, lines, values, tags, radii, distances, slots),
            )
            places = slots.astype(np.int64)
            if width > FEW:
                distances, places = nearest_first(distances, places, width)
            receive(part, radii, distances, order.take(places) if len(order) else places)

        run(evaluate, range(0, count, step), seconds)

    def _share(self, queries: int, most: int, listed: bool) -> tuple[int, float]:
        """The queries in a job, and roughly the seconds that all the jobs take."""
        dimension = len(self._ones)
        at_leaves = (self._count + LEAF) * pair_seconds(dimension)
        if len(self._tiles.order):
            at_leaves = min(at_leaves, 2e-8 * 2.0 ** min(dimension, 60))
        one_query = at_leaves + 1e-7 + 8e-9 * most
        seconds = queries * one_query
        jobs = 1 if seconds < 3e-4 else 2 if seconds < 4e-3 else 16
        step = min(_VALUES_PER_JOB // (most if listed else 1), int(_LONGEST_JOB / one_query))
        step = min(max(min(step, -(-queries // jobs)), PACKET), -(-queries // min(jobs, 2)))
        return step + -step % PACKET * (step > PACKET), seconds
