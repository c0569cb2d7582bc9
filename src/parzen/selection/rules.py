"""The bandwidth rules by name: where each applies, and what stands in when it cannot decide."""

import contextlib
import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.selection import cross_validation, joint, plug_in, spherical
from parzen.selection.limits import out_of_range, within_limits
from parzen.selection.line import Line, choose_on_line
from parzen.selection.plug_in_matrix import MOST_DIMENSIONS
from parzen.selection.search import NoAnswer
from parzen.selection.spread import deviations, robust_deviations, rounding_noise

_ON_A_LINE: dict[str, Callable[[Line], float]] = {
    "auto": plug_in.local_sheather_jones,
    "sj": plug_in.sheather_jones,
    "isj": plug_in.improved_sheather_jones,
    "plugin": plug_in.direct_plug_in,
    "lscv": cross_validation.least_squares,
    "bcv": cross_validation.biased,
    "mlcv": cross_validation.likelihood,
}
_JOINT: dict[str, Callable[[Sample], Floats]] = {
    "auto": joint.automatic,
    "plugin": joint.matrix,
    "lscv": joint.least_squares,
    "mlcv": joint.likelihood,
}
_FORMULAS = ("scott", "silverman")
RULES = (*_ON_A_LINE, *_FORMULAS)


class Choice(NamedTuple):
    gaussian: Floats
    """The Gaussian kernel's deviation on each axis, or its covariance matrix."""
    rule: str
    """The rule that gave it, and why if it is not the one asked for."""


def choose(sample: Sample, rule: str, on_sphere: bool = False, device: str = "cpu") -> Choice:
    if rule not in RULES:
        raise ValueError(
            f"bandwidth rule {rule!r} is unknown; use one of {', '.join(RULES)}, or give a number"
        )
    if not on_sphere:
        _require_spread(sample, rule)
    apply = _on_sphere if on_sphere else _on_line if len(sample.columns) == 1 else _jointly
    try:
        return Choice(_usable(apply(sample, rule, device)), rule)
    except cross_validation.Oversmoothed as reason:
        bound, _ = choose_on_line(sample, cross_validation.oversmoothed)
        return Choice(np.array([bound]), f"oversmoothed, as {rule} {reason}")
    except NoAnswer as reason:
        for other in () if rule in _FORMULAS else ("auto", "silverman", "scott"):
            with contextlib.suppress(NoAnswer):
                return Choice(_usable(apply(sample, other, device)), f"{other}, as {rule} {reason}")
    raise out_of_range(rule)


def _usable(found: Floats) -> Floats:
    if not within_limits(found.diagonal() if found.ndim == 2 else found):
        raise NoAnswer("cannot span so many powers of ten")
    return found


def _on_line(sample: Sample, rule: str, device: str) -> Floats:
    if rule == "scott":
        return deviations(sample) * _scott_factor(sample)
    if rule == "silverman":
        return 0.9 * robust_deviations(sample, 1.34) * _scott_factor(sample)
    likelihood = partial(cross_validation.likelihood, device=device)
    return np.array([choose_on_line(sample, likelihood if rule == "mlcv" else _ON_A_LINE[rule])[0]])


def _jointly(sample: Sample, rule: str, device: str) -> Floats:
    dimension = len(sample.columns)
    if rule in _FORMULAS:
        factor = 1.0 if rule == "scott" else (4 / (dimension + 2)) ** (1 / (dimension + 4))
        return deviations(sample) * (factor * _scott_factor(sample))
    if rule not in _JOINT:
        raise ValueError(
            f"bandwidth rule {rule!r} is for one variable, and data has {dimension}; "
            f"use one of {', '.join([*_JOINT, *_FORMULAS])}"
        )
    # With too few rows there is no matrix in any dimension, and the fallback says so.
    if rule == "plugin" and dimension > MOST_DIMENSIONS:
        if sample.n <= dimension:
            raise NoAnswer("needs more rows than columns")
        raise ValueError(
            f"bandwidth rule 'plugin' is for at most {MOST_DIMENSIONS} variables, and data has "
            f"{dimension}; use auto or mlcv"
        )
    return joint.likelihood(sample, device) if rule == "mlcv" else _JOINT[rule](sample)


def _on_sphere(sample: Sample, rule: str, device: str) -> Floats:
    deviation = spherical.deviation(sample)
    if rule in _FORMULAS:  # which agree in two dimensions
        return np.array(deviation * _scott_factor(sample))
    if rule not in ("auto", "mlcv"):
        raise ValueError(
            f"bandwidth rule {rule!r} does not work with metric='haversine'; "
            "use one of auto, mlcv, scott, silverman"
        )
    quick = rule == "auto"
    return np.array(spherical.likelihood(sample, quick, "cpu" if quick else device))


def _scott_factor(sample: Sample) -> float:
    return float(sample.size ** (-1 / (len(sample.columns) + 4)))


def _require_spread(sample: Sample, rule: str) -> None:
    for axis, (low, high) in enumerate(zip(*sample.box, strict=True)):
        if high - low <= rounding_noise(high):
            value = sample.columns[axis].decode(np.array([high]))[0]
            raise ValueError(
                f"{sample.label(axis)} is constant at {value}, so the rule {rule!r} has no spread "
                "to work from; leave it out, or give the bandwidth as a number"
            )
        if high - low == math.inf:
            raise ValueError(
                f"{sample.label(axis)} runs from {low} to {high}, a range too wide for a float; "
                "rescale it, or remove values that stand for missing ones"
            )
