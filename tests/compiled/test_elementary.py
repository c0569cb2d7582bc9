import numpy as np

from parzen.compiled.elementary import QUICK_EXP2_ERROR, exp2, log
from parzen.compiled.jit import OutMatrix, Vector, loop
from parzen.compiled.lanes import load, store


@loop
def each_function(x: Vector, out: OutMatrix):
    for at in range(0, len(x), 8):
        values = load(x, at, 8)
        store(out, at, exp2(values, False))
        store(out, len(x) + at, exp2(values, True))
        store(out, 2 * len(x) + at, log(values))


def apply(x):
    out = np.empty((3, len(x)))
    each_function(x, out)
    return out


def test_exp2():
    x = np.r_[np.linspace(-1, 1, 4000), np.linspace(-1000, 1000, 4000)]
    quick, precise, _ = apply(x)
    np.testing.assert_allclose(quick, np.exp2(x), rtol=QUICK_EXP2_ERROR)
    np.testing.assert_allclose(precise, np.exp2(x), rtol=6e-16)


def test_log():
    x = np.r_[np.linspace(0.5, 2, 4000), np.geomspace(1e-307, 1e307, 4000)]
    np.testing.assert_allclose(apply(x)[2], np.log(x), rtol=1e-15)


def test_special_values():
    found = apply(np.array([0, np.nan, -np.inf, 1, 1, 1, 1, 1.0]))
    np.testing.assert_array_equal(found[2, :2], [-np.inf, np.nan])
    assert found[1, 2] == 2.0**-1000
