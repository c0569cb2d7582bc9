"""The m, v and mv projections, which separate classes by their means, variances or both."""

import warnings
from numbers import Real
from typing import Any

import numpy as np

from parzen.abstract.projections.classes import Whitened
from parzen.abstract.projections.labelling import (
    axis_count,
    labelled,
    usable,
    with_labels,
    without_unlabelled,
)
from parzen.abstract.projections.result import Projected, projected
from parzen.abstract.projections.separation import (
    NEGLIGIBLE,
    Classes,
    extended,
    log_volumes,
    two_class_axes,
)
from parzen.abstract.results import check_choice
from parzen.compiled.jit import Floats

_AMPLE_ROWS = (
    10  # of a class for each direction; with fewer, axes follow where it is thin by chance
)
_ALIKE = {
    "m": "the same mean; use method='v' or 'mv'",
    "v": "the same covariance; use method='m'",
    "mv": "the same mean and covariance; use pca",
}


def project(
    data: Any,
    labels: Any,
    k: int | None = None,
    *,
    method: str = "mv",
    scale: bool = True,
    shrinkage: float | str | None = None,
    weights: Any = None,
    counts: Any = None,
) -> Projected:
    """The k axes through the (n, d) `data` that best tell its classes apart.

    `labels` is an array or the name of a column. With T the covariance of all rows, Vc that of a
    class with the share πc, V = Σ πc Vc and L(M) = ln det(WᵀMW), the axes W maximise J:

    - "m", Fisher's discriminant, for the means: L(T) − L(V)
    - "v", for the covariances: L(V) − Σ πc L(Vc)
    - "mv", for both: L(T) − Σ πc L(Vc)

    `k` is by default 2 if there are so many. With `scale` the weights are per standard deviation,
    so they can be compared; the axes span the same scores without it. `shrinkage`, from 0 to below
    1, moves each Vc towards V, which small classes need; None is ½, with a warning, if a class is
    flat in some direction, and it refuses a class of one row. "auto", the choice for new rows, is ½
    if a class is flat or has under 10 rows for each direction. Otherwise both are 0.
    Time is O(n·d² + d³) for "m", and else O(n·d² + k·classes·d³).

    >>> table = {"x": [-1, 1, -1, 1, -1, 1, -1, 1], "y": [-1, -1, 1, 1, -9, -9, 9, 9]}
    >>> project(table, list("aaaabbbb"), 1)
    mv projection of 8 rows in 2 classes, 2 scaled columns
                   h1
    x          0.0000
    y          1.0000
    J so far   1.5163
    """
    check_choice(scale, "scale", (False, True))
    check_choice(method, "method", _ALIKE)
    is_share = isinstance(shrinkage, Real) and 0 <= float(shrinkage) < 1
    if not (is_share or (isinstance(shrinkage, str | None) and shrinkage in (None, "auto"))):
        raise ValueError(
            f"shrinkage={shrinkage!r} is out of range; give 'auto' or a number from 0 to below 1"
        )
    if labels is None:
        raise ValueError("labels is None; give each row's class, or use pca")
    given = labelled(data, labels, weights, counts)
    rows = with_labels(usable(without_unlabelled(given)), given)
    if len(rows.classes) < 2:
        raise ValueError(f"labels has only one class, {rows.classes[0]!r}; give two or more")
    space = Whitened(rows, keep_classes=method != "m")
    reason = f"data varies in {space.rank} independent directions (n_features={len(space.scales)})"
    k = axis_count(k, space.rank, reason)
    if method == "m":
        axes, added, objectives, pull = _by_means(
            space, k, "auto" if shrinkage is None else shrinkage
        )
    else:
        classes, pull = _shrunk(space, shrinkage)
        axes, added, objectives = _by_covariances(classes, k, means=method == "mv")
    if objectives[-1] < NEGLIGIBLE:
        warnings.warn(f"no axis separates the classes: they have {_ALIKE[method]}", stacklevel=2)
    elif space.perfect:
        warnings.warn(
            "the classes separate perfectly, as any would with more columns than rows, or with a "
            "column that gives the label away; judge the axes on new rows, or use fewer columns",
            stacklevel=2,
        )
    scales = space.scales if scale else np.ones(len(space.scales))
    axes = space.basis @ axes * (scales / space.scales)[:, None]
    return projected(method, rows, space.centre, scales, _unit(axes, added), objectives, pull)


def _by_means(space: Whitened, k: int, shrinkage: float | str) -> tuple[Floats, int, Floats, float]:
    """The axes, the first that was added greedily, the objectives and the shrinkage."""
    _, roots, vectors = np.linalg.svd(space.between, full_matrices=False)
    found = min(k, len(space.shares) - 1, int((roots**2 > NEGLIGIBLE).sum()))
    axes, pull = vectors[:found].T, 0.0
    if found < k:  # the means have no more to show
        classes, pull = _shrunk(space, shrinkage)
        axes = extended(axes, k, classes, means=True)
    return axes, found, log_volumes(axes.T @ axes) - log_volumes(space.pooled_along(axes)), pull


def _by_covariances(classes: Classes, k: int, *, means: bool) -> tuple[Floats, int, Floats]:
    if means or len(classes.shares) > 2:
        none = np.empty((classes.covariances.shape[1], 0))
        axes, added = extended(none, k, classes, means=means), 0
    else:
        axes, added = two_class_axes(classes, k), k
    along = Classes(classes.shares, axes.T @ classes.covariances @ axes)
    overall = log_volumes(axes.T @ axes if means else along.pooled)
    return axes, added, overall - classes.shares @ log_volumes(along.covariances)


def _shrunk(space: Whitened, shrinkage: float | str | None) -> tuple[Classes, float]:
    if not shrinkage and (point := space.first_point_class()) is not None:
        raise ValueError(
            f"class {space.names[point]!r} of labels has no two rows that differ, so it has no "
            "covariance; leave it out, or give shrinkage='auto'"
        )
    classes = space.classes()
    flat = space.first_flat_class(classes) if shrinkage in (None, 0, "auto") else None
    if shrinkage is None:
        pull = 0.5 * (flat is not None)
    elif shrinkage == "auto":
        pull = 0.5 * (flat is not None or space.fewest < _AMPLE_ROWS * space.rank)
    else:
        pull = float(shrinkage)
    if flat is not None and not shrinkage:
        outcome = "shrinkage=0.5 is used" if pull else "the axes may show only where it is flat"
        warnings.warn(
            f"class {space.names[flat]!r} of labels does not vary in every direction, so "
            f"{outcome}; give shrinkage='auto' or a number above 0",
            stacklevel=3,
        )
    covariances = (1 - pull) * classes.covariances + pull * classes.pooled
    return Classes(classes.shares, covariances), pull


def _unit(axes: Floats, added: int) -> Floats:
    """Axes of length 1, of which those from `added` on are at right angles to all before them.

    Gram-Schmidt, unlike a QR routine, keeps the digits of a tiny weight on a column in huge units.
    """
    axes /= np.linalg.norm(axes, axis=0)
    if added == axes.shape[1]:
        return axes
    square = axes.copy()
    for at in range(1, axes.shape[1]):
        for _ in range(2):
            square[:, at] -= square[:, :at] @ (square[:, at] @ square[:, :at])
            square[:, at] /= np.linalg.norm(square[:, at])
    axes[:, added:] = square[:, added:]
    return axes
