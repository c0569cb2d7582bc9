import numpy as np
import pytest

from parzen.engine.means import LOGARITHMS, POWERS, STUDENT, means


@pytest.mark.parametrize("n", [1, 15, 16, 37, 300_001])
@pytest.mark.parametrize("weighted", [False, True])
def test_means_equal_numpys(n, weighted):
    rng = np.random.default_rng(n)
    x, weights = rng.gamma(2, size=n), rng.random(n) if weighted else None
    z, r = (x - 1) * 3, (x + 1) * 3
    q = 1 / (4 + z * z)
    for kind, origin, terms in [
        (POWERS, 1.0, [z, z * z, abs(z)]),
        (LOGARITHMS, -1.0, [np.log(r), np.log(r) ** 2, r - 1 - np.log(r)]),
        (STUDENT, 1.0, [np.log1p(z * z / 4), z * q, z * z * q, z * q * q, z * z * q * q]),
    ]:
        found = means(kind, x, weights, origin, 3.0, 4.0)
        np.testing.assert_allclose(found[: len(terms)], np.average(terms, 1, weights), rtol=1e-11)
        assert kind != POWERS or found[3:5] == [x.min(), x.max()]
        assert found[-1] == pytest.approx(weights.sum() if weighted else n)
