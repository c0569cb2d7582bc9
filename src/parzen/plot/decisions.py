"""Where a classifier chooses each class."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from parzen.densities.sketch.decisions import decisions_of
from parzen.densities.sketch.groups import Choice
from parzen.densities.sketch.planes import thinned
from parzen.densities.wording import joined
from parzen.plot.contours import draw_dots, group_key
from parzen.plot.frame import Side, current, note
from parzen.plot.style import BESIDE, colours, legend, percent, plain_text, soft_ink

_SURE = 0.9


def regions(
    classifier: Any,
    data: Any,
    labels: Any = None,
    *,
    ax: Axes | None = None,
    columns: Any = None,
    scale: str = "auto",
    size: Any = 200,
    limits: Any = None,
) -> Axes:
    """Shade the region in which a fitted classifier chooses each class, with the rows on top.

    `classifier` is a `DensityClassifier` or any other of scikit-learn's kind. `data` holds its
    features, and `labels`, an array or a column's name, the true classes. With more than two
    features, `columns` picks two and the others stay at their medians. A region is darker where
    the probability is over 90%. It costs `size`² predictions. The rest is as for `contour`.
    """
    found = decisions_of(classifier, data, Choice(columns, (labels,)), scale, size, limits)
    scatter, ax = found.scatter, current(ax)
    across, up = map(Side, (ax.xaxis, ax.yaxis), scatter.rulers, scatter.windows)
    given = [label[0] for label in scatter.rows.labels if label]
    classes = [*dict.fromkeys([*classifier.classes_.tolist(), *given])]
    shades, grid = colours(ax, len(classes)), (across(found.axes[0]), up(found.axes[1]))
    is_graded = hasattr(classifier, "predict_proba")
    for colour, chances, lead in zip(shades, found.probabilities, found.leads, strict=False):
        tint = [to_rgba(colour, 0.14)]
        ax.contourf(*grid, lead.T, [0, 2], colors=tint)
        ax.contourf(*grid, chances.T if is_graded else lead.T, [_SURE * is_graded, 2], colors=tint)
        ax.contour(*grid, lead.T, [0], colors=[soft_ink(ax)], linewidths=0.7)
    samples = scatter.rows.samples([0, 1])
    for code, sample in samples:
        place = classes.index(given[code]) if given else 0
        draw_dots(
            across, up, thinned(sample.points), place, shades[place] if given else soft_ink(ax)
        )
    across.show()
    up.show()
    keys = [group_key(at, shades[at], plain_text(name, 30)) for at, name in enumerate(classes)]
    legend(ax, keys, next(iter(scatter.rows.titles), None), **BESIDE)
    remarks = [
        f"darker: probability over {percent(_SURE)}" * is_graded,
        "other features at their medians" * bool(found.held),
    ]
    note(
        ax,
        scatter.hidden(samples, (0, 1)),
        scatter.rows.missing(samples),
        "data",
        joined(remarks, "; "),
    )
    return ax
