"""Plots, from a frame to a saved PNG. The error is that of a feature read back from the picture."""

import io

import numpy as np
from matplotlib.figure import Figure
from matplotlib.path import Path

import parzen as pz
from benchmarks.harness import Entry, Job, clusters


def _saved(draw):
    def run():
        draw(ax := Figure().add_subplot())
        ax.figure.savefig(io.BytesIO(), format="png")
        return ax

    return run


def _violins(seed: int, rows: int) -> list[Entry]:
    """The error is how far the violins run past the data, as a share of their range."""
    import pandas as pd
    import seaborn

    rng = np.random.default_rng(seed)
    codes = rng.integers(5, size=rows)
    values = rng.gamma(2 + codes, 10)
    frame = pd.DataFrame({"value": values, "group": np.array([*"abcde"])[codes]})

    def error(ax) -> float:
        drawn = np.concatenate([shape.get_paths()[0].vertices[:, 1] for shape in ax.collections])
        low, high = drawn.min(), drawn.max()
        return (max(values.min() - low, 0) + max(high - values.max(), 0)) / np.ptp(values)

    return [
        Entry(
            "parzen",
            _saved(lambda ax: pz.plot.violin(frame, ax, by="group", horizontal=False)),
            error,
        ),
        Entry(
            "seaborn",
            _saved(lambda ax: seaborn.violinplot(frame, x="group", y="value", ax=ax)),
            error,
        ),
    ]


def _contours(seed: int, rows: int) -> list[Entry]:
    """The error is how far the share of new rows inside the outer contour is from 95%."""
    import pandas as pd
    import seaborn

    frame, new = (
        pd.DataFrame(clusters(rows, 2, seed), columns=["x", "y"]),
        clusters(20_000, 2, seed, 1),
    )

    def error(ax) -> float:
        outer = ax.collections[-1].get_paths()[0]
        rings = sum(
            Path(ring).contains_points(new) for ring in outer.to_polygons(closed_only=False)
        )
        return abs(float((rings % 2).mean()) - 0.95)

    def theirs(ax):
        seaborn.kdeplot(frame, x="x", y="y", levels=[0.05, 0.25, 0.5, 0.75], ax=ax)

    return [
        Entry("parzen", _saved(lambda ax: pz.plot.contour(frame, ax)), error),
        Entry("seaborn", _saved(theirs), error),
    ]


def jobs(seed: int) -> list[Job]:
    return [
        Job("plot, five violins, n = 1,000,000", lambda: _violins(seed, 1_000_000), 5),
        Job("plot, five violins, n = 1,000", lambda: _violins(seed, 1000)),
        Job("plot, contours, n = 50,000", lambda: _contours(seed, 50_000), 50),
        Job("plot, contours, n = 1,000", lambda: _contours(seed, 1000)),
    ]
