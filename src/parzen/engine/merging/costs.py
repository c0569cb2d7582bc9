"""What it costs to merge two groups, and the group that results.

| Cost | A group's row |
|---|---|
| `SQUARES` | mass, then the mean |
| `LOG_VARIANCE` | mass, mean, scatter, its term of the objective |
| `DENSITY` | count, width |
| `PEARSON`, `LIKELIHOOD` | total, then counts, padded with zeros to a multiple of `CELLS` |
| `SUM`, `PRODUCT`, `ENTROPY` | volume |
"""

import math

from parzen.compiled.jit import Floats, inline
from parzen.compiled.lanes import load, maximum, splat, total
from parzen.engine.merging.state import State

SQUARES, LOG_VARIANCE, DENSITY, PEARSON, LIKELIHOOD, SUM, PRODUCT, ENTROPY = range(8)
CELLS = 8


@inline
def cost_of(state: State, a: int, b: int) -> float:
    kind, groups = state.cost, state.groups
    first, second = groups[a, 0], groups[b, 0]
    if kind == SQUARES:
        return _rise(groups, a, b, groups.shape[1] - 1)
    if kind == LOG_VARIANCE:
        scatter = groups[a, 2] + groups[b, 2] + _rise(groups, a, b, 1)
        merged = _log_variance(first + second, scatter, state.prior)
        return float(merged - (groups[a, 3] + groups[b, 3]))
    if kind == SUM:
        return float(first + second)
    if kind == DENSITY:
        excess = first * groups[b, 1] - second * groups[a, 1]
        if excess == 0.0:
            return 0.0
        return float(min(excess / groups[a, 1] * (excess / groups[b, 1]) / (first + second), 1e300))
    if first == 0.0 or second == 0.0:
        return 0.0
    if kind == PEARSON:
        return _pearson(groups, a, b)
    if kind == LIKELIHOOD:
        return _likelihood_ratio(groups, a, b)
    if kind == PRODUCT:
        return float(2.0 * first * second)
    return float(first * math.log1p(second / first) + second * math.log1p(first / second))


@inline
def absorb(state: State, a: int, b: int) -> None:
    """Make group `a` the union of both."""
    kind, groups = state.cost, state.groups
    if kind > LOG_VARIANCE:
        for column in range(groups.shape[1]):
            groups[a, column] += groups[b, column]
        return
    mass, axes = groups[a, 0] + groups[b, 0], groups.shape[1] - 1
    if kind == LOG_VARIANCE:
        groups[a, 2] += groups[b, 2] + _rise(groups, a, b, 1)
        groups[a, 3], axes = _log_variance(mass, groups[a, 2], state.prior), 1
    share = groups[b, 0] / mass
    for column in range(1, axes + 1):
        groups[a, column] += share * (groups[b, column] - groups[a, column])
    groups[a, 0] = mass


@inline
def _rise(groups: Floats, a: int, b: int, axes: int) -> float:
    square = 0.0
    for column in range(1, axes + 1):
        difference = groups[a, column] - groups[b, column]
        square += difference * difference
    return float(groups[a, 0] / (groups[a, 0] + groups[b, 0]) * groups[b, 0] * square)


@inline
def _log_variance(mass: float, scatter: float, prior: float) -> float:
    return (mass + prior) * math.log((scatter + prior) / (mass + prior))


@inline
def _pearson(groups: Floats, a: int, b: int) -> float:
    width, first, second = groups.shape[1], groups[a, 0], groups[b, 0]
    terms = splat(0.0, CELLS)
    for column in range(1, width, CELLS):
        own, other = (
            load(groups, a * width + column, CELLS),
            load(groups, b * width + column, CELLS),
        )
        excess = own * second - other * first
        terms += excess * excess / maximum(own + other, 1e-300)
    return float(total(terms) / first / second)


@inline
def _likelihood_ratio(groups: Floats, a: int, b: int) -> float:
    both, result = groups[a, 0] + groups[b, 0], 0.0
    for column in range(1, groups.shape[1]):
        cell = groups[a, column] + groups[b, column]
        for group in (a, b):
            count = groups[group, column]
            if count > 0.0:
                result += count * math.log(count * both / (cell * groups[group, 0]))
    return max(result, 0.0)
