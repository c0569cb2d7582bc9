import math
import multiprocessing
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from scipy.spatial.distance import cdist

import parzen as pz

TEXTBOOK = [4, 5, 5, 6, 12, 14, 15, 15, 16, 17]


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


KINDS = {
    "line": normal(600, 1),
    "rounded line": normal(600, 1).round(),
    "plane": normal(600, 2),
    "rounded plane": normal(600, 2).round(),
    "stretched": normal(600, 3) * [1, 5, 0],
    "wide": normal(600, 20),
}
every_kind = pytest.mark.parametrize("kind", KINDS)


def answers(density, unit=1.0, origin=0.0):
    d = density.dimension
    points = np.r_[normal(70, d, seed=1), np.zeros((1, d))]
    return density.logpdf(origin + unit * points) + d * math.log(unit)


@pytest.mark.parametrize("origin", [0, 1.7e9])
def test_the_textbook_exercise(origin):
    density = pz.knn(np.add(TEXTBOOK, origin), 3)
    assert density.pdf(np.add([3, 10, 15], origin)) == pytest.approx([0.075, 0.0375, 0.15])
    assert density.pdf(origin + 3) == pytest.approx(0.075)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("d", [1, 2, 5, 784])
def test_the_formula(metric, d):
    data, queries = normal(500, d), 3 * normal(80, d, seed=1)
    table = np.sort(cdist(queries, data, metric.replace("manhattan", "cityblock")))
    unit_ball = {
        "euclidean": d / 2 * math.log(math.pi) - math.lgamma(d / 2 + 1),
        "manhattan": d * math.log(2) - math.lgamma(d + 1),
        "chebyshev": d * math.log(2),
    }[metric]
    for k in (1, 2, 9, 500):
        expected = math.log(k / 500) - unit_ball - d * np.log(table[:, k - 1])
        found = pz.knn(data, k, metric=metric).logpdf(queries)
        np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize(("d", "error"), [(1, 0.06), (2, 0.11), (5, 0.3)])
def test_the_automatic_k_is_accurate(d, error):
    queries, density = normal(500, d, seed=1), pz.knn(normal(10_000, d))
    truth = stats.norm.logpdf(queries).sum(axis=1)
    assert np.abs(density.logpdf(queries) - truth).mean() < error


def test_the_automatic_k_at_the_extremes():
    assert [pz.knn(normal(*shape)).k for shape in [(2,), (10,), (50, 300)]] == [2, 3, 3]
    assert pz.knn([[0, 0], [1, 2]], counts=[10**12, 5]).k == 1000


def test_columns_in_different_units_are_scaled_unless_k_is_given():
    data, queries, units = normal(3000, 2), normal(200, 2, seed=1), np.array([1e-3, 1e6])
    density, plain = pz.knn(data * units), pz.knn(data, scale="spread")
    expected = plain.pdf(queries) / units.prod()
    np.testing.assert_allclose(density.pdf(queries * units), expected, rtol=1e-9)
    assert density.scale == pytest.approx(units, rel=0.05)
    assert repr(density) == "<knn of 2 variables: k = 83 (auto), columns scaled; n = 3,000>"
    given = pz.knn(data * units, density.k, scale=density.scale)
    np.testing.assert_allclose(given.pdf(queries * units), expected, rtol=1e-9)
    for unscaled in (pz.knn(data), pz.knn(data * units, 5), pz.knn(data * units, scale=1)):
        assert unscaled.scale.tolist() == [1, 1]


@pytest.mark.parametrize("k", ["auto", 1, 2, 5, 50])
@pytest.mark.parametrize("d", [1, 2])
def test_rounded_data_give_the_density_before_rounding(k, d):
    data = (normal(100_000, d) * 5).round()
    queries = np.r_[data[:300], normal(300, d, seed=1) * 5]
    queries = queries[np.linalg.norm(queries, axis=1) < 8]
    errors = pz.knn(data, k).logpdf(queries) - stats.norm(0, 5).logpdf(queries).sum(axis=1)
    assert np.abs(errors).max() < 0.25


def test_ties_blurred_by_arithmetic_are_still_ties():
    rng = np.random.default_rng(0)
    start, length = rng.uniform(0, 5000, 20_000).round(1), rng.gamma(9, 0.3, 20_000).round(1)
    x = np.arange(1, 5, 0.05)
    np.testing.assert_allclose(
        pz.knn(start + length - start, 20).pdf(x), pz.knn(length, 20).pdf(x), rtol=1e-6
    )


