import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from matplotlib.path import Path
from sklearn.svm import LinearSVC

import parzen as pz
from parzen import abstract, plot
from parzen.sklearn import DensityClassifier

RNG = np.random.default_rng(1)
NORMAL = RNG.normal(size=(200, 10))


def inside(path, points):
    rings = path.to_polygons(closed_only=False)
    return sum(Path(ring).contains_points(points) for ring in rings) % 2 == 1


def entries(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_contours_of_skewed_rows_hold_their_shares(ax):
    rows = np.c_[RNG.lognormal(0, 2, 20_000), RNG.normal(size=20_000)]
    plot.contour(rows, ax, shares=(0.5, 0.9))
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "linear")
    shares = [inside(path, rows).mean() for path in ax.collections[1].get_paths()]
    assert shares == pytest.approx([0.9, 0.5], abs=0.02)


def test_pairs_with_gaps_a_constant_times_and_a_lone_row():
    table = pd.DataFrame(NORMAL[:, :2], columns=["$a$", "b"]).assign(same=1.0, note="text")
    table = table.assign(when=pd.date_range("2024", periods=200), kind=["x"] * 199 + ["y"])
    table.loc[:9, "b"] = np.nan
    figure = plot.pairs(table, Figure(), by="kind")
    figure.draw_without_rendering()
    assert len(figure.axes) == 4 + 6 + 1
    assert entries(figure.axes[-1]) == ["x", "y", "contours hold 50% and 90%", "up to 10 missing"]


def test_pairs_take_the_place_of_an_axes():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert plot.pairs(NORMAL[:, :2], right) is figure
    assert all(ax.get_position().x0 > left.get_position().x1 for ax in figure.axes[1:])


@pytest.mark.parametrize("classifier", [DensityClassifier("gaussian"), LinearSVC()])
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_regions_are_the_predictions(iris, ax, classifier, frame):
    features = iris.iloc[:, :4]
    classifier.fit(features, iris.Species)
    shown = ["Petal.Width", "Petal.Length"]
    plot.regions(classifier, frame(iris.to_dict("list")), "Species", ax=ax, columns=shown)
    held = features.assign(**features.drop(columns=shown).median())
    for name, region in zip(classifier.classes_, ax.collections[::3], strict=True):
        found = inside(region.get_paths()[0], features[shown].to_numpy())
        assert (found == (classifier.predict(held) == name)).mean() > 0.98


def test_arrows_follow_the_weights_at_one_scale(iris, ax):
    result = abstract.pca(iris, labels="Species", scale=True)
    plot.projection(result, ax)
    tips = np.array([text.xy for text in ax.texts if hasattr(text, "xy")])
    weights = result.weights[np.argsort(-np.hypot(*result.weights.T))]
    np.testing.assert_allclose(tips / tips[0, 0], weights / weights[0, 0])
    np.testing.assert_allclose(ax.lines[0].get_xydata(), result.scores[:50])
    assert ax.get_xlabel() == "h1 (73% of the variance)"


def test_one_axis_is_a_curve_for_each_class(iris, ax):
    plot.projection(abstract.project(iris, "Species", 1), ax)
    assert entries(ax) == [f"{name} (n = 50)" for name in iris.Species.unique()]


def test_stars_are_sorted_and_their_areas_follow_the_values(ax):
    plot.stars({"x": [0, 4, 1], "y": [0, 8, 2]}, ax, labels=["a", "$b$", "c"])
    assert [text.get_text() for text in ax.texts] == ["$b$", "c", "a"]
    heights = [path.get_extents().height for path in ax.collections[1].get_paths()]
    assert heights == pytest.approx([2, 1])


def test_trace_and_breaks_of_ward(ax):
    result = abstract.ward([1, 2, 4, 8, 13, 15, 22], 3)
    costs, ring = plot.trace(result, ax).lines
    assert costs.get_ydata() == pytest.approx([253.7619, 75, 24, 4.1667, 2, 0.5], abs=1e-4)
    assert ring.get_xdata().tolist() == [3]
    first, second = plot.breaks(result, Figure().add_subplot()).collections[-2:]
    assert [line[1].tolist() for line in first.get_segments()] == [[6, 1]]
    assert [line[1].tolist() for line in second.get_segments()] == [[6, 0.5], [18.5, 0.5]]


