"""The probability that a row lies in a box."""

import numpy as np
from scipy.special import gammaln, ndtr, owens_t

from parzen.compiled.jit import Floats
from parzen.compiled.threads import run
from parzen.densities.automatic.table.model import Model

_DRAWS = 1 << 18
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(9)


def masses_in(model: Model, low: Floats, high: Floats) -> Floats:
    """By quadrature for two columns that are wholly continuous, and otherwise over fixed draws."""
    codings = model.layout.codings
    if len(codings) == 2 and not any(c.choices or c.heaps or c.findings.periodic for c in codings):
        ends = [_places(model, corners) for corners in (low, high)]

        def mass(row: int) -> float:
            return _in_rectangle(model, ends[0][row], ends[1][row])

        seconds = 1e-5 * len(model.mixture.means)
    else:
        draws = model.draw(np.random.default_rng(0), _DRAWS, rounded=False).T.copy()

        def mass(row: int) -> float:
            inside = (draws > low[row, :, None]) & (draws <= high[row, :, None])
            return float(inside.all(axis=0).mean())

        seconds = 1e-9 * draws.size
    return np.array(run(mass, range(len(low)), len(low) * seconds))


def _places(model: Model, corners: Floats) -> Floats:
    places = np.empty(corners.shape)
    for axis, coding in enumerate(model.layout.codings):
        x, (_, low, high, *_) = corners[:, axis], coding.findings
        places[:, axis] = np.select([x <= low, x >= high], [-np.inf, np.inf], coding.smooth(x)[0])
    return places


def _in_rectangle(model: Model, low: Floats, high: Floats) -> float:
    """A t is a normal whose precision has a gamma distribution, whose cube root is near normal."""
    if not (low < high).all():
        return 0.0
    log_weights, freedoms, means, scatters, _ = model.mixture
    shapes = freedoms[:, None] / 2
    roots = np.maximum(1 - 1 / (9 * shapes) + _NODES / np.sqrt(9 * shapes), 1e-3)
    logs = (3 * shapes - 1) * np.log(roots) - shapes * roots**3 + _NODES**2 / 2
    weights = _NODE_WEIGHTS * np.exp(logs + shapes * np.log(shapes) - gammaln(shapes))
    weights *= np.exp(log_weights)[:, None] / weights.sum(axis=1, keepdims=True)
    deviations = np.sqrt(np.einsum("kii->ki", scatters))
    correlations = (scatters[:, 0, 1] / deviations.prod(axis=1))[:, None]
    if (high == np.inf).all():  # the upper tail is the lower one of the mirror image
        low, high, means = -high, -low, -means
    mass = 0.0
    for first, sign in (high[0], 1), (low[0], -1):
        for second, other in (high[1], 1), (low[1], -1):
            if min(first, second) > -np.inf:
                h, k = ((np.array([first, second]) - means) / deviations).T[:, :, None] * roots**1.5
                mass += sign * other * float((weights * _below(h, k, correlations)).sum())
    return max(mass, 0.0)


def _below(h: Floats, k: Floats, correlation: Floats) -> Floats:
    """Owen's formula for the standard normal in the plane."""
    h, k = (np.where(each == 0, 1e-100, each.clip(-40, 40)) for each in (h, k))
    root = np.sqrt(np.maximum(1 - correlation**2, 1e-30))
    wedges = owens_t(h, (k / h - correlation) / root) + owens_t(k, (h / k - correlation) / root)
    return np.asarray((ndtr(h) + ndtr(k)) / 2 - wedges - 0.5 * (h * k < 0))
