import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex, to_rgb

from parzen import abstract, plot

X = np.random.default_rng(0).normal(size=400)


@pytest.fixture
def _no_figure():
    pyplot.close("all")
    yield
    pyplot.close("all")


@pytest.mark.parametrize("rows", [slice(None, None, -1), slice(5, 15)])
def test_pandas_pairs_values_with_groups_and_weights_by_label(ax, rows):
    table = pd.DataFrame({"x": [1.0] * 10 + [5, 9] * 5, "g": [*"a" * 10, *"b" * 10]})
    plot.box(table.x.iloc[rows], ax, by=table.g, counts=10 * (table.x != 9))
    assert [shape.get_paths()[0].vertices[:, 1].mean() for shape in ax.collections] == [1, 5]


def test_the_note_stays_clear_of_the_users_title(ax):
    for _ in range(2):
        plot.curve(np.r_[X, np.nan], ax)
    title = ax.set_title(
        "a title that is long enough to run from one side of the axes to the other"
    )
    ax.figure.draw_without_rendering()
    (edge,) = ax.child_axes
    assert edge.get_xlabel() == "1 missing"
    assert not title.get_window_extent().overlaps(edge.xaxis.label.get_window_extent())


@pytest.mark.usefixtures("_no_figure")
def test_only_a_figure_of_our_own_grows_for_many_groups(ax):
    groups, before = [f"group {index}" for index in range(50)] * 8, ax.figure.get_figheight()
    assert plot.box(X, ax, by=groups).figure.get_figheight() == before
    assert plot.box(X, by=groups).figure.get_figheight() > 2 * before


@pytest.mark.usefixtures("_no_figure")
def test_a_long_legend_leaves_the_plot_its_width():
    ax = plot.hist(X, by=[f"a group with the number {index}" for index in range(50)] * 8)
    ax.figure.draw_without_rendering()
    assert ax.bbox.width > 4 * ax.figure.dpi


def test_groups_take_a_list_of_colours(ax):
    plot.curve(X, ax, by=X > 0, color=["red", "#0000ff"])
    assert [to_hex(line.get_color()) for line in ax.lines] == ["#ff0000", "#0000ff"]


def test_many_years_run_from_dark_to_light(ax):
    plot.hist(X, ax, by=2000 + np.arange(400) % 10, polygon=True)
    assert (np.diff([to_rgb(line.get_color())[1] for line in ax.lines]) > 0).all()


def test_a_small_sample_has_a_curve_that_reaches_the_floor(ax):
    heights = plot.curve(X[:40], ax).lines[0].get_ydata()
    assert heights[[0, -1]].max() < 0.03 * heights.max()


def test_labels_of_close_point_masses_do_not_meet(ax):
    plot.violin(np.r_[X, [0.5] * 60, [0.55] * 90], ax, horizontal=True)
    assert [text.get_text() for text in ax.texts] == ["16%"]


@pytest.mark.parametrize(
    ("draw", "mistake"),
    [(plot.hist, {"errors": True}), (plot.curve, {"band": 95}), (plot.box, {"color": "rouge"})],
)
def test_a_mistake_names_its_argument(ax, draw, mistake):
    with pytest.raises(ValueError, match=f"^{next(iter(mistake))}="):
        draw(X, ax, **mistake)


def test_kernels_of_dates_add_up_per_day(ax):
    days = np.array([0, 9, 20, 40], "M8[D]")
    plot.kernels(days, ax, bandwidth=5 * 86_400)
    total, *parts, _ = (line.get_ydata() for line in ax.lines)
    np.testing.assert_allclose(np.sum(parts, axis=0), total, atol=1e-5)
    assert ax.get_legend().get_title().get_text() == "bandwidth 5 days"


def test_merged_bins_of_dates_have_unit_area_per_day(ax):
    plot.breaks(abstract.merge_bins((100 * X).astype(int).astype("M8[D]"), 3), ax)
    assert ax.get_ylabel() == "density per day"
    for heights, edges, _ in (stairs.get_data() for stairs in ax.patches):
        assert heights @ np.diff(edges) == pytest.approx(1)
