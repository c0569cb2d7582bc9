"""Newton's method for the few parameters of a family."""

from collections.abc import Callable
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats

Parameters = tuple[Any, ...]
"""Numbers, or columns of numbers that stand for several trials at once."""
Move = Callable[..., Parameters]
"""From parameters and a step for each free one to new parameters. A step of 1 is a large one."""
Slopes = Callable[[Parameters], tuple[float, Floats, Floats]]
"""The mean log-likelihood, and its gradient and Hessian with respect to those steps."""
Score = Callable[[Parameters], Floats]
"""The mean log-likelihood of each trial."""

NUDGE = 2e-4
_LEAST_GAIN = 1e-10
_LONGEST_STEP = 2.0
_MOST_TURNS = 60


def climb(start: Parameters, move: Move, slopes: Slopes) -> tuple[Parameters, float]:
    """The nearest maximum, and the mean log-likelihood there."""
    here, (height, gradient, hessian) = start, slopes(start)
    step = None
    for _ in range(_MOST_TURNS):
        if step is None:
            if not np.isfinite(hessian.sum()):
                break
            bends, axes = np.linalg.eigh(hessian)
            along = gradient @ axes
            reach = along / np.maximum(np.abs(bends), np.abs(along) / _LONGEST_STEP + 1e-9)
            step, gain = axes @ reach, float(along @ reach) / 2
            if gain < _LEAST_GAIN and np.abs(step).max() < 0.01:
                return move(here, *step), height + gain
        if gain < _LEAST_GAIN:
            break
        found = slopes(there := move(here, *step))
        if found[0] > height:
            here, (height, gradient, hessian), step = there, found, None
        else:
            step, gain = step / 4, gain / 16
    return here, height


def climb_by_differences(start: Parameters, move: Move, free: int, score: Score) -> Parameters:
    """The same for `free` parameters, from nothing but the likelihood."""
    steps, to_gradient, to_hessian = _stencil(free)

    def slopes(parameters: Parameters) -> tuple[float, Floats, Floats]:
        heights = score(move(parameters, *steps))
        rises = heights - heights[0]
        return float(heights[0]), to_gradient @ rises, to_hessian @ rises

    return climb(start, move, slopes)[0]


@cache
def _stencil(free: int) -> tuple[Floats, Floats, Floats]:
    """Trial steps, and what turns their heights into the slopes of the quadratic through them."""
    units = np.eye(free)
    pairs = [a + b for a, b in combinations(units, 2)]
    steps = np.array([np.zeros(free), *units, *-units, *pairs, *(-pair for pair in pairs)])
    squares = np.einsum("si,sj->sij", steps, steps).reshape(len(steps), -1) / 2
    solved = np.linalg.pinv(np.c_[steps, squares])
    hessian = solved[free:].reshape(free, free, -1) / NUDGE**2
    return NUDGE * steps.T[:, :, None], solved[:free] / NUDGE, hessian