@pytest.mark.parametrize("k", ["auto", 1, 2, 10])
def test_every_kind_of_tie_gives_a_finite_answer(k):
    base = normal(300, 30)
    for data in (
        TEXTBOOK,
        [0] * 20 + [1],
        np.r_[base[:, 0], np.zeros(500)],
        np.r_[base, base, base[:1].repeat(50, axis=0)],
        np.eye(12).repeat(9, axis=0),
        base[:, :2],
    ):
        data = np.array(data, float)
        queries = np.r_[data, (data + data[::-1]) / 2, data * 1e30]
        assert np.isfinite(pz.knn(data, k).logpdf(queries)).all()


def test_a_point_mass_leaves_the_rest_alone():
    data, x = normal(2000), np.linspace(-2, 2, 50)
    found = pz.knn(np.r_[data, np.full(2000, -999)], 50).pdf(x)
    np.testing.assert_allclose(found, pz.knn(data, 50).pdf(x) / 2, rtol=1e-12)


@every_kind
@pytest.mark.parametrize(
    ("unit", "origin"), [(1e-9, 0), (1e9, 0), (1, 1e9), (1e-200, 0), (1e200, 0)]
)
def test_units_and_order_do_not_matter(kind, unit, origin):
    moved = pz.knn(KINDS[kind][::-1] * unit + origin)
    np.testing.assert_allclose(
        answers(moved, unit, origin), answers(pz.knn(KINDS[kind])), atol=1e-5
    )


@every_kind
@pytest.mark.parametrize("k", ["auto", 1, 4])
def test_counts_equal_repeats(kind, k):
    data, counts = KINDS[kind], np.arange(600) % 4
    counted, repeated = pz.knn(data, k, counts=counts), pz.knn(data.repeat(counts, axis=0), k)
    assert repr(counted) == repr(repeated)
    np.testing.assert_allclose(answers(counted), answers(repeated), rtol=1e-12)


@every_kind
def test_a_zero_weight_drops_its_row_and_nearly_equal_weights_change_nothing(kind):
    data, weights = KINDS[kind], np.arange(600) % 2 * (7 + 1e-14 * normal(600))
    np.testing.assert_allclose(
        answers(pz.knn(data, weights=weights)), answers(pz.knn(data[1::2])), rtol=1e-9
    )


@pytest.mark.parametrize("d", [1, 2])
def test_weights_turn_one_density_into_another(d):
    data, queries = np.random.default_rng(0).uniform(-5, 5, (50_000, d)), normal(200, d) / 2
    density = pz.knn(data, weights=stats.norm.pdf(data).prod(axis=1))
    assert np.abs(density.logpdf(queries) - stats.norm.logpdf(queries).sum(axis=1)).mean() < 0.1


@every_kind
@pytest.mark.parametrize("masses", ["weights", "counts"])
def test_save_and_pickle(kind, masses, tmp_path):
    data = np.r_[KINDS[kind], KINDS[kind][:1] * np.nan]
    density = pz.knn(data, metric="manhattan", **{masses: np.arange(601) % 7})
    density.save(tmp_path / "saved")
    for copy in (pz.load(tmp_path / "saved"), pickle.loads(pickle.dumps(density))):
        assert repr(copy) == repr(density)
        np.testing.assert_array_equal(answers(copy), answers(density))


@every_kind
def test_threads_share_it(kind):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(answers, [pz.knn(KINDS[kind])] * 4))
    np.testing.assert_array_equal(found, [answers(pz.knn(KINDS[kind]))] * 4)


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_it_works_after_a_fork():
    data = normal(20_000, 3)
    density = pz.knn(data)
    expected = density.logpdf(data)
    reader, writer = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: writer.send(density.logpdf(data)), daemon=True
    )
    child.start()
    assert reader.poll(120)
    np.testing.assert_array_equal(reader.recv(), expected)
    child.join()


def test_datetimes_are_measured_in_seconds():
    start = np.datetime64("2024-05-01T00:00:00", "ns")
    times = pd.Series([*(start + np.array(TEXTBOOK, "m8[s]")), None], name="when")
    density = pz.knn(times, 3)
    assert density.pdf(start + np.array([3, 10], "m8[s]")) == pytest.approx([0.075, 0.0375])
    assert density.grid().axes[0].dtype == start.dtype
    assert repr(density) == "<knn of 'when': k = 3; n = 10; 1 missing>"


