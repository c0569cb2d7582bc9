"""From the mass in each cell to a continuous curve with tails."""

import math
from itertools import pairwise

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.automatic.cells import Cells
from parzen.engine.log_linear import LogLinear, piece_masses

TAIL_POWER = 8.0
_PSEUDO_ROWS = 2.0
_LEAST_PIECES, _MOST_PIECES, _NODES = 4, 16, 768
_MOST_ROUNDS = 40
_CLIFF = 0.4  # a fall in the logarithm, beyond what the slope before it foretells
_FURTHEST = 1e307
_OUTWARD_STEPS = np.cumsum(np.cumprod(1.1 + 0.03 * np.arange(56)))


def with_floor(cells: Cells, shares: Floats, tails: tuple[bool, bool]) -> Floats:
    """Each cell's mass, made to fall past the data on a side with a tail, and never to be 0."""
    widths, distances = np.diff(cells.edges), _distances(cells, cells.centres)
    densities, occupied = shares / widths, np.flatnonzero(cells.counts)
    for tail, outer in zip(
        tails, (slice(occupied[0], None, -1), slice(occupied[-1], None)), strict=True
    ):
        if tail:
            falling = (distances[outer][0] / distances[outer]) ** 3
            densities[outer] = np.minimum.accumulate(
                np.minimum(densities[outer], densities[outer][0] * falling)
            )
    floor = np.maximum(widths / widths.max() * distances**-TAIL_POWER, 1e-250)
    masses = densities * widths
    masses = masses / masses.sum() * cells.counts.sum() + _PSEUDO_ROWS * floor / floor.sum()
    return np.asarray(masses / masses.sum())


def curve_with_jumps(edges: Floats, masses: Floats, cuts: list[int]) -> tuple[Floats, Floats]:
    """A curve for each stretch between the edges numbered `cuts`, joined by steep ramps."""
    curves = [
        curve_through(edges[start : stop + 1], masses[start:stop])
        for start, stop in pairwise([0, *cuts, len(masses)])
    ]
    for at in (at for at in range(1, len(cuts)) if cuts[at] - cuts[at - 1] == 1):
        # A cell's mass between two levels tells where in it the jump is.
        (start, *_, stop), own = curves[at][0], curves[at][1][0]
        before, after = curves[at - 1][1][-1], curves[at + 1][1][0]
        if min(before, after) < own < max(before, after):
            left, right, level = np.exp(np.array([before, after, own]) - max(before, after))
            jump = start + (stop - start) * (level - right) / (left - right)
            nodes = np.array([start, jump - 1e-3 * (jump - start), jump, stop])
            curves[at] = nodes, np.array([before, before, after, after])
    for nodes, _ in curves[:-1]:
        nodes[-1] -= 1e-3 * (nodes[-1] - nodes[-2])
    nodes, logs = np.hstack(curves)
    return nodes, logs


def curve_through(edges: Floats, masses: Floats) -> tuple[Floats, Floats]:
    """Nodes, and at them a quadratic spline whose exponential has these masses in the cells."""
    widths, pieces = np.diff(edges), min(max(_NODES // len(masses), _LEAST_PIECES), _MOST_PIECES)
    along = np.linspace(0, 1, pieces + 1)
    bezier = np.array([(1 - along) ** 2, 2 * along * (1 - along), along**2])
    targets = np.log(masses) - np.log(widths)
    controls, pull = np.empty((len(masses), 3)), widths[:-1] / (widths[:-1] + widths[1:])
    middles, slopes = targets, np.diff(targets) / (widths[:-1] + widths[1:])
    falls = [
        _CLIFF + 2.5 * np.maximum(onward, 0) * width
        for onward, width in (
            (np.append(np.inf, -slopes)[:-1], widths[:-1]),
            (np.append(slopes, np.inf)[1:], widths[1:]),
        )
    ]
    for _ in range(_MOST_ROUNDS):
        rises = np.diff(middles)
        between = middles[:-1] + pull * rises
        # At a cliff the lower cell takes the fall, or the higher one would overshoot.
        np.maximum(
            between, np.maximum(middles[:-1] - falls[0], middles[1:] - falls[1]), out=between
        )
        controls[1:, 0] = controls[:-1, 2] = between
        controls[:, 1] = middles
        # The outer cells are straight.
        controls[0, 0] = 2 * middles[0] - controls[0, 2] if len(masses) > 1 else middles[0]
        controls[-1, 2] = 2 * middles[-1] - controls[-1, 0]
        logs = controls @ bezier
        errors = np.log(piece_masses(along, logs - targets[:, None]).sum(axis=1))
        before, middles = middles, (middles - 1.2 * errors).clip(targets - 8, targets + 3)
        if np.abs(middles - before) @ masses < 1e-5:
            break
    nodes = edges[:-1, None] + widths[:, None] * along[:-1]
    return np.append(nodes, edges[-1]), np.append(logs[:, :-1], logs[-1, -1])


def tail(
    cells: Cells, start: float, log_height: float, bound: float, fade: float
) -> tuple[Floats, Floats]:
    """Nodes from `start` out to `bound`: the density fades, and then follows a power law."""
    distance = _distances(cells, np.array([start]))[0]
    scale, sign = _spread(cells), math.copysign(1.0, bound - start)
    with np.errstate(over="ignore"):
        offsets = (fade / 4 if fade else distance * scale / 8) * _OUTWARD_STEPS
    room = min(abs(bound - start), _FURTHEST)
    if offsets[-1] >= room:
        offsets = np.append(offsets[offsets < room], room)
    logs = log_height - TAIL_POWER * np.log1p(offsets / scale / distance)
    if fade:
        floor = (
            math.log(_PSEUDO_ROWS / cells.counts.sum() / 4)
            - math.log(scale)
            - TAIL_POWER * math.log(distance)
        )
        share = min(floor - log_height, -0.7)
        logs = np.logaddexp(
            logs + share, log_height + math.log1p(-math.exp(share)) - offsets / fade
        )
    nodes = start + sign * offsets
    nodes[offsets == abs(bound - start)] = bound
    return nodes, logs


def folded_at(nodes: Floats, logs: Floats, bound: float) -> tuple[Floats, Floats]:
    """What lies below `bound` is mirrored onto the stretch above it."""
    mirror = bound + (bound - nodes[0])
    kept = np.union1d(nodes[nodes > bound], [bound, mirror, mirror + 1e-6 * (mirror - bound)])
    images = np.where(kept <= mirror, np.interp(bound - (kept - bound), nodes, logs), -np.inf)
    return kept, np.logaddexp(np.interp(kept, nodes, logs), images)


def normalised(nodes: Floats, logs: Floats) -> LogLinear:
    apart = np.append(True, np.diff(nodes) > 0)
    nodes, logs = nodes[apart], logs[apart]
    return LogLinear(nodes, logs - math.log(piece_masses(nodes, logs).sum()))


def _spread(cells: Cells) -> float:
    low, high = np.take(
        cells.quantiles, [len(cells.quantiles) // 8, -1 - len(cells.quantiles) // 8]
    )
    return 1.25 * float(high - low or cells.quantiles[-1] - cells.quantiles[0])


def _distances(cells: Cells, places: Floats) -> Floats:
    """1 at the median, and far from it the distance in units of the spread."""
    median = cells.quantiles[len(cells.quantiles) // 2]
    return np.asarray(np.hypot(1, (places - median) / _spread(cells)))
