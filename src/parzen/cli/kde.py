"""`parzen kde`: its options, and the order of its steps."""

from typing import Annotated

import typer

from parzen.cli import options
from parzen.cli import output as destination
from parzen.cli.source import Columns, Counts, Source, Weights, reads_table


@reads_table
def kde(
    source: Source,
    columns: Columns = None,
    output: destination.Output = None,
    bandwidth: options.Bandwidth = "auto",
    kernel: options.Kernel = "gaussian",
    bounds: options.Bounds = None,
    period: options.Period = None,
    adaptive: Annotated[
        bool, typer.Option("--adaptive", help="Widen the kernels where the data are sparse.")
    ] = False,
    weights: Weights = None,
    counts: Counts = None,
    size: Annotated[
        int | None, typer.Option(metavar="N", min=2, help="Evenly spaced points on each axis.")
    ] = None,
    limits: Annotated[
        list[str] | None,
        typer.Option(metavar="LOW,HIGH", help="The range to cover. Once, or once for each column."),
    ] = None,
    stream: options.Stream = None,
    scheduler: options.Scheduler = None,
    device: options.Device = "cpu",
) -> None:
    """Write a kernel density estimate as a table or a picture.

    Named columns give their joint density. With no COLUMN, each numeric column gets its own
    curve. The table goes to standard output as CSV unless -o names a file.
    """
    from parzen.cli.estimates import Settings, estimate
    from parzen.cli.streaming import obstacle_in, stream_of
    from parzen.engine.gpu.devices import device_named

    names = columns or []
    extension = destination.choose_format(output, destination.RESULTS, source.file)
    is_picture = extension in destination.PICTURES
    if is_picture and len(names) > 2:
        raise ValueError(
            f"-o {output!r} can show one or two columns, not {len(names)}; "
            "name fewer, or write a table such as -o density.csv"
        )
    device, notes = device_named(device), source.notes
    pieces = stream_of(source, stream, scheduler)
    obstacle = "--adaptive" if adaptive else obstacle_in(len(names), 3)
    pieces = pieces if pieces and pieces.serves(obstacle) else None
    settings = Settings(
        bandwidth or "auto",
        kernel or "gaussian",
        weights,
        counts,
        size,
        limits or [],
        bounds or [],
        period or [],
        adaptive,
        device,
    )
    table = pieces.head(*names, weights, counts) if pieces else source.read()
    estimates = estimate(table, names, settings, notes, pieces)

    if is_picture:
        from parzen.cli.pictures import draw

        destination.write(draw([found.draw for found in estimates], extension, notes), output)
    else:
        from parzen.cli.tables import tabulate

        frame = tabulate(estimates, notes, long=not names)
        destination.write_table(frame, extension, output)
