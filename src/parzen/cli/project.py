"""`parzen project`."""

from typing import Annotated, Literal

import typer

from parzen.cli import output as destination
from parzen.cli.source import Columns, Counts, Source, Weights, reads_table
from parzen.cli.terminal import progress, summary


@reads_table
def project(
    source: Source,
    columns: Columns = None,
    output: destination.Output = None,
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Classes to tell apart.")
    ] = None,
    method: Annotated[
        Literal["pca", "m", "v", "mv"] | None,
        typer.Option(
            metavar="NAME",
            help="pca, or separate the classes by m (means), v (variances) or mv (both). "
            "The default is mv with --label, and otherwise pca.",
        ),
    ] = None,
    k: Annotated[
        int | None, typer.Option("-k", metavar="N", min=1, help="How many axes. The default is 2.")
    ] = None,
    scale: Annotated[bool, typer.Option(help="Give every column the same spread first.")] = True,
    weights: Weights = None,
    counts: Counts = None,
) -> None:
    """Add each row's place on a few axes, h1 and h2, that sum up the columns; or draw them.

    With no COLUMN, every numeric column but the identifiers is used.
    """
    import polars as pl

    from parzen import abstract
    from parzen.cli.inputs import note_gaps, read_inputs, read_labels
    from parzen.cli.rows import write_beside

    extension = destination.choose_format(output, destination.RESULTS, source.file)
    method = method or ("pca" if label is None else "mv")
    if method != "pca" and label is None:
        raise ValueError(f"--method {method} separates classes; name their column with --label")
    table, notes = source.read(), source.notes
    labels = None if label is None else read_labels(table, label, notes)
    inputs = read_inputs(table, columns, notes, weights, counts, beside=labels, numeric=True)
    frame, masses = inputs.frame, inputs.masses
    note_gaps(frame if labels is None else frame.hstack([labels]), "are left out", notes)
    with progress("projecting"):
        if method == "pca":
            found = abstract.pca(frame, k, scale=scale, labels=labels, **masses)
        else:
            found = abstract.project(frame, labels, k, method=method, scale=scale, **masses)
    notes.extend(summary(found))

    if extension in destination.PICTURES:
        from parzen import plot
        from parzen.cli.pictures import draw

        destination.write(
            draw([lambda ax: plot.projection(found, ax=ax)], extension, notes), output
        )
    else:
        # Rows without a label have a place too.
        places = pl.DataFrame(found.transform(frame), list(found.axis_names), orient="row")
        write_beside(table, places, extension, output)
