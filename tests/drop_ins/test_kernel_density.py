"""`parzen.sklearn.KernelDensity` beside scikit-learn's, and where they differ."""

import inspect
import pickle

import numpy as np
import oracle
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from oracle import G, Z
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity as Original
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

import parzen as pz
from parzen.sklearn import KernelDensity

COUNTS = np.arange(40) % 4
SPREAD = np.array([[4.0, 1.0], [1.0, 0.5]])


@pytest.mark.parametrize("bandwidth", [1.0, "scott"])
def test_passes_the_estimator_checks(bandwidth):
    model = KernelDensity(bandwidth=bandwidth)
    estimator_checks.check_estimator(model, on_skip=None)
    estimator_checks.check_dataframe_column_names_consistency("KernelDensity", model)


def test_has_the_originals_parameters_and_names():
    ours, theirs = KernelDensity().fit(G(9, 2)), Original().fit(G(9, 2))
    assert ours.get_params() == theirs.get_params()
    assert {name for name in dir(theirs) if not name.startswith("_")} <= set(dir(ours))
    for method in "fit", "score", "score_samples", "sample":
        found, wanted = (inspect.signature(getattr(m, method)).parameters for m in (ours, theirs))
        assert [*found][: len(wanted)] == [*wanted]


@pytest.mark.parametrize("kernel", ["gaussian", "tophat", "epanechnikov", "exponential", "linear"])
@pytest.mark.parametrize("weights", [None, COUNTS + 0.5, 2])
def test_scores_are_the_originals(kernel, weights):
    ours, theirs = (
        kind(kernel=kernel, bandwidth=1.5).fit(G(40, 3), sample_weight=weights)
        for kind in (KernelDensity, Original)
    )
    assert_allclose(ours.score_samples(G(9, 3) / 2), theirs.score_samples(G(9, 3) / 2), 1e-13)


@pytest.mark.parametrize(
    ("metric", "parameters", "unit_ball"),
    [
        ("l2", None, np.pi),
        ("p", None, np.pi),
        ("l1", None, 2),
        ("cityblock", {}, 2),
        ("minkowski", {"p": 1}, 2),
        ("infinity", None, 4),
        ("minkowski", {"p": np.inf}, 4),
        ("minkowski", {"p": 1, "w": np.array([2.0, 4.0])}, 2 / 8),
        ("minkowski", {"p": 2, "w": np.array([4.0, 9.0])}, np.pi / 6),
        ("seuclidean", {"V": np.array([4.0, 9.0])}, np.pi * 6),
        ("mahalanobis", {"V": 3 * SPREAD}, np.pi * 3),
        ("mahalanobis", {"VI": 3 * SPREAD}, np.pi / 3),
    ],
)
def test_metrics_differ_from_the_originals_by_the_area_of_their_ball(metric, parameters, unit_ball):
    ours, theirs = (
        kind(metric=metric, metric_params=parameters, bandwidth=0.8).fit(G(40, 2))
        for kind in (KernelDensity, Original)
    )
    expected = theirs.score_samples(G(9, 2) / 2) + np.log(np.pi / unit_ball)
    assert_allclose(ours.score_samples(G(9, 2) / 2), expected, rtol=1e-12)
    assert ours.bandwidth_ == 0.8
    assert type(ours.tree_) is type(theirs.tree_)


def test_angles_go_on_over_the_pole():
    angles = 4 * G(40, 2)
    with pytest.warns(UserWarning, match="radians"):
        ours = KernelDensity(metric="haversine").fit(angles).score_samples(angles[:9])
    theirs = Original(metric="haversine").fit(angles).score_samples(angles[:9])
    assert np.ptp(ours - theirs) < 1e-10


@pytest.mark.parametrize(
    ("options", "d", "peak"),
    [
        ({"kernel": "cosine"}, 2, 0.687985),
        ({"kernel": "cosine"}, 4, 0.683859),
        ({"kernel": "tophat", "metric": "manhattan"}, 3, 0.75),
        ({"kernel": "tophat", "metric": "chebyshev"}, 3, 0.125),
        ({"kernel": "tophat", "metric": "haversine", "bandwidth": 2}, 2, 0.112386),
    ],
)
def test_constants_are_right(options, d, peak):
    point = np.zeros((1, d))
    assert np.exp(KernelDensity(**options).fit(point).score(point)) == pytest.approx(peak, 1e-5)