def test_odd_queries():
    density = pz.knn(KINDS["rounded plane"])
    found = density.pdf([[np.nan, 0], [np.inf, 0], [0, 0]])
    np.testing.assert_array_equal(found, [np.nan, 0, density.pdf([0, 0])])
    assert density.pdf([]).shape == (0,)


def test_a_grid_holds_the_density_and_resolves_the_bulk_beside_an_outlier():
    density = pz.knn(np.r_[normal(2000), 1e9])
    (x,), values = density.grid()
    np.testing.assert_array_equal(values, density.pdf(x))
    assert (np.abs(x) < 3).sum() > 500
    plane = pz.knn(np.c_[normal(100), np.ones(100)])
    (x, y), values = plane.grid((5, 7))
    assert values[1, 2] == plane.pdf([x[1], y[2]])
    assert y[0] < 1 < y[-1]


@pytest.mark.parametrize("d", [1, 2])
def test_a_plot_frames_the_bulk(d):
    ax = pz.knn(np.r_[normal(1000, d), [[1e6] * d]]).plot(Figure().subplots())
    assert 4 < np.ptp(ax.get_xlim()) < 20
    assert "out of view" in ax.child_axes[0].get_xlabel()
    assert ax.collections


def test_a_jagged_curve_is_drawn_whole():
    ax = pz.plot.curve(pz.knn(np.exp(normal(2000)), k=3), Figure().subplots())
    assert ax.get_ylim()[1] > ax.lines[0].get_ydata().max()


def test_contours_hold_shares_of_the_data():
    table = pd.DataFrame(normal(3000, 2), columns=["size", "when"])
    table["when"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(table["when"], "D")
    density = pz.knn(table)
    ax = pz.plot.contour(density, Figure().subplots(), shares=[0.3, 0.8])
    inside = density.pdf(table)[:, None] >= ax.collections[-1].levels
    assert inside.mean(axis=0) == pytest.approx([0.8, 0.3], abs=0.02)


@pytest.mark.parametrize(
    "question",
    [
        *("cdf(0)", "sf(np.nan)", "quantile(0.5)", "sample(3)"),
        *("mean()", "var()", "entropy()", "region(0.5)"),
    ],
)
def test_questions_without_an_answer_say_why(question):
    with pytest.raises(ValueError, match=r"integral is infinite; use kde"):
        eval(f"pz.knn(TEXTBOOK).{question}")


def test_a_scale_goes_by_name_and_may_be_a_duration():
    table = pd.DataFrame({"wait": pd.to_timedelta(normal(50), "D"), "size": normal(50, seed=1)})
    day = np.timedelta64(1, "D")
    for scale in ([day, 2], {"size": 2, "wait": day}, pd.Series({"size": 2, "wait": 86400})):
        assert pz.knn(table, scale=scale).scale.tolist() == [86400, 2]


def test_there_is_no_pit_midway_between_two_tied_values():
    heights = pz.knn([0, 1], counts=[1000, 1000]).pdf([0.45, 0.5, 0.55])
    assert heights.max() < 1.1 * heights.min()


def test_bad_arguments():
    for k in (0, 11, 2.5, "many", None, True, np.nan, [3]):
        with pytest.raises(ValueError, match=r"k=.* from 1 to 10,"):
            pz.knn(TEXTBOOK, k)
    with pytest.raises(ValueError, match="metric='haversine'"):
        pz.knn(KINDS["plane"], metric="haversine")
    for scale in (0, [1, 2, 3], "robust", None, [1, np.inf]):
        with pytest.raises(ValueError, match=r"scale=.* each of the 2 columns"):
            pz.knn(KINDS["plane"], scale=scale)
    with pytest.raises(ValueError, match="only one distinct row"):
        pz.knn([[3, 4]] * 5)
    with pytest.raises(ValueError, match="only one distinct value"):
        pz.knn([3, 3, 3])
    with pytest.raises(ValueError, match="jagged"):
        pz.knn(TEXTBOOK).modes()
    with pytest.raises(ValueError, match="no marginal"):
        pz.knn(KINDS["plane"]).marginal(0)
