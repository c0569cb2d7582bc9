"""Histograms, polygons and averaged shifted histograms, as users call them."""

import datetime as dt
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
from oracle import G
from scipy.stats import binomtest, norm, rv_histogram
from uhi.typing.plottable import PlottableAxisGeneric, PlottableHistogram

import parzen as pz

EXERCISE = [2.1, 2.4, 2.3, 2.4, 2.47, 2.7, 2.6, 2.65, 3.3, 3.39, 3.8, 3.87]
LONG = 1_700_000_000_000_000_000


def test_where_the_bins_start():
    for options in ({"centers": np.arange(2.25, 4, 0.5)}, {"width": 0.5}):
        found = pz.histogram(EXERCISE, **options)
        assert (found.edges[0], found.counts.tolist()) == (2.0, [5, 3, 2, 2])
    for options in ({"centers": [2, 2.5, 3, 3.5, 4]}, {"width": 0.5, "origin": 0.25}):
        found = pz.histogram(EXERCISE, **options)
        assert (found.edges[0], found.counts.tolist()) == (1.75, [1, 7, 0, 2, 2])
        np.testing.assert_allclose(found.pdf(found.centers), found.counts / (12 * 0.5))
        np.testing.assert_allclose(found.heights, found.counts / (12 * 0.5))


def test_values_on_edges():
    assert pz.histogram([0, 1, 2, 4], 4, range=(0, 4)).counts.tolist() == [1, 1, 1, 1]
    right = pz.histogram([0, 1, 2, 4], 4, closed="right")
    assert right.counts.tolist() == [2, 1, 0, 1]
    np.testing.assert_allclose(right.pdf([0, 1, 2, 3, 4, 4.1]), [0.5, 0.5, 0.25, 0, 0.25, 0])


@pytest.mark.parametrize("closed", ["left", "right"])
def test_a_decimal_width_gives_each_decimal_its_own_bin(closed):
    x = np.arange(-30, 71) / 10
    assert pz.histogram(x, width=0.1, closed=closed).counts.tolist() == [1] * 101
    assert pz.histogram(x, width=0.1, range=(0, 0.7)).edges.tolist() == x[30:38].tolist()


def test_uneven_centres_meet_halfway():
    assert pz.histogram([1], centers=[0, 2, 6]).edges.tolist() == [-1, 1, 4, 8]


def test_a_light_bin_survives_a_heavy_one():
    assert pz.histogram([0.5, 1.5], [0, 1, 2], weights=[1e17, 1]).counts.tolist() == [1e17, 1]


@pytest.mark.parametrize("unit", [1e-250, 1, 1e250])
def test_weights_keep_their_unit(unit):
    found = pz.histogram([0, 0, 1, 5], [0, 1, 2], weights=unit * np.array([3, 4, 1, 2]))
    np.testing.assert_allclose([*found.counts, *found.errors], unit * np.array([7, 1, 5, 1]))
    assert (found.n, found.above) == (3, 2 * unit)


@pytest.mark.parametrize("options", [{"bins": [0, 1, 2]}, {"bins": 2}])
def test_missing_and_weightless_rows(options):
    found = pz.histogram([0, 2, None, np.inf, 1], counts=[1, 2, 4, 0, None], **options)
    assert (found.counts.tolist(), found.n, found.missing) == ([1, 2], 3, 5)
    assert found.counts.dtype == np.int64
    assert pz.histogram([0, 2, 50], weights=[1, 1, 0], **options).edges.tolist() == [0, 1, 2]


def test_later_changes_to_arrays_do_not_reach_it():
    x, edges = np.array([0.5, 1.5, 1.6]), np.array([0.0, 1, 2])
    found = pz.histogram(x, edges)
    for array in (x, edges, found.edges, found.counts, found.heights, found.to_uhi().values()):
        array += 50
    assert (found.edges.tolist(), found.counts.tolist()) == ([0, 1, 2], [1, 2])
    assert found.pdf(0.5) == pytest.approx(1 / 3)


