"""The weighted means that maximum-likelihood fits are made of, each in one pass."""

from functools import cache
from math import inf
from typing import Any

import numpy as np

from parzen.compiled.elementary import log
from parzen.compiled.jit import Floats, OutVector, Vector, loop
from parzen.compiled.lanes import fma, largest, load, maximum, minimum, smallest, splat, total
from parzen.compiled.threads import run

POWERS, LOGARITHMS, STUDENT = range(3)
"""With z = (x − origin)·factor, the means are of:

POWERS: z, z² and |z|. The least and the greatest x follow.
LOGARITHMS: log z, log² z and z − 1 − log z.
STUDENT: log(1 + z²/df), z·q, z²·q, z·q² and z²·q², where q = 1/(df + z²).
"""

_LANES = 16
_VALUES_PER_JOB = 1 << 17
_EQUAL = np.empty(0)


def means(
    kind: int, values: Floats, weights: Floats | None, origin: float, factor: float, df: float = 1.0
) -> list[float]:
    """Five numbers of that `kind`, with zeros for those it lacks, and then the total weight."""
    add_up, weights = _adder(kind), _EQUAL if weights is None else weights

    if len(values) <= _VALUES_PER_JOB:
        add_up(values, weights, origin, factor, df, out := np.empty(6))
        return out.tolist()

    def part(start: int) -> list[float]:
        rows = slice(start, start + _VALUES_PER_JOB)
        return means(kind, values[rows], weights[rows], origin, factor, df)

    parts = np.array(run(part, range(0, len(values), _VALUES_PER_JOB), len(values) * 5e-10))
    parts = parts[parts[:, 5] > 0]
    with np.errstate(invalid="ignore", over="ignore"):
        out = np.r_[np.average(parts[:, :5], 0, parts[:, 5]), parts[:, 5].sum()]
    if kind == POWERS:
        out[3:5] = parts[:, 3].min(), parts[:, 4].max()
    return list(out.tolist())


@cache
def _adder(kind: int) -> Any:
    @loop
    def add_up(
        values: Vector, weights: Vector, origin: float, factor: float, df: float, out: OutVector
    ) -> None:
        a = b = c = d = e = mass = splat(0.0, _LANES)
        least, most, at = splat(inf, _LANES), splat(-inf, _LANES), 0
        while at < len(values):
            if at + _LANES <= len(values):
                x = load(values, at, _LANES)
                w = load(weights, at, _LANES) if len(weights) else splat(1.0, _LANES)
                at += _LANES
            else:  # each of the last values is shared between all lanes
                x = splat(values[at], _LANES)
                w = splat((weights[at] if len(weights) else 1.0) / _LANES, _LANES)
                at += 1
            z, mass = (x - origin) * factor, mass + w
            if kind == POWERS:
                a, b, c = fma(w, z, a), fma(w * z, z, b), fma(w, maximum(z, 0.0 - z), c)
                least, most = minimum(x, least), maximum(x, most)
            elif kind == LOGARITHMS:
                u = log(maximum(z, 2.0**-1022))
                a, b, c = fma(w, u, a), fma(w * u, u, b), fma(w, z - 1.0 - u, c)
            else:
                z = maximum(minimum(z, 1e150), -1e150)
                q = 1.0 / fma(z, z, df)
                pull = w * z * q
                a = fma(w, log(fma(z * z, 1.0 / df, 1.0)), a)
                b, c, d, e = b + pull, fma(pull, z, c), fma(pull, q, d), fma(pull * z, q, e)
        out[5] = whole = total(mass)
        out[0], out[1], out[2] = total(a) / whole, total(b) / whole, total(c) / whole
        out[3] = smallest(least) if kind == POWERS else total(d) / whole
        out[4] = largest(most) if kind == POWERS else total(e) / whole

    return add_up
