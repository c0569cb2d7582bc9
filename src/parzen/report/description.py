"""The public `describe`, and what it returns."""

import difflib
import json
import os
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from parzen.compiled.threads import run
from parzen.data.writing import replacing
from parzen.densities.wording import listed
from parzen.report.columns import profile_of
from parzen.report.contents import Contents
from parzen.report.groups import groups_of
from parzen.report.rows import count_repeats, unusual_rows
from parzen.report.terminal import as_text
from parzen.report.variables import Variable, variables_of


class Origin(NamedTuple):
    """What is known of a table that came from a file."""

    name: str | None = None
    notes: Sequence[str] = ()
    lines: Any = None
    """Each row's line in the file."""
    wanted: Collection[str] = ()
    """Columns to describe even if they look like identifiers."""
    problems: Mapping[str, str] = {}
    """Why some columns could not be read."""


@dataclass(frozen=True, repr=False, eq=False)
class Description:
    """A table's findings. It prints as text, and shows as a report in a notebook."""

    _contents: Contents

    @property
    def columns(self) -> dict[str, dict[str, Any]]:
        """Each column's entry in the JSON, by name."""
        return {entry["name"]: entry for entry in self.to_dict()["columns"]}

    def to_dict(self) -> dict[str, Any]:
        return json.loads(self.to_json())  # type: ignore[no-any-return]

    def to_json(self) -> str:
        """Strict JSON: it has no NaN or Infinity."""
        return json.dumps(self._contents.to_dict(), indent=2, allow_nan=False) + "\n"

    def to_text(self, width: int = 100) -> str:
        return as_text(self._contents, width)

    def to_html(self) -> str:
        """A whole page that needs no other file, no script and no network."""
        from parzen.report.page import as_html

        return as_html(self._contents, whole=True)

    def encode(self, extension: str) -> bytes:
        """The contents of a `.html`, `.json` or `.txt` file."""
        forms = {".html": self.to_html, ".json": self.to_json, ".txt": self.to_text}
        if extension not in forms:
            raise ValueError(f"a report cannot be a {extension!r} file; use {', '.join(forms)}")
        return forms[extension]().encode(errors="backslashreplace")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.html`, `.json` or `.txt` file."""
        content = self.encode(Path(path).suffix.lower())
        with replacing(path) as file:
            file.write(content)

    def __repr__(self) -> str:
        return self.to_text().rstrip()

    def _repr_html_(self) -> str:
        from parzen.report.page import as_html

        return as_html(self._contents, whole=False)


def describe(table: Any, *, by: Hashable = None) -> Description:
    """What a reader should know of each column of a table, and its most unusual rows.

    The findings are missing values, bounds, rounding, spikes, gaps, outliers, modes, skew, tails,
    the best family and a few bins. Each column costs a few sorts.

    Parameters
    ----------
    table
        A frame, a mapping of columns, a series, or an array of shape (n,) or (n, d).
    by
        A column whose values split the rows into groups, which are then compared.

    >>> import numpy as np
    >>> paid = np.random.default_rng(0).normal(500, 100, 5000).round()
    >>> report = describe({"paid": paid[(paid < 480) | (paid > 499)]})
    >>> [(gap["low"], gap["high"]) for gap in report.columns["paid"]["gaps"]]
    [(480, 499)]
    """
    if isinstance(table, str | os.PathLike):
        raise TypeError(f"table={table!r} is a path; read it into a frame, or run parzen describe")
    return describe_from(table, by, Origin())


def describe_from(table: Any, by: Hashable, origin: Origin) -> Description:
    name = None if by is None else str(by)
    variables = variables_of(table, {*origin.wanted, *([] if name is None else [name])})
    for at, variable in enumerate(variables):
        if problem := origin.problems.get(variable.name):
            variables[at] = variable._replace(kind="unreadable", reason=problem)
    rows = max(len(variable.x) for variable in variables)
    if not rows and any(variable.kind == "empty" for variable in variables):
        raise ValueError("table has no rows; give at least one")
    groups = [] if name is None else groups_of(_named(variables, name))
    # Small columns spend their time in Python, where threads only get in each other's way.
    seconds = 1.0 if rows > 20_000 else 0.0
    profiles = run(lambda variable: profile_of(variable, name or "", groups), variables, seconds)
    usable = [v for v, p in zip(variables, profiles, strict=True) if p.kind != "unreadable"]
    unusual = unusual_rows(variables, profiles, origin.lines)
    # Rows that agree in a few chosen columns are no duplicates.
    repeats = None if origin.wanted else count_repeats(usable)
    notes = [*dict.fromkeys(origin.notes)]
    return Description(Contents(origin.name, rows, repeats, name, profiles, unusual, notes))


def _named(variables: list[Variable], name: str) -> Variable:
    known = {variable.name: variable for variable in variables}
    if name not in known:
        similar = difflib.get_close_matches(name, known, n=1)
        remedy = f"did you mean {similar[0]!r}?" if similar else f"use one of {listed([*known])}"
        raise ValueError(f"by={name!r:.60} is not a column of table; {remedy}")
    if known[name].kind in ("empty", "unreadable"):
        raise ValueError(f"by={name!r} has no values to group by; choose another column")
    return known[name]
