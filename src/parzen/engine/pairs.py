"""The direct and tree routes: exact pairs, for every kernel and dimension."""

import math

import numpy as np

from parzen.compiled.elementary import QUICK_EXP2_ERROR
from parzen.compiled.jit import Floats
from parzen.compiled.memory import aligned_empty
from parzen.compiled.threads import lazy, run
from parzen.engine.kdtree import LEAF, Tiles, ordering_seconds, spatial_order, tile
from parzen.engine.mixture import Accuracy, Mixture
from parzen.engine.pair_loop import PACKET, STACK, WORK_ROWS, pair_loop
from parzen.kernels import HYPERCUBE

_LONGEST_JOB = 0.4  # seconds, if nothing is pruned
_NO_SHEAR = np.empty((0, 0))


def _is_scaled(mixture: Mixture) -> bool:
    """One width needs no scaling at all, unless its square would leave the floats."""
    widths = mixture.widths
    return mixture.shear is not None or not 1e-100 < min(widths) == max(widths) < 1e100


def _one_pair_seconds(mixture: Mixture) -> float:
    dimension = len(mixture.widths)
    shearing = 0.0 if mixture.shear is None else 1e-11 * dimension**2
    return 1.8e-10 + dimension * (4e-11 if _is_scaled(mixture) else 2.2e-11) + shearing


def direct_seconds(mixture: Mixture, queries: int) -> float:
    pairs = queries * (len(mixture.points) + LEAF)
    return 3e-5 + mixture.points.size * 1e-9 + pairs * _one_pair_seconds(mixture)


def _tree_seconds(mixture: Mixture, queries: int) -> float:
    return 6e-5 + ordering_seconds(len(mixture.points)) + ordering_seconds(queries) + queries * 1e-7


def worth_a_tree(mixture: Mixture, queries: int) -> bool:
    likely_saving = 0.5 if len(mixture.widths) <= 4 else 0.2
    return _tree_seconds(mixture, queries) < likely_saving * direct_seconds(mixture, queries)


def pair_seconds(mixture: Mixture, queries: int, near_share: float) -> float:
    """The time that pairs take if `near_share` of them are within the kernel's reach."""
    direct = direct_seconds(mixture, queries)
    if not worth_a_tree(mixture, queries):
        return direct
    return _tree_seconds(mixture, queries) + direct * min(1.0, 1.5 * near_share)


class Pairs:
    """Sums over pairs, with the tiles and the tree built when first needed."""

    def __init__(self, mixture: Mixture) -> None:
        self._mixture = mixture

    def log_sums(self, queries: Floats, accuracy: Accuracy, prune: bool) -> Floats:
        """With `of_peak`, the peak is taken to be that of one point's kernel."""
        mixture, kernel = self._mixture, self._mixture.kernel
        count, dimension = mixture.points.shape
        seconds = direct_seconds(mixture, len(queries))
        scaled = _is_scaled(mixture)
        unit = 1.0 if scaled else mixture.widths[0]
        # Full precision costs a third more, which a small job does not notice.
        precise = accuracy.rtol < 4 * QUICK_EXP2_ERROR or seconds < 1e-3
        rtol = 0.0 if seconds < 1e-3 else min(accuracy.rtol, 0.1)
        negligible = max(0.7 * rtol, 1e-17) / count
        known_reach = kernel.compact or accuracy.of_peak
        reach = unit * kernel.reach(negligible) if known_reach else math.inf
        setting = (
            *(self._tree if prune else self._unordered),
            self._box_scales,
            np.array(mixture.widths),
            _NO_SHEAR if mixture.shear is None else mixture.shear,
            unit,
            reach * reach,
            math.log2(negligible),
            precise,
            mixture.log_factor,
        )
        rows = spatial_order(queries, self._box_scales)[0] if prune else np.arange(len(queries))
        out = np.empty(len(queries))
        sum_pairs = pair_loop(kernel, scaled)
        longest = max(1, int(_LONGEST_JOB / (count * _one_pair_seconds(mixture))))
        step = min(longest, PACKET * -(-len(queries) // (PACKET * 64)), -(-len(queries) // 2))
        step -= step % PACKET if step > PACKET else 0

        def evaluate(start: int) -> None:
            work = aligned_empty((WORK_ROWS + dimension, PACKET))
            work[WORK_ROWS:] = 0.0
            stack = np.empty((STACK, 2), np.int64)
            sum_pairs(*setting, queries, rows[start : start + step], out, work, stack)

        if seconds < 3e-4:
            step = len(queries)
        run(evaluate, range(0, len(queries), step), seconds)
        return out

    @lazy
    def _box_scales(self) -> Floats:
        """Factors that turn gaps along the axes into a lower bound on the distance."""
        shear, widths = self._mixture.shear, np.array(self._mixture.widths)
        if not _is_scaled(self._mixture):
            return np.ones(len(widths))
        if shear is None:
            return np.asarray(1 / widths)
        root = np.linalg.inv(shear) * widths
        if self._mixture.kernel is HYPERCUBE:
            return np.asarray((1 - 1e-9) / np.abs(root).sum(axis=1))
        spreads = np.hypot.reduce(root, axis=1)
        return np.asarray((1 - 1e-9) / (spreads * np.linalg.norm(root / spreads[:, None], 2)))

    @lazy
    def _unordered(self) -> Tiles:
        return self._tiles(ordered=False)

    @lazy
    def _tree(self) -> Tiles:
        return self._tiles(ordered=True)

    def _tiles(self, ordered: bool) -> Tiles:
        tiles = tile(self._mixture.points, self._mixture.weights, self._box_scales, ordered)
        if not self._mixture.kernel.compact:
            with np.errstate(divide="ignore"):
                np.log2(tiles.weights, out=tiles.weights)
        return tiles
