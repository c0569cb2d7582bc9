import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles
from scipy.optimize import minimize

from parzen.abstract.projections import pca, project, sorted_stars

every_method = pytest.mark.parametrize("method", ["pca", "m", "v", "mv"])


def table(n=200, d=5, classes=3):
    rng = np.random.default_rng(n + d)
    y = np.arange(n) % classes
    X = rng.normal(size=(n, d)) * rng.uniform(0.5, 2, (classes, d))[y]
    return (X + rng.normal(size=(classes, d))[y]) @ rng.normal(size=(d, d)), y


def fit(method, X, y, **options):
    if method == "pca":
        return pca(X, labels=y, scale=True, **options)
    return project(X, y, method=method, **options)


def naive_objective(method, scores, y):
    def covariance(rows):
        return np.atleast_2d(np.cov(rows.T, bias=True))

    shares, each = np.bincount(y) / len(y), [covariance(scores[y == c]) for c in np.unique(y)]
    total, pooled, *own = np.linalg.slogdet(
        [covariance(scores), np.tensordot(shares, each, 1), *each]
    )[1]
    return {"m": total - pooled, "v": pooled - shares @ own, "mv": total - shares @ own}[method]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("n", "d", "k"), [(60_000, 12, 3), (500, 420, 2), (30, 200, 29), (90, 60, 4)]
)
def test_pca_is_the_singular_value_decomposition(n, d, k, order):
    X = np.asarray(table(n, d)[0] + 300, order=order)
    found, (_, roots, axes) = pca(X, k), np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    assert_allclose(abs(axes[:k] @ found.weights), np.eye(k), atol=1e-9)
    assert_allclose(found.objectives, (roots**2).cumsum()[:k] / (roots**2).sum())
    assert_allclose(found.scores, (X - X.mean(axis=0)) @ found.weights, atol=1e-8)


def test_pca_finds_both_of_two_equal_components_and_copes_with_rank_one():
    angles = np.arange(420) * 2 * np.pi / 420
    waves = angles[:, None] - angles
    assert_allclose(pca(2 * np.cos(waves) + np.cos(2 * waves)).objectives, [0.4, 0.8])
    found = pca(np.outer(angles, angles))
    assert_allclose(found.weights.T @ found.weights, np.eye(2), atol=1e-12)


def test_pca_of_noise_whose_components_are_close():
    X = np.random.default_rng(0).normal(size=(3000, 420))
    assert_allclose(abs(pca(X).weights), abs(np.linalg.eigh(np.cov(X.T))[1][:, :-3:-1]), atol=1e-9)


def test_unscaled_pca_resolves_columns_in_tiny_units_and_inverts():
    X = table()[0] * [1e-9, 1e9, 1, 1e-4, 1e4]
    found = pca(X, 5)
    assert_allclose(np.corrcoef(found.scores.T), np.eye(5), atol=1e-9)
    assert_allclose(found.inverse_transform(found.scores), X, rtol=1e-8)


@pytest.mark.parametrize("method", ["m", "v", "mv"])
@pytest.mark.parametrize(("n", "d"), [(300, 4), (900, 70)])
def test_the_objective_is_that_of_the_scores_and_the_first_axis_is_a_maximum(method, n, d):
    X, y = table(n, d)
    found, white = project(X, y, 3, method=method), np.linalg.svd(X - X.mean(0), False)[0]
    assert found.objective == pytest.approx(naive_objective(method, found.scores, y), rel=1e-4)
    start = white.T @ found.scores[:, 0] / np.linalg.norm(found.scores[:, 0])
    best = minimize(
        lambda w: -naive_objective(method, white @ w[:, None], y), start, options={"maxiter": 3}
    )
    assert found.objectives[0] == pytest.approx(-best.fun, rel=1e-4)


@every_method
def test_units_offsets_and_row_order_do_not_matter(method):
    (X, y), units = table(), np.array([1e-9, 1e9, 1, 1e-4, 1e4])
    plain, moved = fit(method, X, y), fit(method, ((X + 1e9) * units)[::-1], y[::-1])
    assert_allclose(moved.weights, plain.weights, atol=1e-5)
    assert_allclose(moved.scores[::-1], plain.scores, atol=1e-4)
    if method != "pca":
        raw = project(X * units, y, method=method, scale=False).scores
        assert subspace_angles(raw / raw.std(axis=0), plain.scores).max() < 1e-6