def test_tails_are_right():
    data, queries = np.split(G(220, 64), [200])
    found = KernelDensity(bandwidth=0.3).fit(data).score_samples(queries)
    assert_allclose(found, oracle.logpdf(data, queries, 0.3), rtol=1e-13)
    compact = KernelDensity(bandwidth=0.3, kernel="epanechnikov").fit(G(500, 2))
    assert compact.score([[3.0, 3.0]]) == -np.inf


@pytest.mark.parametrize(("rtol", "within"), [(0, 1e-10), (1e-4, 1e-4), (1e-14, 1e-14), (5, 1e-2)])
def test_large_jobs_keep_to_the_tolerance(rtol, within):
    data = G(5000, 2)
    found = KernelDensity(bandwidth=0.3, rtol=rtol).fit(data).score_samples(2 * data)
    oracle.assert_promise(found[:30], data, 2 * data[:30], 0.3, rtol=within)


@pytest.mark.parametrize("kernel", ["gaussian", "tophat"])
@pytest.mark.parametrize("weights", [None, COUNTS, COUNTS + 0.1])
@pytest.mark.parametrize("d", [1, 3])
def test_a_seed_gives_the_originals_draws(kernel, weights, d):
    ours, theirs = (
        kind(kernel=kernel, bandwidth=0.4).fit(G(40, d), sample_weight=weights).sample(50, 7)
        for kind in (KernelDensity, Original)
    )
    assert_allclose(ours, theirs, rtol=0, atol=1e-14, strict=True)


@pytest.mark.parametrize("kernel", oracle.KERNELS)
@pytest.mark.parametrize(
    ("metric", "parameters"), [("l2", None), ("chebyshev", None), ("mahalanobis", {"V": SPREAD})]
)
def test_draws_have_the_densitys_moments(kernel, metric, parameters):
    model = KernelDensity(kernel=kernel, metric=metric, metric_params=parameters, bandwidth=2)
    draws = model.fit([[0, 0], [1, 0.5]], sample_weight=[3, 1]).sample(50_000, 0)
    variance = model.density_.var()
    assert (np.abs(draws.mean(axis=0) - [0.25, 0.125]) < 5 * np.sqrt(variance / 50_000)).all()
    assert_allclose(draws.var(axis=0), variance, rtol=0.04)


def test_draws_stay_on_the_sphere_and_repeat():
    model = KernelDensity(metric="haversine", kernel="tophat", bandwidth=0.5).fit([[1.5, 3.1]])
    draws = model.sample(500, 0)
    assert np.abs(draws[:, 0]).max() <= np.pi / 2
    assert np.isfinite(model.score(draws))
    assert_array_equal(model.sample(500, 0), draws)


def test_rules_follow_the_scale():
    model = KernelDensity(bandwidth="scott").fit(1000 * Z(100)[:, None])
    assert model.bandwidth_ == pytest.approx(397.566, rel=1e-5)


@pytest.mark.parametrize("rule", ["scott", "silverman", "auto", "plugin", "mlcv"])
def test_takes_our_rules_and_whole_weights_are_repeats(rule):
    options = {"bandwidth": rule, "kernel": "biweight"}
    weighted = KernelDensity(**options).fit(G(40, 2), sample_weight=COUNTS)
    repeated = np.repeat(G(40, 2), COUNTS, axis=0)
    assert_allclose(weighted.bandwidth_, pz.bandwidth(repeated, rule, kernel="biweight"), 1e-6)
    assert_allclose(
        weighted.score(G(3, 2)), pz.kde(repeated, **options).logpdf(G(3, 2)).sum(), 1e-6
    )


def test_other_weights_are_importances():
    model = KernelDensity(bandwidth="scott").fit([[0], [1], [2]], sample_weight=[0.1, 0.3, 0.1])
    assert model.bandwidth_ == pytest.approx(0.717, abs=5e-4)


def test_a_rule_works_in_the_metrics_units():
    data = G(40, 2) @ np.linalg.cholesky(SPREAD).T
    model = KernelDensity(
        bandwidth="scott", metric="mahalanobis", metric_params={"V": np.cov(data.T)}
    )
    assert_allclose(model.fit(data).bandwidth_, 40 ** (-1 / 6))
    assert_allclose(model.density_.bandwidth, np.cov(data.T) * 40 ** (-1 / 3))


def test_a_constant_feature_keeps_the_originals_width():
    data = np.c_[G(40, 2), np.full(40, 0.1)]
    width = Original(bandwidth="scott").fit(data).bandwidth_
    widths = KernelDensity(bandwidth="scott").fit(data).bandwidth_
    assert_allclose(widths, [*pz.bandwidth(G(40, 2), "scott"), width])
    matrix = KernelDensity(bandwidth="plugin").fit(data).bandwidth_
    assert_allclose(matrix[:2, :2], pz.bandwidth(G(40, 2), "plugin"))
    assert_allclose(matrix[2], [0, 0, width**2])
    assert KernelDensity(bandwidth="scott").fit([[1.0, 2.0]]).bandwidth_ == 1