def test_settings_for_each_axis():
    frame = pd.DataFrame({"a": [0, 1, 2, 3.0], "b": [0, 10, 20, 30.0], "w": [1, 1, 1, 2]})
    found = pz.histogram(frame, {"a": 3}, width={"b": 20}, counts="w")
    assert found.counts.tolist() == [[1, 0], [1, 0], [0, 3]]
    rows = frame[["a", "b"]]
    assert pz.histogram(rows, [2, 3]).counts.shape == (2, 3)
    assert pz.histogram(rows, [0, 2, 40]).counts.shape == (2, 2)
    assert pz.histogram(rows, ["sturges", [0, 30]]).counts.shape == (3, 1)
    assert pz.histogram(rows, 2, range={"b": (None, 15)}).outside == 2
    with pytest.raises(ValueError, match="use outside"):
        _ = pz.histogram(rows, 2, range=(0, 15)).above


def test_times():
    days = np.datetime64("2024-01-01") + np.arange(28)
    weeks = pz.histogram(days, width=dt.timedelta(weeks=1), origin="2024-01-01")
    assert weeks.counts.tolist() == [7] * 4
    assert weeks.edges[-1] == np.datetime64("2024-01-29")
    assert weeks.mean() == weeks.quantile(0.5) == np.datetime64("2024-01-15")
    assert repr(weeks) == (
        "<histogram of 1 variable: 4 bins of width 7 days from 2024-01-01 to 2024-01-29; n = 28>"
    )
    assert pz.histogram(days, ["2024-01-01", "2024-01-11", "2024-03-01"]).counts.tolist() == [
        10,
        18,
    ]
    assert np.ptp(pz.histogram(np.repeat(days, 30)).counts) == 0
    hours = pz.histogram(days + np.timedelta64(1234, "s"), width=np.timedelta64(6, "h"))
    assert hours.edges[0] == days[0]
    durations = pz.histogram(days - days[0], width=np.timedelta64(14, "D"))
    assert durations.edges.astype("m8[D]").astype(int).tolist() == [0, 14, 28]


@pytest.mark.parametrize("bins", ["auto", "fd", 7, 5000])
def test_long_integers_are_counted_on_the_edges_shown(bins):
    x = LONG + np.random.default_rng(0).integers(0, 1000, 500)
    found = pz.histogram(x, bins)
    assert found.counts.sum() == 500
    np.testing.assert_array_equal(found.counts, np.histogram(x - LONG, found.edges - LONG)[0])


def test_a_width_on_long_integers_starts_at_its_multiples():
    found = pz.histogram(LONG + np.array([0, 300, 700, 1000]), width=500)
    assert ((found.edges - LONG).tolist(), found.counts.tolist()) == (
        [0, 500, 1000, 1500],
        [2, 1, 1],
    )


def test_answers_equal_scipys():
    found = pz.histogram(G(300), [-4, -1, -0.2, 0, 0.5, 3])
    exact = rv_histogram((found.counts, found.edges), density=False)
    x, levels = np.linspace(-4.4, 3.4, 37), np.linspace(0, 1, 21)
    np.testing.assert_allclose([found.pdf(x), found.cdf(x)], [exact.pdf(x), exact.cdf(x)])
    np.testing.assert_allclose(found.quantile(levels), exact.ppf(levels))
    np.testing.assert_allclose(
        [found.mean(), found.var(), found.entropy()], [exact.mean(), exact.var(), exact.entropy()]
    )


def test_quantiles_skip_empty_bins():
    found = pz.histogram([1.5, 7.5], np.arange(10))
    assert found.quantile([0, 0.25, 0.5, 0.75, 1]).tolist() == [1, 1.5, 2, 7.5, 8]


@pytest.mark.parametrize("estimator", [pz.histogram, pz.polygon])
def test_light_tails_keep_their_digits(estimator):
    found = estimator([0.5, 5.5, 9.5], np.arange(11), weights=[1e-30, 1, 1e-30])
    tails = [found.cdf(3), found.sf(8), found.cdf(20, lower=8), found.cdf(3, lower=-5)]
    np.testing.assert_allclose(tails, 1e-30, rtol=1e-12)


