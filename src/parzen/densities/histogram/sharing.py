"""Share a summary's cells among bins."""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.histogram.tallies import Edges
from parzen.engine.binning import Binning, Tally
from parzen.selection.stand_ins import lattice_of
from parzen.streams.digest import Digest, parts_of

_DEVIATIONS = 5.0


class _Pieces(NamedTuple):
    cells: Digest
    doubtful: Floats
    """The mass that may belong elsewhere, as its cell is not even or is wider than its bin."""
    variances: Floats
    """Of the mass, as rows fall on either side of a cut by chance."""


def shared_out(cells: Digest, edges: Edges, closed: str) -> tuple[Tally, float, float]:
    """The tally, and its errors from blur and from chance, as shares of the highest count."""
    pieces = _Pieces(cells, *np.zeros((2, len(cells.rows))))
    for axis, cuts in enumerate(edges):
        if (cells.lows[:, axis] < cells.highs[:, axis]).any():
            pieces = _cut(pieces, axis, cuts, *_bounds(cells, axis, cuts, closed))
    cells = pieces.cells
    places = Binning(edges, closed == "right").locate(np.ascontiguousarray(cells.means))
    size = math.prod(len(axis) - 1 for axis in edges) + 2
    sums, rows, squares, doubtful, variances = (
        np.bincount(places, amounts, size).astype(float) for amounts in (*cells[3:6], *pieces[1:])
    )
    peak = max(float(sums[:-2].max()), 1e-300)
    chance = _DEVIATIONS * math.sqrt(variances[:-2].max())
    if not cells.weighted and chance:  # whole counts, with the same total
        totals, filled = np.rint(sums.cumsum()), np.flatnonzero(sums)
        sums[filled], chance = np.diff(totals[filled], prepend=0.0), chance + 1
    tally = Tally(sums, squares if cells.weighted else None, round(rows[:-2].sum()))
    return tally, float(doubtful[:-2].max()) / peak, chance / peak


def _bounds(cells: Digest, axis: int, edges: Floats, closed: str) -> tuple[Floats, float]:
    """Rounded values each stand for a whole step: the edges between those, and half a step."""
    if not (lattice := lattice_of(cells, axis)):
        return edges, 0.0
    nearest, right = lattice.nearest(edges), np.full(len(edges), closed == "right")
    right[0], right[-1] = False, True
    sides = np.where(np.where(right, nearest <= edges, nearest < edges), 1, -1)
    return nearest + sides * lattice.step / 2, lattice.step / 2


def _cut(pieces: _Pieces, axis: int, edges: Floats, bounds: Floats, half: float) -> _Pieces:
    """Pieces that each lie in one bin of this axis. A cell's density slopes to match its mean."""
    cells = pieces.cells
    lows, highs, means = (places[:, axis] for places in cells[:3])
    first = bounds.searchsorted(lows, "right")
    counts = np.maximum(bounds.searchsorted(highs, "left") - first, 0) + 1
    which, turns = parts_of(counts)
    cut = np.flatnonzero(counts[which] > 1)
    whole, bins = which[cut], (first[which] + turns)[cut]
    low, width = lows[whole] - half, (highs - lows)[whole] + 2 * half
    ends = np.r_[-np.inf, bounds, np.inf]
    start, stop = (((ends[at] - low) / width).clip(0, 1) for at in (bins, bins + 1))
    tilt = 6 * ((means[whole] - low) / width - 0.5)
    shares = np.ones(len(which))
    shares[cut] = (stop - start) * (1 + tilt.clip(-1, 1) * (start + stop - 1))
    parts = cells.shared(which, shares)
    middles = edges[:-1] + np.diff(edges) / 2
    parts.means[cut, axis] = np.r_[-np.inf, middles, np.inf][bins]
    doubtful, variances = (amounts[which] * shares for amounts in pieces[1:])
    # What a slope leaves unexplained is of the order of its square.
    uneven = np.square((np.abs(tilt) - 5 / np.sqrt(cells.rows[whole])).clip(0, 1))
    inside = (start > 0) & (stop < 1)
    doubtful[cut] += np.where(inside, parts.masses[cut], cells.masses[whole] * uneven / 2)
    variances[cut] += parts.squares[cut] * (1 - shares[cut]).clip(0)
    return _Pieces(parts, doubtful, variances)
