"""`parzen score`."""

from typing import Annotated

import typer

from parzen.cli import options
from parzen.cli import output as destination
from parzen.cli.source import Columns, Counts, Source, Weights, reads_table
from parzen.cli.terminal import summary


@reads_table
def score(
    source: Source,
    columns: Columns = None,
    output: destination.TableOutput = None,
    model: Annotated[
        str | None, typer.Option(metavar="PATH", help="A model that fit saved.")
    ] = None,
    weights: Weights = None,
    counts: Counts = None,
) -> None:
    """Add log_density to each row. The lowest are the most unusual.

    Without --model, each row is judged by the other rows of FILE.
    """
    import numpy as np
    import polars as pl

    from parzen.cli.inputs import read_inputs
    from parzen.cli.models import fit_model, load_model, score_rows
    from parzen.cli.rows import write_beside

    extension = destination.choose_format(output, destination.TABLES, source.file, model)
    table, notes = source.read(), source.notes
    if model is not None:
        options.refuse("with --model", weights=weights, counts=counts)
        scores = score_rows(load_model(model, notes), table, columns or [], notes)
    else:
        fitted = fit_model(read_inputs(table, columns, notes, weights, counts), notes)
        notes.extend(summary(fitted))
        scores = np.full(table.frame.height, np.nan)
        scores[fitted.rows] = fitted.leave_one_out()
    write_beside(table, pl.DataFrame({"log_density": scores}), extension, output)
