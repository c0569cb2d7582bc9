"""Roots and minima, found in steps that are relative, so that units do not matter.

These few lines spare the default rule the time that importing `scipy.optimize` takes.
"""

import math
from collections.abc import Callable

import numpy as np

from parzen.compiled.jit import Floats

_RUNG = 0.25
_CLOSE = 0.05  # wide enough that the noise of binning does not bend the parabola
_REMEMBERED = 12


class NoAnswer(Exception):
    """A rule cannot decide. The message says why, as a phrase to follow the rule's name."""


def fixed_point(function: Callable[[float], float], start: float, reach: float = 40.0) -> float:
    """The nearest x to `start`, in the direction that `function` points, with function(x) = x.

    It is sought within a factor of exp(`reach`).
    """

    def excess(log_x: float) -> float:
        return math.log(function(math.exp(log_x))) - log_x

    a = b = math.log(start)
    at_a = at_b = excess(a)
    while at_a * at_b > 0:
        a, at_a = b, at_b
        b += math.copysign(max(0.2, abs(at_b)), at_b)
        if abs(b - math.log(start)) > reach:
            raise NoAnswer("has no solution")
        at_b = excess(b)
    for _ in range(60):  # the Illinois method
        if abs(at_b) < 1e-12 or at_a == at_b:
            break
        c = b - at_b * (b - a) / (at_b - at_a)
        at_c = excess(c)
        a, at_a = (b, at_b) if at_c * at_b < 0 else (a, at_a / 2)
        b, at_b = c, at_c
    return math.exp(b)


def local_minima(function: Callable[[float], float], low: float, high: float) -> list[float]:
    """Where `function` has a minimum strictly between `low` and `high`, in rising order.

    A slope that runs off either end is no minimum: that is how a collapse onto ties looks.
    """

    def at(log_x: float) -> float:
        return function(low * math.exp(log_x))

    def vertex(centre: float, gap: float, left: float, middle: float, right: float) -> float:
        bend = left - 2 * middle + right
        shift = gap * (left - right) / (2 * bend) if bend > 0 else 0.0
        return centre + min(max(shift, -2 * _CLOSE), 2 * _CLOSE)

    rungs = (_RUNG * np.arange(-1, math.log(high / low) / _RUNG + 1.9)).tolist()
    heights, found = [*map(at, rungs)], []
    for index in range(1, len(rungs) - 1):
        if heights[index - 1] > heights[index] <= heights[index + 1]:
            x = vertex(rungs[index], _RUNG, *heights[index - 1 : index + 2])
            for _ in range(2):
                x = vertex(x, _CLOSE, at(x - _CLOSE), at(x), at(x + _CLOSE))
            found.append(low * math.exp(x))
    return [x for x in found if low < x < high]


def descend(
    function: Callable[[Floats], tuple[float, Floats]], start: Floats, low: Floats, high: Floats
) -> Floats:
    """A minimum near `start` and within the bounds, to about 0.01, by limited-memory BFGS.

    `function` gives a value and its gradient, and its second derivatives are about 2 or less.
    """
    x = start.clip(low, high)
    value, slope = function(x)
    history: list[tuple[Floats, Floats]] = []
    for _ in range(60):
        free = ~(((x <= low) & (slope > 0)) | ((x >= high) & (slope < 0)))
        step = -_newton_step(slope * free, [(s * free, y * free) for s, y in history])
        length = float(np.abs(step).max())
        if length < (1e-2 if history else 1e-5):
            return np.asarray(x + step).clip(low, high)
        step = step / max(length, 1.0)
        for _ in range(8):
            moved = (x + step).clip(low, high)
            next_value, next_slope = function(moved)
            if next_value < value:
                break
            step = step / 3
        else:
            if not history:
                break
            history = []
            continue
        history = [*history[-_REMEMBERED:], (moved - x, next_slope - slope)]
        x, value, slope = moved, next_value, next_slope
    return x


def _newton_step(slope: Floats, history: list[tuple[Floats, Floats]]) -> Floats:
    """The slope over the curvature that past moves, and the changes of slope in them, imply."""
    curved = [(move, change) for move, change in history if move @ change > 0]
    if not curved:
        if not history:
            return slope / 2
        # The way is straight or bends down, so lengthen the stride.
        return slope * max(0.5, 2 * np.abs(history[-1][0]).max() / (np.abs(slope).max() or 1.0))
    shares = []
    for move, change in reversed(curved):
        shares.append(move @ slope / (move @ change))
        slope = slope - shares[-1] * change
    move, change = curved[-1]
    step: Floats = slope * (move @ change / (change @ change))
    for move, change in curved:
        step = step + move * (shares.pop() - change @ step / (move @ change))
    return step
