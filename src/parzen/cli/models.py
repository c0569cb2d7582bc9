"""Fit, load and evaluate the density behind `fit`, `sample` and `score`."""

import difflib
import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

import parzen
from parzen.cli.inputs import Inputs, note_gaps, read_like
from parzen.cli.rows import series_of
from parzen.cli.terminal import progress, summary
from parzen.compiled.jit import Floats
from parzen.data.files import Table
from parzen.data.tables import table_of

if TYPE_CHECKING:
    from parzen import Density

_ESTIMATORS = ("kde", "histogram", "polygon", "ash", "knn", "pmf")


def estimator_named(method: str) -> Callable[..., Any]:
    """The library's function for `--method`. That of `best` gives a ranking."""
    functions = {"auto": "density", "best": "rank_families"} | {name: name for name in _ESTIMATORS}
    if method.lower() in functions:
        return getattr(parzen, functions[method.lower()])  # type: ignore[no-any-return]
    from parzen.densities.parametric.families import FAMILIES, family_named

    try:
        return partial(parzen.parametric, family=family_named(method, "method").name)
    except ValueError:
        known = [*functions, *FAMILIES]
        similar = difflib.get_close_matches(method.lower(), known, n=1)
        remedy = f"did you mean {similar[0]!r}?" if similar else f"use one of {', '.join(known)}"
        raise ValueError(f"--method {method!r} is unknown; {remedy}") from None


def takes(estimator: Callable[..., Any], argument: str) -> bool:
    return argument in inspect.signature(estimator).parameters


def fit_model(
    inputs: Inputs, notes: list[str], estimator: Callable[..., Any] | None = None, **settings: Any
) -> Any:
    note_gaps(inputs.frame, "are left out of the fit", notes)
    with progress("fitting"):
        return (estimator or parzen.density)(inputs.frame, **inputs.masses, **settings)


def load_model(path: str, notes: list[str]) -> "Density":
    try:
        model = parzen.load(path)
    except OSError as error:
        raise ValueError(f"cannot read {path!r}: {error.strerror}; check the path") from error
    notes.extend(summary(model))
    return model


def names_of(model: "Density") -> list[str]:
    """A model of an array has the names that the array's file would have."""
    return [str(name) for name in model.names or range(1, model.dimension + 1)]


def draw_rows(model: "Density", count: int, seed: int) -> pl.DataFrame:
    draws: Any = model.sample(count, rng=seed)
    columns = (
        np.atleast_2d(draws.T)
        if isinstance(draws, np.ndarray)
        else table_of(draws, "draws").columns
    )
    return pl.DataFrame(
        {name: series_of(values) for name, values in zip(names_of(model), columns, strict=True)}
    )


def score_rows(model: "Density", table: Table, names: list[str], notes: list[str]) -> Floats:
    """The log-density of each row. `names` stand for the model's columns, in its order."""
    wanted = names_of(model)
    if len(names) not in (0, len(wanted)):
        raise ValueError(f"the model has the columns {wanted}; name as many, or none")
    try:
        found = table.find_all(names or wanted)
    except ValueError as error:
        raise ValueError(f"the model has the columns {wanted}, but {error}") from error
    is_text = [any(isinstance(level, str) for level in levels) for levels in model.categories]
    frame = read_like(table, dict(zip(found, is_text, strict=True)), notes)
    note_gaps(frame, "have no score", notes)
    points = dict(zip(model.names or wanted, frame, strict=True))
    with progress("scoring"):
        return np.asarray(model.score(points))
