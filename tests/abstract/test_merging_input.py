"""What users pass in and read out."""

import pickle
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from parzen.abstract import balance, kmeans, merge_bins, merge_levels, merge_table, ward

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 3)) + 6 * RNG.integers(0, 2, (300, 3))
LEVELS = RNG.choice(list("abcdef"), 300)
COUNTS = RNG.integers(0, 4, 300)
METHODS = {
    "bins": lambda x, levels, **more: merge_bins(x[:, 0], 3, **more),
    "ward": lambda x, levels, **more: ward(x, 3, scale=True, **more),
    "breaks": lambda x, levels, **more: ward(x[:, 0], 3, **more),
    "kmeans": lambda x, levels, **more: kmeans(x, 8, **more),
    "exact": lambda x, levels, **more: kmeans(x[:, 0], 3, **more),
    "levels": lambda x, levels, **more: merge_levels(
        levels, x[:, 0], 3, variance="unequal", **more
    ),
    "table": lambda x, levels, **more: merge_table(levels, 3, response=x[:, 0] > x[:, 1], **more),
    "balance": lambda x, levels, **more: balance({"a": levels < "c", "b": levels}, 3, **more),
}


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_counts_are_repeats_in_any_order_and_units(method):
    found = method(X, LEVELS, counts=COUNTS)
    rows = np.random.default_rng(1).permutation(np.arange(300).repeat(COUNTS))
    assert (
        repr(method(X[rows], LEVELS[rows]))
        == repr(found)
        == repr(pickle.loads(pickle.dumps(found)))
    )
    for moved in (X * 1e-9, X * 1e9, X + 1e9):
        assert method(moved, LEVELS, counts=COUNTS).sizes.tolist() == found.sizes.tolist()
    light, heavy = (
        method(X, LEVELS, weights=COUNTS * unit).sizes / unit for unit in (1e-100, 1e100)
    )
    assert light == pytest.approx(heavy)
    assert light.sum() == pytest.approx(COUNTS.sum())


def test_missing_rows_are_counted_and_get_no_group():
    found = ward(
        pl.DataFrame({"a": [0, None, 1, 9], "b": [0, 0, 1, 9], "w": [1, 1, 1, 2]}), 2, counts="w"
    )
    assert (found.n, found.missing, found.codes.tolist()) == (4, 1, [0, -1, 0, 1])
    assert found.means.tolist() == [[0.5, 0.5], [9, 9]]
    assert found.transform({"b": [8, 1], "a": [7, np.nan]}).tolist() == [1, -1]


def test_times_come_back_as_times():
    days = np.datetime64("2024-01-01") + np.array([0, 1, 2, 60, 62])
    labels = ("2024-01-01 to 2024-01-03", "2024-03-01 to 2024-03-03")
    for found in (ward(days), kmeans(days), ward([5, 6, 5, 0, 1], times=days)):
        assert (found.labels, found.breaks[0]) == (labels, days[0])
        assert found.transform(np.array(["2023-01-01", "NaT"], "M8[D]")).tolist() == [0, -1]
    assert merge_bins(days).edges.dtype.kind == "M"


def test_rows_at_one_time_stay_together():
    found = ward([0, 10, 1, 20, 22], 2, times=[1, 1, 2, 3, 3])
    assert found.codes.tolist() == [0, 0, 0, 1, 1]
    assert found.sum_of_squares == pytest.approx(3 * np.var([0, 10, 1]) + 2)


def test_unseen_categories():
    found = merge_levels(pd.DataFrame({"c": list("aabbcc"), "y": [1, 2, 8, 9, 2, 3]}), "y", 2)
    assert (found.order, found.means.tolist()) == (("a", "c", "b"), [2, 8.5])
    assert found.label(["b", "z", None]).tolist() == ["b", None, None]
    assert found.transform(["b", "z", None], unseen="largest").tolist() == [1, 0, -1]
    with pytest.raises(ValueError, match="unseen category at index 1"):
        found.transform(["b", "z"], unseen="error")


