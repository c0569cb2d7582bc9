"""Bandwidths for a summary or a Dask collection, and how far a summary can be trusted at one."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample, sample_of
from parzen.engine.kernel_sum import KernelSum
from parzen.engine.mixture import Accuracy, mixture_of
from parzen.engine.sphere import unit_vectors
from parzen.kernels import Kernel, kernel_named
from parzen.selection.bandwidths import Bandwidth, bandwidth_for
from parzen.selection.joint import margin_of
from parzen.selection.line import column_of
from parzen.selection.stand_ins import drawn_from, require_shape, rows_for_rules, without_spikes
from parzen.streams.digest import TOLERANCE, Digest, digest_of, too_fine
from parzen.streams.partitions import Partitions, Result
from parzen.streams.summary import Summary, digest_in
from parzen.streams.surveys import DRAW, MOMENTS, TOTALS, cells_along

_FORMULAS, _NEED_ROWS = ("scott", "silverman"), ("lscv", "bcv", "mlcv")
_PROBES = 256
_SAFETY = 2.0
_WIDENINGS = 1.4 ** np.arange(1, 13)


class Evidence(NamedTuple):
    """What a first pass found."""

    outline: Sample
    """It has the columns, the box and the size of the data."""
    rows: Sample
    """What a rule should see."""
    drawn: bool = False
    """Whether those are a random sample, and so smaller than the data."""

    def bandwidth(self, given: Any, kernel: Kernel, device: str) -> Bandwidth:
        found = bandwidth_for(self.rows, given, kernel, device)
        if not self.drawn:
            return found
        dimension, power = len(self.rows.columns), 2 if np.ndim(found.value) == 2 else 1
        growth, least = self.outline.size / self.rows.size, np.zeros(dimension)
        if kernel.metric != "haversine" and found.rule not in _FORMULAS:
            growth, least = _limits_of_ties(self.rows, growth)
            least /= kernel.deviation(dimension)
        value = found.value / growth ** (power / (dimension + 4))
        if power == 2:
            value = value + np.diag(np.maximum(least**2 - np.diagonal(value), 0))
        elif least.any():
            value = np.maximum(value, least)
        return bandwidth_for(self.rows, value, kernel)._replace(rule=found.rule)


def _limits_of_ties(drawn: Sample, growth: float) -> tuple[float, Floats]:
    """How many times as much the whole says, if it is `growth` times as large; and least widths.

    However many rows there are, neither rounding nor copies must show.
    """
    margins = [margin_of(column_of(drawn, axis)) for axis in range(len(drawn.columns))]
    if all(margin.originals < math.inf for margin in margins):
        # More rows bring new ones as often as these hold one that was seen only once.
        growth **= float((np.unique(drawn.points, axis=0, return_counts=True)[1] == 1).mean())
    least = [m.least if m.rounded else max(m.least / growth**0.2, m.for_originals) for m in margins]
    return growth, np.array(least)


def needs_rows(rule: str, others: str) -> ValueError:
    return ValueError(
        f"the rule {rule!r} needs more resolution than a summary keeps, as it looks at single "
        f"rows; use {others}"
    )


def evidence_in(digest: Digest, given: Any) -> Evidence:
    outline = digest.sample()
    if not isinstance(given, str):
        return Evidence(outline, outline)
    if digest.exact or len(digest.columns) == 1:
        if given in _NEED_ROWS and not digest.exact:
            raise needs_rows(given, "'auto', 'sj' or 'isj'")
        if not digest.exact and given != "scott":
            require_shape(without_spikes(digest)[0], f"the rule {given!r}")
        return Evidence(outline, rows_for_rules(digest, given not in _FORMULAS))
    if given in _FORMULAS:
        return Evidence(outline, outline)
    return Evidence(outline, drawn_from(digest), drawn=True)


def surveyed(
    partitions: Partitions, given: Any, flat: bool, choose: Callable[[Evidence], Result]
) -> tuple[Result, float]:
    """What `choose` makes, on a worker, of one pass over the rows; and their total mass.

    The pass finds no more than the bandwidth needs. Moments serve only where the axes are `flat`,
    with no cycle or sphere.
    """
    ruled, jointly = isinstance(given, str), partitions.dimension != 1
    by_moments = ruled and flat and given in _FORMULAS
    need = (MOMENTS if by_moments else DRAW) if jointly else cells_along(0)

    def conclusion(results: list[Any], missing: int) -> tuple[Result, float]:
        totals, *found = results
        rows = outline = totals.outline(missing)
        if found and not jointly:
            rows = evidence_in(digest_of(found[0], totals.columns, missing), given).rows
        elif found:
            rows = found[0].sample(totals.columns)
            if by_moments:
                counts = np.ones(len(rows.points))  # so that the size, not the weights, is believed
                rows = rows._replace(box=outline.box, counts=counts, size=outline.size)
        drawn = jointly and not by_moments and rows.n < outline.n
        return choose(Evidence(outline, rows, drawn)), totals.mass

    return partitions.conclude(conclusion, TOTALS, *[need] * ruled)


def resolved(
    digest: Digest, chosen: Bandwidth, given: Any, kernel: Kernel
) -> tuple[Bandwidth, float]:
    """The bandwidth, widened if it is "auto" and has to be, and the accuracy of its estimate."""
    error = first = accuracy_of(digest, kernel, chosen)
    if error <= TOLERANCE:
        return chosen, error
    for factor in _WIDENINGS:
        value = chosen.value * factor ** (2 if np.ndim(chosen.value) == 2 else 1)
        wider = bandwidth_for(digest.sample(), value, kernel)
        if (error := accuracy_of(digest, kernel, wider)) <= TOLERANCE:
            if isinstance(given, str) and given == "auto" and factor < 4:
                return wider._replace(rule="auto, widened to what the summary resolves"), error
            remedy = f"make it {factor:.2g} times as wide"
            break
    else:
        remedy = "make it far wider"
    asked = f"the bandwidth {', '.join(f'{width:.4g}' for width in chosen.widths)}"
    raise too_fine(asked, first, remedy)


def accuracy_of(digest: Digest, kernel: Kernel, bandwidth: Bandwidth) -> float:
    """The error of putting each cell's rows at their mean, as a share of the estimate's peak.

    It is twice the change that comes of giving each cell the spread that its ends suggest, along
    one axis at a time, measured where the mass is and where the cells are heaviest and widest.
    """
    if digest.exact:
        return 0.0
    masses, rows = digest.masses, digest.rows[:, None]
    below, above = digest.means - digest.lows, digest.highs - digest.means
    with np.errstate(over="ignore"):
        blur = np.minimum(np.square((below + above) / bandwidth.widths).sum(axis=1), 1.0) * masses
    totals = masses.cumsum()
    typical = totals.searchsorted((np.arange(_PROBES) + 0.5) * (totals[-1] / _PROBES))
    worst = np.argpartition(blur, -min(_PROBES, len(blur)))[-_PROBES:]
    probes = digest.means[np.union1d(typical, worst)]

    def heights(points: Floats, weights: Floats) -> Floats:
        mixture = mixture_of(sample_of(points, weights), kernel, bandwidth.widths, bandwidth.shear)
        queries = unit_vectors(probes) if kernel.metric == "haversine" else probes
        return KernelSum(mixture).log_sums(queries, Accuracy(1e-5, of_peak=True))

    plain, change = heights(digest.means, masses), np.zeros(len(probes))
    # Two rows lie at the ends. Many, spread evenly, have a third of that variance.
    reach = np.sqrt((rows + 1) / (3 * np.maximum(rows - 1, 1)))
    upper = np.divide(below, below + above, out=np.full(below.shape, 0.5), where=below + above > 0)
    for axis, unit in enumerate(np.eye(below.shape[1])):
        points = np.vstack([digest.means + unit * reach * side for side in (-below, above)])
        spread = heights(points, np.r_[masses * (1 - upper[:, axis]), masses * upper[:, axis]])
        change += np.exp(spread - plain.max()) - np.exp(plain - plain.max())
    return max(_SAFETY * float(np.abs(change).max()), 1e-5)


def streamed_bandwidth(
    data: Any,
    rule: str,
    kernel: str,
    metric: str,
    weights: Any,
    counts: Any,
    device: str,
) -> Bandwidth:
    kernel_for = partial(kernel_named, kernel, metric)

    def choose(evidence: Evidence) -> Bandwidth:
        return evidence.bandwidth(rule, kernel_for(len(evidence.rows.columns)), device)

    if not isinstance(data, Summary):
        return surveyed(Partitions(data, weights, counts), rule, metric != "haversine", choose)[0]
    digest = digest_in(data, weights, counts)
    chosen = choose(evidence_in(digest, rule))
    return resolved(digest, chosen, rule, kernel_for(len(digest.columns)))[0]
