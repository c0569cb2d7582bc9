"""Findings about whole rows: duplicates, and the most unusual."""

from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Integers
from parzen.data.sample import sample_of
from parzen.densities.automatic.table.fitting import fit_table
from parzen.densities.automatic.wishes import Wishes
from parzen.densities.wording import counted
from parzen.report.profile import Profile
from parzen.report.spelling import label
from parzen.report.variables import Variable

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SHOWN, _RANKED, _LEAST_ROWS = 5, 50, 30
_MOST_COLUMNS, _MOST_LEVELS = 24, 50
_COMPLETE = 0.8  # of the rows, which columns with missing values may not reduce further
_RARE = 0.005  # of a column, at each end


class UnusualRow(NamedTuple):
    place: str
    reason: str
    cells: list[tuple[str, str, bool]]
    """Each column's name and text, and whether it is the one to blame."""
    facts: dict[str, Any]


class UnusualRows(NamedTuple):
    rows: list[UnusualRow]
    scope: str = ""
    """What was not looked at."""


def count_repeats(variables: list[Variable]) -> int:
    """The rows that equal an earlier one in every column, by a 64-bit hash."""
    if len(variables) < 2:
        return 0
    keys = np.zeros(len(variables[0].x), np.uint64)
    for variable in variables:
        keys ^= np.where(np.isnan(variable.x), np.nan, variable.x + 0.0).view(np.uint64)
        for _ in range(2):
            keys ^= keys >> np.uint64(32)
            keys *= _MIXER
    keys.sort()
    return int((keys[1:] == keys[:-1]).sum())


def unusual_rows(variables: list[Variable], profiles: list[Profile], lines: Any) -> UnusualRows:
    """The rows that are least likely under the density of the others."""
    varied = [
        (variable, profile.facts["distinct"])
        for variable, profile in zip(variables, profiles, strict=True)
        if profile.kind != "identifier" and profile.facts.get("distinct", 0) > 1
    ]
    judged, rows = _complete(
        [v for v, size in varied if v.column.kind != "c" or size <= _MOST_LEVELS]
    )
    if len(judged) < 2 or len(rows) < _LEAST_ROWS or all(v.column.kind == "c" for v in judged):
        return UnusualRows([])
    points = np.stack([v.x[rows] for v in judged], axis=1)
    sample = sample_of(points)._replace(columns=tuple(v.column._replace(name=None) for v in judged))
    try:
        found = fit_table(points, sample, [Wishes()] * len(judged), quick=True).unusual(_RANKED)
    except ValueError as error:
        return UnusualRows([], f"Unusual rows were not looked for: {label(error, 500)}.")
    names = [variable for variable in variables if variable.kind == "identifier"][:1]
    # Rows with the same odd value are one story, and the least likely of them tells it.
    stories: dict[tuple[int, float], int] = {}
    for row, axis in zip(rows[found.rows].tolist(), found.surprises.argmax(axis=1), strict=True):
        stories.setdefault((axis, judged[axis].x[row]), row)
    entries = [
        _entry(row, judged[axis], names, judged, lines)
        for (axis, _), row in [*stories.items()][:_SHOWN]
    ]
    total = len(judged[0].x)
    scope = [f"Judged on {len(judged)} of the {len(varied)} columns that vary."] * (
        len(judged) < len(varied)
    )
    scope += [f"Not judged: {counted(total - len(rows), 'row')} with missing values."] * (
        len(rows) < total
    )
    return UnusualRows(entries, " ".join(scope))


def _complete(variables: list[Variable]) -> tuple[list[Variable], Integers]:
    """The fullest columns, and the rows that have a value in each of them."""
    known = [np.isfinite(variable.x) for variable in variables]
    chosen: list[int] = []
    kept = np.ones(len(known[0]) if known else 0, bool)
    for at in sorted(range(len(known)), key=lambda at: -np.count_nonzero(known[at])):
        if len(chosen) < _MOST_COLUMNS and (kept & known[at]).mean() >= _COMPLETE:
            chosen.append(at)
            kept &= known[at]
    return [variables[at] for at in sorted(chosen)], np.flatnonzero(kept)


def _entry(
    row: int, blamed: Variable, names: list[Variable], judged: list[Variable], lines: Any
) -> UnusualRow:
    line = None if lines is None else int(lines[row])
    place = f"Row {row + 1:,}" if line is None else f"Line {line:,}"
    place += "".join(
        f" ({label(name.name)} {name.text(row)})"
        for name in names
        if name.text(row) not in ("", str(row + 1))
    )
    x, known = blamed.x[row], np.isfinite(blamed.x).sum()
    ends = {"low": (blamed.x <= x).sum(), "high": (blamed.x >= x).sum()}
    extreme = [way for way, count in ends.items() if count <= max(_RARE * known, 1)]
    if blamed.column.kind == "c" or not extreme:
        rare = blamed.column.kind == "c" and (blamed.x == x).sum() <= _RARE * known
        why = "is rare" if rare else "is out of keeping with the rest of the row"
    else:
        words = {"low": "early", "high": "late"} if blamed.kind == "date" else {}
        why = f"is very {words.get(extreme[0], extreme[0])}"
    shown = [*names, *judged]
    return UnusualRow(
        place,
        f"{label(blamed.name)} = {blamed.text(row)} {why}.",
        [(label(variable.name), variable.text(row), variable is blamed) for variable in shown],
        {
            "row": row + 1,
            "line": line,
            "column": blamed.name,
            "values": {variable.name: variable.value(row) for variable in shown},
        },
    )
