"""The profile of any column, and of its groups."""

from collections.abc import Iterator

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.automatic.landmarks import landmarks_of
from parzen.report import labels, quantities
from parzen.report.chart import axis_of
from parzen.report.groups import Group, note_medians, note_shares
from parzen.report.profile import Bar, Profile
from parzen.report.spelling import label, share, spelling_of, values_are
from parzen.report.variables import Variable

_FEW_VALUES = 8
_OFTEN_MISSING = 0.05


def profile_of(variable: Variable, by: str, groups: list[Group]) -> Profile:
    """Never raises: a column that cannot be described says why."""
    if variable.kind == "unreadable":
        profile = Profile(variable.name, variable.kind)
        profile.note("unreadable", f"Not described: {label(variable.reason, 500)}.", 2)
        return profile
    profile, x = _counted(variable.name, variable.kind, variable.x)
    try:
        if variable.kind == "identifier":
            labels.note_identifier(profile, x, variable.reason)
        elif len(x):
            fill = _fill_labels if variable.column.kind == "c" else _fill_quantity
            with np.errstate(all="ignore"):
                fill(profile, x, variable, by, [] if variable.name == by else groups)
    except Exception as error:
        profile, _ = _counted(variable.name, "unreadable", variable.x)
        profile.note("unreadable", f"Not described: {label(error, 500)}.", 2)
    return profile


def _counted(name: str, kind: str, x: Floats) -> tuple[Profile, Floats]:
    """A profile with what is missing or infinite, and the other values."""
    finite = x[np.isfinite(x)]
    missing = int(np.isnan(x).sum()) if len(finite) < len(x) else 0
    profile, infinite = Profile(name, kind, len(finite), missing), len(x) - len(finite) - missing
    if missing == len(x):
        profile.note("missing", "Has no values.", 1)
    elif missing:
        weight = (1 + missing / len(x)) * (missing >= _OFTEN_MISSING * len(x))
        profile.note(
            "missing", f"{values_are(missing)} missing ({share(missing, len(x))}).", weight
        )
    if kind == "number":
        profile.facts["infinite"] = infinite
    if infinite:
        profile.note("infinite", f"{values_are(infinite)} infinite, and left out.", 3)
    return profile, finite


def _parts(
    profile: Profile, variable: Variable, groups: list[Group]
) -> Iterator[tuple[Profile, Floats]]:
    """Adds a profile for each group, and gives those that have values."""
    for name, rows in groups:
        part, x = _counted(name, variable.kind, variable.x[rows])
        profile.groups.append(part)
        if len(x):
            yield part, x


def _fill_labels(
    profile: Profile, x: Floats, variable: Variable, by: str, groups: list[Group]
) -> None:
    levels = variable.column.levels
    counts = labels.level_counts(x, levels)
    order = labels.commonest_first(counts, levels)
    labels.tabulate(profile, counts, levels, order)
    labels.note_levels(profile, counts, levels, order)
    for part, own in _parts(profile, variable, groups if len(order) > 1 else []):
        labels.tabulate(part, labels.level_counts(own, levels), levels, order)
    if profile.groups:
        note_shares(profile, by)


def _fill_quantity(
    profile: Profile, x: Floats, variable: Variable, by: str, groups: list[Group]
) -> None:
    landmarks = landmarks_of(x, variable.column)
    spelling = spelling_of(variable.column, landmarks)
    axis = None if len(landmarks.tally.values) <= _FEW_VALUES else axis_of(landmarks)
    quantities.sketch(profile, landmarks, spelling, axis)
    quantities.elaborate(profile, landmarks, spelling)
    parts = []
    for part, own in _parts(profile, variable, groups if len(landmarks.tally.values) > 1 else []):
        quantities.sketch(part, landmarks_of(own, variable.column), spelling, axis)
        held = dict(part.levels)
        part.levels = [Bar(name, held.get(name, 0)) for name, _ in profile.levels]
        parts.append(own)
    if parts and axis:
        note_medians(profile, parts, landmarks.quantile([0.2, 0.4, 0.6, 0.8]), by)
    elif parts:
        note_shares(profile, by)
