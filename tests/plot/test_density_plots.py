import io

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

import parzen as pz
from parzen.plot import contour, curve


def test_curve_draws_the_density(ax):
    assert curve(pz.kde(pl.Series("mass", [3.0]), bandwidth=2), ax) is ax
    points, heights = ax.lines[0].get_data()
    np.testing.assert_allclose(heights, norm.pdf(points, 3, 2), atol=1e-4)
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_ylim()[0]) == ("mass", "density", 0)
    assert not ax.child_axes


def test_a_far_outlier_is_out_of_view_and_noted(ax):
    curve(pz.kde([*np.linspace(0, 1, 99), 1e6], bandwidth=0.1), ax)
    low, high = ax.get_xlim()
    assert -1 < low < -0.1
    assert 1.1 < high < 2
    assert ax.child_axes[0].get_xlabel().startswith("1% of the mass")


def test_a_pole_runs_off_the_top(ax):
    fit = pz.parametric(np.random.default_rng(0).gamma(0.4, size=500), "gamma")
    curve(fit, ax)
    assert fit.pdf(fit.quantile(0.5)) < ax.get_ylim()[1] < 10


def test_limits_show_what_was_asked(ax):
    curve(pz.kde([0.0, 1.0], bandwidth=1), ax, limits=(-50, 50))
    assert ax.get_xlim() == (-50, 50)


def test_contours_enclose_their_shares(ax):
    assert contour(pz.kde([[5.0, 50.0]], bandwidth=[1, 10]), ax, shares=(0.5, 0.9)) is ax
    for share, path in zip((0.9, 0.5), ax.collections[1].get_paths(), strict=True):
        radii = np.hypot(*((path.vertices - [5, 50]) / [1, 10]).T)
        np.testing.assert_allclose(1 - np.exp(-(radii**2) / 2), share, atol=0.005)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["50%", "90%"]


def test_contours_beside_a_far_outlier(ax):
    data = np.vstack([np.random.default_rng(0).normal(size=(99, 2)), [1e6, -1e6]])
    density = pz.kde(data, bandwidth=0.5)
    with pytest.raises(ValueError, match="set limits"):
        contour(density, ax, limits=(50, 60))
    contour(density, ax)
    assert -6 < ax.get_xlim()[0] < ax.get_xlim()[1] < 6
    assert len(ax.get_legend().get_texts()) == 4
    assert ax.child_axes[0].get_xlabel().startswith("1")


def test_dollar_signs_are_not_mathematics(ax):
    curve(pz.kde(pl.Series(r"$ in \frac $", [1.0, 2.0]), bandwidth=1), ax)
    ax.figure.savefig(io.BytesIO(), format="svg")
    assert ax.get_xlabel() == r"$ in \frac $"


def test_the_wrong_plot_names_the_right_one(ax):
    with pytest.raises(ValueError, match="curve for one column"):
        contour(pz.kde([1.0, 2.0], bandwidth=1), ax)


def test_long_integers_and_durations_are_drawn_from_an_origin_and_in_seconds(ax):
    curve(pz.kde(1_700_000_000_000_000_000 + np.array([0, 300, 700, 1000])), ax)
    assert ax.get_xlabel() == "value − 1,700,000,000,000,000,000"
    assert len(np.unique(ax.lines[0].get_xdata().astype(float))) > 400
    curve(pz.kde({"wait": np.array([1, 2, 4], "timedelta64[m]")}, bandwidth=10), ax)
    assert ax.get_xlabel() == "wait (s)"
    assert 240 < ax.lines[1].get_xdata().max() < 300
