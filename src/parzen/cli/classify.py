"""`parzen classify`."""

from typing import Annotated, Literal

import typer

from parzen.cli import options
from parzen.cli import output as destination
from parzen.cli.source import Columns, Counts, Source, Weights, reads_table


@reads_table
def classify(
    source: Source,
    columns: Columns = None,
    *,
    label: Annotated[str, typer.Option(metavar="COLUMN", help="The class of each known row.")],
    new: Annotated[
        str | None, typer.Option(metavar="FILE", help="Classify these rows, not those of FILE.")
    ] = None,
    output: destination.TableOutput = None,
    method: Annotated[
        Literal["parzen", "knn", "histogram", "gaussian"],
        typer.Option(
            metavar="NAME", help="Each class's density: parzen, knn, histogram, gaussian."
        ),
    ] = "parzen",
    seed: options.Seed = 0,
    weights: Weights = None,
    counts: Counts = None,
    device: options.Device = "cpu",
) -> None:
    """Add the likeliest class, and each class's probability, to each row.

    Rows that have a label are classified by the other rows, in five folds, which also measures the
    accuracy. With no COLUMN, every column but the identifiers is used.
    """
    import polars as pl

    from parzen.cli.inputs import read_inputs, read_labels, read_like
    from parzen.cli.rows import write_beside
    from parzen.cli.training import Training
    from parzen.engine.gpu.devices import device_named

    extension = destination.choose_format(output, destination.TABLES, source.file, new)
    device = device_named(device)
    table, notes = source.read(), source.notes
    labels = read_labels(table, label, notes)
    inputs = read_inputs(table, columns, notes, weights, counts, beside=labels)
    training = Training(inputs, labels, method, device, notes)
    if new is None:
        results = training.classify_own_rows(seed)
    else:
        table = Source(new, None, source.options | {"sheet": None}, notes).read()
        is_text = {name: dtype == pl.String for name, dtype in inputs.frame.schema.items()}
        try:
            rows = read_like(table, is_text, notes)
        except ValueError as error:
            raise ValueError(f"--new {new!r}: {error}") from error
        results = training.classify(rows)
    write_beside(table, results, extension, output)
