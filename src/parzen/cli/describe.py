"""`parzen describe`: its options, and the order of its steps."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from parzen.cli import output as destination
from parzen.cli.source import Columns, Source, reads_table

_REPORTS = (".txt", ".html", ".json")
_WIDEST = 110


@reads_table
def describe(
    source: Source,
    columns: Columns = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Compare the groups that this column makes."),
    ] = None,
    output: Annotated[str | None, destination.option("Write the report", _REPORTS)] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON in place of text.")] = False,
) -> None:
    """Say in plain words what each column holds, and which rows are unusual.

    It finds missing values, bounds, rounding, spikes, gaps, outliers, peaks, skew and the best
    family. With -o report.html it also writes a page that works offline.
    """
    import numpy as np

    from parzen.data.files.variables import read_columns, read_unnamed
    from parzen.report.description import Origin, describe_from

    extension = destination.choose_format(output, _REPORTS, source.file)
    table = source.read()
    wanted, by = table.find_all(columns or []), by and table.find(by)
    names = [*dict.fromkeys([*wanted, by] if wanted and by else wanted)]
    read = read_columns(table, names, source.notes).to_dict()
    # A column that the reader left out keeps its place in the report, with the reason.
    unread = [name for name in names or table.names if name not in read]
    problems = {
        name: str(read_unnamed(table, name)).removeprefix(f"column {name!r}: ")
        for name in unread
        if table.labels(name).values.count()
    }
    blank = np.full(table.frame.height, np.nan)
    data = {name: read.get(name, blank) for name in names or table.names}
    origin = Origin(Path(source.name).name, source.notes, table.lines, wanted, problems)
    report = describe_from(data, by, origin)
    if output not in (None, "-"):
        destination.write(report.encode(extension), output)
    width = min(shutil.get_terminal_size((100, 24)).columns, _WIDEST)
    destination.write((report.to_json() if json else report.to_text(width)).encode(), None)
