"""How fine a lattice must be, and the splines and the filter that go with it.

With splines of order p and a bandwidth of σ cells, a pair r bandwidths apart is summed with a
relative error of about 4·Heₚ(r) / (2πσ)ᵖ, where the Hermite polynomial Heₚ(r) is below rᵖ. If a
query's sum is at least mass·exp(−R²/2), the worst case has all the mass R away. So each query's
own sum tells whether it can be trusted.
"""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.memory import aligned_empty
from parzen.engine.mixture import Accuracy

TIGHTEST_RTOL = 1e-11


class Design(NamedTuple):
    order: int
    """How many cells a spline covers."""
    resolution: float
    """Cells per bandwidth."""
    reach: float
    """Bandwidths at which the filter is cut."""
    trusted_share: float
    """Sums from this share of the mass upwards are accurate."""


def lanes_for(order: int) -> int:
    return -(-order // 4) * 4


@lru_cache(256)
def designs(dimension: int, log2_mass: int, accuracy: Accuracy) -> tuple[Design, ...]:
    """One design for each order of spline worth trying."""
    rtol = min(accuracy.rtol, 1e-3)
    orders: tuple[int, ...] = (8,) if dimension == 1 else (8, 10, 12)
    if accuracy.of_peak:
        orders = (4,) if dimension == 1 else (6,)
    if rtol < 1e-7:
        orders = (8, 16) if dimension == 1 else (12, 16)
    if accuracy.of_peak:
        trusted_share, reach = 0.0, math.sqrt(2 * math.log(10 * dimension / rtol))
        errors = [5 * dimension * math.sqrt(math.factorial(order)) for order in orders]
        cycles = [(e / rtol) ** (1 / p) + math.sqrt(p) for e, p in zip(errors, orders, strict=True)]
    else:
        # Far enough for a query a few bandwidths from its only neighbour.
        trusted = math.sqrt(2 * math.log(2) * log2_mass + (100 if dimension == 1 else 14))
        trusted_share = math.exp(-(trusted**2) / 2)
        reach = math.sqrt(trusted**2 + 2 * math.log(10 / rtol))
        cycles = [
            (4 / rtol) ** (1 / order) * max(trusted, 1.3 * math.sqrt(order)) for order in orders
        ]
    # The estimates above fail once the splines are nearly as wide as the Gaussian.
    least = 0.65 if accuracy.of_peak else 0.85
    return tuple(
        Design(order, max(cycle / (2 * math.pi), least * math.sqrt(order)), reach, trusted_share)
        for order, cycle in zip(orders, cycles, strict=True)
    )


@cache
def spline_table(order: int) -> Floats:
    """Row k holds the coefficients of tᵏ in the weights of the cells that a point touches.

    t runs from 0 to 1 as the point moves through one cell.
    """
    table = aligned_empty((order, lanes_for(order)))
    table[:] = 0.0
    for cell in range(order):
        piece = order - 1 - cell
        for power in range(order):
            terms = (
                (-1) ** knot * math.comb(order, knot) * (piece - knot) ** (order - 1 - power)
                for knot in range(piece + 1)
            )
            table[power, cell] = (
                math.comb(order - 1, power) * sum(terms) / math.factorial(order - 1)
            )
    return table


@lru_cache(256)
def filter_taps(design: Design, cumulative: bool = False) -> Floats:
    """The filter, from its centre outwards.

    Each tap is a Fourier integral taken through its saddle point, which keeps the smallest taps
    as accurate as the largest. If `cumulative`, the filter gives the Gaussian's mass in a cell.
    """
    sigma = design.resolution
    distances = np.arange(math.ceil(design.reach * sigma) + 1) / sigma
    nodes = np.arange(0.25, min(10, 1.25 * math.pi * sigma), 0.5)
    splines = np.sinc((nodes + 1j * distances[:, None]) / (2 * math.pi * sigma)) ** (
        2 * design.order - cumulative
    )
    correction = (np.exp(-(nodes**2) / 2) / splines).real.sum(axis=1) / math.sqrt(2 * math.pi)
    height = 1 / (sigma * math.sqrt(2 * math.pi)) if cumulative else 1.0
    return np.asarray(height * np.exp(-(distances**2) / 2) * correction)