@every_method
def test_counts_are_repeats_and_gaps_are_left_out(method):
    (X, y), counts = table(), np.random.default_rng(0).integers(4, size=200)
    counts[:2] = 1
    gaps = 1 if method == "pca" else 2  # which has no need of the second row's label
    repeated = fit(method, *(rows[gaps:].repeat(counts[gaps:], axis=0) for rows in (X, y)))
    X[0, 1], y = np.nan, np.where(np.arange(200) == 1, None, y)
    for given in {"counts": counts}, {"weights": counts / 7}:
        found = fit(method, X, y, **given)
        assert_allclose(found.weights, repeated.weights, atol=1e-6)
        assert found.missing == gaps
        left_out = (counts == 0) | (np.arange(200) < gaps)
        assert (np.isnan(found.scores[:, 0]) == left_out).all()
        assert ((found.codes < 0) == (left_out | (np.arange(200) == 1))).all()


@pytest.mark.parametrize("method", ["m", "v", "mv"])
def test_constant_and_collinear_columns_add_nothing(method):
    X, y = table()
    plain = project(X, y, method=method)
    padded = project(np.c_[X, np.full(200, 0.1), X[:, 0] - 2 * X[:, 1]], y, method=method)
    assert_allclose(padded.objectives, plain.objectives, rtol=1e-5)
    assert not padded.weights[5].any()


@every_method
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_are_matched_by_name(method, frame):
    X, y = table()
    columns = dict(zip("abcde", X.T, strict=True))
    found = pickle.loads(pickle.dumps(fit(method, frame(columns | {"kind": y}), "kind")))
    assert found.names == fit(method, frame(columns), y).names == tuple("abcde")
    assert_allclose(found.transform(frame(dict(reversed(columns.items())))), found.scores)
    assert_allclose(found.transform(X[0]), found.scores[0])
    with pytest.raises(ValueError, match="no column 'b'"):
        found.transform(frame({"a": [1.0]}))


def test_pca_leaves_out_gaps_and_gives_constant_columns_the_last_axes():
    X = np.c_[np.full(200, 0.1), table()[0]]
    X[3, 2] = np.nan
    found = pca(X, 6, scale=True)
    assert (found.n, found.missing, found.r_squared) == (199, 1, 1)
    assert found.weights[0].tolist() == [0, 0, 0, 0, 0, 1]


def test_small_classes_are_named_and_shrinkage_serves_them():
    X, y = table()
    lone, pair = (np.where(np.arange(200) < size, "rare", y.astype(str)) for size in (1, 2))
    with pytest.raises(ValueError, match="class 'rare' of labels has no two rows that differ"):
        project(X, lone, method="v")
    with pytest.warns(UserWarning, match="class 'rare' of labels does not vary"):
        assert project(X, pair, method="v").shrinkage == 0.5
    with pytest.warns(UserWarning, match="only where it is flat"):
        assert project(X, pair, method="v", shrinkage=0).shrinkage == 0
    assert project(X, y).shrinkage == 0
    assert 0 < project(X, lone, method="v", shrinkage="auto").objective < 3
    assert project(X, lone, 4, method="m").k == 4


@pytest.mark.parametrize("method", ["m", "mv"])
def test_more_columns_than_rows(method):
    X, y = table(24, 300)
    with pytest.warns(UserWarning, match="separate perfectly"):
        found = project(X, y, method=method, shrinkage=0.5)
    assert found.scores[y == 0].std(axis=0).max() < 1e-3 * found.scores.std(axis=0).min()


def test_stars_take_medians_and_keep_rows_with_gaps():
    columns = {"x": [0, 1, 9, 4, 0], "y": [1, 1, 1, np.nan, 0], "kind": list("aaabc")}
    stars = sorted_stars(columns, "kind")
    radii = stars.radii[stars.row_order.argsort()][:, stars.column_order.argsort()]
    assert_allclose(radii, [[0.5, 1], [1, np.nan], [0, 0]])
    heavy = sorted_stars(columns, "kind", counts=[0, 1, 1, 1, 1])
    assert heavy.radii[heavy.rows.index("b"), heavy.columns.index("x")] == np.sqrt(4 / 5)
    assert sorted_stars(np.ones((3, 2))).rows == (0, 1, 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(pca, [[1, 2], [3, 5]], 2), "k=2 is not possible.*from 1 to 1"),
        (partial(pca, [[1, 2], [1, 2]]), "only 2 equal rows"),
        (partial(pca, [[1, 2], [np.inf, 2]]), "column 0 of data has inf"),
        (partial(pca, [[1, 2], [1e200, 3]]), "column 0 of data varies too much"),
        (partial(project, [0, 1e200, 3, 4], list("aabb")), "varies too much"),
        (partial(project, [1, 2], ["a", "a"]), "only one class, 'a'"),
        (partial(project, [1, 2], ["a"]), "1 values for 2 rows"),
        (partial(project, {"x": [1, 2]}, "y"), "labels='y' is not a column"),
        (partial(project, [1, 2], [0, 1], method="lda"), "method='lda'"),
        (partial(project, [1, 2], [0, 1], shrinkage=1), "shrinkage=1"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
