"""`parzen fit`."""

from functools import partial
from typing import Annotated, Any

import typer

from parzen.cli import options
from parzen.cli import output as destination
from parzen.cli.source import Columns, Counts, Source, Weights, reads_table
from parzen.cli.terminal import printable, summary

_MOST_STREAMED = {"auto": 1, "kde": 3, "histogram": 3}  # columns


@reads_table
def fit(
    source: Source,
    columns: Columns = None,
    output: Annotated[str | None, destination.option("Save the model", destination.MODELS)] = None,
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="auto; kde, histogram, polygon, ash, knn or pmf; a family, such as normal, "
            "lognormal, gamma or poisson; or best, which ranks the families.",
        ),
    ] = "auto",
    bandwidth: options.Bandwidth = None,
    kernel: options.Kernel = None,
    bins: Annotated[
        str | None, typer.Option(metavar="RULE|N", help="For a histogram: a rule or a number.")
    ] = None,
    bounds: options.Bounds = None,
    period: options.Period = None,
    weights: Weights = None,
    counts: Counts = None,
    stream: options.Stream = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Fit a density, say what was found, and save it for sample and score.

    With no COLUMN, the model covers every column but the identifiers.
    """
    from parzen.cli.arguments import parse_bandwidth, parse_bounds, parse_periods
    from parzen.cli.inputs import read_inputs
    from parzen.cli.models import estimator_named, fit_model, takes
    from parzen.cli.streaming import stream_of

    if output == "-":
        raise ValueError("a model cannot go to standard output; use -o model.parzen")
    destination.choose_format(output, destination.MODELS, source.file)
    estimator = estimator_named(method)
    asked = {"bandwidth": bandwidth, "kernel": kernel, "bins": bins}
    unsuited = {
        name: value
        for name, value in (asked | {"bounds": bounds, "period": period}).items()
        if not takes(estimator, name)
    }
    options.refuse(f"to --method {method}", **unsuited)

    notes, pieces = source.notes, stream_of(source, stream, scheduler)
    read = partial(
        read_inputs, weights=weights, counts=counts, numeric=method.lower() not in ("auto", "pmf")
    )
    table = pieces.head(*columns or (), weights, counts) if pieces else source.read()
    if pieces and not pieces.serves(_obstacle(method, read(table, columns, []).frame)):
        pieces, table = None, source.read()
    inputs = read(table, columns, notes)
    names = inputs.frame.columns
    is_family = takes(estimator, "trials")
    if is_family and len(names) > 1:
        raise ValueError(f"--method {method} fits one column; name one, such as {names[0]!r}")
    kinds = {name: table.column(name) for name in names if bounds or period}
    ranges: Any = parse_bounds(bounds or [], kinds)
    settings = options.given(
        bandwidth=bandwidth and parse_bandwidth(bandwidth, names),
        kernel=kernel,
        bins=int(bins) if bins and bins.isdecimal() else bins,
        bounds=ranges.get(names[0]) if is_family else ranges,
        period=parse_periods(period or [], kinds),
    )
    if pieces:
        held = pieces.summaries([tuple(names)], inputs.masses)(tuple(names))
        found = model = estimator(held, **settings)
        if method.lower() == "auto":  # the others say so themselves
            within = f"whose shares are within {100 * held.accuracy:.2g}% of the rows"
            notes.append(f"from a summary, {within if held.accuracy else 'exactly'}")
    else:
        found = model = fit_model(inputs, notes, estimator, **settings)
    if method.lower() == "best":
        model = found.best
        if model is None:
            raise ValueError(f"no family suits {names[0]!r}: {found.verdict}; use --method auto")
        notes.extend(summary(model))
        if found.atoms:
            notes.append("that family leaves out the point masses; --method auto keeps them")
    if output is None:
        notes.append("saved nothing; add -o model.parzen to keep the model")
    else:
        with destination.explaining_failure(output):
            model.save(output)
    destination.write("".join(f"{printable(line)}\n" for line in summary(found)).encode(), None)


def _obstacle(method: str, frame: Any) -> str | None:
    """What keeps a summary from standing in for these columns."""
    from parzen.cli.inputs import is_measured
    from parzen.cli.streaming import obstacle_in

    if method.lower() not in _MOST_STREAMED:
        return f"--method {method}"
    if not all(map(is_measured, frame)):
        return "a column of categories"
    return obstacle_in(frame.width, _MOST_STREAMED[method.lower()])
