"""Spikes, gaps and strays: the findings that most often mean something happened to the data."""

import calendar

import numpy as np

from parzen.densities.automatic.landmarks import Landmarks
from parzen.densities.wording import counted
from parzen.report.profile import Profile
from parzen.report.spelling import Spelling, series, share, values_are

_SPOKEN, _LISTED = 3, 20
_HEAPED = 0.02  # of the rows
_DAY = 86400


def note_spikes(profile: Profile, landmarks: Landmarks, spelling: Spelling) -> None:
    (values, _, rows), (places, towering) = landmarks.tally, landmarks.spikes
    profile.facts["spikes"] = [
        {"value": spelling.value(values[at]), "count": int(rows[at])} for at in places[:_LISTED]
    ]
    named = places if len(places) <= _SPOKEN else places[: min(towering, _SPOKEN)]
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
            f"{'other ' * bool(len(named))}favoured ones, such as {examples}.",
        )


def note_gaps(profile: Profile, landmarks: Landmarks, spelling: Spelling) -> None:
    values, step, gaps = landmarks.tally.values, landmarks.step, landmarks.gaps
    if spelling.column.kind == "M":
        _note_weekdays(profile, landmarks, spelling)
    spoken = landmarks.singular_gaps[:_SPOKEN]
    listed = [*dict.fromkeys(spoken + gaps)][:_LISTED]
    ends = {at: _inside(values[at], values[at + 1], landmarks) for at, _ in listed}
    profile.facts["gaps"] = [
        {
            "low": spelling.value(ends[at][0]),
            "high": spelling.value(ends[at][1]),
            "expected": round(expected),
        }
        for at, expected in listed
    ]
    for at, expected in spoken:
        low, high = map(spelling.recorded, ends[at])
        where = (
            (f"of {low}" if low == high else f"from {low} to {high}")
            if step
            else f"between {low} and {high}"
        )
        profile.note(
            "gap",
            f"No values {where}, where about {float(f'{expected:.2g}'):,.0f} would be expected.",
            3.5 + min(expected / profile.count, 1),
        )
    if others := len(gaps) - len(spoken):
        usual = np.median([values[at + 1] - values[at] - step for at, _ in gaps[len(spoken) :]])
        length = f", typically {spelling.length(float(f'{usual:.3g}'))} long" * (others > _SPOKEN)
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
        if not np.isin(places, landmarks.spikes.places[: landmarks.spikes.towering]).all():
            texts = [spelling.recorded(values[at]) for at in places]
            which = series(texts) if len(texts) <= _SPOKEN else f"{texts[0]} to {texts[-1]}"
            profile.note(
                "outliers",
                f"{values_are(rows[places].sum())} far {word} the rest: {which}. "
                f"The others {verb} at {spelling.recorded(values[nearest])}.",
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
