"""Each method against its definition, and leaving out against fitting again."""

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import log_softmax
from scipy.stats import multivariate_normal
from sklearn.neighbors import KNeighborsClassifier

import parzen as pz
from parzen.data.sample import sample_of
from parzen.densities.classes.cells import Cells
from parzen.densities.classes.gaussians import Gaussians
from parzen.densities.classes.votes import Votes
from parzen.densities.classes.windows import Windows
from parzen.kernels import KERNELS
from parzen.selection.labelled import labelled_of
from parzen.sklearn import DensityClassifier

RNG = np.random.default_rng(0)
Y = RNG.choice(3, 90, p=[0.5, 0.3, 0.2])
X = RNG.standard_normal((90, 3)) + Y[:, None]
NEAR = RNG.normal(1, 1, (40, 3))
QUERIES = np.r_[NEAR, 60 * RNG.standard_normal((10, 3))]


def by_bayes(log_density, priors=None):
    priors = np.bincount(Y) if priors is None else priors
    return np.transpose([log_density(X[code == Y]) for code in range(3)]) + np.log(priors)


@pytest.mark.parametrize("bandwidth", [0.4, [0.3, 1.0, 2.0], np.eye(3) + 0.4])
@pytest.mark.parametrize("priors", [None, [0.1, 0.1, 0.8]])
def test_gaussian_windows(bandwidth, priors):
    logs = by_bayes(lambda rows: oracle.logpdf(rows, QUERIES, bandwidth), priors)
    model = DensityClassifier(bandwidth=bandwidth, priors=priors).fit(X, Y)
    assert_allclose(model.predict_log_proba(QUERIES), log_softmax(logs, axis=1), atol=1e-6)


@pytest.mark.parametrize("kernel", ["tophat", "epanechnikov", "hypercube"])
def test_gaussian_windows_decide_where_no_compact_one_reaches(kernel):
    logs = by_bayes(lambda rows: oracle.logpdf(rows, QUERIES, 1.2, kernel=kernel))
    empty, alike = np.isneginf(logs).all(axis=1), 1.2 * KERNELS[kernel].deviation(3)
    assert 10 <= empty.sum() < 40
    logs[empty] = by_bayes(lambda rows: oracle.logpdf(rows, QUERIES[empty], alike))
    model = DensityClassifier(bandwidth=1.2, kernel=kernel).fit(X, Y)
    assert_allclose(model.predict_log_proba(QUERIES), log_softmax(logs, axis=1), atol=1e-6)


@pytest.mark.parametrize(
    ("rule", "columns", "kernel"),
    [
        ("scott", 3, "gaussian"),
        ("silverman", 3, "tophat"),
        ("plugin", 2, "gaussian"),
        ("sj", 1, "cosine"),
    ],
)
def test_a_rule_pools_the_bandwidths_of_the_classes(rule, columns, kernel):
    points, power = X[:, :columns], 1 if rule == "plugin" else 2
    own = [pz.bandwidth(points[code == Y], rule, kernel=kernel) ** power for code in range(3)]
    model = DensityClassifier(bandwidth=rule, kernel=kernel).fit(points, Y)
    assert_allclose(model.bandwidth_**power, np.average(own, axis=0, weights=np.bincount(Y)))


@pytest.mark.parametrize("scaling", ["auto", "whitened"])
def test_a_rule_takes_counts_constant_columns_and_a_class_of_one_row(scaling):
    y = np.r_[Y[1:], 3]
    points, counts = np.c_[X, np.ones(90), y, y * X[:, 0]], np.arange(90) % 3
    model, rows = (
        DensityClassifier(bandwidth="scott", scaling=scaling),
        np.repeat(range(90), counts),
    )
    found = model.fit(points, y, counts).predict_proba(points)
    assert_allclose(model.fit(points[rows], y[rows]).predict_proba(points), found, atol=1e-6)
    assert (found.argmax(axis=1) == y).mean() > 0.95


@pytest.mark.parametrize("k", [1, 7, 90])
def test_neighbours_vote(k):
    model = DensityClassifier("knn", k=k, scaling=None).fit(X, Y)
    votes = KNeighborsClassifier(k).fit(X, Y).predict_proba(QUERIES)
    assert_allclose(model.predict_proba(QUERIES), votes, atol=1e-12)


def test_tied_neighbours_all_vote():
    points, queries = X.round(), NEAR.round()
    distances = cdist(queries, points)
    votes = (distances <= np.sort(distances)[:, 4:5]) @ np.eye(3)[Y]
    model = DensityClassifier("knn", k=5, scaling=None).fit(points, Y)
    assert_allclose(model.predict_proba(queries), votes / votes.sum(axis=1)[:, None], atol=1e-12)


