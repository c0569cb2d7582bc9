"""Recognise the data that are not in memory, which only some estimators take."""

from typing import Any


class Summarised:
    """What `parzen.Summary` is, to the layers below it."""


def is_dask(data: Any) -> bool:
    return hasattr(type(data), "__dask_graph__") and hasattr(type(data), "to_delayed")


def is_streamed(data: Any) -> bool:
    return isinstance(data, Summarised) or is_dask(data)


def refuse_streamed(data: Any, argument: str) -> None:
    if type(data).__module__ == "dask.delayed":
        raise TypeError(
            f"{argument} is a delayed value; compute it, or make it a Dask array with from_delayed"
        )
    if is_streamed(data):
        found, remedy = (
            ("a Dask collection", "call .compute() on it, or on a part that fits in memory")
            if is_dask(data)
            else ("a Summary", "give the rows themselves")
        )
        raise TypeError(
            f"{argument} is {found}, which works only as the data of kde, histogram, bandwidth "
            f"and, for one variable, density; use one of those, or {remedy}"
        )
