"""A density as a line along a ruler, with the point masses that are large enough to mark."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.densities.automatic.estimate import Automatic
from parzen.densities.density import Density
from parzen.densities.discrete import Discrete
from parzen.densities.sketch.ruler import Ruler, Window
from parzen.densities.sketch.series import Series

_POINTS = 512
_MOST_ATOMS, _LARGE_ATOM = 4, 0.01
_NONE = np.empty(0)


class Profile(NamedTuple):
    """`heights` are per unit of the ruler, so that areas in the picture are shares of the mass."""

    points: Floats = _NONE
    heights: Floats = _NONE
    atoms: Floats = _NONE
    shares: Floats = _NONE


def profile_of(density: Density, ruler: Ruler, window: Window, size: int | None = None) -> Profile:
    share, atoms, shares = 1.0, _NONE, _NONE
    if isinstance(density, Discrete):
        (values,), shares = density.grid()
        return Profile(atoms=ruler.coordinates(values), shares=shares)
    low, high = window
    if isinstance(density, Automatic):
        atoms, shares = _large_atoms(density, ruler)
        first, last = ends_of(density, ruler)
        low, high = max(low, first), min(high, last)
        share, density = 1 - shares.sum(), density.outline()
    if low >= high:
        return Profile(atoms=atoms, shares=shares)
    (values,), heights = density.grid(size, tuple(ruler.column.decode(np.array([low, high]))))
    points = ruler.coordinates(values)
    if ruler.knee is not None:
        points = np.union1d(points, spaced(ruler, (low, high)))
        heights = density.pdf(points)
    return Profile(points, share * heights * ruler.stretch(points), atoms, shares)


def violin_profile(series: Series, ruler: Ruler, window: Window) -> Profile:
    """The profile between the series' own least and greatest values in the window."""
    values = series.ordered.values
    inside = values[values.searchsorted(window[0]) : values.searchsorted(window[1], "right")]
    if series.is_few or not len(inside):
        return Profile()
    return profile_of(series.density(), ruler, (inside[0], inside[-1]))


def ends_of(density: Density, ruler: Ruler) -> Window:
    """The bounds or the cycle that an automatic estimate found."""
    if not isinstance(density, Automatic):
        return -np.inf, np.inf
    ends = density.bounds or density.period or (None, None)
    first, last = (None if end is None else float(ruler.coordinates([end])[0]) for end in ends)
    return -np.inf if first is None else first, np.inf if last is None else last


def spaced(ruler: Ruler, window: Window, count: int = _POINTS) -> Floats:
    low, high = ruler.even(window)
    return ruler.back(np.linspace(low, high, count)).clip(*window)


def _large_atoms(density: Automatic, ruler: Ruler) -> tuple[Floats, Floats]:
    if not (found := density.atoms):
        return _NONE, _NONE
    atoms, shares = ruler.coordinates(np.array([*found])), np.array([*found.values()])
    # Among many, only those that stand out, so that equal heaps are treated alike.
    rest = np.sort(shares)[:-_MOST_ATOMS].max(initial=0)
    large = shares >= max(_LARGE_ATOM, 3 * rest)
    return atoms[large], shares[large]


def raw_arguments(sample: Sample, values: Any = None) -> dict[str, Any]:
    """What an estimator takes to fit these rows, or other `values` in their place."""
    if values is None:
        values = {sample.columns[0].name: sample.columns[0].decode(sample.points[:, 0])}
    if sample.counts is None:
        return {"data": values, "weights": sample.weights}
    return {"data": values, "counts": sample.counts}


def overlays(
    given: Any, series: list[Series], ruler: Ruler, window: Window
) -> list[tuple[str, Profile]]:
    """Densities, names of families to fit, SciPy distributions or functions, with their labels."""
    if given is None:
        return []
    items = given if isinstance(given, list | tuple) else [given]
    labelled = given.items() if isinstance(given, Mapping) else [(None, item) for item in items]
    points, found = spaced(ruler, window), []
    for label, item in labelled:
        model = _fitted(item, series) if isinstance(item, str) else item
        function: Any = getattr(model, "pdf", model)
        if not callable(function):
            raise TypeError(
                f"overlay={item!r:.40} is not a density; give a fitted one, a family's name, "
                "a SciPy distribution or a function"
            )
        name = f"{model.family} fit" if hasattr(model, "family") else "reference"
        if isinstance(model, Discrete):
            (values,), heights = model.grid()
            places = ruler.coordinates(values)
        else:
            places, heights = points, np.asarray(function(ruler.column.decode(points)), float)
        found.append((label or name, Profile(places, heights * ruler.stretch(places))))
    return found


def _fitted(family: str, series: list[Series]) -> Density:
    from parzen.densities.parametric.fitting import parametric

    if len(series) > 1 or not isinstance(sample := series[0].source, Sample):
        raise ValueError(
            f"overlay={family!r} needs one group of raw data to fit; "
            f"give overlay=parametric(data, {family!r})"
        )
    return parametric(family=family, **raw_arguments(sample))
