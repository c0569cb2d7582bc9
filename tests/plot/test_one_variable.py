import io
import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.cbook import boxplot_stats
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy import stats

import parzen as pz
from parzen import plot
from parzen.densities.sketch.boxes import box_summary
from parzen.densities.sketch.groups import Choice
from parzen.densities.sketch.series import variable_of

PLOTS = [plot.curve, plot.hist, plot.box, plot.violin, plot.rug]
RNG = np.random.default_rng(0)
HARD = {
    "one value": [7.0],
    "zeros": np.zeros(20),
    "two values": [1, 2],
    "booleans": RNG.random(50) < 0.3,
    "counts": RNG.poisson(0.4, 300),
    "Cauchy": RNG.standard_cauchy(500),
    "negative tail": -RNG.lognormal(0, 2, 500),
    "mostly zero": np.r_[np.zeros(990), RNG.lognormal(0, 3, 10)],
    "tiny": RNG.lognormal(0, 2, 200) * 1e-30,
    "offset": RNG.normal(1e9, 1, 200),
    "long integers": 1_700_000_000_000_000_000 + RNG.integers(10**6, size=200),
    "times": np.datetime64("2024-01-01") + RNG.integers(10**7, size=200).astype("m8[s]"),
    "dates with a zone": pd.Series(pd.date_range("2024", periods=60, tz="Asia/Tokyo")),
    "durations": RNG.integers(1, 500, 200).astype("m8[m]"),
}


def new_axes():
    return Figure().add_subplot()


def summary(data, **choice):
    return box_summary(variable_of(data, Choice(**choice), "auto").series[0])


def marks(ax):
    lines = [line.get_xydata() for line in ax.lines]
    shapes = [path.vertices for shape in ax.collections for path in shape.get_paths()]
    return np.vstack([*lines, *shapes, *(patch.get_path().vertices for patch in ax.patches)])


def area(ax, points, heights):
    return np.trapezoid(heights, ax.xaxis.get_transform().transform(points) / unit(ax))


def unit(ax):
    """The length of a factor of 10 along a logarithmic axis."""
    if ax.get_xscale() == "linear":
        return 1
    return np.diff(ax.xaxis.get_transform().transform(np.array([1e8, 1e9])))[0]


def test_the_box_of_iris_sepals(iris):
    found = summary(iris["Sepal.Length"])
    assert [*found.whiskers, *found.quartiles] == pytest.approx([4.3, 7.9, 5.1, 5.8, 6.4])
    assert found.notch == pytest.approx([5.632, 5.968], abs=5e-4)


@pytest.mark.parametrize("seed", range(10))
def test_boxes_agree_with_matplotlib_and_counts_equal_repeats(seed):
    rng = np.random.default_rng(seed)
    x, counts = rng.standard_t(2, 5 + 7 * seed), rng.integers(1, 4, 5 + 7 * seed)
    (expected,) = boxplot_stats(np.repeat(x, counts))
    found = summary(x, counts=counts)
    assert found.quartiles == pytest.approx([expected[key] for key in ("q1", "med", "q3")])
    assert found.whiskers == pytest.approx([expected["whislo"], expected["whishi"]])
    assert set(found.outliers) == set(expected["fliers"])


def test_violins_of_medical_costs_are_readable_and_within_the_data(costs, ax):
    plot.violin(costs, ax, column="med", by="health")
    groups = [values for _, values in costs.groupby("health").med]
    for shape, values, text in zip(ax.collections, groups, ax.texts, strict=True):
        across, along = shape.get_paths()[0].vertices.T
        assert (along.min(), along.max()) == pytest.approx((0, values.max()))
        wide = np.abs(across - across.mean().round()) > 0.1
        heights = (ax.transScale + ax.transLimits).transform(np.c_[across, along][wide])[:, 1]
        assert np.ptp(heights) > 0.3
        assert text.get_text() == f"{(values == 0).mean():.0%}"
    assert ax.get_xticklabels()[3].get_text() == "poor\nn = 87"


