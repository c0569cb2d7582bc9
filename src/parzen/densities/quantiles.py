"""Invert the distribution function of one variable."""

from collections.abc import Callable

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.threads import lazy
from parzen.engine.tabulation import NODES, Table

Tail = Callable[[Floats], Floats]

# Of the smaller of p and 1 − p. It is well below the promise, as a kink can hide part of an error.
_TOLERANCE = 1e-8
_PANELS = 1024


def quantiles(
    levels: Floats, below: Tail, above: Tail, nodes: Floats, support: tuple[float, float]
) -> Floats:
    """Where `below` reaches each level. `nodes` are sorted and span nearly all the mass."""
    outwards = (nodes[-1] - nodes[0]) * 2.0 ** np.arange(-12, 12)
    with np.errstate(over="ignore"):
        nodes = np.unique(np.r_[nodes[0] - outwards, nodes, nodes[-1] + outwards].clip(*support))
    lower = _Inverse(below, nodes)
    upper = _Inverse(lambda x: above(-x), -nodes[::-1])

    def exact(levels: Floats) -> Floats:
        out = np.select([levels == 0, levels == 1], support, np.nan)
        small, large = (levels > 0) & (levels <= 0.5), (levels > 0.5) & (levels < 1)
        out[small], out[large] = lower(levels[small]), -upper(1 - levels[large])
        return out

    if len(levels) < 3 * NODES * _PANELS:
        return exact(levels)
    edges = np.linspace(0, 1, _PANELS + 1)
    panels_from_an_end = _PANELS * np.minimum(edges[:-1], 1 - edges[1:])
    allowed = _TOLERANCE * NODES * panels_from_an_end
    return Table(exact, edges, lambda x: allowed * np.diff(x).min(axis=1)).evaluate(levels, exact)


class _Inverse:
    """Solves tail(x) = level between two nodes, by Anderson and Björck's regula falsi."""

    def __init__(self, tail: Tail, nodes: Floats) -> None:
        self._tail, self._nodes = tail, nodes

    @lazy
    def _at_nodes(self) -> Floats:
        return np.maximum.accumulate(self._tail(self._nodes))

    def __call__(self, levels: Floats) -> Floats:
        if not len(levels):
            return levels
        after = self._at_nodes.searchsorted(levels).clip(1, len(self._nodes) - 1)
        a, b = self._nodes[after - 1], self._nodes[after]
        at_a, at_b = (_excess(self._at_nodes[end], levels) for end in (after - 1, after))
        out, rows = np.where(at_a >= 0, a, b), np.arange(len(levels))
        going = (at_a < 0) & (at_b > 0)
        for turn in range(400):
            rows, a, b, at_a, at_b = rows[going], a[going], b[going], at_a[going], at_b[going]
            if not len(rows):
                break
            c = b - (b - a) * (at_b / (at_b - at_a))
            middle = a + (b - a) / 2
            c = np.where((c == a) | (c == b) | (turn % 6 == 5), middle, c)
            out[rows], at_c = c, _excess(self._tail(c), levels[rows])
            going = (np.abs(at_c) > 1e-12) & (middle != a) & (middle != b)
            same_side = (at_c > 0) == (at_b > 0)
            scale = 1 - at_c / at_b
            at_a = np.where(same_side, at_a * np.where(scale > 0.01, scale, 0.5), at_b)
            a, b, at_b = np.where(same_side, a, b), c, at_c
        return np.asarray(out)


def _excess(masses: Floats, levels: Floats) -> Floats:
    """Like log(mass / level) when that is small, and finite when the mass is 0."""
    return (masses - levels) / (masses + levels)
