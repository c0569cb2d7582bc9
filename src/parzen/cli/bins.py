"""`parzen bins`."""

from typing import Annotated, Literal

import typer

from parzen.cli import options
from parzen.cli import output as destination
from parzen.cli.source import Counts, Source, Weights, reads_table
from parzen.cli.terminal import progress


@reads_table
def bins(
    source: Source,
    columns: Annotated[
        list[str] | None, typer.Argument(metavar="COLUMN", help="Each is binned by itself.")
    ] = None,
    output: destination.Output = None,
    k: options.Groups = None,
    method: Annotated[
        Literal["density", "ward", "kmeans"],
        typer.Option(
            metavar="NAME",
            help="density breaks where the density changes; ward and kmeans, between clusters.",
        ),
    ] = "density",
    rows: options.Rows = False,
    weights: Weights = None,
    counts: Counts = None,
) -> None:
    """Cut numbers or dates into a few meaningful bins.

    The result is a table of the bins, a picture of them or, with --rows, each row's bin.
    """
    from functools import partial

    import polars as pl

    from parzen import abstract
    from parzen.cli.groups import heading, labels_of, tabulate_bins
    from parzen.cli.inputs import read_inputs
    from parzen.cli.rows import write_beside

    formats = destination.TABLES if rows else destination.RESULTS
    extension = destination.choose_format(output, formats, source.file)
    table, notes = source.read(), source.notes
    inputs = read_inputs(table, columns, notes, weights, counts, numeric=True, joint=False)
    binning = getattr(abstract, "merge_bins" if method == "density" else method)
    found = {}
    with progress("binning", inputs.frame.width) as advance:
        for column in inputs.frame:
            found[column.name] = binning(column, k or "auto", **inputs.masses)
            notes.append(heading(found[column.name]))
            advance()

    if extension in destination.PICTURES:
        from parzen import plot
        from parzen.cli.pictures import draw

        panels = [partial(plot.breaks, result) for result in found.values()]
        destination.write(draw(panels, extension, notes), output)
    elif rows:
        added = {f"{c.name}_bin": labels_of(found[c.name], c) for c in inputs.frame}
        write_beside(table, pl.DataFrame(added), extension, output)
    else:
        destination.write_table(tabulate_bins(found), extension, output)
