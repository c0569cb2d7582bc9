"""Findings about whole rows: duplicates, and the most unusual."""

from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.sample import Unchecked, checked
from parzen.densities.automatic.table.estimate import Table
from parzen.densities.automatic.table.fitting import fit_table
from parzen.densities.automatic.wishes import Wishes
from parzen.densities.wording import counted
from parzen.report.profile import Profile
from parzen.report.spelling import label
from parzen.report.variables import Variable

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SHOWN, _RANKED, _LEAST_ROWS = 5, 50, 30
_FOR_ONE_COLUMN, _MOST_TRIED = 3, 500
_NAMING = 0.2  # distinct values for each row, for an identifier to help find one
_UNLIKELY = 0.01
_TELLING = 0.3  # of the column's mass, that knowing the rest of the row must move
_MOST_COLUMNS, _MOST_LEVELS = 24, 50
_COMPLETE = 0.8  # of the rows, which columns with missing values may not reduce further
_RARE, _OUTER = 0.005, 0.03  # of a column, at each end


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


def count_repeats(variables: list[Variable]) -> int | None:
    """The rows that equal an earlier one in every column, by a 64-bit hash."""
    if len(variables) < 2:
        return None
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
    finite = [np.where(np.isinf(v.x), np.nan, v.x) for v in judged]
    columns = tuple(v.column._replace(name=None) for v in judged)
    sample = checked(Unchecked(finite, len(judged[0].x), columns, None, "weights"))
    sample, points = sample._replace(kept=None), sample.points
    try:
        density = fit_table(points, sample, [Wishes()] * len(judged), quick=True)
        found = density.unusual(_RANKED)
    except Exception as error:  # the columns' own findings still stand
        return UnusualRows([], f"Unusual rows were not looked for: {label(error, 500)}.")
    pairs = zip(variables, profiles, strict=True)
    names = [
        v for v, p in pairs if p.kind == "identifier" and p.facts["distinct"] > _NAMING * p.count
    ][:1]
    # Given the rest of its row, an outlier can seem fine if the row has another.
    strays = {p.name: [stray["value"] for stray in p.facts.get("outliers", ())] for p in profiles}
    stories: dict[tuple[int, float], int] = {}
    for at, surprises in zip(found.rows.tolist(), found.surprises, strict=True):
        far = [variable.value(rows[at]) in strays[variable.name] for variable in judged]
        axis = int(np.lexsort([surprises, far])[-1])
        if sum(axis == other for other, _ in stories) < _FOR_ONE_COLUMN:
            stories.setdefault((axis, points[at, axis]), at)
    entries = []
    for (axis, _), at in [*stories.items()][:_SHOWN]:
        likely = _likely_instead(density, points, at, axis, judged[axis].column.kind == "c")
        reason = _reason(judged[axis], rows[at], None if likely is None else rows[likely])
        entries.append(_entry(int(rows[at]), judged[axis], reason, names, judged, lines))
    scope = []
    if len(judged) < len(varied):
        scope.append(f"Judged on {len(judged)} of the {len(varied)} columns that vary.")
    if incomplete := len(judged[0].x) - len(rows):
        scope.append(f"Not judged: {counted(incomplete, 'row')} with missing values.")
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


def _likely_instead(density: Table, points: Floats, at: int, axis: int, labels: bool) -> int | None:
    """A row with the value that the rest of row `at` leads one to expect, if that is news."""
    tried = np.union1d(np.arange(0, len(points), 1 + len(points) // _MOST_TRIED), at)
    values, firsts, counts = np.unique(points[tried, axis], return_index=True, return_counts=True)
    trials, own = np.tile(points[at], (len(values), 1)), values.searchsorted(points[at, axis])
    trials[:, axis] = values
    # Bayes' rule over the column's own values, which suits point masses and curves alike.
    with np.errstate(invalid="ignore"):
        logs = density._logpdf(trials) - density._model.marginal([axis]).logpdf(values[:, None])
    if len(values) < 2 or not np.isfinite(logs.max()) or logs.argmax() == own:
        return None
    counts[own] -= 1
    chances = counts * np.exp(logs - logs.max())
    chances /= chances.sum()
    if np.abs(chances - counts / len(tried)).sum() / 2 < _TELLING:
        return None
    if labels:
        return int(tried[firsts[chances.argmax()]]) if chances[own] < _UNLIKELY else None
    passed = np.append(0, chances.cumsum())
    if min(passed[own + 1], 1 - passed[own]) > _UNLIKELY:
        return None
    return int(tried[firsts[passed[1:].searchsorted(0.5)]])


def _reason(blamed: Variable, row: int, likely: int | None) -> str:
    x, count = blamed.x[row], np.isfinite(blamed.x).sum()
    few, remark = max(_RARE * count, 1), ""
    if blamed.column.kind == "c":
        remark = ", which is rare" * bool((blamed.x == x).sum() <= few)
    else:
        words = ("late", "early") if blamed.kind == "date" else ("high", "low")
        beyond, word = min(zip([(blamed.x >= x).sum(), (blamed.x <= x).sum()], words, strict=True))
        if beyond <= max(few, _OUTER * count * (likely is None)):
            remark = f", which is {'very ' * bool(beyond <= few)}{word}"
    if likely is not None:
        remark += f"; the rest of the row suggests {blamed.text(likely)}"
    remark = remark or ", which seldom goes with the rest of the row"
    return f"{label(blamed.name)} is {blamed.text(row)}{remark}."


def _entry(
    row: int,
    blamed: Variable,
    reason: str,
    names: list[Variable],
    judged: list[Variable],
    lines: Any,
) -> UnusualRow:
    line = None if lines is None else int(lines[row])
    place = f"Row {row + 1:,}" if line is None else f"Line {line:,}"
    place += "".join(
        f" ({label(name.name)} {name.text(row)})"
        for name in names
        if name.text(row) not in ("", str(row + 1))
    )
    shown = [*names, *judged]
    return UnusualRow(
        place,
        reason,
        [(label(variable.name), variable.text(row), variable is blamed) for variable in shown],
        {
            "row": row + 1,
            "line": line,
            "column": blamed.name,
            "text": reason,
            "values": {variable.name: variable.value(row) for variable in shown},
        },
    )
