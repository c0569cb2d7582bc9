import pandas as pd
import pytest
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

from parzen.sklearn import DensityClassifier


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("method", ["parzen", "knn", "histogram", "gaussian"])
def test_scikit_learn_accepts_it(method):
    check_estimator(DensityClassifier(method))
    check_dataframe_column_names_consistency("DensityClassifier", DensityClassifier(method))


def test_a_column_of_text_is_named():
    frame = pd.DataFrame({"size": [1.0, 2, 3, 4], "grade": list("ABAB")})
    with pytest.raises(ValueError, match="column 'grade' of X holds text"):
        DensityClassifier().fit(frame, [0, 0, 1, 1])