def test_a_hierarchy_from_level_columns():
    sales = pd.DataFrame(
        [
            ("food", "milk", 5.0),
            ("food", None, 1),
            ("home", "soap", 9),
            ("home", "foil", 8),
            (None, "x", 1),
        ],
        columns=["aisle", "item", "revenue"],
    )
    found = balance(sales, 3, weights="revenue")
    assert (found.labels, found.sizes.tolist(), found.missing) == (
        ("food", "foil", "soap"),
        [6, 8, 9],
        1,
    )
    assert found.cut(9).labels == ("milk", "other food", "foil", "soap")
    assert found.transform(sales).tolist() == [0, 0, 2, 1, -1]
    assert found.transform({"aisle": ["food", "home"], "item": ["tea", "mop"]}).tolist() == [0, -1]
    assert found.transform(["soap", "tea"]).tolist() == [2, -1]
    twins = balance({"a": {"x": 1, "y": 1}, "b": {"x": 1, "z": 1}}, 4)
    assert twins.labels == ("a / x", "y", "b / x", "z")


def test_a_table_from_rows_equals_its_crosstab():
    rows = pd.DataFrame({"level": LEVELS, "class": COUNTS})
    crosstab = pd.crosstab(rows.level, rows["class"])
    found = merge_table(rows, (3, 2), response="class")
    assert repr(found) == repr(merge_table(crosstab, (3, 2)))
    assert found.table.tolist() == merge_table(crosstab.reset_index(), (3, 2)).table.tolist()
    assert np.bincount(found.transform(rows) @ [2, 1]).tolist() == found.table.ravel().tolist()
    assert found.cut((2, 2)).table.shape == (2, 2)
    assert merge_table(crosstab, (None, 2)).table.shape == (6, 2)


def test_margins_are_not_levels():
    crosstab = pd.crosstab(LEVELS, COUNTS, margins=True)
    expected = repr(merge_table(crosstab.iloc[:-1, :-1], (3, 2)))
    for given in (crosstab, crosstab.iloc[:-1], crosstab.reset_index()):
        assert repr(merge_table(given, (3, 2))) == expected
    crosstab.loc["All", 0] += 1
    assert merge_table(crosstab).levels[-1] == "All"


def test_numbers_can_name_the_rows_of_a_table():
    table = pl.DataFrame({"age": [17, 18, 19], "x": [9, 8, 1], "y": [1, 2, 9]})
    found = merge_table(table, 2, index="age", ordered=True)
    assert (found.labels, found.table.tolist()) == (("17 to 18", "19"), [[17, 3], [1, 9]])
    assert merge_table(table, 2, index=False).n == 84


@pytest.mark.parametrize("cost", ["chi2", "likelihood"])
@pytest.mark.parametrize("unit", [1e-120, 1e-3, 1e90])
def test_the_scale_of_a_table_changes_no_merge(cost, unit):
    counts = np.array([[10, 20], [300, 10], [11, 19], [1e-170, 0], [0, 1e-170]])
    found, expected = (merge_table(counts * each, cost=cost) for each in (unit, 1))
    assert found.groups == expected.groups == ((0, 2, 3, 4), (1,))
    assert found.trace.cost / unit == pytest.approx(expected.trace.cost)
    assert merge_table(counts * unit, (2, 2), cost=cost).cut("auto").k == (2, 2)


@pytest.mark.parametrize(
    "bands",
    [
        ["<5", "5-9", "10-14", "100+"],
        ["Under $5,000", "$5,000-9,999", "$10,000 to 20,000", "over $20,000"],
        ["(-inf,-5]", "(-5,100]", "(100,900]", "(900,1000]"],
        ["A2", "A10", "B1", "B2"],
    ],
)
def test_ordered_bands_are_read_by_their_numbers(bands):
    x, y = np.repeat(bands, 2), np.array([0, 0, 0, 0, 1, 1, 1, 1])
    for found in (
        merge_levels(x, y, 2, ordered=True),
        merge_table(x, 2, response=y, ordered=True),
        merge_table(pd.crosstab(x, y), 2, ordered=True),
    ):
        assert found.groups == (tuple(bands[:2]), tuple(bands[2:]))
        assert found.transform(x).tolist() == y.tolist()


@pytest.mark.parametrize("levels", [["a"], ["a", "b"]])
def test_a_summary_by_pandas_is_a_hierarchy(levels):
    rows = pd.DataFrame({"a": LEVELS, "b": COUNTS, "sales": X[:, 0] ** 2})
    assert repr(balance(rows.groupby(levels).size(), 9)) == repr(balance(rows[levels], 9))
    found = balance(rows.groupby(levels).sales.sum(), 9)
    assert found.mapping == balance(rows[levels], 9, weights=rows.sales).mapping


