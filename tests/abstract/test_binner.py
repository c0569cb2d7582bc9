import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.utils import estimator_checks as checks

from parzen.sklearn.binner import Binner

METHODS = ["density", "ward", "kmeans", "table", "levels"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("method", METHODS)
def test_it_passes_the_estimator_checks(method):
    checks.check_estimator(Binner(method, k=3))
    for check in [
        checks.check_dataframe_column_names_consistency,
        checks.check_set_output_transform_pandas,
        checks.check_transformer_get_feature_names_out_pandas,
    ]:
        check("Binner", Binner(method))


@pytest.mark.parametrize("method", ["table", "levels"])
def test_a_response_places_the_bins(method):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.uniform(0, 10, 4000), "shop": rng.choice(list("abcd"), 4000)})
    y = rng.random(4000) < 0.1 + 0.4 * (X.x > 7) + 0.4 * X.shop.isin(["a", "d"])
    binner = Binner(method).set_output(transform="pandas").fit(X, y.astype(int))
    assert binner.bin_edges_[0] == pytest.approx([0, 7, 10], abs=0.3)
    assert sorted(binner.groupings_[1].groups) == [("a", "d"), ("b", "c")]
    found = binner.transform(pd.DataFrame({"x": [-5, 50, np.nan], "shop": ["new", None, "b"]}))
    assert found.x.tolist() == [0, 1, -1]
    assert found.shop.tolist()[:2] == [-1, -1]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.from_pandas])
def test_columns_keep_their_types(frame):
    y = np.repeat([0.0, 9, 0, 9], 25) + np.tile([0, 0.1], 50)
    X = pd.DataFrame(
        {
            "day": pd.date_range("2024-01-01", periods=100),
            "shop": pd.array([None, *"a" * 24, *"b" * 25, *"c" * 25, *"d" * 25], "string"),
            "size": pd.array([None, *y[1:].astype(int)], "Int64"),
        }
    )
    binner = Binner("levels").fit(frame(X), y)
    assert binner.bin_edges_[0].dtype.kind == "M"
    assert binner.transform(frame(X))[[0, 9, 35, 60], 1:].T.tolist() == [[-1, 0, 1, 0]] * 2


def test_coded_categories_are_not_numbers():
    X = pd.DataFrame({"zip": pd.Categorical(np.repeat([10, 20, 30, 40], 25))})
    y = X["zip"].isin([20, 40])
    assert Binner("table").fit(X, y).groupings_[0].groups == ((10, 30), (20, 40))
    with pytest.raises(ValueError, match="continuous"):
        Binner("table").fit(X, y / 2)