@pytest.mark.parametrize(("dimension", "bins"), [(3, 6), (13, 2)])
def test_boxes_in_several_dimensions(dimension, bins):
    rng = np.random.default_rng(0)
    found = pz.histogram(rng.random((500, dimension)) ** 2, bins, range=(0, 1))
    for low, high in rng.uniform([[-0.1], [0.6]], [[0.4], [1.1]], (5, 2, dimension)):
        expected = found.counts / 500
        for start, stop, edges in zip(low, high, found.edges, strict=True):
            expected = np.tensordot(np.diff(edges.clip(start, stop)) * bins, expected, 1)
        assert found.cdf(high, lower=low) == pytest.approx(expected, abs=1e-14)
    assert found.cdf(low, lower=high) == 0


def test_marginals_and_conditionals_are_histograms():
    rows, edges = G(2000, 3), np.linspace(-5, 5, 9)
    weights = np.abs(rows[:, 0])
    whole = pz.histogram(rows, edges, weights=weights)
    slab = (rows[:, 1] >= 0) & (rows[:, 1] < 1.25)
    for found, expected in [
        (whole.marginal([2, 0]), pz.histogram(rows[:, [2, 0]], edges, weights=weights)),
        (whole.marginal([1, 2, 0]), pz.histogram(rows[:, [1, 2, 0]], edges, weights=weights)),
        (whole.conditional({1: 0}), pz.histogram(rows[:, ::2], edges, weights=weights * slab)),
    ]:
        np.testing.assert_allclose([found.counts, found.errors], [expected.counts, expected.errors])


@pytest.mark.parametrize("estimator", [pz.histogram, pz.polygon])
def test_a_conditional_is_a_slice_and_needs_some_mass(estimator):
    whole, y = estimator(G(500, 2), [[-4, -1, 0, 0.5, 4], 6]), np.linspace(-2, 2, 9)
    expected = whole.pdf(np.c_[np.full(9, 0.2), y]) / whole.marginal(0).pdf(0.2)
    np.testing.assert_allclose(whole.conditional({0: 0.2}).pdf(y), expected)
    with pytest.raises(ValueError, match=r"given=\{0: 9.0\} is where the density is 0"):
        whole.conditional({0: 9.0})


def test_a_flat_top_is_one_mode_and_a_shoulder_is_none():
    found = pz.histogram(np.arange(9), width=1, counts=[2, 2, 3, 1, 4, 4, 4, 0, 1])
    assert found.modes().tolist() == [2.5, 5.5, 8.5]
    assert found.region(0.5).intervals.tolist() == [[4, 7]]
    assert pz.histogram([[0, 0], [0, 1], [3, 3]], width=1).modes().tolist() == [
        [0.5, 1],
        [3.5, 3.5],
    ]


def test_the_grid_draws_the_bars():
    for x in (np.r_[G(999), 1e5], np.datetime64("2024-01-01") + np.arange(100) ** 2):
        (axis,), values = pz.histogram(x).grid()
        points = axis if axis.dtype.kind == "f" else (axis - axis[0]) / np.timedelta64(1, "s")
        assert np.trapezoid(values, points) == pytest.approx(1, abs=1e-6)


def test_error_bars_are_wilsons():
    x, edges = [0.5] * 3 + [2.5] * 17, [0, 1, 2, 4]
    for options in ({}, {"weights": np.full(20, 7.0)}):
        found = np.transpose(pz.histogram(x, edges, **options).error_bars(0.9)) * [[1], [1], [2]]
        expected = [binomtest(count, 20).proportion_ci(0.9, "wilson") for count in (3, 0, 17)]
        np.testing.assert_allclose(found, expected)


