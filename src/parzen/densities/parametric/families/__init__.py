"""The families, by name."""

import re
from typing import Any

from parzen.densities.parametric.families import counting, positive, student, unbounded
from parzen.densities.parametric.families.family import Family

_ALL: list[Family] = [
    unbounded.Normal(),
    student.Student(),
    unbounded.Laplace(),
    unbounded.Gumbel(),
    unbounded.Uniform(),
    positive.Lognormal(),
    positive.Exponential(),
    positive.Gamma(),
    positive.ChiSquare(),
    positive.Weibull(),
    positive.Pareto(),
    positive.Beta(),
    counting.Poisson(),
    counting.Binomial(),
    counting.NegativeBinomial(),
]
FAMILIES = {family.name: family for family in _ALL}


def _letters(name: str) -> str:
    return re.sub(r"[\s_'-]", "", name.lower())


_SPELLINGS = {
    _letters(name): family
    for family in _ALL
    for name in (family.name, family.in_scipy((1.0,) * len(family.parameters))[0])
} | {"gaussian": FAMILIES["normal"], "chisquared": FAMILIES["chi-square"]}
_SPELLINGS |= dict.fromkeys(["student", "studentt", "studentst"], FAMILIES["t"])


def family_named(name: Any, argument: str) -> Family:
    """By our name or SciPy's, whatever the case and the hyphens."""
    if isinstance(name, str) and (family := FAMILIES.get(name) or _SPELLINGS.get(_letters(name))):
        return family
    raise ValueError(f"{argument}={name!r} is not a family; use one of {', '.join(FAMILIES)}")
