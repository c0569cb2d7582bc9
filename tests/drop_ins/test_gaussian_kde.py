"""`parzen.scipy.gaussian_kde` beside SciPy's, and where they differ."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracle import G, Z, assert_promise
from scipy import stats

from parzen.scipy import gaussian_kde


def correlated(d, n):
    return np.tril(np.ones((d, d))) @ G(d, n) * np.logspace(0, 2, d)[:, None]


def third_of_scott(estimate):
    return estimate.scotts_factor() / 3


@pytest.fixture(params=[(1, False), (1, True), (2, False), (2, True), (5, True)], ids=str)
def pair(request):
    d, weighted = request.param
    data, weights = correlated(d, 64), np.arange(1, 65) % 4 if weighted else None
    return gaussian_kde(data, weights=weights), stats.gaussian_kde(data, weights=weights)


def test_has_every_public_name():
    ours, theirs = gaussian_kde(Z(9)), stats.gaussian_kde(Z(9))
    assert {name for name in dir(theirs) if not name.startswith("_")} <= set(dir(ours))


@pytest.mark.parametrize("method", [None, "silverman", 0.3, third_of_scott])
def test_attributes_and_values_are_the_originals(pair, method):
    ours, theirs = pair
    for estimate in pair:
        estimate(estimate.dataset)  # so that there is something to go stale
        estimate.set_bandwidth(method)
    names = "dataset d n neff weights factor covariance inv_cov cho_cov log_det"
    for name in names.split():
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-11, err_msg=name)
    points = 1.5 * correlated(ours.d, 20)
    assert_allclose(ours.logpdf(points), theirs.logpdf(points), rtol=1e-12)
    assert_allclose(ours.pdf(points[:, 0]), theirs.pdf(points[:, 0]), rtol=1e-11, strict=True)
    assert_allclose(ours.marginal(-1)(points[-1]), theirs.marginal(-1)(points[-1]), rtol=1e-11)


def test_products_integrate_as_the_originals(pair):
    ours, theirs = pair
    other = stats.gaussian_kde(correlated(ours.d, 30) + 1, weights=np.arange(30))
    assert_allclose(ours.integrate_kde(other), theirs.integrate_kde(other), rtol=1e-12)
    assert_allclose(other.integrate_kde(ours), theirs.integrate_kde(other), rtol=1e-12)
    normal = np.ones(ours.d), other.covariance
    assert_allclose(ours.integrate_gaussian(*normal), theirs.integrate_gaussian(*normal), 1e-12)


@pytest.mark.parametrize(("low", "high"), [(-1, 0.5), (0.5, -1), (1, 1), (-np.inf, 0), (np.nan, 0)])
def test_intervals_integrate_as_the_originals(low, high):
    expected = stats.gaussian_kde(G(50)).integrate_box_1d(low, high)
    assert_allclose(gaussian_kde(G(50)).integrate_box_1d(low, high), expected, rtol=1e-14)


@pytest.mark.parametrize("box", [([-1, -50], [1, 200]), ([1, -50], [-1, np.inf]), (0, 30)])
def test_boxes_integrate_as_the_originals(box):
    data = correlated(2, 50)
    expected = stats.gaussian_kde(data).integrate_box(*box)
    assert gaussian_kde(data).integrate_box(*box) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("source", [int, np.random.RandomState, np.random.default_rng])
def test_a_seed_gives_the_originals_draws(pair, source):
    ours, theirs = (estimate.resample(seed=source(7)) for estimate in pair)
    assert_allclose(ours, theirs, rtol=1e-9, strict=True)


def test_the_global_seed_gives_the_originals_draws():
    np.random.seed(3)
    expected = stats.gaussian_kde(Z(10)).resample(5)
    np.random.seed(3)
    assert_allclose(gaussian_kde(Z(10)).resample(5), expected, rtol=1e-13)


@pytest.mark.parametrize("d", [1, 2])
def test_large_jobs_keep_ten_digits(d):
    estimate, points = gaussian_kde(correlated(d, 20_000)), 2 * correlated(d, 20_000)
    found = estimate.logpdf(points)[:30]
    assert_promise(found, estimate.dataset.T, points.T[:30], estimate.covariance, rtol=1e-10)


@pytest.mark.parametrize("name", ["dataset", "cho_cov"])
def test_assigned_attributes_take_effect(pair, name):
    points = correlated(pair[0].d, 5)
    for estimate in pair:
        estimate(points)
        setattr(estimate, name, 2 * getattr(estimate, name))
    assert_allclose(pair[0].logpdf(points), pair[1].logpdf(points), rtol=1e-12)


def test_the_recipe_of_replacing_covariance_factor():
    estimate = gaussian_kde(Z(20))
    estimate(0)
    estimate.covariance_factor = lambda: 0.25
    estimate._compute_covariance()
    assert_allclose(estimate(Z(5)), stats.gaussian_kde(Z(20), 0.25)(Z(5)), rtol=1e-13)


@pytest.mark.parametrize("method", [None, "silverman", 0.3, third_of_scott])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_copies_agree(method, duplicate):
    estimate = gaussian_kde(Z(20), method)
    expected, twin = estimate(Z(5)), duplicate(estimate)
    twin.set_bandwidth()
    assert_array_equal(twin(Z(5)), expected)


def test_pandas_objects_are_taken_by_position():
    frame = pd.DataFrame(G(20, 2), columns=["a", "b"])
    for data in frame["a"], frame.T:
        assert_allclose(gaussian_kde(data)(data), stats.gaussian_kde(data)(data), rtol=1e-13)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:numpy")  # from SciPy's covariance
@pytest.mark.parametrize(
    ("use", "error"),
    [
        (lambda kde: kde([1.0]), ValueError),
        (lambda kde: kde([0, 1, np.nan]), ValueError),
        (lambda kde: kde([0, 1, np.inf]), ValueError),
        (lambda kde: kde(G(2, 2, 2)), ValueError),
        (lambda kde: kde(Z(3), weights=[1, 2]), ValueError),
        (lambda kde: kde(Z(3), weights=[1, -1, 2]), ValueError),
        (lambda kde: kde(Z(3), weights=[1, np.nan, 2]), ValueError),
        (lambda kde: kde(Z(3), "isj"), ValueError),
        (lambda kde: kde(Z(3))([0, np.nan]), ValueError),
        (lambda kde: kde(Z(3)).logpdf(np.inf), ValueError),
        (lambda kde: kde(Z(3))("1"), TypeError),
        (lambda kde: kde(Z(3)).resample(1, "seed"), ValueError),
        (lambda kde: kde(Z(3)).integrate_gaussian(0, -5), np.linalg.LinAlgError),
        (lambda kde: kde(Z(3)).integrate_gaussian([0, 0], 1), ValueError),
        (lambda kde: kde(Z(3)).integrate_kde(kde(G(2, 9))), ValueError),
        (lambda kde: kde(G(2, 9)).integrate_box_1d(0, 1), ValueError),
    ],
)
def test_refuses_what_the_original_refuses(use, error):
    for kde in stats.gaussian_kde, gaussian_kde:
        with pytest.raises(error):
            use(kde)


@pytest.mark.parametrize("factor", [0, -1, np.nan, np.inf])
def test_a_factor_must_be_positive(factor):
    with pytest.raises(ValueError, match="positive, finite"):
        gaussian_kde(Z(9), factor)


def test_degenerate_data_are_always_refused():
    for k in range(1, 21):
        for data in [G(50), k * G(50)], [k / 10] * 7:
            with pytest.raises(np.linalg.LinAlgError, match="lower-dimensional"):
                gaussian_kde(data)


def test_a_weight_of_0_is_a_dropped_point():
    found = gaussian_kde([1e9, 0, 1, 2], weights=[0, 1, 1, 1]).logpdf([0, 5])
    assert_allclose(found, stats.gaussian_kde([0, 1, 2]).logpdf([0, 5]), rtol=1e-13)


def test_the_upper_tail_keeps_its_digits():
    tail = gaussian_kde([-1, 0, 1]).integrate_box_1d(10, np.inf)
    assert tail == pytest.approx(5.9626e-30, rel=1e-4, abs=0)


def test_large_integers_keep_their_digits():
    times = 1_700_000_000_000_000_000 + np.array([0, 300, 700, 1000])
    assert gaussian_kde(times)(times[0]) == pytest.approx(5.35145e-4, rel=1e-5)


def test_masked_points_are_left_out():
    data = np.ma.masked_equal([0, 1, 2, -9999], -9999)
    for weights in None, [1, 1, 1, 5]:
        assert gaussian_kde(data, weights=weights)(1) == pytest.approx(0.318156, rel=1e-5)


def test_the_estimate_owns_its_data():
    data = Z(20)
    estimate = gaussian_kde(data)
    data += 50
    assert_array_equal(estimate(0), gaussian_kde(Z(20))(0))
    with pytest.raises(ValueError, match="read-only"):
        estimate.dataset += 50


def test_resample_gives_as_many_draws_as_points():
    for n in range(2, 30):
        for weights in None, np.ones(n):
            assert gaussian_kde(Z(n), weights=weights).resample().shape == (1, n)


def test_does_not_import_scikit_learn():
    code = "import sys, parzen.scipy; sys.exit(bool({'sklearn', 'scipy.stats'} & {*sys.modules}))"
    subprocess.run([sys.executable, "-c", code], check=True)
