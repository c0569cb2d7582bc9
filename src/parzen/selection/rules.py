"""The bandwidth rules by name. Each finds a Gaussian's deviation on every axis."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.selection.sheather_jones import local_sheather_jones, sheather_jones
from parzen.selection.spread import deviations, quartile_range, robust_deviations, rounding_noise
from parzen.selection.ties import Distinct, distinct_values


class Choice(NamedTuple):
    deviations: Floats
    rule: str
    """The rule that gave them, and why if it is not the one asked for."""


def choose(sample: Sample, rule: str) -> Choice:
    if rule not in _RULES:
        raise ValueError(
            f"bandwidth rule {rule!r} is unknown; use one of {', '.join(_RULES)}, or give a number"
        )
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
    return _RULES[rule](sample)


def _scott_factor(sample: Sample) -> float:
    return float(sample.size ** (-1 / (len(sample.columns) + 4)))


def _scott(sample: Sample) -> Choice:
    return Choice(deviations(sample) * _scott_factor(sample), "scott")


def _silverman(sample: Sample) -> Choice:
    dimension = len(sample.columns)
    if dimension == 1:
        return Choice(0.9 * robust_deviations(sample, 1.34) * _scott_factor(sample), "silverman")
    factor = (4 / (dimension + 2)) ** (1 / (dimension + 4)) * _scott_factor(sample)
    return Choice(deviations(sample) * factor, "silverman")


def _plug_in(sample: Sample, rule: str, select: Callable[[Distinct, float], float]) -> Choice:
    distinct = distinct_values(sample)
    if len(distinct.column.values) < 3:
        return _silverman(sample)._replace(rule=f"silverman, as {rule} needs 3 distinct values")
    (deviation,), quartiles = deviations(sample), quartile_range(distinct.column)
    return Choice(
        np.array([select(distinct, min(deviation, quartiles / 1.349 or deviation))]), rule
    )


def _sj(sample: Sample) -> Choice:
    if len(sample.columns) > 1:
        raise ValueError(
            f"bandwidth rule 'sj' is for one variable, and data has {len(sample.columns)}; "
            "use auto, scott or silverman"
        )
    return _plug_in(sample, "sj", sheather_jones)


def _auto(sample: Sample) -> Choice:
    if len(sample.columns) == 1:
        return _plug_in(sample, "auto", local_sheather_jones)
    return Choice(robust_deviations(sample) * _scott_factor(sample), "auto")


_RULES = {"auto": _auto, "scott": _scott, "silverman": _silverman, "sj": _sj}
