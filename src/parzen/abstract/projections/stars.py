"""The order of the rows and columns of a star plot, and its radii."""

from typing import Any, NamedTuple

import numpy as np

from parzen.abstract.projections.labelling import Labelled, labelled, members_of, names_of
from parzen.abstract.projections.moments import centred
from parzen.abstract.projections.spectra import top_axes
from parzen.compiled.jit import Floats, Integers
from parzen.data.categories import Levels
from parzen.data.sample import checked

_DECIMALS = 10  # of a sorting key, so that rounding does not decide between equals


class Stars(NamedTuple):
    """A star for each row and a wedge for each column, in the order in which to draw them."""

    rows: Levels
    columns: Levels
    radii: Floats
    """(rows, columns), from 0 to 1. A missing value is NaN."""
    row_order: Integers
    """Each star's position among the input's rows, or among the sorted labels if there are any."""
    column_order: Integers


def sorted_stars(
    data: Any, labels: Any = None, *, weights: Any = None, counts: Any = None
) -> Stars:
    """Order a table so that like rows are neighbours, and so are like columns.

    A radius is the square root of the value's place in its column's range. Rows are sorted by the
    first principal component of the radii, and columns by that of the radii less each row's mean.
    For sorting, a missing radius is 0. The cost is that of `pca`.

    `labels`, an array or the name of a column, names the stars. Rows with one label make one star,
    of their medians. Without labels a star is named by the pandas index, or else by its position.

    >>> stars = sorted_stars({"x": [0, 4, 1], "y": [0, 8, 2]}, ["a", "b", "c"])
    >>> stars.rows, stars.radii[:, 0].tolist()
    (('a', 'c', 'b'), [0.0, 0.5, 1.0])
    """
    return stars_of(labelled(data, labels, weights, counts), index_of(data))


def index_of(data: Any) -> Any:
    """The names of a pandas frame's rows, which cannot be changed in place."""
    return data.index if hasattr(data, "iloc") else None


def stars_of(given: Labelled, index: Any) -> Stars:
    source, codes, classes = given
    points = source.points()
    gaps = np.isnan(points)
    filled = np.where(gaps, 0.0, points)  # a row with gaps still has a star
    if codes is not None:
        filled[np.isnan(codes)] = np.nan
    sample = checked(source._replace(numbers=filled))
    places = sample.input_rows()
    points, weights = points[places], sample.weights
    if codes is None:
        names = places.tolist() if index is None else index[places].tolist()
    else:
        places, groups = np.unique(codes[places].astype(np.int64), return_inverse=True)
        masses = np.ones(len(points)) if weights is None else weights
        points = np.array([_medians(points[rows], masses[rows]) for rows in members_of(groups)])
        names, weights = [classes[place] for place in places], None
    low = np.fmin.reduce(points)
    spans = np.fmax.reduce(points) - low
    radii = np.sqrt((points - low) / np.where(spans > 0, spans, 1))

    known, columns = np.nan_to_num(radii), names_of(source.columns)
    roots = 1.0 if weights is None else np.sqrt(weights)[:, None]
    offsets = centred(known, weights)[1]
    down = _order(offsets @ _first_axis(offsets * roots), names)
    across = _order(_first_axis((known - known.mean(axis=1, keepdims=True)) * roots), columns)
    return Stars(
        tuple(names[row] for row in down),
        tuple(columns[axis] for axis in across),
        radii[np.ix_(down, across)],
        places[down],
        across,
    )


def _medians(points: Floats, masses: Floats) -> Floats:
    """Each column's weighted median, without its gaps."""
    if len(points) == 1:
        return np.asarray(points[0])
    order = points.argsort(axis=0)
    values, axes = np.take_along_axis(points, order, axis=0), np.arange(points.shape[1])
    below = np.where(np.isnan(values), 0, masses[order]).cumsum(axis=0)
    lower, upper = (
        (below >= below[-1] * half).argmax(axis=0) for half in (0.5 - 1e-12, 0.5 + 1e-12)
    )
    return np.asarray((values[lower, axes] + values[upper, axes]) / 2)


def _first_axis(rows: Floats) -> Floats:
    return top_axes(rows, 1)[1][:, 0] if np.abs(rows).max() > 1e-12 else np.zeros(rows.shape[1])


def _order(keys: Floats, names: Any) -> Integers:
    """Rising or falling, whichever starts with the earlier name. Equal keys go by name."""
    spelled = np.array(names) if all(isinstance(name, int | float) for name in names) else None
    spelled = np.array([str(name).casefold() for name in names]) if spelled is None else spelled
    rising, falling = (np.lexsort((spelled, sign * keys.round(_DECIMALS))) for sign in (1, -1))
    return min(rising, falling, key=lambda order: (spelled[order[0]], order[0]))
