"""What takes no Dask collection or summary says so, and gathers nothing."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pytest

import parzen as pz
from parzen.scipy import gaussian_kde
from parzen.sklearn import Binner, DensityClassifier, KernelDensity, Projection

ROWS, LABELS = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 2
CALLS = {
    "knn": pz.knn,
    "pmf": pz.pmf,
    "ash": pz.ash,
    "polygon": pz.polygon,
    "describe": pz.describe,
    "rank_families": pz.rank_families,
    "pca": pz.abstract.pca,
    "ward": pz.abstract.ward,
    "project": lambda data: pz.abstract.project(data, LABELS),
    "a list": lambda data: pz.kde([data, data]),
    "cdf": lambda data: pz.kde(ROWS).cdf(data),
    "gaussian_kde": gaussian_kde,
    "its weights": lambda data: gaussian_kde(ROWS.T, weights=data),
    "its points": lambda data: gaussian_kde(ROWS.T).pdf(data),
    "KernelDensity": lambda data: KernelDensity().fit(data),
    "sample_weight": lambda data: KernelDensity().fit(ROWS, sample_weight=data),
    "DensityClassifier": lambda data: DensityClassifier().fit(data, LABELS),
    "labels": lambda data: DensityClassifier().fit(ROWS, data),
    "Projection": lambda data: Projection().fit(data, LABELS),
    "inverse_transform": lambda data: Projection("pca").fit(ROWS).inverse_transform(data),
    "Binner": lambda data: Binner().fit(data),
}


@pytest.mark.parametrize("name", CALLS)
def test_it_is_refused_before_anything_is_computed(name):
    array = da.from_array(ROWS, 20)
    frame = dd.from_dask_array(array, ["a", "b"])
    with dask.config.set(scheduler=lambda *graph, **options: pytest.fail("it was gathered")):
        for data in array, frame, frame["a"], pz.Summary():
            with pytest.raises(TypeError, match=r"is a (Dask collection|Summary), which works"):
                CALLS[name](data)
