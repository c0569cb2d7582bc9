import numpy as np
import pytest
from shapes import SHAPES

from parzen.engine.kdtree import LEAF, spatial_order, tile


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [1, 64, 65, 1000, 70_000])
def test_nodes_summarise_their_points(shape, n):
    rng, scales = np.random.default_rng(n), np.array([1.0, 3.0])
    points, weights = shape(rng, n, 2), rng.uniform(size=n)
    order, _ = spatial_order(points, scales)
    np.testing.assert_array_equal(np.sort(order), np.arange(n))
    nodes = tile(points, weights, scales, ordered=True).nodes
    for node in {1, *rng.integers(1, len(nodes), 30).tolist()}:
        span = len(nodes) * LEAF >> node.bit_length()
        rows = order[node * span - len(nodes) // 2 * LEAF :][:span]
        low, high, centre, (mass, scatter) = nodes[node].reshape(4, 2)
        assert mass == pytest.approx(weights[rows].sum())
        if len(rows):
            np.testing.assert_array_equal([low, high], [points[rows].min(0), points[rows].max(0)])
            offsets = points[rows] - low
            np.testing.assert_allclose(centre, weights[rows] @ offsets / mass, rtol=1e-9)
            assert scatter == pytest.approx(
                weights[rows] @ (((offsets - centre) * scales) ** 2).sum(1)
            )


def test_leaves_are_compact():
    points = np.random.default_rng(0).uniform(-1, 0.5, size=(2**16, 2))
    leaves = points[spatial_order(points, np.ones(2))[0]].reshape(-1, LEAF, 2)
    assert np.ptp(leaves, axis=1).prod(axis=1).sum() < 1.5**2
    assert np.ptp(leaves, axis=1).max() < 0.2