def search_scores(model, data, in_pipeline=False, **options):
    steps = make_pipeline(FunctionTransformer(np.sinh), model) if in_pipeline else model
    grid = {"kerneldensity__" * in_pipeline + "bandwidth": [0.5, 1, 2]}
    search = GridSearchCV(steps, grid, cv=2, error_score="raise")
    return search.fit(data, **options).cv_results_["mean_test_score"]


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("in_pipeline", [False, True])
def test_a_search_scores_as_the_originals(routing, in_pipeline):
    expected = search_scores(Original(), G(40, 2) / 2, in_pipeline)
    with sklearn.config_context(enable_metadata_routing=routing):
        assert_allclose(search_scores(KernelDensity(), G(40, 2) / 2, in_pipeline), expected, 1e-12)


@pytest.mark.parametrize(("routing", "in_pipeline"), [(False, False), (True, False), (True, True)])
def test_weights_in_a_search_are_repeated_rows(routing, in_pipeline):
    data, model = G(40, 2) / 2, KernelDensity()
    expected = search_scores(Original(), np.repeat(data, COUNTS, axis=0), in_pipeline)
    with sklearn.config_context(enable_metadata_routing=routing):
        model = model.set_fit_request(sample_weight=True) if routing else model
        found = search_scores(model, data, in_pipeline, sample_weight=COUNTS)
    assert_allclose(found, expected, rtol=1e-12)


def test_a_row_of_weight_0_does_not_count_in_the_score():
    model = KernelDensity(kernel="tophat").fit([[0]])
    assert model.score([[0], [5]], sample_weight=[3, 0]) == pytest.approx(3 * np.log(0.5))


def test_the_model_owns_its_data():
    data, weights = G(40, 2), COUNTS + 1.0
    model = KernelDensity().fit(data, sample_weight=weights)
    twin = pickle.loads(pickle.dumps(model))
    data += 50
    weights[0] = 1e9
    assert model.score(G(5, 2)) == twin.score(G(5, 2))
    assert_array_equal(model.sample(5, 0), twin.sample(5, 0))


def test_a_refit_leaves_nothing_behind():
    model = KernelDensity()
    assert not hasattr(model, "tree_")
    model.fit(pd.DataFrame(G(9, 2), columns=["a", "b"]))
    assert_array_equal(model.tree_.data, G(9, 2))
    with pytest.warns(UserWarning, match="feature names"):
        model.score(G(9, 2))
    model.fit(G(40, 3), sample_weight=COUNTS)
    assert_array_equal(model.tree_.data, G(40, 3))
    assert not hasattr(model, "feature_names_in_")


@pytest.mark.parametrize(
    "options",
    [
        {"bandwidth": 0},
        {"bandwidth": -1.0, "metric": "mahalanobis", "metric_params": {"V": SPREAD}},
        {"bandwidth": "wide"},
        {"kernel": "round"},
        {"metric": "cosine"},
        {"metric": "mahalanobis"},
        {"metric": "seuclidean"},
        {"metric_params": {"p": 1}},
        {"metric_params": 3},
        {"algorithm": "brute"},
        {"atol": -1},
        {"rtol": np.nan},
        {"leaf_size": 0},
        {"breadth_first": "yes"},
    ],
    ids=str,
)
def test_refuses_the_parameters_that_the_original_refuses(options):
    for kind in Original, KernelDensity:
        with pytest.raises((ValueError, TypeError)):
            kind(**options).fit(np.ones((9, 2)))


@pytest.mark.parametrize(
    "bad", [np.array([[0, np.nan]]), [[0, np.inf]], np.zeros(2), np.zeros((0, 2)), sparse.eye(2)]
)
def test_refuses_the_rows_that_the_original_refuses(bad):
    for kind in Original, KernelDensity:
        for use in kind().fit, kind().fit(G(9, 2)).score_samples:
            with pytest.raises((ValueError, TypeError)):
                use(bad)


@pytest.mark.parametrize(
    ("metric", "parameters", "remedy"),
    [("canberra", None, "use one of euclidean"), ("minkowski", {"p": 3}, "use 1, 2")],
)
def test_other_metrics_get_a_clear_error(metric, parameters, remedy):
    with pytest.raises(ValueError, match=remedy):
        KernelDensity(metric=metric, metric_params=parameters).fit(G(9, 2))
