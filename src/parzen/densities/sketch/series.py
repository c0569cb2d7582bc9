"""One variable in one or more groups, from raw data or from fitted densities."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.categories import Levels
from parzen.data.columns import Column
from parzen.data.sample import Sample, checked, unchecked
from parzen.data.tables import Table
from parzen.densities.automatic.fitting import of_line
from parzen.densities.automatic.line_fitting import fit_line
from parzen.densities.automatic.wishes import Wishes
from parzen.densities.density import Density
from parzen.densities.knn import NeighbourDensity
from parzen.densities.sketch.groups import MOST_GROUPS, Choice
from parzen.densities.sketch.ruler import Ruler, ruler_for
from parzen.selection.spread import Sorted, sorted_column

_STAND_INS = 4001
FEW_ROWS = 5  # fewer have no shape to show


class Series(NamedTuple):
    label: Levels
    source: Sample | Density
    ordered: Sorted
    """The rows in order or, for a fitted density, evenly spaced quantiles."""

    @property
    def is_few(self) -> bool:
        return isinstance(self.source, Sample) and self.source.n < FEW_ROWS

    def density(self) -> Density:
        if isinstance(source := self.source, Density):
            return source
        return of_line(fit_line(source, 0, Wishes()), source.columns, source.n, source.missing)


class Variable(NamedTuple):
    ruler: Ruler
    series: list[Series]
    titles: tuple[Hashable, ...]
    """The names of what tells the series apart."""
    missing: int

    def is_minor(self, series: Series) -> bool:
        """Whether it is so small beside the others that its density would only flatten theirs."""
        return series.is_few and not all(other.is_few for other in self.series)

    @property
    def ordered(self) -> list[Sorted]:
        return [series.ordered for series in self.series]


class Slices(dict[Hashable, Density]):
    """Densities by the level of a column."""

    name: Hashable = None


def fitted_in(data: Any) -> list[tuple[Levels, Density]]:
    """The densities with their labels, if `data` is one or a mapping of them."""
    if isinstance(data, Density):
        return [((), data)]
    if isinstance(data, Mapping) and all(isinstance(item, Density) for item in data.values()):
        return [((label,), item) for label, item in data.items()]
    return []


def variable_of(data: Any, choice: Choice, scale: str) -> Variable:
    """Several columns with no `by` are a series each."""
    titles: tuple[Hashable, ...] = ()
    if fits := fitted_in(data):
        choice.refuse_for_a_fit()
        column = fits[0][1]._columns[0]
        series = [Series(label, fit, _stand_ins(fit, column)) for label, fit in fits]
        missing = fits[0][1].missing * (len(fits) == 1)
        titles = (data.name,) if isinstance(data, Slices) else ()
        # Any other estimate was smoothed on a linear axis, where it shows best.
        if scale == "auto" and not all(hasattr(fit, "atoms") for _, fit in fits):
            scale = "linear"
    else:
        table, choice = choice.table(data)
        if len(table.columns) == 1:
            rows = choice.rows(table)
            found = rows.samples([0])
            samples = [(rows.labels[code], sample) for code, sample in found]
            column, titles, missing = rows.source.columns[0], rows.titles, rows.missing(found)
        else:
            samples = _side_by_side(table, choice)
            column = samples[0][1].columns[0]._replace(name=None)
            missing = 0
        series = [Series(label, sample, sorted_column(sample, 0)) for label, sample in samples]
    return Variable(ruler_for(column, [s.ordered for s in series], scale), series, titles, missing)


def _side_by_side(table: Table, choice: Choice) -> list[tuple[Levels, Sample]]:
    names = table.names or range(len(table.columns))
    if choice.by or len(names) > MOST_GROUPS:
        raise ValueError(
            f"data has {len(names):,} columns to show; choose one, as in column={names[0]!r}"
        )
    sources = [
        unchecked({name: values}, choice.weights, choice.counts)
        for name, values in zip(names, table.columns, strict=True)
    ]
    first = sources[0].columns[0]
    alike = [
        source._replace(numbers=[first.read(values, f"column {name!r}")], columns=(first,))
        for source, name, values in zip(sources, names, table.columns, strict=True)
    ]
    return [((name,), checked(source)) for name, source in zip(names, alike, strict=True)]


def _stand_ins(density: Density, column: Column) -> Sorted:
    if density.dimension != 1:
        raise ValueError(
            f"this plot needs a 1-D density, not {density.dimension}-D; "
            "use marginal(axis), or contour for two columns and pairs for more"
        )
    if isinstance(density, NeighbourDensity):
        values = density._resampled(_STAND_INS)
    else:
        rarest = min(max(0.5 / max(density.n, 1), 1e-4), 0.005)
        values = density.quantile(np.linspace(0, 1, _STAND_INS).clip(rarest, 1 - rarest))
    return Sorted(np.sort(column.read(values, "data")), np.ones(_STAND_INS), _STAND_INS)


def marks_of(series: Series, most: int) -> Floats:
    """A value for each observation or, if there are too many, for evenly spaced ranks."""
    (values, masses, _), source = series.ordered, series.source
    if not isinstance(source, Sample):
        raise ValueError("rug needs raw data; give the values that were fitted")
    totals = np.arange(1, len(values) + 1) if source.counts is None else masses.cumsum()
    return values[totals.searchsorted(np.linspace(1, source.n, min(source.n, most)).round())]
