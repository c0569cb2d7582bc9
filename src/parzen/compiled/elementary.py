"""The exponential and the logarithm on lanes. Numba's own call scalar library routines."""

import math

import numpy as np

from parzen.compiled.jit import inline
from parzen.compiled.lanes import (
    Lanes,
    add_to_exponent,
    biased_exponent,
    fma,
    less,
    maximum,
    polynomial,
    where,
)

LN2 = math.log(2)
QUICK_EXP2_ERROR = 1.2e-7

_NODES = 0.5 * np.cos(np.pi * (np.arange(6) + 0.5) / 6)
_QUICK = tuple(np.linalg.solve(np.vander(_NODES, increasing=True), 2**_NODES).tolist())
_PRECISE = tuple(LN2**k / math.factorial(k) for k in range(13))
_ATANH = tuple(2 / (2 * k + 1) for k in range(10))

# Adding this rounds a float to an integer and leaves that integer in the low bits.
_ROUNDER = 1.5 * 2.0**52


@inline
def exp2(x: Lanes, precise: bool) -> Lanes:
    """2ˣ for x ≤ 1000, to rounding or to `QUICK_EXP2_ERROR`. It never falls below 2⁻¹⁰⁰⁰."""
    x = maximum(x, -1000.0)
    rounded = x + _ROUNDER
    fraction = x - (rounded - _ROUNDER)
    power = polynomial(fraction, _PRECISE) if precise else polynomial(fraction, _QUICK)
    return add_to_exponent(power, rounded)


@inline
def log(x: Lanes) -> Lanes:
    """The natural logarithm of normal, positive numbers; −inf below them; NaN stays NaN."""
    exponent = biased_exponent(x * math.sqrt(2)) - (2.0**52 + 1023)
    mantissa = add_to_exponent(x, _ROUNDER - exponent)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    result = fma(exponent, LN2, ratio * polynomial(ratio * ratio, _ATANH))
    return where(less(x, 2.0**-1022), -math.inf, fma(x, 0.0, result))
