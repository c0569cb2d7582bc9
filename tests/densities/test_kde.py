import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import oracle
import pytest
from oracle import G, Z
from shapes import clusters, random_bandwidth

import parzen as pz


def test_the_parzen_window_exercise():
    density = pz.kde([4, 5, 5, 6, 12, 14, 15, 15, 16, 17], bandwidth=4, kernel="hypercube")
    assert density.pdf([3, 10, 15]) == pytest.approx([0.025, 0, 0.1])


def test_tails_in_64_dimensions():
    X = G(220, 64)
    found = pz.kde(X[:200], bandwidth=0.3).logpdf(X[200:])
    oracle.assert_promise(found, X[:200], X[200:], 0.3)
    assert np.abs(found + 584.881).min() < 1e-3


def test_far_in_the_tail():
    assert pz.kde([0, 1, 4], bandwidth=0.5).logpdf(60) == pytest.approx(-6273.3244, abs=1e-4)


def test_out_of_reach_is_minus_infinity():
    X, Q = G(500, 2), 3 * G(400, 2)[::-1]
    reached = np.linalg.norm(Q[:, None] - X, axis=2).min(axis=1) < 0.3
    assert 0 < reached.sum() < len(Q)
    np.testing.assert_array_equal(
        pz.kde(X, bandwidth=0.3, kernel="epanechnikov").logpdf(Q) > -np.inf, reached
    )


def test_bayes_rule_on_raw_digits():
    from sklearn.datasets import load_digits

    X, y = load_digits(return_X_y=True)
    scores = [pz.kde(X[::2][y[::2] == digit], bandwidth=1).logpdf(X[1::2]) for digit in range(10)]
    assert np.mean(np.argmax(scores, axis=0) == y[1::2]) >= 0.98


@pytest.mark.parametrize("kernel", ["gaussian", "exponential", "biweight"])
@pytest.mark.parametrize("form", ["scalar", "axes", "matrix"])
@pytest.mark.parametrize("scale", [1e-140, 1e-9, 1e9, 1e140])
def test_units_do_not_matter(kernel, form, scale):
    rng = np.random.default_rng(0)
    X, bandwidth = clusters(rng, 2000, 2), random_bandwidth(rng, 2, form, 0.5)
    scaled = pz.kde(
        X * scale, bandwidth=bandwidth * scale ** (1 + (form == "matrix")), kernel=kernel
    )
    expected = pz.kde(X[::-1], bandwidth=bandwidth, kernel=kernel).logpdf(X)
    np.testing.assert_allclose(scaled.logpdf(X * scale) + 2 * np.log(scale), expected, atol=2e-6)


def test_counts_equal_repeats():
    X, counts = G(40, 2), np.arange(40) % 4
    np.testing.assert_allclose(
        pz.kde(X, counts=counts).logpdf(X), pz.kde(np.repeat(X, counts, axis=0)).logpdf(X)
    )


@pytest.mark.parametrize("kernel", ["gaussian", "cosine"])
def test_pickle(kernel):
    density = pz.kde({"a": G(99), "b": Z(99)}, kernel=kernel, weights=np.arange(99))
    expected = density.logpdf(G(99, 2))
    copy = pickle.loads(pickle.dumps(density))
    assert repr(copy) == repr(density)
    np.testing.assert_array_equal(copy.logpdf(G(99, 2)), expected)


def test_a_density_is_immutable():
    density = pz.kde(G(9, 2), bandwidth=[1, 2])
    density.bandwidth[0] = 7
    assert density.bandwidth.tolist() == [1, 2]
    for name in ("bandwidth", "n", "anything"):
        with pytest.raises(AttributeError):
            setattr(density, name, 1)


def test_repr():
    expected = "<kde of 'x': gaussian kernel, bandwidth 0.5; n = 2; 1 missing>"
    assert repr(pz.kde({"x": [0, 1, None]}, bandwidth=0.5)) == expected


@pytest.mark.parametrize(("d", "kernel"), [(1, "gaussian"), (2, "tophat"), (5, "gaussian")])
def test_memory_does_not_grow_with_the_number_of_pairs(d, kernel):
    X = G(20_000, d)
    pz.kde(X, kernel=kernel).logpdf(X)
    tracemalloc.start()
    pz.kde(X, kernel=kernel).logpdf(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.nbytes + 2e6


def test_importing_parzen_loads_nothing_heavy():
    script = "import sys, parzen; print(*{'numpy', 'numba', 'scipy', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""
