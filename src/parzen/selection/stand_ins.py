"""What a digest's cells say about the rows that they replaced."""

import math

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample, sample_of
from parzen.selection.recording.lattices import bulk_lattice
from parzen.selection.recording.rounding import Lattice
from parzen.selection.recording.tally import Tally
from parzen.streams.digest import TOLERANCE, Digest, parts_of, too_fine
from parzen.streams.surveys import MOST_DRAWN

_MOST_COPIES, _SPREAD_POINTS = 1 << 20, 1 << 15
_FURTHER = np.arange(3, 6)[:, None] * [[[-1]], [[1]]]
_FEW_ROWS, _WIDE = 64, 8
_ENOUGH_CELLS, _FEWEST_COPIES, _NINTH_DECILE = 1000, 1.2, 2.7055


def lattice_of(digest: Digest, axis: int) -> Lattice | None:
    """The rounding of one column. The ends of the cells are values that occurred."""
    ends = np.r_[digest.lows[:, axis], digest.highs[:, axis]]
    values, places = np.unique(ends, return_inverse=True)
    pure = digest.lows[:, axis] == digest.highs[:, axis]
    rows = np.bincount(places, np.tile(np.where(pure, digest.rows / 2, 1.0), 2)).astype(float)
    return bulk_lattice(Tally(values, rows, rows))


def without_copies(line: Digest) -> Digest:
    """Copied rows say less than separate ones. They make counts jump between neighbouring cells."""
    if len(line.rows) < _ENOUGH_CELLS:
        return line
    before, here, after = line.rows[:-2], line.rows[1:-1], line.rows[2:]
    # For separate rows these are chi-squared. A quantile ignores spikes and changes of width.
    jumps = np.square(before - 2 * here + after) / (before + 4 * here + after)
    copies = float(np.quantile(jumps, 0.9)) / _NINTH_DECILE
    # Where most cells hold one value, they show its copies.
    if len(lone := line.rows[(line.lows == line.highs)[:, 0]]) > len(line.rows) / 2:
        copies = max(copies, float(np.median(lone)))
    if copies < _FEWEST_COPIES or lattice_of(line, 0):
        return line
    return line._replace(rows=line.rows / copies, squares=line.squares * copies)


def without_spikes(line: Digest, stated: Floats | None = None) -> tuple[Digest, Digest]:
    """One column's continuous part, and its point masses: those `stated`, or else any found.

    A point mass is what a cell holds beyond its neighbours, if that is several times as much.
    """
    rows, count = line.rows, len(line.rows)
    padded = np.r_[np.zeros(3), rows, np.zeros(3)]
    before, here, after = padded[:-2], padded[1:-1], padded[2:]
    medians = np.clip(here, np.minimum(before, after), np.maximum(before, after))
    usual = np.maximum(np.maximum(medians[:count], medians[4:]), 1.0)
    lows, highs, means = (places[:, 0] for places in line[:3])
    if stated is None:
        # Rounded values, each alone in its cell, may fall away steeply from a peak.
        beside = np.maximum(padded[2:-4], padded[4:-2])
        usual = np.where((lows == highs) & (beside < 10 * usual), np.maximum(usual, beside), usual)
        at = np.flatnonzero(rows > 3 * usual + 6 * np.sqrt(usual) + 6)
        # A cell with shoulders holds the top of a narrow peak.
        further = np.maximum(
            *(rows.take(at + steps, mode="clip").mean(axis=0) for steps in _FURTHER)
        )
        further = np.where((at < 5) | (at >= count - 5), usual[at], further)
        at = at[(lows[at] == highs[at]) | (beside[at] < 2.5 * further + 6 * np.sqrt(further))]
        # A cell at or beside an end may hold a steep rise to a bound. Unlike a cap, it has width.
        inside = np.select([at < 2, at >= count - 2], [(means - lows)[at], (highs - means)[at]])
        allowed = (0.75 * usual[at] + 3 * np.sqrt(usual[at])) / rows[at]
        too_heavy = line.masses[at] > TOLERANCE * line.masses.sum()  # to be part of a curve
        at = at[too_heavy | (inside <= allowed * (highs - lows)[at])]
    else:
        stated = np.sort(stated)
        at = highs.searchsorted(stated).clip(max=count - 1)
        held = (lows[at] <= stated) & (stated <= highs[at])
        at, firsts = np.unique(at[held], return_index=True)
        stated = stated[held][firsts]
    left = np.ones(count)
    left[at] = np.where(lows[at] == highs[at], 0.0, np.minimum(usual[at] / rows[at], 1.0))
    if stated is None:
        stated = np.array(
            [_place(lows[i], highs[i], means[i], usual[i] / rows[i], rows[i]) for i in at]
        )
    places = stated[:, None]
    spikes = line.shared(at, 1 - left[at])._replace(lows=places, highs=places, means=places)
    rest = line.shared(np.flatnonzero(left), left[left > 0])
    return rest, spikes.take(spikes.masses > 0)