def test_a_split_violin_has_a_half_for_each_level(costs, ax):
    plot.violin(costs, ax, column="age", by="child", split="sex")
    left, right = (shape.get_paths()[0].vertices[:, 0] for shape in ax.collections[:2])
    assert left.min() < left.max() == 0 == right.min() < right.max()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["female", "male"]


@pytest.mark.parametrize("scale", ["auto", "linear"])
def test_a_curve_and_its_stem_hold_all_the_mass_in_view(costs, ax, scale):
    plot.curve(costs.med, ax, scale=scale)
    inside = ((costs.med > 0) & (costs.med < ax.get_xlim()[1])).mean()
    assert area(ax, *ax.lines[0].get_data()) == pytest.approx(inside, abs=0.005)
    assert [text.get_text() for text in ax.texts] == ["23% at 0"]


def test_bars_on_a_logarithmic_axis_hold_their_rows(ax):
    x = np.r_[np.zeros(500), RNG.lognormal(3, 2, 1500).round() + 1]
    plot.hist(x, ax, errors=0.9)
    heights, edges, _ = ax.patches[0].get_data()
    widths = np.diff(ax.xaxis.get_transform().transform(edges)) / unit(ax)
    np.testing.assert_allclose(heights * widths * 2000, np.histogram(x, edges)[0])
    assert (edges % 1 == 0.5).all()
    assert [text.get_text() for text in ax.texts] == ["25% at 0"]


def test_uneven_bins_are_drawn_by_height(ax):
    pz.histogram([0.5, 1.5, 2, 3], [0, 1, 5]).plot(ax)
    assert ax.patches[0].get_data().values == pytest.approx([1 / 4, 3 / 16])


def test_polygons_share_bins_and_have_unit_area(iris, ax):
    plot.hist(iris, ax, column=0, by="Species", polygon=True)
    assert [area(ax, *line.get_data()) for line in ax.lines] == pytest.approx([1, 1, 1])
    assert len({tuple(line.get_xdata()) for line in ax.lines}) == 1


def test_overlays_and_band(ax):
    x = RNG.normal(size=200)
    plot.curve(x, ax, band=0.9, overlay={"truth": stats.norm(), None: "normal"})
    for line, model in zip(
        ax.lines[1:], [stats.norm(), stats.norm(x.mean(), x.std())], strict=True
    ):
        np.testing.assert_allclose(line.get_ydata(), model.pdf(line.get_xdata()), rtol=1e-6)
    texts = [text.get_text() for text in ax.get_legend().get_texts()]
    assert texts == ["90% band", "truth", "normal fit"]


@pytest.mark.parametrize("rows", [12, 400])
def test_kernels_add_up_to_the_estimate(ax, rows):
    plot.kernels(RNG.random(rows), ax, weights=RNG.random(rows), bandwidth=0.1, bounds=(0, 1))
    total, *parts, _ = (line.get_ydata() for line in ax.lines)
    assert len(parts) == min(rows, 30)
    np.testing.assert_allclose(np.sum(parts, axis=0), total, atol=1e-3)


def test_compare_gives_each_setting_a_panel():
    figure = plot.compare([0], Figure(), kernel=["tophat", "linear"], bandwidth=[1, 2])
    tops = [ax.lines[0].get_ydata().max() for ax in figure.axes]
    assert tops == pytest.approx([0.5, 0.25, 1, 0.5], rel=0.01)


def test_a_rug_keeps_its_values_and_the_axes_it_joins(ax):
    x = [1.0, 10, 10, 300, 5000]
    plot.curve({"cost": x}, ax, scale="log")
    before = ax.get_xlim(), ax.get_ylim(), ax.get_xlabel(), ax.get_xscale()
    ticks = plot.rug(x, ax).lines[-1]
    assert (ax.get_xlim(), ax.get_ylim(), ax.get_xlabel(), ax.get_xscale()) == before
    assert ticks.get_xdata().tolist() == x
    assert len(set(ticks.get_ydata())) == 5


