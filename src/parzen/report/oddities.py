"""Spikes, gaps and strays: the findings that most often mean something happened to the data."""

import calendar

import numpy as np

from parzen.densities.automatic.landmarks import Landmarks
from parzen.densities.wording import counted
from parzen.report.profile import Profile
from parzen.report.spelling import Spelling, series, share, values_are

_SPOKEN, _LISTED = 3, 20
_HEAPED, _NOTICEABLE = 0.02, 0.001  # of the rows
_DAY = 86400


def note_spikes(profile: Profile, landmarks: Landmarks, spelling: Spelling) -> None:
    (values, _, rows), (places, towering) = landmarks.tally, landmarks.spikes
    profile.facts["spikes"] = [
        {"value": spelling.value(values[at]), "count": int(rows[at])} for at in places[:_LISTED]
    ]
    named = places if len(places) <= _SPOKEN else places[:towering]
    if len(places) > _SPOKEN:  # among so many, a small one is no news
        named = named[rows[named] >= _NOTICEABLE * profile.count][:_SPOKEN]
    lower, upper = landmarks.quantile([0.05, 0.95])
    for at in named.tolist():
        count, value, towers = rows[at], values[at], at in places[:towering]
        reading, weight = ", far more than any value near it" * towers, 1.5 * towers
        if value == 0 and spelling.column.kind != "M":
            reading, weight = "", 1.5
        elif at in (0, len(values) - 1):
            end = "greatest" if at else "least"
            reading, weight = f", the {end} value: perhaps a limit or a code", 3
        elif towers and not lower <= value <= upper:
            weight = 3
        elif at != places[0] and count < _HEAPED * profile.count:
            weight = 0
        profile.note(
            "spike",
            f"{values_are(count)} exactly {spelling.exact(value)} "
            f"({share(count, profile.count)}){reading}.",
            weight and weight + count / profile.count,
        )
    rest = places[~np.isin(places, named)]
    rest = rest[np.argsort(-rows[rest], kind="stable")]
    if len(rest) > 2 and (heaped := rows[rest].sum()) >= _HEAPED * profile.count:
        examples = series([spelling.exact(values[at]) for at in rest[:_SPOKEN]])
        profile.note(
            "heaping",
            f"{share(heaped, profile.count)} of the values are piled on {len(rest):,} "
            f"{'other ' * bool(len(named))}favoured ones, led by {examples}.",
        )


def note_gaps(profile: Profile, landmarks: Landmarks, spelling: Spelling) -> None:
    values, step, gaps = landmarks.tally.values, landmarks.step, landmarks.gaps
    if spelling.column.kind == "M":
        _note_weekdays(profile, landmarks, spelling)
    widths = np.array([values[at + 1] - values[at] for at, _ in gaps])
    # Where gaps recur, as nights and weekends do, only a longer one is news.
    usual = float(np.median(widths)) if len(gaps) > 2 * _SPOKEN else 0.0
    spoken = [gap for gap, width in zip(gaps, widths, strict=True) if width > 1.6 * usual][:_SPOKEN]
    ends = {at: _inside(values[at], values[at + 1], landmarks) for at, _ in gaps}
    profile.facts["gaps"] = [
        {
            "low": spelling.value(ends[at][0]),
            "high": spelling.value(ends[at][1]),
            "expected": round(expected),
        }
        for at, expected in [*dict.fromkeys(spoken + gaps)][:_LISTED]
    ]
    for at, expected in spoken:
        low, high = map(spelling.recorded, ends[at])
        where = (
            (low if low == high else f"from {low} to {high}")
            if step
            else f"between {low} and {high}"
        )
        profile.note(
            "gap",
            f"No value is {where}, where about {float(f'{expected:.2g}'):,.0f} would be expected.",
            3.5 + min(expected / profile.count, 1),
        )
    if others := len(gaps) - len(spoken):
        length = f", most about {spelling.length(float(f'{usual - step:.3g}'))} long" * bool(usual)
        more = "more " * bool(spoken)
        profile.note("gap", f"Has {counted(others, f'{more}empty range')}{length}.")


def note_strays(profile: Profile, landmarks: Landmarks, spelling: Spelling) -> None:
    (values, _, rows), (below, above) = landmarks.tally, landmarks.strays
    sides = (
        ("below", "start", np.arange(below), below),
        ("above", "end", np.arange(len(values) - above, len(values)), -1 - above),
    )
    profile.facts["outliers"] = [
        {"value": spelling.value(values[at]), "count": int(rows[at])}
        for _, _, places, _ in sides
        for at in places
    ]
    for word, verb, places, nearest in sides:
        if len(places):
            texts = [spelling.recorded(values[at]) for at in places]
            which = series(texts) if len(texts) <= _SPOKEN else f"{texts[0]} to {texts[-1]}"
            profile.note(
                "outliers",
                f"{values_are(rows[places].sum())} far {word} the rest, which {verb} at "
                f"{spelling.recorded(values[nearest])}: {which}.",
                2.5,
            )


def _inside(before: float, after: float, landmarks: Landmarks) -> tuple[float, float]:
    """The first and last values that could have been recorded between these."""
    lattice = landmarks.line.findings.lattice
    if lattice is None:
        return before, after
    return lattice.nearest(before + lattice.step), lattice.nearest(after - lattice.step)


def _note_weekdays(profile: Profile, landmarks: Landmarks, spelling: Spelling) -> None:
    days = np.unique((landmarks.tally.values + spelling.column.origin) // _DAY).astype(np.int64)
    seen = np.bincount((days + calendar.THURSDAY) % 7, minlength=7)
    if len(days) >= 100 and not seen.all():
        few = (seen > 0).sum() < 4
        names = [calendar.day_name[day] for day in np.flatnonzero((seen > 0) == few).tolist()]
        profile.note("weekdays", f"{'Always' if few else 'Never'} a {series(names, 'or')}.")
