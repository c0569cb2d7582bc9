import pickle

import numpy as np
import pytest

import parzen as pz
from parzen.engine.neighbours.equal_rows import equal_rows
from parzen.engine.neighbours.screen import Screen
from parzen.engine.neighbours.search import NORMS, Neighbours

SHAPES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "cauchy": lambda rng, shape: rng.standard_cauchy(shape) ** 3,
    "tied": lambda rng, shape: rng.integers(3, size=shape) * 0.1,
    "sorted": lambda rng, shape: np.sort(rng.random(shape), axis=0),
    "far modes": lambda rng, shape: (
        rng.normal(size=shape) + 1e8 * rng.integers(2, size=(shape[0], 1))
    ),
}


def all_distances(points, queries, metric="euclidean"):
    combine = {"euclidean": np.hypot, "manhattan": np.add, "chebyshev": np.maximum}[metric]
    return np.array([combine.reduce(np.abs(points - query), axis=1) for query in queries])


def check(points, queries, ks, metric="euclidean"):
    search = Neighbours(points, metric)
    some = slice(None, None, len(queries) // 40 + 1)
    table = all_distances(points, queries[some], metric)
    for k in ks:
        distances, rows = (found[some] for found in search.nearest(queries, k))
        np.testing.assert_allclose(distances, np.sort(table)[:, :k], rtol=1e-13)
        np.testing.assert_allclose(distances, np.take_along_axis(table, rows, 1), rtol=1e-13)
        assert np.diff(np.sort(rows)).all()
        np.testing.assert_allclose(search.radii(queries, k)[some], distances[:, -1], rtol=1e-13)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dimension", [1, 2, 3, 8, 13, 70])
def test_every_route_finds_the_nearest(shape, dimension):
    rng = np.random.default_rng(dimension)
    for count, asked in [(1, 3), (65, 1), (2401, 7), (2401, 700)]:
        points, queries = (SHAPES[shape](rng, (size, dimension)) for size in (count, asked))
        check(points, queries, {min(k, count) for k in (1, 2, 10, 16, 17, 70, 400)})


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev"])
@pytest.mark.parametrize("dimension", [3, 21])
def test_other_metrics(metric, dimension):
    points = np.random.default_rng(0).standard_t(3, (4000, dimension))
    check(points[:3000], points[2000:], [1, 5, 40], metric)


def test_all_the_points_can_be_asked_for():
    points = np.random.default_rng(0).normal(size=(1500, 2))
    check(points, points, [1500])
    assert Neighbours(points).nearest(points[:0], 3)[1].shape == (0, 3)
    with pytest.raises(ValueError, match=r"k=1501 .* 1,500"):
        Neighbours(points).nearest(points, 1501)


@pytest.mark.parametrize("dimension", [1, 2, 64])
def test_neighbours_far_from_the_origin(dimension):
    points = np.full((400, dimension), 1.7e9)
    points[:, 0] += np.r_[0, 1, 3, 7, 100:496]
    queries = np.full((100, dimension), 1.7e9)
    queries[:, 0] += 6
    distances, rows = Neighbours(points).nearest(queries, 4)
    assert distances.tolist() == [[1, 3, 5, 6]] * 100
    assert rows.tolist() == [[3, 2, 1, 0]] * 100


@pytest.mark.parametrize("dimension", [1, 3, 20])
@pytest.mark.parametrize("unit", [1e-300, 1e-160, 1e-25, 1.0, 1e25, 1e160, 1e300])
def test_any_scale_with_any_outlier(dimension, unit):
    points, queries = np.random.default_rng(1).normal(size=(2, 1000, dimension)) * unit
    points[5], queries[0], queries[26] = 1e305, -1e305, 1e305
    queries[52] = 1e200
    check(points, queries, [1, 3, 1000])


def test_the_screen_vouches_only_for_what_float32_can_tell():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(2000, 32))
    points[:500] += 1e7
    left = Screen(points, NORMS["euclidean"], False).search(points, 5, lambda *found: None)
    assert left.tolist() == [*range(500)]


@pytest.mark.parametrize(("unit", "vouches"), [(1, True), (0.1, False), (3001, False)])
def test_the_screen_trusts_ties_only_between_small_integers(unit, vouches):
    points = np.random.default_rng(0).integers(2, size=(2000, 32)) * float(unit)
    left = Screen(points, NORMS["euclidean"], False).search(points, 5, lambda *found: None)
    assert (len(left) == 0) == vouches
    check(points, points[::-1].copy(), [5])


@pytest.mark.parametrize("shape", ["normal", "tied", "cauchy"])
@pytest.mark.parametrize("dimension", [1, 3, 20])
def test_weighted_radii(shape, dimension):
    rng = np.random.default_rng(2)
    points, queries = (SHAPES[shape](rng, (size, dimension)) for size in (2500, 700))
    table = all_distances(points, queries[:50])
    order = table.argsort()
    for weights in (rng.integers(1, 9, 2500) * 1.0, rng.lognormal(0, 5, 2500)):
        search = Neighbours(points, weights=weights)
        for need in (1.0, 12.0, 300.0, 0.9 * weights.sum()):
            last = (weights[order].cumsum(axis=1) >= need).argmax(axis=1)
            expected = np.sort(table)[np.arange(50), last]
            np.testing.assert_allclose(search.radii(queries, need)[:50], expected, rtol=1e-13)
            np.testing.assert_allclose(search.radii(queries[:2], need), expected[:2], rtol=1e-13)


@pytest.mark.parametrize("dimension", [2, 16])
def test_ties_fall_the_same_way_on_any_threads_and_after_pickling(dimension):
    points = SHAPES["tied"](np.random.default_rng(0), (5000, dimension))
    search = Neighbours(points)
    expected = search.nearest(points, 7)
    try:
        pz.set_threads(5)
        np.testing.assert_array_equal(
            pickle.loads(pickle.dumps(search)).nearest(points, 7), expected
        )
    finally:
        pz.set_threads(None)


def test_equal_rows():
    points = np.random.default_rng(0).integers(-2, 3, (5000, 4)) * np.array([1.0, -1.0, 0.1, 1e300])
    points[::2] += 0.0
    distinct, places = equal_rows(points)
    np.testing.assert_array_equal(distinct[places], points)
    assert len(distinct) == len(np.unique(points, axis=0))
    np.testing.assert_array_equal(equal_rows(points[::-1].copy())[0], distinct)