def test_a_second_curve_keeps_the_first_in_view_and_its_scale(ax):
    plot.curve(RNG.normal(-50, 1, 100), ax, label="$a$")
    plot.curve(RNG.lognormal(0, 1.5, 100), ax, label="b")
    assert ax.get_xscale() == "linear"
    assert ax.get_xlim()[0] < -52 < 5 < ax.get_xlim()[1]
    assert ax.lines[0].get_color() != ax.lines[1].get_color()
    assert ax.get_legend_handles_labels()[1] == [r"\$a\$", "b"]


@pytest.mark.parametrize("draw", PLOTS)
@pytest.mark.parametrize("name", HARD)
def test_hard_columns_give_a_finite_picture(draw, name):
    ax = draw(HARD[name], new_axes())
    ax.figure.draw_without_rendering()
    assert np.isfinite(marks(ax)).all()
    assert np.ptp(ax.get_xlim()) > 0 < np.ptp(ax.get_ylim())


@pytest.mark.parametrize("draw", PLOTS)
def test_counts_equal_repeats_and_a_zero_weight_drops_the_row(draw):
    x, counts = RNG.normal(size=60).round(2), RNG.integers(0, 3, 60)
    counted = draw(pl.DataFrame({"x": x, "n": counts}), new_axes(), counts="n")
    repeated = draw(np.repeat(x, counts)[::-1], new_axes())
    assert {*map(tuple, marks(counted).round(4))} == {*map(tuple, marks(repeated).round(4))}
    weighted = draw(np.r_[x, 1e3], new_axes(), weights=np.r_[np.ones(60), 0])
    np.testing.assert_allclose(marks(weighted), marks(draw(x, new_axes())), atol=1e-9)
    assert not weighted.child_axes


@pytest.mark.parametrize("draw", PLOTS)
def test_awkward_groups_keep_their_text_and_say_what_is_left_out(draw, ax):
    names = [r"$\frac$"] * 100 + ["_" + "long " * 30] * 98 + ["one", None]
    values = [*RNG.normal(size=196), 1e6, None, 0.0, 0.0]
    draw(pd.DataFrame({r"$\sqrt$": values, r"$\by$": names}), ax, by=r"$\by$")
    ax.figure.savefig(io.BytesIO(), format="svg")
    texts = [text.get_text() for text in ax.figure.findobj(Text)]
    for wanted in (r"$\frac$", r"$\sqrt$", r"$\by$", "_long", "n = 1"):
        assert any(wanted in text for text in texts)
    assert ax.child_axes[0].get_xlabel().startswith("0.51% of the")
    assert ax.child_axes[0].get_xlabel().endswith("2 missing")


def test_the_style_is_followed_and_the_default_is_safe(iris):
    with mpl.rc_context({"axes.prop_cycle": mpl.cycler(color=["navy", "gold"])}):
        lines = plot.curve(iris, new_axes(), column=0, by="Species").lines
    looks = [(line.get_color(), line.get_linestyle()) for line in lines]
    assert looks == [("navy", "-"), ("gold", "-"), ("navy", "--")]
    assert plot.curve(iris, new_axes(), column=0).lines[0].get_color() == "#0072B2"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"column": "nope"}, "column has 'nope'"),
        ({"by": "Species"}, "choose one, as in column='Sepal.Length'"),
        ({"column": 0, "by": [1, 2]}, "by has 2 values for 150 rows"),
        ({"column": 0, "by": range(150)}, "150 groups"),
        ({"column": 0, "scale": "sqrt"}, "scale='sqrt'"),
        ({"column": 0, "split": "Species"}, "use by instead"),
        ({"column": 0, "limits": (9, None)}, "leave nothing"),
        ({"ax": "Sepal.Length"}, "column='price'"),
    ],
)
def test_mistakes_name_their_remedy(iris, ax, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        plot.violin(iris, **{"ax": ax} | arguments)


def test_a_bare_figure_needs_no_pyplot():
    code = """
import sys, parzen
from matplotlib.figure import Figure
parzen.plot.box([1, 2, 3, 4, 9], Figure().add_subplot())
assert not {"matplotlib.pyplot", "sklearn", "scipy.stats"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
