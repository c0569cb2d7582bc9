import numpy as np
import pytest
from oracle import G
from scipy.optimize import minimize_scalar
from scipy.spatial.transform import Rotation
from scipy.special import logsumexp

import parzen as pz
from parzen.data.sample import sample_of
from parzen.engine.sphere import unit_vectors
from parzen.kernels import kernel_named
from parzen.selection.bandwidths import bandwidth_for

RULES = ["auto", "mlcv", "scott", "silverman"]
PATCH = 0.02 * G(300, 2) + np.outer(np.arange(300) % 2, [0, 0.1])


def on_sphere(points, rule, **options):
    return pz.bandwidth(points, rule, metric="haversine", **options)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("turn", [("z", 180), ("y", 90), ("y", -90)])
def test_the_date_line_and_the_poles_are_like_anywhere_else(rule, turn):
    x, y, z = Rotation.from_euler(*turn, degrees=True).apply(unit_vectors(PATCH)).T
    moved = np.c_[np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]
    found = on_sphere(moved, rule)
    assert isinstance(found, float)
    assert found == pytest.approx(on_sphere(PATCH, rule), rel=1e-6)


@pytest.mark.parametrize("points", [PATCH, 0.5 * G(60, 2)])
def test_mlcv_finds_the_maximum_over_all_pairs(points):
    vectors = unit_vectors(points)

    def loss(h):
        logs = (vectors @ vectors.T - 1) / h**2
        np.fill_diagonal(logs, -np.inf)
        return np.log(-(h**2) * np.expm1(-2 / h**2)) - logsumexp(logs, axis=1).mean()

    found = on_sphere(points, "mlcv")
    exact = minimize_scalar(loss, bounds=(found / 3, found * 3), options={"xatol": 1e-7})
    assert found == pytest.approx(exact.x, rel=0.01)


def test_scott_is_the_flat_one_on_a_small_patch():
    flat = np.sqrt(np.square(pz.bandwidth(PATCH, "scott")).mean())
    assert on_sphere(PATCH, "scott") == pytest.approx(flat, rel=2e-3)


@pytest.mark.parametrize("rule", RULES)
def test_counts_ties_and_a_constant_latitude(rule):
    counts = np.arange(300) % 3
    repeated = on_sphere(np.repeat(PATCH, counts, axis=0), rule)
    assert on_sphere(PATCH, rule, counts=counts) == pytest.approx(repeated)
    assert 0.005 < on_sphere(np.round(PATCH, 2), rule) < 0.02
    # On a curve the likelihood peaks near the gaps between rows, and only `mlcv` follows it there.
    along = np.sort(PATCH[:, 1]) * np.cos(0.5)
    least = np.median(np.diff(along)) if rule == "mlcv" else pz.bandwidth(along) / 4
    assert least < on_sphere(np.c_[np.full(300, 0.5), PATCH[:, 1]], rule) < 0.02


@pytest.mark.parametrize("rule", ["auto", "mlcv"])
def test_a_row_on_the_far_side_changes_little(rule):
    found = on_sphere(np.r_[PATCH, [[0, 3]]], rule)
    assert found == pytest.approx(on_sphere(PATCH, rule), rel=0.02)


def test_two_places_fall_back():
    with pytest.warns(UserWarning, match="silverman, as auto needs 3 distinct rows"):
        assert on_sphere([[0, 0], [0, 1]], "auto") == on_sphere([[0, 0], [0, 1]], "scott")


def test_what_is_refused():
    for rule in ("sj", "isj", "bcv", "lscv", "plugin"):
        with pytest.raises(ValueError, match=r"haversine.*mlcv"):
            on_sphere(PATCH, rule)
    with pytest.raises(ValueError, match="one place"):
        on_sphere([[np.pi / 2, 0], [np.pi / 2, 1], [np.pi / 2, 2]], "auto")
    with pytest.raises(ValueError, match="radians"):
        on_sphere([[51, 0], [48, 2], [40, -74]], "auto")
    for given in ([0.1, 0.1], np.eye(2)):
        with pytest.raises(ValueError, match="one number, in radians"):
            bandwidth_for(sample_of(PATCH), given, kernel_named("gaussian", "haversine"))
