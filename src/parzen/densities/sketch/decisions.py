"""A classifier's answers on a grid over two of its features."""

from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.ranges import axis_of
from parzen.densities.grids import points_of, sizes_of
from parzen.densities.sketch.groups import Choice
from parzen.densities.sketch.planes import Scatter, scatter_of
from parzen.densities.sketch.profiles import spaced


class Decisions(NamedTuple):
    scatter: Scatter
    axes: list[Floats]
    probabilities: Floats
    """(classes, x, y). They are 0 or 1 if the classifier has only `predict`."""
    leads: Floats
    """Each class's probability less that of the best other class."""
    held: int
    """The number of other features, which stay at their medians."""


def decisions_of(
    classifier: Any, data: Any, choice: Choice, scale: str, size: Any, limits: Any
) -> Decisions:
    if not hasattr(classifier, "classes_"):
        raise TypeError(f"classifier={classifier!r:.40} is not a fitted classifier; call its fit")
    names = getattr(classifier, "feature_names_in_", None)
    table, _ = choice._replace(columns=names).table(data)
    source = Choice().rows(table).source
    count = len(source.columns)
    if count != (expected := getattr(classifier, "n_features_in_", count)):
        raise ValueError(f"data has {count} features; give the {expected} that were fitted")
    keys = range(count) if choice.columns is None else choice.columns
    if len(shown := [axis_of(key, source.columns, "columns") for key in keys]) != 2:
        raise ValueError(
            f"regions needs 2 features, not {len(shown)}; choose them with columns=['x', 'y']"
        )
    picked = [table.names[axis] for axis in shown] if table.names else shown
    scatter = scatter_of(data, choice._replace(columns=picked), scale, limits)
    axes = [*map(spaced, scatter.rulers, scatter.windows, sizes_of(size, 2))]
    rows = np.tile(np.nanmedian(source.points(), axis=0), (len(axes[0]) * len(axes[1]), 1))
    rows[:, shown] = points_of(axes)
    queries = rows if names is None else _framed(dict(zip(names, rows.T, strict=True)), data)
    if hasattr(classifier, "predict_proba"):
        found = np.asarray(classifier.predict_proba(queries)).T
    else:
        found = np.equal.outer(classifier.classes_, classifier.predict(queries)).astype(float)
    found = found.reshape(len(found), *map(len, axes))
    second, best = np.sort([*found, np.zeros(found.shape[1:])], axis=0)[-2:]
    leads = found - np.where(found == best, second, best)
    return Decisions(scatter, axes, found, leads, count - 2)


def _framed(columns: dict[str, Floats], like: Any) -> Any:
    """A classifier that was fitted with names expects them."""
    if hasattr(like, "iloc"):
        return type(like)(columns)
    import polars

    return polars.DataFrame(columns)
