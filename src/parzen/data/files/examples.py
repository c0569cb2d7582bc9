"""Tables for people who have no file at hand."""

import polars as pl

from parzen.data.files.table import Table


def read_example(name: str) -> Table:
    """Load an example from scikit-learn's bundled copy; nothing is downloaded."""
    if name.casefold() != "iris":
        raise ValueError(f"there is no example {name!r}; use --example iris")
    from sklearn.datasets import load_iris

    iris = load_iris()
    names = [label.removesuffix(" (cm)").replace(" ", "_") for label in iris.feature_names]
    frame = pl.DataFrame(iris.data, schema=names, orient="row")
    return Table(frame.with_columns(species=pl.Series(iris.target_names[iris.target])))
