"""A penalised cubic spline for the logarithm of Poisson means, in time linear in the cells.

The state at a cell is the spline's value, slope and curvature, and its third derivative is constant
between cells. Each Newton step is then a linear-quadratic control problem: a Riccati recursion
backwards and a pass forwards. Unlike a banded solve, that stays accurate under a stiff penalty.
"""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, OutMatrix, OutVector, Vector, inline, loop

_MOST_STEPS = 60
_SETTLED = 0.01  # twice the gain in log-likelihood that a step promises
_PRIOR_FREEDOM = 0.3
_LOGS, _VARIANCES, _ROUGHNESS, _FREEDOM, _WEIGHTS = range(5)


class Spline(NamedTuple):
    logs: Floats
    variances: Floats
    """Of the logs, in Laplace's approximation."""
    freedom: float
    """The effective number of parameters."""
    log_evidence: float
    """Not finite if the fit failed."""
    next_stiffness: Floats
    """Lower where the spline bends more than the penalty expected, and higher where less."""


def fit_spline(
    places: Floats, offsets: Floats, counts: Floats, stiffness: Floats, start: Floats
) -> Spline:
    """The g that maximises Σ (count·log μ − μ) − ½ Σ stiffness·g‴², where μ = exp(g + offset)."""
    rows, gains = np.zeros((5, len(places))), np.empty((len(places), 5))
    rows[_LOGS], adapted = start, stiffness.copy()
    log_evidence = _newton(places, offsets, counts, adapted, rows, gains)
    freedom = float(rows[_VARIANCES] @ rows[_WEIGHTS]) if math.isfinite(log_evidence) else math.inf
    return Spline(rows[_LOGS], rows[_VARIANCES], freedom, log_evidence, adapted)


