"""`parzen merge`."""

from typing import Annotated

import typer

from parzen.cli import options
from parzen.cli import output as destination
from parzen.cli.source import Columns, Counts, Source, Weights, reads_table
from parzen.cli.terminal import progress


@reads_table
def merge(
    source: Source,
    columns: Columns = None,
    output: destination.Output = None,
    response: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Merge the categories that are alike in this column."),
    ] = None,
    k: options.Groups = None,
    ordered: Annotated[
        bool,
        typer.Option("--ordered", help="Merge only neighbours: sorted levels, or adjacent rows."),
    ] = False,
    rows: options.Rows = False,
    weights: Weights = None,
    counts: Counts = None,
) -> None:
    """Merge many categories, or many rows, into a few groups.

    One COLUMN with --response groups its categories. Columns of text, from coarse to fine, give
    groups of similar size. Columns of numbers give clusters of rows. The result is a table of the
    groups, a picture of them or, with --rows, each row's group.
    """
    from functools import partial

    import polars as pl

    from parzen.cli.groups import heading, labels_of, tabulate_groups
    from parzen.cli.merging import Request, merge_categories, merge_rows
    from parzen.cli.rows import write_beside

    formats = destination.TABLES if rows else destination.RESULTS
    extension = destination.choose_format(output, formats, source.file)
    table, notes = source.read(), source.notes
    request = Request(table, columns or [], k or "auto", ordered, weights, counts, notes)
    with progress("merging"):
        found, data = (
            merge_rows(request) if response is None else merge_categories(request, response)
        )
    notes.append(heading(found))

    if extension in destination.PICTURES:
        from parzen import plot
        from parzen.cli.pictures import draw

        panels = [partial(show, found) for show in (plot.breaks, plot.trace)]
        destination.write(draw(panels, extension, notes), output)
    elif rows:
        write_beside(table, pl.DataFrame({"group": labels_of(found, data)}), extension, output)
    else:
        destination.write_table(tabulate_groups(found, data, response), extension, output)
