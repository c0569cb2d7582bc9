"""Split the rows by one column, and say how another differs between the groups."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from parzen.compiled.jit import Floats, Integers
from parzen.report.profile import Profile
from parzen.report.spelling import label, share
from parzen.report.variables import Variable

_MOST_GROUPS = 12
_CHANCE = 1e-3
_SLIGHT = 0.05  # Cramér's V


class Group(NamedTuple):
    name: str
    rows: Integers


def groups_of(by: Variable) -> list[Group]:
    """Its values; or the commonest, and the rest as one; or the quarters of a quantity."""
    known = np.flatnonzero(np.isfinite(by.x))
    x = by.x[known]
    _, firsts, codes, sizes = np.unique(x, True, True, True)
    if len(sizes) <= _MOST_GROUPS or by.column.kind == "c":
        names = [by.text(row) for row in known[firsts]]
        kept = sorted(range(len(sizes)), key=lambda at: (-sizes[at], names[at]))[:_MOST_GROUPS]
        kept.sort(key=lambda at: names[at] if by.column.kind == "c" else at)
        groups = [Group(names[at], known[codes == at]) for at in kept]
        groups.append(Group(f"({len(sizes) - len(kept):,} others)", known[~np.isin(codes, kept)]))
    else:
        quarters, groups = np.quantile(x, [0.25, 0.5, 0.75], method="lower").searchsorted(x), []
        for rows in (known[quarters == quarter] for quarter in np.unique(quarters)):
            ends = rows[[by.x[rows].argmin(), by.x[rows].argmax()]]
            groups.append(Group(" to ".join(dict.fromkeys(map(by.text, ends))), rows))
    groups.append(Group("(missing)", np.flatnonzero(~np.isfinite(by.x))))
    return [group for group in groups if len(group.rows)]


def note_medians(profile: Profile, parts: list[Floats], cuts: Floats, by: str) -> None:
    """`parts` are the values of the groups that have any, and `cuts` split the whole evenly."""
    cuts = np.unique(cuts)
    table = np.array([np.bincount(cuts.searchsorted(x), minlength=len(cuts) + 1) for x in parts])
    if not _differs(profile, table, by):
        return
    groups = [group for group in profile.groups if group.count]
    medians = [np.median(x) for x in parts]
    low, high = groups[int(np.argmin(medians))], groups[int(np.argmax(medians))]
    text = (
        f"the median runs from {low.figures['median']} ({_titled(low, by)}) to "
        f"{high.figures['median']} ({_titled(high, by)})"
        if low.figures["median"] != high.figures["median"]
        else "the medians are alike, but the spread or shape is not"
    )
    profile.note("groups", f"Differs by {label(by)}: {text}.")


def note_shares(profile: Profile, by: str) -> None:
    groups = [group for group in profile.groups if group.count]
    table = np.array([[bar.rows for bar in group.levels] for group in groups])
    sizes = np.array([group.count for group in groups])
    if _differs(profile, np.c_[table, sizes - table.sum(axis=1)], by):
        shares = table / sizes[:, None]
        level = int(np.ptp(shares, axis=0).round(9).argmax())
        low, high = (
            f"{share(shares[at, level], 1)} ({_titled(groups[at], by)})"
            for at in (shares[:, level].argmin(), shares[:, level].argmax())
        )
        name = profile.levels[level].label
        profile.note(
            "groups", f"Differs by {label(by)}: the share of {name} runs from {low} to {high}."
        )


def _titled(group: Profile, by: str) -> str:
    """A bare number beside another would not read as a group's name."""
    return group.name if group.name[0].isalpha() else f"{label(by)} {group.name}"


def _differs(profile: Profile, table: Integers, by: str) -> bool:
    """By a χ² test of independence. If it does not, that is noted."""
    table = table[:, table.any(axis=0)]
    if min(table.shape) < 2:
        return False
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    # The floor keeps a lone row in a small group from deciding.
    statistic = ((table - expected) ** 2 / np.maximum(expected, 1)).sum()
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    sure = chdtrc(freedom, statistic) < _CHANCE
    if sure and statistic > _SLIGHT**2 * table.sum():
        return True
    profile.note(
        "groups", f"{'Differs only slightly' if sure else 'No clear difference'} by {label(by)}."
    )
    return False
