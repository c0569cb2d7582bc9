import numpy as np
import pandas as pd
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
