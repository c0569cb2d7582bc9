"""Options that several commands take."""

from typing import Annotated, Any

import typer

_RULES = "auto, scott, silverman, sj, isj, plugin, lscv, bcv, mlcv"
_KERNELS = (
    "gaussian, tophat, epanechnikov, exponential, linear, cosine, biweight, triweight or hypercube."
)

Bandwidth = Annotated[
    str | None,
    typer.Option(
        metavar="RULE|H",
        help=f"A rule ({_RULES}), a number, or one for each column: 0.5,20. "
        "In seconds for dates and durations.",
    ),
]
Kernel = Annotated[str | None, typer.Option(metavar="NAME", help=_KERNELS)]
Bounds = Annotated[
    list[str] | None,
    typer.Option(
        metavar="LOW,HIGH",
        help="Where the values must end; either may be empty. Once, or once for each column.",
    ),
]
Period = Annotated[
    list[str] | None,
    typer.Option(
        metavar="LENGTH",
        help="Wrap round after LENGTH, or over LOW,HIGH. Once, or once for each column, "
        "with none for one that does not wrap.",
    ),
]
_LARGE = "Large data"
Stream = Annotated[
    bool | None,
    typer.Option(
        "--stream/--no-stream",
        help="Summarise FILE a piece at a time. The default is to, if it would take over 1 GB.",
        rich_help_panel=_LARGE,
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Stream on this Dask cluster, whose workers must see FILE at the same path.",
        rich_help_panel=_LARGE,
    ),
]
Device = Annotated[
    str,
    typer.Option(
        metavar="NAME", help="Where to sum kernels: cpu, cuda or cuda:1.", rich_help_panel=_LARGE
    ),
]
Seed = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="The same seed gives the same result.")
]
Groups = Annotated[
    int | None,
    typer.Option("-k", metavar="N", min=1, help="How many groups. The default suits the data."),
]
Rows = Annotated[
    bool, typer.Option("--rows", help="Write your rows with the group of each, not the groups.")
]


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, so that the library's defaults serve for the rest."""
    return {name: value for name, value in options.items() if value not in (None, False, {})}


def refuse(reason: str, **options: Any) -> None:
    """An option that would be ignored is a mistake."""
    if unused := list(given(**options)):
        raise ValueError(f"--{unused[0]} does not apply {reason}; leave it out")
