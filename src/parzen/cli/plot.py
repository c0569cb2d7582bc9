"""`parzen plot`."""

import sys
from typing import Annotated, Any, Literal, get_args

import typer

from parzen.cli import options
from parzen.cli import output as destination
from parzen.cli.source import Columns, Counts, Source, Weights, reads_table

Kind = Literal["curve", "hist", "box", "violin", "rug", "contour", "pairs", "stars"]
_FEW_VALUES = 8


def _has_few_values(column: Any) -> bool:
    """Such as ratings, between which a curve would show values that cannot occur."""
    return bool(1 < column.drop_nulls().n_unique() <= min(_FEW_VALUES, column.count() / 2))


@reads_table
def plot(
    source: Source,
    columns: Columns = None,
    output: Annotated[
        str | None, destination.option("Write the picture to a file", destination.PICTURES)
    ] = None,
    kind: Annotated[
        Kind | None,
        typer.Option(metavar="NAME", help=f"One of {', '.join(get_args(Kind))}."),
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Compare the groups of this column.")
    ] = None,
    scale: Annotated[
        Literal["auto", "linear", "log"],
        typer.Option(metavar="NAME", help="The axes: auto, linear or log."),
    ] = "auto",
    weights: Weights = None,
    counts: Counts = None,
) -> None:
    """Draw the distribution of columns.

    By default one COLUMN gives a curve, or bars if it has few values; two give contours and more
    give every pair. With no COLUMN, each numeric column gets a panel. Without -o, PNG goes to a
    pipe.
    """
    from functools import partial

    import parzen.plot
    from parzen.cli.inputs import is_measured, read_inputs, read_labels
    from parzen.cli.pictures import draw, draw_figure
    from parzen.cli.terminal import progress

    extension = destination.choose_format(output, destination.PICTURES, source.file)
    if output in (None, "-") and sys.stdout.isatty():
        raise ValueError("a terminal cannot show the picture; add -o plot.png")
    named = len(columns or ())
    is_open = kind is None
    kind = kind or ("curve" if named < 2 else "contour" if named == 2 else "pairs")
    if kind == "contour" and named != 2:
        raise ValueError("--kind contour shows two columns; name two, or use --kind pairs")
    if kind == "stars" and scale != "auto":
        options.refuse("to stars", scale=scale)
    table, notes = source.read(), source.notes
    groups = None if by is None else read_labels(table, by, notes)
    is_joint = kind in ("contour", "pairs", "stars")
    numeric = not (named and kind == "curve" and by is None)  # else categories get bars
    inputs = read_inputs(
        table, columns, notes, weights, counts, beside=groups, numeric=numeric, joint=is_joint
    )

    def show(data: Any, canvas: Any) -> None:
        if kind == "stars":
            parzen.plot.stars(data, canvas, labels=groups, **inputs.masses)
        elif is_open and not is_joint and is_measured(data) and _has_few_values(data):
            parzen.plot.hist(data, canvas, by=groups, scale=scale, **inputs.masses)
        elif is_joint or is_measured(data):
            getattr(parzen.plot, kind)(data, canvas, by=groups, scale=scale, **inputs.masses)
        else:
            parzen.plot.masses(parzen.pmf(data, **inputs.masses), canvas)

    with progress("drawing"):
        if kind == "pairs":
            side = min(3 + 1.7 * inputs.frame.width, 16)
            content = draw_figure(partial(show, inputs.frame), (side, side), extension, notes)
        else:
            parts = [inputs.frame] if is_joint else inputs.frame.get_columns()
            content = draw([partial(show, part) for part in parts], extension, notes)
    destination.write(content, output)
