"""An automatic estimate of one variable in a line or two."""

import math

import numpy as np

from parzen.data.columns import Column
from parzen.densities.automatic.line import Line
from parzen.densities.density import Density
from parzen.densities.wording import counted, joined, sizes
from parzen.selection.recording.rounding import MONTH

_DURATIONS = (
    ("year", 12 * MONTH),
    ("month", MONTH),
    ("day", 86400.0),
    ("hour", 3600.0),
    ("minute", 60.0),
    ("second", 1.0),
)
_NAMED_ATOMS = 2


def percent(share: float) -> str:
    return f"{100 * share:.{2 if share < 0.95 else 4}g}%"


def value_in_words(column: Column, coordinate: float, digits: int = 10) -> str:
    (value,) = column.decode(np.array([coordinate]))
    if column.kind == "M":
        return str(np.datetime_as_string(value, "auto"))
    if column.kind == "m":
        return length_in_words(column, coordinate)
    return (
        f"{float(f'{value:.{digits}g}'):.15g}"
        if column.plain
        else f"{value!r:.40}"
        if isinstance(value, str)
        else str(value)
    )


def length_in_words(column: Column, length: float) -> str:
    if column.kind == "f":
        return f"{length:.6g}"
    units = (unit for unit in _DURATIONS if length and not length % unit[1])
    noun, seconds = next(units, _DURATIONS[-1])
    return counted(length / seconds, noun)


def in_words(density: Density, line: Line, column: Column, modes: int) -> str:
    subject = "" if column.name is None else f" of {column.name!r}"
    rows = sizes(density.n, density.missing)
    return f"<density{subject}: {line_in_words(line, column, modes)}; {rows}>"


def line_in_words(line: Line, column: Column, modes: int) -> str:
    lattice, _, _, _, atoms, shares, _ = line.findings
    order = np.argsort(-shares, kind="stable")
    named = order if len(order) <= _NAMED_ATOMS + 1 else order[:_NAMED_ATOMS]
    spikes = [f"{percent(shares[i])} exactly {value_in_words(column, atoms[i])}" for i in named]
    if others := len(order) - len(named):
        spikes.append(f"{percent(shares[order[len(named) :]].sum())} on {others:,} more values")
    if line.curve is None:
        return ", ".join(spikes)
    rest = [
        _range_in_words(line, column),
        f"step {length_in_words(column, lattice.step)}" if lattice else "",
        "log scale" * line.logarithmic,
        counted(modes, "mode"),
    ]
    text = joined(rest)
    return f"{', '.join(spikes)}; the rest {text}" if spikes else text


def _range_in_words(line: Line, column: Column) -> str:
    _, low, high, periodic, *_ = line.findings
    if periodic:
        return f"on a cycle of {length_in_words(column, high - low)}"
    if (low, high) == (0, math.inf) and column.kind != "M":
        return (
            "positive" if 0 in line.findings.atoms or not line.findings.lattice else "non-negative"
        )
    words = []
    for word, end in ("from", low), ("to" if low > -math.inf else "up to", high):
        if math.isfinite(end):
            shown = float(line.rounded(np.array([end]))[0])
            digits = 10 if line.findings.lattice or end in line.findings.atoms else 4
            words.append(f"{word} {value_in_words(column, shown, digits)}")
    return " ".join(words) or "unbounded"
