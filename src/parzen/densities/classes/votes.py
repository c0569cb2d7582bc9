"""Class densities by nearest neighbours."""

from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.densities.classes.method import Ladder, Method
from parzen.engine.neighbours.search import Neighbours
from parzen.selection.labelled import Labelled

_TIE = 1 + 1e-9
_MOST_CHOSEN = 256
_PAIRS_AT_ONCE = 1 << 21


class Votes(Method):
    """The smoothing is k. A class's density is its share in the least ball with k observations.

    All rows that tie for the last place are in the ball.
    """

    def __init__(self, rows: Labelled) -> None:
        super().__init__(rows)
        self._neighbours = Neighbours(rows.points)

    def ladder(self) -> Ladder:
        one, count = max(float(self.rows.own.mean()), 1.0), len(self.rows.own)
        most = min(_MOST_CHOSEN * self.rows.masses.mean(), (self.rows.masses.sum() + 1) / 2)
        return Ladder(1, min(one * int(count**0.3), most), most, whole=True)

    def log_densities(
        self, queries: Floats, smoothing: Any, left_out: Integers | None = None
    ) -> Floats:
        rows = self.rows
        votes, waiting = np.empty((len(queries), rows.codes[-1] + 1)), np.arange(len(queries))
        fetch = int(smoothing / rows.masses.mean()) + 1 + (left_out is not None)
        while len(waiting):
            fetch, unsettled = min(fetch, len(rows.points)), []
            for part in np.array_split(waiting, len(waiting) * fetch // _PAIRS_AT_ONCE + 1):
                without = None if left_out is None else left_out[part]
                votes[part], settled = self._count(queries[part], smoothing, fetch, without)
                unsettled.append(part[~settled])
            waiting, fetch = np.concatenate(unsettled), 2 * fetch
        return self._log_shares(votes, left_out)

    def _count(
        self, queries: Floats, k: float, fetch: int, left_out: Integers | None
    ) -> tuple[Any, Any]:
        """The votes among the nearest `fetch` rows, and whether those cover the ball."""
        rows, each = self.rows, np.arange(len(queries))
        distances, found = self._neighbours.nearest(queries, fetch)
        masses, classes = rows.masses[found], rows.codes[-1] + 1
        if left_out is not None:
            masses -= (found == left_out[:, None]) * rows.own[left_out, None]
        last = (masses.cumsum(axis=1) * _TIE < k).sum(axis=1).clip(max=fetch - 1)
        inside = distances <= distances[each, last, None] * _TIE
        slots = each[:, None] * classes + rows.codes[found]
        votes = np.bincount(slots.ravel(), (masses * inside).ravel(), len(each) * classes)
        return votes.reshape(-1, classes), ~inside[:, -1] | (fetch == len(rows.points))
