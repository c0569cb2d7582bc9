"""The profiles of categories and identifiers."""

from collections import defaultdict

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.categories import Levels
from parzen.densities.wording import counted
from parzen.report.profile import Bar, Profile
from parzen.report.spelling import label, series, share

_DRAWN, _LISTED, _SPOKEN = 10, 100, 3
_RARE = 0.002  # of the rows, among few levels


def level_counts(codes: Floats, levels: Levels) -> Integers:
    return np.bincount(codes[~np.isnan(codes)].astype(np.int64), minlength=len(levels))


def commonest_first(counts: Integers, levels: Levels) -> list[int]:
    """Ties go by the text, as a file's declared order is not part of its data."""
    return sorted(np.flatnonzero(counts).tolist(), key=lambda at: (-counts[at], str(levels[at])))


def tabulate(profile: Profile, counts: Integers, levels: Levels, order: list[int]) -> None:
    """The count of each level, in the given order."""
    profile.levels = [Bar(label(levels[at]), int(counts[at])) for at in order[:_DRAWN]]
    profile.facts["distinct"] = int(np.count_nonzero(counts))
    profile.facts["levels"] = [
        {
            "value": levels[at] if profile.kind == "boolean" else str(levels[at]),
            "count": int(counts[at]),
        }
        for at in order[:_LISTED]
    ]


def note_levels(profile: Profile, counts: Integers, levels: Levels, order: list[int]) -> None:
    first = order[0]
    if len(order) == 1:
        subject = "Every value" if profile.count > 1 else "The only value"
        profile.note("constant", f"{subject} is {_quoted(levels[first])}.")
    elif len(order) > _DRAWN:
        held = share(counts[order[:_DRAWN]].sum(), profile.count)
        profile.note(
            "variety", f"{len(order):,} different values; the {_DRAWN} commonest hold {held}."
        )
    elif counts[first] == counts[order[-1]]:
        profile.note(
            "levels", f"{len(order):,} values, with {counted(int(counts[first]), 'row')} each."
        )
    else:
        profile.note(
            "levels",
            f"{len(order):,} different values; the commonest is {_quoted(levels[first])} "
            f"({share(counts[first], profile.count)}).",
        )
    rare = [at for at in order if counts[at] <= min(_RARE * profile.count, 5)]
    if 0 < len(rare) <= _SPOKEN and len(order) <= 3 * _DRAWN:
        named = [f"{_quoted(levels[at])} ({counted(int(counts[at]), 'row')})" for at in rare]
        profile.note("rare", f"Hardly ever {series(named, 'or')}.", 1.2)
    spellings = defaultdict(list)
    for at in order:
        spellings[" ".join(str(levels[at]).casefold().split())].append(levels[at])
    if twins := [names for key, names in spellings.items() if len(names) > 1 and len(key) > 1]:
        more = f", and so do {len(twins) - 1:,} more sets" * (len(twins) > 2)
        named = [*map(_quoted, twins[0][:_SPOKEN])]
        profile.note("spelling", f"{series(named)} differ only in capitals or spaces{more}.", 2)


def note_identifier(profile: Profile, x: Floats, reason: str) -> None:
    distinct = len(np.unique(x))
    profile.facts["distinct"] = distinct
    profile.note("identifier", f"Left out of the statistics, as it {reason}.")
    if repeats := len(x) - distinct:
        nearly_unique = repeats < 0.02 * len(x)
        text = (
            f"Nearly unique, but {counted(repeats, 'row')} {'repeat' + 's' * (repeats == 1)} "
            "another's value."
            if nearly_unique
            else f"{counted(distinct, 'different value')}."
        )
        profile.note("repeats", text, 2.0 * nearly_unique)


def _quoted(level: object) -> str:
    return f'"{label(level)}"' if isinstance(level, str) else label(level)
