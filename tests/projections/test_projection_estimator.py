import pickle

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks as checks

from parzen.abstract.projections import project
from parzen.sklearn.projection import Projection


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("method", ["mv", "m", "v", "pca"])
def test_scikit_learn_accepts_it(method):
    results = checks.check_estimator(Projection(method), on_fail=None)
    assert not [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]
    for check in (
        checks.check_dataframe_column_names_consistency,
        checks.check_transformer_get_feature_names_out_pandas,
        checks.check_set_output_transform_pandas,
        checks.check_set_output_transform_polars,
    ):
        check("Projection", Projection(method))


def test_it_gives_the_scores_of_project_and_keeps_no_rows():
    X, y = load_wine(return_X_y=True, as_frame=True)
    model = Projection(n_components=3, shrinkage=0.2).set_output(transform="pandas")
    scores = model.fit_transform(X, y)
    assert list(scores) == ["projection0", "projection1", "projection2"]
    np.testing.assert_allclose(scores, project(X, y, 3, shrinkage=0.2).scores, atol=1e-9)
    np.testing.assert_allclose(scores, (X - model.mean_) / model.scale_ @ model.components_.T)
    assert len(pickle.dumps(model)) < scores.to_numpy().nbytes
    assert not hasattr(model, "inverse_transform")


def test_one_more_row_than_columns_still_serves_new_rows():
    X, y = load_wine(return_X_y=True)
    few = np.concatenate([np.flatnonzero(y == label)[:42:3] for label in range(3)])
    model = make_pipeline(Projection(), StandardScaler(), KNeighborsClassifier(3))
    assert model.fit(X[few], y[few]).score(np.delete(X, few, 0), np.delete(y, few)) > 0.9
