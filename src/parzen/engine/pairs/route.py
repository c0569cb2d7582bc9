"""Set up the pair loop, share its queries between cores, and say what that costs."""

import math

import numpy as np

from parzen.compiled.elementary import LN2, QUICK_EXP2_ERROR
from parzen.compiled.jit import Floats, Integers
from parzen.compiled.memory import aligned_empty
from parzen.compiled.threads import lazy, run
from parzen.engine.kdtree import LEAF, Tiles, least_by_node, spatial_order, tile, tree_seconds
from parzen.engine.mixture import Accuracy, Mixture, root_of
from parzen.engine.pairs.distances import PACKET
from parzen.engine.pairs.loop import pair_loop
from parzen.kernels import NORM_ORDERS

_LONGEST_JOB = 0.4  # seconds, if nothing is pruned
_NO_MATRIX, _NO_ROWS = np.empty((0, 0)), np.empty(0, np.int64)


def _is_scaled(mixture: Mixture) -> bool:
    """One width needs no scaling at all, unless its square would leave the floats."""
    widths = mixture.widths
    if mixture.kernel.metric == "haversine":
        return False
    return mixture.shear is not None or not 1e-100 < min(widths) == max(widths) < 1e100


def _one_pair_seconds(mixture: Mixture) -> float:
    dimension = len(mixture.widths)
    shearing = 0.0 if mixture.shear is None else 1e-11 * dimension**2
    fixed = 1.5e-9 if mixture.kernel.metric == "haversine" else 1.8e-10
    return fixed + dimension * (4e-11 if _is_scaled(mixture) else 2.2e-11) + shearing


def direct_seconds(mixture: Mixture, queries: int) -> float:
    pairs = queries * (len(mixture.points) + LEAF)
    return 3e-5 + mixture.points.size * 1e-9 + pairs * _one_pair_seconds(mixture)


def worth_a_tree(mixture: Mixture, queries: int) -> bool:
    likely_saving = 0.5 if len(mixture.widths) <= 4 else 0.2
    saving = likely_saving * direct_seconds(mixture, queries)
    return tree_seconds(len(mixture.points), queries) < saving


def pair_seconds(mixture: Mixture, queries: int, near_share: float) -> float:
    """The time that pairs take if `near_share` of them are within the kernel's reach."""
    direct = direct_seconds(mixture, queries)
    if not worth_a_tree(mixture, queries):
        return direct
    return tree_seconds(len(mixture.points), queries) + direct * min(1.0, 1.5 * near_share)


class Pairs:
    """Sums over pairs, with the tiles and the tree built when first needed."""

    def __init__(self, mixture: Mixture) -> None:
        self._mixture = mixture

    def log_sums(
        self,
        queries: Floats,
        accuracy: Accuracy,
        prune: bool,
        left_out: Integers | None = None,
        slopes: Floats | None = None,
    ) -> Floats:
        """With `of_peak`, the peak is taken to be that of one point's kernel.

        Each query ignores the point that `left_out` names. `slopes` comes in as zeros, and
        receives the gradients of the logarithms.
        """
        mixture, kernel = self._mixture, self._mixture.kernel
        count, dimension = mixture.points.shape
        seconds, scaled = direct_seconds(mixture, len(queries)), _is_scaled(mixture)
        widths, unit = np.array(mixture.widths), 1.0 if scaled else mixture.widths[0]
        # Precision is free in a small job.
        rtol = 0.0 if seconds < 1e-3 else min(accuracy.rtol, 0.1)
        negligible = max(0.7 * rtol, 1e-17) / count
        known_reach = kernel.compact or accuracy.of_peak
        reach = unit * kernel.reach(-math.log(negligible)) if known_reach else math.inf
        tiles, narrowing, log_scale = self._tree if prune else self._unordered
        if left_out is not None and prune:
            slots = np.empty(count, np.int64)
            slots[tiles.order] = np.arange(count)
            left_out = slots[left_out]
        out = np.empty(len(queries))
        setting = (
            *(tiles.coordinates, tiles.weights, tiles.nodes, tiles.split_axes, narrowing),
            *(
                self._box_scales if prune else widths,
                widths,
                _NO_MATRIX if mixture.shear is None else mixture.shear,
            ),
            *(unit, reach * reach, math.log2(negligible), rtol < 4 * QUICK_EXP2_ERROR),
            *(mixture.log_factor + log_scale, queries, _NO_ROWS if left_out is None else left_out),
            *(out, _NO_MATRIX if slopes is None else slopes),
        )
        sum_pairs = pair_loop(kernel, scaled, mixture.factors is not None, slopes is not None)
        rows = spatial_order(queries, self._box_scales)[0] if prune else np.arange(len(queries))
        step = self._queries_per_job(len(queries)) if seconds > 3e-4 else len(queries)

        def evaluate(start: int) -> None:
            packet = aligned_empty((dimension, PACKET)) if prune else _NO_MATRIX
            packet.fill(0.0)
            sum_pairs(*setting, rows[start : start + step], packet)

        run(evaluate, range(0, len(queries), step), seconds)
        if slopes is not None:
            slopes[:] = mixture.pull(slopes)
        return out

    def _queries_per_job(self, queries: int) -> int:
        """Whole packets and many jobs if possible, but no job that would hold up Ctrl-C."""
        one_query = len(self._mixture.points) * _one_pair_seconds(self._mixture)
        step = min(
            int(_LONGEST_JOB / one_query) + 1,
            PACKET * -(-queries // (PACKET * 64)),
            -(-queries // 2),
        )
        return step - step % PACKET if step > PACKET else step

    @lazy
    def _box_scales(self) -> Floats:
        """Factors that turn gaps along the axes into a lower bound on the distance."""
        shear, widths = self._mixture.shear, np.array(self._mixture.widths)
        if not _is_scaled(self._mixture):
            return np.ones(len(widths))
        if shear is None:
            return np.asarray(1 / widths)
        root = root_of(self._mixture.widths, shear)
        spreads = np.hypot.reduce(root, axis=1)
        stretch = np.linalg.norm(root / spreads[:, None], NORM_ORDERS[self._mixture.kernel.metric])
        return np.asarray((1 - 1e-9) / (spreads * stretch))

    @lazy
    def _unordered(self) -> tuple[Tiles, Floats, float]:
        return self._prepare(ordered=False)

    @lazy
    def _tree(self) -> tuple[Tiles, Floats, float]:
        return self._prepare(ordered=True)

    def _prepare(self, ordered: bool) -> tuple[Tiles, Floats, float]:
        """The tiles, the narrowing, and the logarithm of the unit that the weights are in."""
        mixture, compact = self._mixture, self._mixture.kernel.compact
        scales = self._box_scales if ordered else np.empty(0)
        if mixture.factors is None:
            tiles = tile(mixture.points, mixture.weights, scales, ordered)
            if not compact:
                with np.errstate(divide="ignore"):
                    np.log2(tiles.weights, out=tiles.weights)
            return tiles, np.empty(0), 0.0
        tiles = tile(mixture.points, None, scales, ordered)
        rows = tiles.order if ordered else slice(None)
        spare = -len(mixture.points) % LEAF
        heights = np.pad(mixture.log_heights()[rows], (0, spare), constant_values=-np.inf)
        narrowing, highest = np.pad(mixture.factors[rows] ** -2, (0, spare), "edge"), heights.max()
        weights = np.exp(heights - highest) if compact else (heights - highest) / LN2
        by_node = least_by_node(narrowing, len(tiles.split_axes)) if ordered else np.empty(0)
        return tiles._replace(weights=weights), np.r_[narrowing, by_node], float(highest)
