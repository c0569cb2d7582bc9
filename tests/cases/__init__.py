"""The densities that the common battery tests: a module with `CASES` for each estimator.

A case makes a density from its data's unit and origin, and options for the 60 rows.
The name of a 2-D case starts with "plane".
"""

import pkgutil
from importlib import import_module

import numpy as np

_RNG = np.random.default_rng(5)
PLANE = np.abs(np.r_[_RNG.normal([1, 2], 0.5, (25, 2)), _RNG.normal([4, 5], 0.9, (35, 2))]) % 7
LINE = PLANE[:, 0]
SPACE = np.c_[PLANE, _RNG.normal(size=60)]


def all_cases():
    modules = [import_module(f"cases.{module.name}") for module in pkgutil.iter_modules(__path__)]
    return {name: make for module in modules for name, make in module.CASES.items()}