@pytest.mark.parametrize("copies", [1, 20])
def test_cells_count_as_numpy_does(copies):
    edges = np.histogramdd(X, 3)[1]
    counts = np.array([np.histogramdd(X[code == Y], edges)[0] for code in range(3)])
    cells = [np.digitize(line, cuts[1:-1]) for line, cuts in zip(X.T, edges, strict=True)]
    expected = counts[:, *cells].T
    wide = np.tile(X, copies)
    found = DensityClassifier("histogram", bins=3, scaling=None).fit(wide, Y).predict_proba(wide)
    assert_allclose(found, expected / expected.sum(axis=1)[:, None], atol=1e-12)


def test_gaussian_windows_decide_in_empty_cells():
    far, widths = QUERIES[-10:], np.ptp(X, axis=0) / 4 / 12**0.5
    logs = by_bayes(lambda rows: oracle.logpdf(rows, far, widths))
    model = DensityClassifier("histogram", bins=4, scaling=None).fit(X, Y)
    assert_allclose(model.predict_log_proba(far), log_softmax(logs, axis=1), atol=1e-6)


def test_a_row_that_sets_the_range_is_outside_every_cell_when_left_out():
    rows = labelled_of(sample_of(X), Y)
    ends = np.r_[rows.points.argmin(axis=0), rows.points.argmax(axis=0)]
    expected = Windows(rows).log_densities(rows.points[ends], np.ptp(X, axis=0) / 12**0.5, ends)
    assert_allclose(Cells(rows).log_densities(rows.points[ends], 1, ends), expected)


@pytest.mark.parametrize(("shrinkage", "columns"), [(0, 3), (0.3, 3), (1, 3), (0.3, 40)])
def test_gaussians(shrinkage, columns):
    rng = np.random.default_rng(1)
    points, queries = (np.c_[a, rng.normal(size=(len(a), columns - 3))] for a in (X, QUERIES))
    groups = [points[code == Y] for code in range(3)]
    within = sum(len(rows) * rows.var(axis=0).mean() for rows in groups) / len(points)
    logs = []
    for rows in groups:
        own = (1 - shrinkage) * np.cov(rows.T, bias=True)
        normal = multivariate_normal(rows.mean(axis=0), own + shrinkage * within * np.eye(columns))
        logs.append(normal.logpdf(queries) + np.log(len(rows)))
    model = DensityClassifier("gaussian", shrinkage=shrinkage, scaling=None).fit(points, Y)
    assert_allclose(model.predict_log_proba(queries), log_softmax(logs, axis=0).T, atol=1e-6)


def test_a_thin_gaussian_keeps_its_thickness():
    rng = np.random.default_rng(1)
    y, (along, across) = np.arange(40_000) % 2, rng.standard_normal((2, 40_000))
    round_ = np.c_[along, across * (1 + y)]
    thin = round_ @ [[1, 1], [0, 1e-8]]
    model = DensityClassifier("gaussian", shrinkage=0, scaling=None)
    expected = model.fit(round_, y).predict_proba(round_)
    assert_allclose(model.fit(thin, y).predict_proba(thin), expected, atol=1e-3)


@pytest.mark.parametrize("rounded", [False, True])
@pytest.mark.parametrize(
    ("build", "smoothing"),
    [
        (Windows, 0.5),
        (lambda rows: Windows(rows, KERNELS["biweight"]), 1.1),
        (Votes, 6),
        (Cells, 4),
        (Gaussians, 0.0),
    ],
)
def test_leaving_out_equals_fitting_without(build, smoothing, rounded):
    counts = np.random.default_rng(2).integers(1, 4, len(X))
    rows = labelled_of(sample_of(X.round() if rounded else X, counts=counts), Y)
    assert (rows.own < rows.masses).any() == rounded
    inner = (rows.points > rows.points.min(axis=0)) & (rows.points < rows.points.max(axis=0))
    picks = np.flatnonzero(inner.all(axis=1))[::3]  # the others set the bins
    found = build(rows).log_densities(rows.points[picks], smoothing, picks)
    for row, logs in zip(picks, found, strict=True):
        masses = rows.masses - rows.own * (np.arange(len(rows.own)) == row)
        rest = type(rows)(*(part[masses > 0] for part in rows._replace(masses=masses)))
        expected = build(rest).log_densities(rows.points[[row]], smoothing)[0]
        assert_allclose(log_softmax(logs), log_softmax(expected), atol=1e-6)
