import numpy as np
import pytest

from parzen.engine.alias import Picker


@pytest.mark.parametrize("seed", range(20))
def test_slots_add_up_to_the_weights(seed):
    rng = np.random.default_rng(seed)
    weights = np.exp(rng.normal(0, [0, 0.1, 3, 50][seed % 4], rng.integers(1, 300)))
    chances, others = Picker(weights)._slots.T
    kept = np.minimum(chances, 1)
    shares = kept + np.bincount(others.astype(int), 1 - kept, len(weights))
    np.testing.assert_allclose(shares / len(weights), weights / weights.sum(), rtol=1e-10)


def test_picks_follow_the_weights():
    rows = Picker(np.array([0.1, 1, 0.4, 0.5])).pick(np.random.default_rng(0), 200_000)
    np.testing.assert_allclose(np.bincount(rows) / len(rows), [0.05, 0.5, 0.2, 0.25], atol=0.004)
