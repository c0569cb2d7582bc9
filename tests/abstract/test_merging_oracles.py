"""Each fast path against the plainest way to the same answer."""

from functools import partial
from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.stats import chi2_contingency

from parzen.abstract import balance, kmeans, merge_levels, merge_table, ward

DRAWS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "cauchy": lambda rng, shape: rng.standard_cauchy(shape),
    "ties": lambda rng, shape: rng.integers(0, 7, shape).astype(float),
    "far": lambda rng, shape: rng.normal(size=shape) + 1e9 * rng.integers(0, 3, shape),
}


def scatter(x, w=None):
    w, x = np.ones(len(x)) if w is None else w, x - x[0]
    return float(np.sum(w * np.square(x - np.average(x, axis=0, weights=w)).T))


def greedy(count, cost, permitted=lambda a, b: True, size=lambda group: 0):
    groups, merges, costs = [[leaf] for leaf in range(count)], [], []
    while len(groups) > 1:
        offers = [(cost(a, b), a, b) for a, b in combinations(groups, 2) if permitted(a, b)]
        least = min(offer[0] for offer in offers)
        tied = [offer for offer in offers if offer[0] <= least + 1e-10 * abs(least)]
        price, a, b = min(tied, key=lambda offer: size(offer[1] + offer[2]))
        merges.append([a[0], b[0]])
        costs.append(price)
        groups.remove(b)
        a += b
    return merges, pytest.approx(costs[::-1], rel=1e-6, abs=1e-9)


def adjacent(a, b):
    return max(a) + 1 == b[0]


@pytest.mark.parametrize("kind", ["normal", "cauchy"])
@pytest.mark.parametrize("dimension", [1, 2, 5, 50])
def test_ward_is_scipys(kind, dimension):
    X = DRAWS[kind](np.random.default_rng(dimension), (1500, dimension))
    X[:40] = X[40:80]
    found, expected = ward(X, 6), hierarchy.linkage(X, "ward")
    assert hierarchy.is_valid_linkage(found.linkage())
    np.testing.assert_allclose(
        hierarchy.cophenet(found.linkage()), hierarchy.cophenet(expected), 1e-8
    )
    assert len({*zip(found.codes, hierarchy.fcluster(expected, 6, "maxclust"), strict=True)}) == 6
    assert (found.transform(X).ravel() == found.codes).all()


@pytest.mark.parametrize("kind", DRAWS)
@pytest.mark.parametrize("apart", [0, 1e5, 1e7, 1e30])
def test_single_precision_hides_no_partner(kind, apart, monkeypatch):
    rng = np.random.default_rng(0)
    X = DRAWS[kind](rng, (1000, 20))
    X[: 1 if apart > 1e9 else 400] += apart
    found = ward(X).merges
    monkeypatch.setattr("parzen.engine.merging.nearest._MANY_AXES", 99)
    assert found.tolist() == ward(X).merges.tolist()


@pytest.mark.parametrize(("dimension", "ordered"), [(1, False), (2, False), (2, True)])
def test_ward_gives_ties_to_the_first_pair(dimension, ordered):
    rng = np.random.default_rng(1)
    X = rng.integers(0, 7 if dimension > 1 else 40, (30, dimension)).astype(float)
    X, w = X if ordered else np.unique(X, axis=0), rng.integers(1, 3, 30)

    def rise(a, b):
        return scatter(X[a + b], w[a + b]) - scatter(X[a], w[a]) - scatter(X[b], w[b])

    found = ward(X * 0.1, ordered=ordered, counts=w[: len(X)])
    expected = greedy(len(X), rise, *[adjacent] * ordered)
    assert (found.merges.tolist(), found.trace.cost * 100) == expected


@pytest.mark.parametrize("kind", DRAWS)
@pytest.mark.parametrize("k", [2, 3, 4, 7])
def test_kmeans_of_one_variable_is_the_optimum(kind, k):
    rng = np.random.default_rng(k)
    x, w = np.sort(DRAWS[kind](rng, 70)), rng.lognormal(size=70)
    runs = np.full((71, 71), np.inf)
    for a, b in combinations(range(71), 2):
        runs[a, b] = scatter(x[a:b], w[a:b])
    least = runs[0]
    for _ in range(k - 1):
        least = (least[:, None] + runs).min(axis=0)
    assert kmeans(x, k, weights=w).sum_of_squares == pytest.approx(least[-1], rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("kind", ["normal", "cauchy", "far"])
def test_a_ceiling_does_not_change_the_optimum(kind, monkeypatch):
    x = DRAWS[kind](np.random.default_rng(0), 60_000)
    found = [kmeans(x, k).sum_of_squares for k in (3, 8, 13)]
    monkeypatch.setattr("parzen.engine.segments._LUMPS", len(x))
    assert found == pytest.approx([kmeans(x, k).sum_of_squares for k in (3, 8, 13)], rel=1e-9)
    ends = np.sort(x).searchsorted(kmeans(x, 8).breaks[1:-1], "right")
    parts = [np.sort(x)[a:b] for a, b in pairwise([0, *ends, len(x)])]
    assert sum(map(scatter, parts)) == pytest.approx(found[1], rel=1e-6)


def homogeneity(counts, power, a, b):
    pair = np.array([counts[a].sum(axis=0).ravel(), counts[b].sum(axis=0).ravel()])
    if not pair.sum(axis=1).all():
        return 0.0
    statistic = chi2_contingency(pair[:, pair.any(axis=0)], False, power).statistic
    return round(statistic / (2 - power), 12)


@pytest.mark.parametrize(("cost", "power"), [("chi2", 1), ("likelihood", 0)])
@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("shape", [(14, 2), (10, 3, 4)])
def test_tables(cost, power, ordered, shape):
    counts = np.random.default_rng(2).poisson(1.5, shape)
    found = merge_table(counts, cost=cost, ordered=ordered)
    expected = greedy(len(counts), partial(homogeneity, counts, power), *[adjacent] * ordered)
    assert (found.merges.tolist(), found.trace.cost) == expected


def test_unequal_variances():
    rng = np.random.default_rng(3)
    y = rng.normal(size=(20, 5)) * rng.lognormal(size=(20, 1))
    y = y[y.mean(axis=1).argsort()]

    def term(group):
        return y[group].size * np.log(y[group].var())

    found = merge_levels(np.arange(20).repeat(5), y.ravel(), variance="unequal")
    expected = greedy(20, lambda a, b: term(a + b) - term(a) - term(b))
    assert (found.merges.tolist(), found.trace.cost) == expected


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("rule", "cost"), [("smallest", np.add), ("quadratic", lambda a, b: 2 * a * b)]
)
def test_hierarchies(seed, rule, cost):
    rng = np.random.default_rng(seed)
    paths = sorted({tuple(path) for path in rng.integers(0, [3, 2, 9], (28, 3)).tolist()})
    volumes, tree = rng.integers(0, 7, len(paths)), {}
    for (a, b, c), volume in zip(paths, volumes, strict=True):
        tree.setdefault(a, {}).setdefault(b, {})[c] = volume

    def permitted(a, b):
        depth = next(d for d in range(3) if len({paths[leaf][d] for leaf in a + b}) > 1)
        return all(
            len(group) == sum(path[: depth + 1] in children for path in paths)
            for group in (a, b)
            for children in [{paths[leaf][: depth + 1] for leaf in group}]
        )

    def size(group):
        return volumes[group].sum()

    found = balance(tree, rule=rule)
    expected = greedy(len(paths), lambda a, b: cost(size(a), size(b)), permitted, size)
    assert (found.merges.tolist(), found.trace.cost) == expected
