"""Choose the merging method that suits the columns."""

from typing import Any, NamedTuple

import polars as pl

from parzen import abstract
from parzen.cli import options
from parzen.cli.inputs import is_measured, note_gaps, read_inputs, read_labels
from parzen.data.files import Table


class Request(NamedTuple):
    table: Table
    names: list[str]
    k: int | str
    ordered: bool
    weights: str | None
    counts: str | None
    notes: list[str]


def merge_categories(request: Request, response: str) -> tuple[Any, pl.DataFrame]:
    """The levels of one column, by a response of numbers or of categories; and that column."""
    table, names, k, ordered, weights, counts, notes = request
    if len(names) != 1:
        raise ValueError("--response merges the categories of one column; name one COLUMN")
    levels = read_labels(table, names[0], notes)
    inputs = read_inputs(table, [response], notes, weights, counts, beside=levels)
    outcome = inputs.frame.to_series()
    merge = abstract.merge_levels if is_measured(outcome) else abstract.merge_table
    found = merge(levels, k=k, response=outcome, ordered=ordered, **inputs.masses)
    return found, levels.to_frame()


def merge_rows(request: Request) -> tuple[Any, pl.DataFrame]:
    """Clusters of numeric rows or balanced groups of a hierarchy, and the columns used."""
    table, names, k, ordered, weights, counts, notes = request
    inputs = read_inputs(table, names, notes, weights, counts, numeric=not names)
    frame = inputs.frame
    measured = [column.name for column in frame if is_measured(column)]
    if not measured:
        options.refuse("to categories without --response", ordered=ordered)
        return abstract.balance(frame, k, **inputs.masses), frame
    if len(measured) < frame.width:
        raise ValueError(
            f"column {measured[0]!r} holds numbers and another holds categories; name columns of "
            f"one kind, or one column of categories with --response {measured[0]!r}"
        )
    note_gaps(frame, "are in no group", notes)
    times = range(1, frame.height + 1) if ordered else None
    return abstract.ward(frame, k, scale=frame.width > 1, times=times, **inputs.masses), frame
