"""What `pca` and `project` return."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from parzen.abstract.projections.labelling import Usable, names_of
from parzen.abstract.projections.moments import Centre, scores_of
from parzen.abstract.projections.stars import Stars
from parzen.compiled.jit import Floats, Integers
from parzen.data.categories import Levels
from parzen.data.columns import Column, decode_rows
from parzen.data.queries import queries_of
from parzen.data.tables import Array, array_of

_SHOWN_COLUMNS, _SHOWN_AXES = 12, 6


@dataclass(frozen=True, eq=False, repr=False)
class Projected:
    """A few axes through a table: scores = (rows − mean) / scales @ weights."""

    method: str
    """One of "pca", "m", "v" or "mv"."""
    weights: Floats
    """(d, k). Each axis has length 1. A row is that column's arrow in a plot of the scores."""
    scales: Floats
    """(d,): each column's standard deviation if it was scaled, and otherwise 1."""
    objectives: Floats
    """(k,): the `objective` of the first axis, of the first two, and so on."""
    shrinkage: float
    """How far each class's covariance was moved towards the pooled one."""
    scores: Floats
    """(rows, k), in the input's order. A row that was left out is NaN."""
    classes: Levels
    codes: Integers | None
    """Each row's position in `classes`: −1 if it is left out or unlabelled. None without labels."""
    row_weights: Floats | None
    """Each row's weight or count, as a share of the largest. None if they are all alike."""
    n: int
    missing: int
    _columns: tuple[Column, ...]
    _centre: Centre
    _stars: Callable[[], Stars] | None

    @property
    def k(self) -> int:
        return len(self.objectives)

    @property
    def names(self) -> tuple[Hashable, ...]:
        """The columns' names, or their positions if they have none."""
        return names_of(self._columns)

    @property
    def axis_names(self) -> tuple[str, ...]:
        return tuple(f"h{axis + 1}" for axis in range(self.k))

    @property
    def weights_by_name(self) -> dict[Hashable, Floats]:
        """Each column's k weights."""
        return dict(zip(self.names, self.weights, strict=True))

    @property
    def mean(self) -> Array:
        """The row whose scores are all 0."""
        return decode_rows(self._columns, (self._centre.origin + self._centre.shift)[None])[0]  # type: ignore[no-any-return]

    @property
    def objective(self) -> float:
        """What the axes maximise: R² for `pca`, and J for `project`."""
        return float(self.objectives[-1])

    @property
    def r_squared(self) -> float:
        """The share of the variance that the principal components keep."""
        if self.method != "pca":
            raise AttributeError(f"the {self.method} projection has no R²; read its objective")
        return self.objective

    def stars(self) -> Stars:
        """The order and radii of a star plot of the table, as from `sorted_stars`."""
        if self._stars is None:
            raise ValueError(
                "only pca of a small table keeps the values that stars need; "
                "call sorted_stars(data, labels)"
            )
        return self._stars()

    def transform(self, data: Any) -> Floats:
        """The (m, k) scores of new rows. Named columns are matched by name; a gap gives NaN."""
        points, shape = queries_of(data, self._columns, "data")
        scores = scores_of(points, self._centre, self.weights / self.scales[:, None])
        return scores.reshape(*shape, self.k)

    def inverse_transform(self, scores: Any) -> Array:
        """The rows that have these (m, k) scores and lie in the span of the components."""
        if self.method != "pca":
            raise ValueError(f"the {self.method} projection has no inverse; use pca")
        given = np.asarray(array_of(scores, "scores"), np.float64)
        if given.shape[-1:] != (self.k,):
            raise ValueError(f"scores has shape {given.shape}; give shape (m, {self.k})")
        offsets = given.reshape(-1, self.k) @ (self.weights.T * self.scales) + self._centre.shift
        rows = decode_rows(self._columns, offsets + self._centre.origin)
        return rows.reshape(*given.shape[:-1], len(self._columns))

    def without_rows(self) -> "Projected":
        """The same axes with nothing about single rows, to keep or share as a model."""
        empty = np.empty((0, self.k))
        return replace(self, scores=empty, codes=None, row_weights=None, _stars=None)

    def __repr__(self) -> str:
        principal = self.method == "pca"
        title = "PCA" if principal else f"{self.method} projection"
        title += f" of {self.n:,} rows" + f" in {len(self.classes):,} classes" * (not principal)
        title += f", {len(self.names):,} {'scaled ' * bool((self.scales != 1).any())}column"
        title += "s" * (len(self.names) > 1) + f"; {self.missing:,} missing" * bool(self.missing)
        title += f"; shrinkage {self.shrinkage:g}" * bool(self.shrinkage)
        sizes = np.linalg.norm(self.weights[:, :_SHOWN_AXES], axis=1)
        shown = np.sort(np.argsort(-sizes, kind="stable")[:_SHOWN_COLUMNS])
        table = [(f"{self.names[axis]!s:.30}", self.weights[axis]) for axis in shown]
        table.append((f"{'R²' if principal else 'J'} so far", self.objectives))
        width = max(len(name) for name, _ in table)
        lines = [title, " " * width + "".join(f"{n:>9}" for n in self.axis_names[:_SHOWN_AXES])]
        for name, row in table:
            lines.append(name.ljust(width) + "".join(f"{x:z9.4f}" for x in row[:_SHOWN_AXES]))
        if hidden := len(self.names) - len(shown):
            lines.insert(-1, f"and {hidden:,} more with smaller weights")
        if self.k > _SHOWN_AXES:
            lines[1] += f"  and {self.k - _SHOWN_AXES:,} more"
        return "\n".join(lines)


def projected(
    method: str,
    rows: Usable,
    centre: Centre,
    scales: Floats,
    axes: Floats,
    objectives: Floats,
    shrinkage: float = 0.0,
    stars: Callable[[], Stars] | None = None,
) -> Projected:
    """The result for `axes` of length 1, with its rows back in their places in the input."""
    weights = _signed(axes)

    def in_place(values: Any, gap: float) -> Any:
        if values is not None and rows.kept is not None:
            values, used = np.full((len(rows.kept), *values.shape[1:]), gap, values.dtype), values
            values[rows.kept] = used
        return values

    scores = in_place(scores_of(rows.points, centre, weights / scales[:, None]), np.nan)
    codes, row_weights = in_place(rows.codes, -1), in_place(rows.weights, 0)
    for array in (weights, scales, objectives, scores, codes, row_weights):
        if array is not None:
            array.flags.writeable = False
    return Projected(
        method,
        weights,
        scales,
        objectives,
        shrinkage,
        scores,
        rows.classes,
        codes,
        row_weights,
        rows.n,
        rows.missing,
        rows.columns,
        centre,
        stars,
    )


def _signed(axes: Floats) -> Floats:
    """Each axis turned so that Σ (d − i + 1)·wᵢ is positive, or if that is 0, its first weight."""
    leanings = np.arange(len(axes), 0, -1) @ axes
    if (level := np.abs(leanings) < 1e-9).any():
        firsts = axes[(np.abs(axes) > 1e-9).argmax(axis=0), np.arange(len(leanings))]
        leanings = np.where(level, firsts, leanings)
    return np.asarray(axes * np.sign(leanings) + 0.0)