def require_shape(rest: Digest, asked: str) -> None:
    """Refuse a continuous part whose shape is hidden inside a few cells."""
    blurred = rest.blurred_share if len(rest.rows) > 2 else 1.0
    if blurred > TOLERANCE:
        raise too_fine(asked, blurred, "subtract any large offset")


def _place(low: float, high: float, mean: float, others: float, rows: float) -> float:
    """The simplest value that explains a cell's mean, if a share of `others` is spread evenly."""
    if low == high:
        return low
    middle = low + (high - low) / 2
    guess = min(max(middle + (mean - middle) / (1 - others), low), high)
    slack = (high - low) * (others / 2 + 2 * math.sqrt(others / rows) + 1e-9) / (1 - others)
    near = [end for end in (low, high) if abs(end - guess) <= slack]
    written = (float(f"{guess:.{digits}g}") for digits in range(1, 18))
    near.append(next(x for x in written if abs(x - guess) <= slack and low <= x <= high))
    return min(
        near,
        key=lambda x: len(f"{x:.15g}") if len(f"{x:.15g}") < 10 else 10 + (x not in (low, high)),
    )


def rows_for_rules(digest: Digest, shape: bool) -> Sample:
    """A sample in which a rule sees what it would in the rows, without taking cells for ties.

    A rule that looks at the `shape` would cut point masses down, so here they are left out.
    """
    whole = digest
    if not digest.exact:
        rest, _ = without_spikes(without_copies(digest))
        digest = rest if shape and len(rest.rows) else digest
        pure = rest.lows[:, 0] == rest.highs[:, 0]
        if rest.masses[pure & (rest.rows > 1)].sum() <= rest.masses.sum() / 2:
            return _spread(digest)._replace(box=whole.box, n=whole.n)
        lattice = lattice_of(whole, 0)
        digest = (
            whole._replace(means=lattice.nearest(whole.means).clip(*whole[:2]))
            if lattice
            else whole
        )
    if not digest.weighted:
        return digest.sample()
    copies = np.ceil(digest.rows * min(1.0, _MOST_COPIES / digest.n)).astype(np.int64)
    cells, _ = parts_of(copies)
    return _untied(digest, digest.shared(cells, 1 / copies[cells]))


def _spread(line: Digest) -> Sample:
    """Each cell as distinct points, half on either side of its mean."""
    wanted = np.minimum(line.masses * (_SPREAD_POINTS / line.masses.sum()), line.rows)
    widths = (line.highs - line.lows)[:, 0]
    # The few rows of a wide cell in a tail would look dense at one point.
    sparse = (line.rows <= _FEW_ROWS) & (widths > _WIDE * np.median(widths))
    copies = np.where(widths > 0, np.ceil(np.where(sparse, line.rows, wanted)), 1).astype(np.int64)
    cells, turns = parts_of(copies)
    along = (turns + 0.5) / copies[cells] - 0.5
    parts = line.shared(cells, 1 / copies[cells])
    reach = np.where(along[:, None] < 0, parts.means - parts.lows, parts.highs - parts.means)
    places = parts.means + 2 * along[:, None] * reach
    return _untied(line, parts._replace(means=places))


def _untied(whole: Digest, parts: Digest) -> Sample:
    sample = parts.sample()
    weights = np.ones(len(parts.rows)) if sample.weights is None else sample.weights
    return sample._replace(weights=weights, counts=None, n=whole.n, size=whole.size)


def drawn_from(digest: Digest) -> Sample:
    """Rows that might have been a random sample of the data."""
    rng, count = np.random.default_rng(0), int(min(MOST_DRAWN, digest.size / 4 + 3))
    order = rng.permutation(len(digest.masses))
    totals = digest.masses[order].cumsum()
    cells = order[totals.searchsorted((np.arange(count) + 0.5) * (totals[-1] / count))]
    lows, highs = digest.lows[cells], digest.highs[cells]
    return sample_of(lows + rng.random(lows.shape) * (highs - lows))._replace(
        columns=digest.columns
    )
