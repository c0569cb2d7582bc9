"""What the user has settled about each column, so that it need not be found."""

import math
from collections.abc import Mapping, Set
from typing import Any, NamedTuple

import numpy as np

from parzen.data.columns import Column
from parzen.data.ranges import coordinate_of, for_each_axis, is_sequence, length_of
from parzen.data.sample import Sample
from parzen.densities.kde.domain import Axis, domain_of

SCALES = ("auto", "linear", "log")


class Wishes(NamedTuple):
    """In coordinates. None means that it is to be found."""

    low: float | None = None
    high: float | None = None
    step: float | None = None
    """0 means that the values are not rounded."""
    atoms: tuple[float, ...] | None = None
    period: Axis | None = None
    scale: str = "auto"


def wishes_of(
    sample: Sample, bounds: Any, step: Any, atoms: Any, period: Any, scale: Any
) -> list[Wishes]:
    """Check `density`'s arguments. A mapping leaves the columns that it does not name automatic."""
    columns = sample.columns
    if isinstance(atoms, Set) or (len(columns) == 1 and _maps_values_to_shares(atoms)):
        atoms = list(atoms)
    one_pair = not is_sequence(bounds) or (len(bounds) == 2 and not any(map(is_sequence, bounds)))
    pairs = [  # a constant column's own bounds are no range
        "auto" if low == high and is_sequence(pair) and len({*pair}) == 1 else pair
        for pair, low, high in zip(
            _each(bounds, columns, "bounds", one_pair), *sample.box, strict=True
        )
    ]
    settings = zip(
        pairs,
        _each(step, columns, "step", not is_sequence(step)),
        _each(atoms, columns, "atoms", True),
        _each(scale, columns, "scale", not is_sequence(scale)),
        strict=True,
    )
    stated = [*map(_without_auto, pairs)]
    domain = domain_of(stated, period, sample)
    wishes = []
    for index, (pair, its_step, its_atoms, its_scale) in enumerate(settings):
        column, axis = columns[index], domain[index] if domain else Axis()
        if not (isinstance(its_scale, str) and its_scale in SCALES):
            raise ValueError(f"scale={its_scale!r} is not a scale; use one of {SCALES}")
        ends = pair if is_sequence(pair) else (pair, pair)
        low, high = (None if _is_auto(end) else at for end, at in zip(ends, axis[:2], strict=True))
        period_given = axis if axis.periodic else None
        found = _step(its_step, column), _atoms(its_atoms, column)
        wishes.append(Wishes(low, high, *found, period_given, its_scale))
    return wishes


def _is_auto(given: Any) -> bool:
    return isinstance(given, str) and given == "auto"


def _maps_values_to_shares(atoms: Any) -> bool:
    return isinstance(atoms, Mapping) and all(isinstance(v, float) for v in atoms.values())


def _each(given: Any, columns: tuple[Column, ...], argument: str, is_one: bool) -> list[Any]:
    """Categories have nothing to set."""
    if isinstance(given, Mapping):
        found = for_each_axis({k: (v,) for k, v in given.items()}, columns, argument, False)
        settings = [entry[0] if entry else "auto" for entry in found]
    else:
        settings = for_each_axis(given, columns, argument, is_one)
    return ["auto" if c.kind == "c" else v for c, v in zip(columns, settings, strict=True)]


def _without_auto(pair: Any) -> Any:
    if is_sequence(pair):
        return tuple(None if _is_auto(end) else end for end in pair)
    return None if _is_auto(pair) else pair


def _step(given: Any, column: Column) -> float | None:
    if _is_auto(given):
        return None
    step = 0.0 if given is None or given is False else length_of(given, column, "step")
    if not 0 <= step < math.inf:
        raise ValueError(f"step={given!r} is not a step; give a positive length, None or 'auto'")
    return step


def _atoms(given: Any, column: Column) -> tuple[float, ...] | None:
    if _is_auto(given):
        return None
    if given is None or given is False:
        return ()
    values = given if is_sequence(given) or isinstance(given, Mapping | Set) else [given]
    atoms = tuple(coordinate_of(value, column, "atoms") for value in values)
    if not np.isfinite(atoms).all():
        raise ValueError(f"atoms={given!r} has a missing or infinite value; give finite ones")
    return atoms
