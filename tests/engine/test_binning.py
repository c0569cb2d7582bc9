"""Counts against NumPy's, and blocks against the quadratic search."""

import numpy as np
import pytest

import parzen as pz
from parzen.engine.binning import Binning
from parzen.engine.blocks import best_blocks

EDGES = {
    "even": np.linspace(-0.3, 0.9, 13),
    "tenths": np.arange(-20, 21) / 10,
    "one bin": np.array([0.0, 1.0]),
    "many": np.linspace(-1, 1, 50_001),
    "offset": 1e9 + np.linspace(0, 1e-3, 101),
    "a few floats wide": 1 + 3 * 2.0**-52 * np.arange(20),
    "nearly even": np.arange(30) + 0.2 * np.sin(np.arange(30)),
    "uneven": np.sort(np.random.default_rng(0).normal(size=40)),
    "geometric": np.geomspace(1e-200, 1e200, 300),
    "tiny": 5e-324 * np.arange(0, 40, 4),
}


def awkward(edges, rng):
    """Each edge, the floats beside it, values between, and values far outside."""
    near = np.r_[edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf)]
    return rng.permutation(np.r_[near, rng.uniform(edges[0], edges[-1], 500), -1.7e308, 1.7e308])


@pytest.mark.parametrize("name", EDGES)
def test_counts_equal_numpys_on_either_side(name):
    edges = EDGES[name]
    x = awkward(edges, np.random.default_rng(1))
    left, right = pz.histogram(x, edges), pz.histogram(x, edges, closed="right")
    np.testing.assert_array_equal(left.counts, np.histogram(x, edges)[0])
    np.testing.assert_array_equal(right.counts, np.histogram(-x, -edges[::-1])[0][::-1])
    for found in (left, right):
        assert (found.below, found.above) == ((x < edges[0]).sum(), (x > edges[-1]).sum())


@pytest.mark.parametrize(
    "names",
    [
        ("even", "tenths"),
        ("uneven", "offset"),
        ("tenths", "one bin", "even"),
        ("even", "geometric", "one bin", "uneven", "one bin"),
    ],
)
def test_several_axes_equal_numpys(names):
    rng, edges = np.random.default_rng(2), [EDGES[name] for name in names]
    rows = np.stack([rng.choice(awkward(axis, rng), 3001) for axis in edges], axis=1)
    weights = rng.random(len(rows))
    expected, found = np.histogramdd(rows, edges)[0], pz.histogram(rows, edges)
    np.testing.assert_array_equal(found.counts, expected)
    assert found.outside == len(rows) - expected.sum()
    cells = np.bincount(Binning(edges).locate(rows), minlength=expected.size)
    np.testing.assert_array_equal(cells[: expected.size], expected.ravel())
    weighted = pz.histogram(rows, edges, weights=weights)
    np.testing.assert_allclose(weighted.counts, np.histogramdd(rows, edges, weights=weights)[0])
    squares = np.histogramdd(rows, edges, weights=weights**2)[0]
    np.testing.assert_allclose(weighted.errors**2, squares)


def test_every_length_is_counted_whole():
    x = np.random.default_rng(3).random(150)
    for length in range(1, 150):
        expected = np.histogram(x[:length], 7, (0, 1))[0]
        for options in ({}, {"weights": np.ones(length)}):
            assert (pz.histogram(x[:length], 7, range=(0, 1), **options).counts == expected).all()


def test_long_data_give_the_same_bits_on_any_number_of_threads():
    rng = np.random.default_rng(4)
    x, weights = rng.normal(size=1_300_003).astype(np.float32), rng.random(1_300_003)
    found = []
    try:
        for threads in (1, 3):
            pz.set_threads(threads)
            found.append(pz.histogram(x, 50, range=(-2, 2), weights=weights).counts)
    finally:
        pz.set_threads(None)
    np.testing.assert_array_equal(*found)
    np.testing.assert_allclose(
        found[0], np.histogram(np.double(x), 50, (-2, 2), weights=weights)[0]
    )


def score(edges, totals, penalty):
    events = np.diff(totals)
    return (events * np.log(events / np.diff(edges)) - penalty).sum()


@pytest.mark.parametrize("seed", range(24))
def test_blocks_score_as_well_as_the_quadratic_search(seed):
    rng = np.random.default_rng(seed)
    count, penalty = rng.integers(1, 400), rng.uniform(0.1, 8)
    draw = [rng.normal, rng.uniform, rng.standard_cauchy][seed % 3]
    edges = np.sort(draw(size=count + 1)) * 10.0 ** rng.integers(-9, 9)
    events = np.ones(count) if seed % 2 else rng.lognormal(0, 2, count)
    totals, best = np.r_[0, events.cumsum()], np.zeros(count + 1)
    for end in range(1, count + 1):
        inside, lengths = totals[end] - totals[:end], edges[end] - edges[:end]
        best[end] = (best[:end] + inside * np.log(inside / lengths)).max() - penalty
    kept = best_blocks(edges, events, penalty)
    assert score(edges[kept], totals[kept], penalty) == pytest.approx(best[-1], rel=1e-11)