def test_merged_bins_lie_over_the_start(ax):
    result = abstract.merge_bins(NORMAL.ravel())
    merged, start = (patch.get_data() for patch in plot.breaks(result, ax).patches)
    np.testing.assert_allclose(merged.values, result.heights)
    np.testing.assert_allclose(start.edges, result.start.edges)


@pytest.mark.parametrize(
    ("make", "label"),
    [
        (lambda iris: abstract.merge_bins(iris.iloc[:, 2]), "Petal.Length"),
        (lambda iris: abstract.ward(iris.iloc[:, :4], 3), "h1 (92% of the variance)"),
        (lambda iris: abstract.ward(iris.iloc[:, 2], 3, ordered=True), "position"),
        (lambda iris: abstract.ward([5.0]), "value"),
        (lambda iris: abstract.merge_levels(iris.Species, iris.iloc[:, 0]), "mean of Sepal.Length"),
        (lambda _: abstract.balance({"a": {"b": 1, "c": 5}, "d": 4}, 2), "volume"),
        (lambda _: abstract.merge_table(np.arange(12).reshape(4, 3), (2, 2)), "share of the row"),
    ],
)
def test_every_merging_has_a_trace_and_breaks(iris, make, label):
    result, (left, right) = make(iris), Figure().subplots(1, 2)
    costs = plot.trace(result, left).lines[0].get_ydata()
    np.testing.assert_allclose(costs, result.trace.cost[: len(costs)])
    assert plot.breaks(result, right).get_xlabel().startswith(label)
    left.figure.draw_without_rendering()


@pytest.mark.parametrize(
    ("make", "panels"),
    [
        (lambda _: pz.polygon(NORMAL[:, 0]), 1),
        (lambda _: pz.ash(NORMAL[:, :2]), 1),
        (lambda _: pz.histogram(NORMAL[:, :2]), 2),
        (lambda _: pz.histogram(NORMAL[:, :3]), 7),
        (lambda _: pz.parametric(RNG.poisson(3, 99), "poisson"), 1),
        (lambda _: pz.density(RNG.random(99) * 24, period=24), 1),
        (lambda _: pz.density(["a", "b", "b"]), 1),
        (lambda _: pz.knn(NORMAL[:, :3]), 7),
        (lambda _: pz.kde(NORMAL, kernel="tophat"), 10),
        (lambda _: pz.pmf(NORMAL[:, :3] > 0), 3),
        (lambda iris: pz.density(iris.iloc[:, :2]), 1),
        (lambda iris: pz.density(iris.iloc[:, 2:]), 4),
        (lambda iris: pz.density(iris.assign(odd=np.arange(150) % 2 > 0).iloc[:, 3:]), 3),
        (lambda iris: pz.density(iris.assign(odd=np.arange(150) % 2 > 0).iloc[:, 4:]), 2),
    ],
)
def test_every_density_has_a_plot(iris, ax, make, panels):
    figure = make(iris).plot(ax).figure
    figure.draw_without_rendering()
    assert len(figure.axes) == panels
    assert figure.axes[0].has_data()


def test_a_table_of_a_number_and_a_category_gives_violins(iris, ax):
    pz.density(iris.iloc[10:, 3:]).plot(ax)
    texts = [text.get_text() for text in ax.get_xticklabels()]
    assert texts == ["setosa\nn = 40", "versicolor\nn = 50", "virginica\nn = 50"]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Species", "Petal.Width")


@pytest.mark.parametrize("named", [True, False])
def test_contours_of_chosen_columns_stay_within_the_bounds(named):
    rows = 100 * np.random.default_rng(0).beta(2, 1, (500, 3))
    density = pz.kde(dict(zip("abc", rows.T, strict=True)) if named else rows, bounds=(0, 100))
    ax = pz.plot.contour(density, columns=["a", "c"] if named else [0, 2])
    vertices = np.vstack([path.vertices for drawn in ax.collections for path in drawn.get_paths()])
    assert vertices.max() == pytest.approx(100)