def test_weighted_error_bars_cover_the_truth():
    rng, edges = np.random.default_rng(0), np.array([-9, -1, 0, 0.3, 2, 9])
    truth, covered = np.diff(norm.cdf(edges)) / np.diff(edges), []
    for x in rng.normal(0, 2, (400, 500)):
        lower, upper = pz.histogram(x, edges, weights=np.exp(-0.375 * x**2)).error_bars()
        covered.append((lower <= truth) & (truth <= upper))
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.035)


def test_uhi():
    table = {"a": [0, 0, 1], "b": [0, 0, 3]}
    found = pz.histogram(table, [2, 3], weights=[3, 4, 1]).to_uhi()
    assert isinstance(found, PlottableHistogram)
    assert all(isinstance(axis, PlottableAxisGeneric) for axis in found.axes)
    assert (list(found.axes[0]), found.axes[1][-1], found.axes[1].name) == (
        [(0, 0.5), (0.5, 1)],
        (2, 3),
        "b",
    )
    assert (found.values()[0, 0], found.variances()[0, 0]) == (7, 25)
    np.testing.assert_allclose(found.counts(), [[49 / 25, 0, 0], [0, 0, 1]])
    plain = pz.histogram([0, 0, 1], 2).to_uhi()
    assert (
        plain.values().tolist() == plain.variances().tolist() == plain.counts().tolist() == [2, 1]
    )