def test_a_shared_name_is_shown_with_its_path():
    found = balance({"a": {"x": 5, "y": Decimal(5)}, "b": {"x": 1, "z": 1}}, 3)
    assert found.labels == ("a / x", "y", "b")
    assert balance({"a": Decimal(1), "b": Decimal(2)}).transform("b") == 1


@pytest.mark.parametrize("method", [ward, kmeans])
def test_a_constant_column_does_not_place_new_rows(method):
    found = method([[0, 1], [1, 1], [9, 1]], 2, scale=True)
    assert found.transform([[0, 1e12], [9, 1e12]]).tolist() == [0, 1]


@pytest.mark.parametrize("planted", [1, 3])
def test_suggestions_find_planted_groups_and_no_others(planted):
    rng = np.random.default_rng(planted)
    levels = rng.integers(30, size=6000)
    y = levels % planted + rng.normal(size=6000)
    for variance in ("equal", "unequal"):
        assert merge_levels(levels, y, variance=variance).k == planted
    assert merge_table(levels, response=y > 1).k == planted
    assert merge_bins(rng.random(6000) * rng.integers(1, planted + 1, 6000)).k == planted


def test_default_bins_suit_real_columns():
    rng = np.random.default_rng(0)
    for x in (rng.standard_cauchy(200_000), rng.normal(size=200_000).round(1)):
        found = merge_bins(x)
        assert 5 <= found.k <= 10
        assert found.sizes.max() < 0.7 * len(x)
    amounts = rng.lognormal(3, 1, 50_000).round(2) * (rng.random(50_000) < 0.7)
    found = merge_bins(amounts)
    assert (found.labels[0], found.sizes[0]) == ("0", (amounts == 0).sum())
    assert merge_bins([1, 2, 3, 4, 5], counts=[50, 52, 49, 400, 410]).labels == ("1 to 3", "4 to 5")


@pytest.mark.parametrize("method", [merge_bins, ward, kmeans])
def test_constant_data_are_one_group(method):
    assert method([2.5] * 4, 3).labels == method([2.5]).labels == ("2.5",)


@pytest.mark.parametrize("rows", [300, 6000])
def test_a_far_outlier_does_not_blind_kmeans(rows):
    rng = np.random.default_rng(0)
    sides = rng.integers(2, size=rows)
    points = np.r_[rng.normal(size=(rows, 2)) + 20 * sides[:, None], [[1e12, 0]]]
    assert kmeans(points, 3).codes.tolist() == [*sides, 2]


def cycle():
    tree = {"a": {"b": 1}}
    tree["a"]["c"] = tree
    return tree


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: balance(cycle()), r"cycle: \('a', 'c'\)"),
        (lambda: balance({"a": {"b": -1}}), r"-1 at \('a', 'b'\)"),
        (lambda: merge_table([[1, 2], [-3, 4]]), r"-3.0 at \(1, 0\)"),
        (lambda: merge_table([[1, 2], [3, 4]], {"age": 2}), "names the axis 'age'"),
        (lambda: merge_table(np.ones((1500, 1500)), (2, 2)), "one axis at a time"),
        (lambda: merge_table(np.ones((20_001, 2))), "20,001 levels"),
        (lambda: merge_bins([1, 5], bins=[0, 2]), "values beyond them"),
        (lambda: merge_table({"age": [17, 18], "x": [1, 2], "y": [3, 1]}), "give index='age'"),
        (lambda: balance({"shop": ["a", "b"], "sales": [1.5, 2]}), "give it as weights"),
        (lambda: balance({"a": ["x"], "b": ["y"]}).transform({"a": ["x"]}), "no column 'b'"),
        (lambda: merge_table([[1, 2], [3, 4]], index="age"), "index='age'"),
        (lambda: merge_bins(X), "3 columns"),
        (lambda: merge_levels(["a", "b"], [1]), "response has 1 values for 2 rows"),
        (lambda: merge_levels(["a"], [1], variance="log"), "variance='log'"),
        (lambda: ward([1, 2], 0), "k=0"),
        (lambda: ward(X).breaks, "no breaks"),
        (lambda: ward([1, 2, 3, 4, -1e300]), "stand for missing ones"),
        (lambda: kmeans([1, np.inf], 2), "inf at index 1"),
    ],
)
def test_errors_name_the_fault(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_importing_loads_no_scikit_learn():
    code = "import sys, parzen.abstract; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
