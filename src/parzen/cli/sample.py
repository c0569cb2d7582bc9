"""`parzen sample`."""

import secrets
from typing import Annotated

import typer

from parzen.cli import options
from parzen.cli import output as destination
from parzen.cli.source import Columns, Counts, Source, Weights, reads_table
from parzen.cli.terminal import progress, summary


@reads_table
def sample(
    source: Source,
    columns: Columns = None,
    output: destination.TableOutput = None,
    count: Annotated[
        int | None,
        typer.Option(
            "-n", metavar="N", min=1, help="How many rows. The default is as in the data."
        ),
    ] = None,
    seed: options.Seed = None,
    weights: Weights = None,
    counts: Counts = None,
) -> None:
    """Draw new rows like those of a file, or from a model that fit saved.

    FILE is a table or a model.parzen. With no COLUMN, every column but the identifiers is drawn.
    """
    from parzen.cli.inputs import read_inputs
    from parzen.cli.models import draw_rows, fit_model, load_model
    from parzen.data.files import Table

    extension = destination.choose_format(output, destination.TABLES, source.file)
    notes = source.notes
    is_model = source.name.lower().endswith(destination.MODELS)
    if is_model:
        options.refuse("to a model", weights=weights, counts=counts, **source.options)
        model = load_model(source.name, notes)
    else:
        model = fit_model(read_inputs(source.read(), columns, notes, weights, counts), notes)
        notes.extend(summary(model))
    if seed is None:
        seed = secrets.randbelow(10**9)
        notes.append(f"--seed {seed} repeats this run")
    with progress("drawing"):
        rows = draw_rows(model, count or model.n, seed)
    if is_model and columns:
        rows = rows[Table(rows).find_all(columns)]
    destination.write_table(rows, extension, output)