@loop
def _newton(
    places: Vector,
    offsets: Vector,
    counts: Vector,
    stiffness: OutVector,
    rows: OutMatrix,
    gains: OutMatrix,
) -> float:
    last, log_evidence = len(places) - 1, 0.0
    for _ in range(_MOST_STEPS):
        # The cost of the cells to come is ½ sᵀSs − pᵀs in the state s.
        s00 = s01 = s02 = s11 = s12 = s22 = p0 = p1 = p2 = log_evidence = 0.0
        for j in range(last, -1, -1):
            if j < last:
                g0, g1, g2 = _powers(places[j + 1] - places[j])
                k0, k1, k2 = _times(s00, s01, s02, s11, s12, s22, g0, g1, g2)
                spread = 1 / (stiffness[j] + k0 * g0 + k1 * g1 + k2 * g2)
                push = (p0 * g0 + p1 * g1 + p2 * g2) * spread
                log_evidence += 0.5 * math.log(stiffness[j] * spread)
                gains[j, 0], gains[j, 1], gains[j, 2] = k0 * spread, k1 * spread, k2 * spread
                gains[j, 3], gains[j, 4] = push, spread
                s00, s01, s02 = (
                    s00 - k0 * gains[j, 0],
                    s01 - k0 * gains[j, 1],
                    s02 - k0 * gains[j, 2],
                )
                s11, s12, s22 = (
                    s11 - k1 * gains[j, 1],
                    s12 - k1 * gains[j, 2],
                    s22 - k2 * gains[j, 2],
                )
                p0, p1, p2 = p0 - k0 * push, p1 - k1 * push, p2 - k2 * push
                t0, t1, t2 = _times(s00, s01, s02, s11, s12, s22, g1, g2, 1.0)
                s11 += g2 * (2 * s01 + g2 * s00)
                s01, s02, s12, s22 = s01 + g2 * s00, t0, g2 * t0 + t1, g1 * t0 + g2 * t1 + t2
                p1, p2 = p1 + g2 * p0, p2 + g2 * p1 + g1 * p0
            mean = math.exp(rows[_LOGS, j] + offsets[j])
            # The second term keeps a count far above its mean from throwing the step.
            weight = _larger(mean, (counts[j] - mean) / 3) + 1e-12
            rows[_WEIGHTS, j] = weight
            s00 += weight
            p0 += weight * rows[_LOGS, j] + counts[j] - mean

        # V is the covariance of the state.
        v00, v01, v02 = s11 * s22 - s12 * s12, s02 * s12 - s01 * s22, s01 * s12 - s02 * s11
        inverse = 1 / (s00 * v00 + s01 * v01 + s02 * v02)
        log_evidence += 0.5 * math.log(inverse)
        v00, v01, v02 = v00 * inverse, v01 * inverse, v02 * inverse
        v11, v12 = (s00 * s22 - s02 * s02) * inverse, (s01 * s02 - s00 * s12) * inverse
        v22 = (s00 * s11 - s01 * s01) * inverse
        value, slope, bend = _times(v00, v01, v02, v11, v12, v22, p0, p1, p2)
        change = 0.0
        for j in range(last + 1):
            move = value - rows[_LOGS, j]
            change += rows[_WEIGHTS, j] * move * move
            if move > 1.5:  # an exponential rises faster than the step foresaw
                cap = math.log(counts[j] + 0.3) - offsets[j] - 1 - rows[_LOGS, j]
                move = _larger(1.5, cap) if cap < move else move
                change += _SETTLED * (move < value - rows[_LOGS, j])
            rows[_LOGS, j] += move
            rows[_VARIANCES, j] = v00
            if j == last:
                break
            g0, g1, g2 = _powers(places[j + 1] - places[j])
            k0, k1, k2 = gains[j, 0], gains[j, 1], gains[j, 2]
            value, slope = value + g2 * slope + g1 * bend, slope + g2 * bend
            third = gains[j, 3] - k0 * value - k1 * slope - k2 * bend
            value, slope, bend = value + g0 * third, slope + g1 * third, bend + g2 * third
            t0, t1, t2 = _times(v00, v01, v02, v11, v12, v22, 1.0, g2, g1)
            v11, v12 = v11 + g2 * (2 * v12 + g2 * v22), v12 + g2 * v22
            v00, v01, v02 = t0 + g2 * t1 + g1 * t2, t1 + g2 * t2, t2
            t0, t1, t2 = _times(v00, v01, v02, v11, v12, v22, k0, k1, k2)
            doubt = t0 * k0 + t1 * k1 + t2 * k2 + gains[j, 4]
            t0, t1, t2 = 0.5 * doubt * g0 - t0, 0.5 * doubt * g1 - t1, 0.5 * doubt * g2 - t2
            v00, v01, v02 = v00 + 2 * g0 * t0, v01 + g0 * t1 + g1 * t0, v02 + g0 * t2 + g2 * t0
            v11, v12, v22 = v11 + 2 * g1 * t1, v12 + g1 * t2 + g2 * t1, v22 + 2 * g2 * t2
            rows[_ROUGHNESS, j] = stiffness[j] * third * third
            rows[_FREEDOM, j] = _larger(1 - doubt * stiffness[j], 0.0)
        if not change >= _SETTLED:
            break

    for j in range(last + 1):
        log_mean = rows[_LOGS, j] + offsets[j]
        log_evidence += counts[j] * log_mean - math.exp(log_mean) - 0.5 * rows[_ROUGHNESS, j]
    # Sum roughness and freedom nearby, where distance is measured in freedom, and take their ratio.
    roughness = freedom = 0.0
    for j in range(last):
        gains[j, 2] = math.exp(-0.5 * (rows[_FREEDOM, j] + rows[_FREEDOM, j + 1]))
        gains[j, 0], gains[j, 1] = roughness + rows[_ROUGHNESS, j], freedom + rows[_FREEDOM, j]
        roughness, freedom = gains[j, 0] * gains[j, 2], gains[j, 1] * gains[j, 2]
    roughness = freedom = 0.0
    for j in range(last - 1, -1, -1):
        roughness, freedom = roughness * gains[j, 2], freedom * gains[j, 2]
        stiffness[j] *= (freedom + gains[j, 1] + _PRIOR_FREEDOM) / (
            roughness + gains[j, 0] + _PRIOR_FREEDOM
        )
        roughness, freedom = roughness + rows[_ROUGHNESS, j], freedom + rows[_FREEDOM, j]
    return log_evidence


@inline
def _powers(gap: float) -> tuple[float, float, float]:
    """What a unit third derivative adds to the value, the slope and the curvature."""
    return gap * gap * gap * (1 / 6), gap * gap * 0.5, gap


@inline
def _times(
    a: float, b: float, c: float, d: float, e: float, f: float, x: float, y: float, z: float
) -> tuple[float, float, float]:
    """A symmetric matrix, given by its upper triangle, times a vector."""
    return a * x + b * y + c * z, b * x + d * y + e * z, c * x + e * y + f * z


@inline
def _larger(a: float, b: float) -> float:
    return a if a > b else b