def test_reprs():
    x = pd.Series([-3, 0, 1, 1, 2, 9, 9, None], name="age")
    assert repr(pz.histogram(x, 2, range=(0, 4), closed="right")) == (
        "<histogram of 'age': 2 bins of width 2 from 0 to 4, right-closed; n = 4; "
        "1 below, 2 above; 1 missing>"
    )
    assert repr(pz.ash(np.c_[[0, 1, 7], [0, 4, 1]], [2, 4], range=(0, 4), shifts=3)) == (
        "<ash of 2 variables: 2 × 4 bins of width 2 × 1, 3 shifts; n = 2; 1 outside>"
    )


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ([0, 1], {"bins": 10**12}),
        ([0, 1], {"bins": 10**400}),
        ([0, 1e300], {"width": 1e-300}),
        (G(5, 3), {"bins": 1000}),
        (G(5, 13), {"bins": [np.linspace(-9, 9, 11)] * 13}),
        (G(200, 30), {}),
        (G(5, 64), {"bins": 2}),
    ],
)
def test_too_many_bins_are_refused_before_they_are_made(data, options):
    pz.histogram(G(200))  # so that loading is not traced
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"the limit .*fewer"):
            pz.histogram(data, **options)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bins": 0}, "bins=0"),
        ({"bins": 2.5}, "bins=2.5"),
        ({"bins": True}, "bins=True"),
        ({"bins": "rice"}, "one of auto"),
        ({"bins": [0, 2, 1]}, "rising"),
        ({"bins": [0, np.inf]}, "finite"),
        ({"bins": []}, "two or more"),
        ({"centers": [1]}, "two or more"),
        ({"centers": 3}, "two or more"),
        ({"bins": 3, "width": 1}, "bins and width"),
        ({"bins": [0, 1], "range": (0, 1)}, "leave out range"),
        ({"origin": 1}, "give width too"),
        ({"width": -1}, "width=-1"),
        ({"width": 1, "origin": np.nan}, "origin=nan"),
        ({"range": (2, 1)}, "low < high"),
        ({"range": (0, np.inf)}, "not finite"),
        ({"range": (5, 6)}, "no row"),
        ({"range": (5, None), "bins": 2}, "no row"),
        ({"bins": [5, 6]}, "no row"),
        ({"range": (1, 1 + 1e-14), "bins": 1000}, "too narrow"),
        ({"closed": "both"}, "closed='both'"),
        ({"bins": [0, 3], "weights": [1, -1, 1]}, "weights has -1"),
        ({"bins": [0, 3], "weights": [1, np.inf, 1]}, "weights has inf"),
        ({"bins": [0, 3], "weights": [0, 0, 0]}, "no usable rows"),
        ({"bins": [0, 3], "weights": [1e308] * 3}, "more than a float"),
        ({"bins": [0, 3], "counts": [1, 1.5, 1]}, "counts has 1.5"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        pz.histogram([0, 1, 2], **options)


def test_bad_data():
    with pytest.raises(ValueError, match="inf at index 40"):
        pz.histogram(np.r_[np.zeros(40), np.inf, np.zeros(40)], [0, 1])
    with pytest.raises(ValueError, match="too far for a float"):
        pz.histogram([-1e308, 1e308])


@pytest.mark.parametrize("estimator", [pz.histogram, pz.polygon])
def test_a_file_with_falling_edges_is_refused(estimator, tmp_path):
    estimator([0, 1, 2], 2).save(tmp_path / "good")
    with zipfile.ZipFile(tmp_path / "good") as good, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        for name in good.namelist():
            content = good.read(name)
            bad.writestr(
                name, np.frombuffer(content)[::-1].tobytes() if "axis" in name else content
            )
    with pytest.raises(ValueError, match="do not match"):
        pz.load(tmp_path / "bad")


@pytest.mark.parametrize("edges", [np.linspace(-4, 4, 9), [-4, -1, 0, 0.2, 1, 4]])
def test_a_polygon_passes_through_the_bar_tops(edges):
    bars, lines = pz.histogram(G(200), edges), pz.polygon(G(200), edges)
    np.testing.assert_allclose(lines.pdf(bars.centers), bars.heights)
    assert np.trapezoid(lines.heights, lines.knots) == pytest.approx(1)
    np.testing.assert_array_equal(lines.pdf([-np.inf, 9, np.nan]), [0, 0, np.nan])


@pytest.mark.parametrize("dimension", [1, 2])
def test_ash_is_the_mean_of_shifted_histograms(dimension):
    rows, shifts = G(300, dimension), np.arange(4) / 8
    points = np.random.default_rng(0).integers(-30, 30, (200, dimension)) / 8 + 1 / 16
    origins = np.stack(np.meshgrid(*[shifts] * dimension), axis=-1).reshape(-1, dimension)
    expected = [pz.histogram(rows, width=0.5, origin=list(at)).pdf(points) for at in origins]
    found = pz.ash(rows, width=0.5, shifts=4).pdf(points)
    np.testing.assert_allclose(found, np.mean(expected, axis=0), atol=1e-15)


def test_ash_hardly_depends_on_the_origin():
    x = np.linspace(1, 5, 200)
    one, other = (pz.ash(EXERCISE, width=0.5, origin=at).pdf(x) for at in (0, 0.25))
    assert np.abs(one - other).max() < 0.02 * one.max()
    np.testing.assert_allclose(
        one, pz.kde(EXERCISE, bandwidth=0.5, kernel="linear").pdf(x), atol=0.02
    )


def test_ash_leaves_no_ripple_on_integers():
    np.testing.assert_allclose(pz.ash(np.arange(2000) % 20).pdf(np.linspace(5, 14, 99)), 1 / 20)


@pytest.mark.parametrize("shifts", [0, 2.5, 10**9])
def test_bad_shifts(shifts):
    with pytest.raises(ValueError, match="shifts="):
        pz.ash(EXERCISE, shifts=shifts)


@pytest.mark.parametrize("closed", ["left", "right"])
def test_decimal_edges_hold_for_float32(closed):
    x = np.arange(-39, 40) / 10
    for options in ({"width": 0.1}, {"width": 0.1, "range": (-0.7, 0.7)}, {"centers": x + 0.05}):
        found, expected = (
            pz.histogram(data, closed=closed, **options) for data in (x.astype(np.float32), x)
        )
        np.testing.assert_array_equal(found.counts, expected.counts)
        np.testing.assert_allclose(found.pdf(x), expected.pdf(x), rtol=1e-4)


def test_a_month_is_not_a_width():
    with pytest.raises(ValueError, match="list of dates"):
        pz.histogram(np.arange(90).astype("M8[D]"), width=np.timedelta64(1, "M"))
