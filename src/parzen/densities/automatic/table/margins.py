"""One column of a model, in the form that the estimate of one variable takes."""

import numpy as np
from scipy.special import stdtrit

from parzen.compiled.jit import Floats
from parzen.densities.automatic.drawing import normalised
from parzen.densities.automatic.line import Line
from parzen.densities.automatic.table.model import Model
from parzen.engine.log_linear import LogLinear, piece_masses
from parzen.engine.students import Rows, Students, log_density

_NODES, _NODES_OF_PLACES = 2001, 801
_SKIN = 0.08  # standard deviations
_TAIL = 1e-9  # of the mass, beyond the last node


def line_of(model: Model, size: float) -> Line:
    """`model` has one column, and `size` observations stand behind it."""
    (coding,), mixture = model.layout.codings, model.mixture
    slots = np.einsum("k,ks->s", np.exp(mixture.log_weights), np.exp(mixture.log_shares))
    atoms, shares, curve, rest = np.empty(0), np.empty(0), None, 1.0
    if choices := coding.choices:
        atoms, shares = choices.values, slots[choices.slots.astype(np.int64)] * choices.shares
        rest = float(slots[-1])
    if coding.warp:
        nodes, logs = _tabulated(model._replace(mixture=_continuous(model)))
        curve = normalised(nodes, logs)
        if heaps := coding.heaps:
            gathered = heaps.pulls * curve.between(heaps.starts, heaps.ends)
            atoms, shares = np.append(atoms, heaps.values), np.append(shares, rest * gathered)
            curve = normalised(nodes, logs + np.log1p(-heaps.around(nodes)[1]))
    order = np.argsort(atoms)
    order = order[shares[order] > 0]
    findings = coding.findings._replace(atoms=atoms[order], shares=shares[order])
    return Line(findings, curve, size * rest, coding.line.logarithmic, unit=coding.unit)


def curve_of_places(model: Model) -> LogLinear:
    """The density along the axis of a model of one column."""
    mixture = _continuous(model)
    nodes = np.unique(_places(mixture, _NODES_OF_PLACES))
    return normalised(nodes, log_density(mixture, Rows(nodes[:, None], np.empty((len(nodes), 0)))))


def _continuous(model: Model) -> Students:
    """The mixture of one column's places, for the rows that are at none of its point masses."""
    mixture = model.mixture
    if not model.layout.codings[0].choices:
        return mixture
    weights = mixture.log_weights + mixture.log_shares[:, -1]
    return mixture._replace(log_weights=weights - np.logaddexp.reduce(weights))


def _tabulated(model: Model) -> tuple[Floats, Floats]:
    (coding,) = model.layout.codings
    warp, (_, low, high, periodic, *_) = coding.warp, coding.findings
    assert warp
    nodes = coding.unrounded(_places(model.mixture, _NODES))
    if coding.match:
        nodes = np.append(nodes, coding.folded(coding.match.values.nodes, low))
    if heaps := coding.heaps:
        nodes = np.r_[
            nodes,
            np.add.outer(
                [heaps.starts, heaps.ends], [-1e-3 * coding.unit, 1e-3 * coding.unit]
            ).ravel(),
        ]
    nodes = np.unique(np.r_[nodes, [low, high] * periodic].clip(low, high))

    def logs_at(x: Floats) -> Floats:
        places, slopes = coding.smooth(x)
        return log_density(model.mixture, Rows(places[:, None], np.empty((len(x), 0)))) + slopes

    logs = logs_at(nodes)
    for bound, wall in () if periodic else ((low, warp.low), (high, warp.high)):
        # The half of a rounding step that lies beyond a bound is folded back.
        if not low <= wall <= high:
            near = np.abs(nodes - bound) < abs(wall - bound)
            logs[near] = np.logaddexp(logs[near], logs_at(2 * bound - nodes[near]))
    if coding.match:
        return nodes, logs
    # The far tail of a t is squeezed into a needle at a wall, so its mass is spread out there.
    (first, last), turned = warp.skin(_SKIN), coding.folded(nodes, warp.low)
    for near in (turned < first, turned > last):
        pieces = near[:-1] & near[1:]
        if (mass := piece_masses(nodes, logs)[pieces].sum()) > 0:
            logs[near] = np.log(mass / np.diff(nodes)[pieces].sum())
    return nodes, logs


def _places(mixture: Students, count: int) -> Floats:
    """Nodes that are closest where the narrow components are, and reach far into the tails."""
    weights, means = np.exp(mixture.log_weights), mixture.means[:, 0]
    deviations = np.sqrt(mixture.scatters[:, 0, 0])
    kept = weights > _TAIL
    reach = -stdtrit(mixture.freedoms[kept], np.minimum(_TAIL / weights[kept], 0.01))
    spread = np.sinh(np.linspace(-1, 1, 61) * np.arcsinh(reach)[:, None])
    marks = np.sort((means[kept, None] + deviations[kept, None] * spread).ravel())
    by_rank = np.interp(np.linspace(0, len(marks) - 1, count), np.arange(len(marks)), marks)
    middle, width = by_rank[count // 2], by_rank[3 * count // 4] - by_rank[count // 4]
    ends = np.arcsinh((marks[[0, -1]] - middle) / width * 8)
    return np.append(by_rank, middle + width / 8 * np.sinh(np.linspace(ends[0], ends[1], count)))
