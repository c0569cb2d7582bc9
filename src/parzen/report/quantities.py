"""The profile of a column of numbers, times or durations."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from parzen.abstract.bins import merge_bins
from parzen.densities.automatic.landmarks import Landmarks
from parzen.densities.parametric.families import FAMILIES
from parzen.densities.parametric.ranking import rank_families
from parzen.densities.parametric.verdict import Ranking
from parzen.densities.wording import counted
from parzen.report.chart import Axis, chart_of
from parzen.report.oddities import note_gaps, note_spikes, note_strays
from parzen.report.profile import Bar, Profile
from parzen.report.shape import note_shape
from parzen.report.spelling import Spelling, number, series
from parzen.selection.recording.rounding import MONTH

_ENOUGH = 20
_LEAST_BIN = 0.01  # of the rows
_MOST_BINS, _WIDE_BINS = 5, 20
_CLOSE = 0.05  # between two cdfs
_UNEVEN = 1.5  # Kolmogorov's statistic at 2%
_AS_GOOD = 4.0  # in AIC
_COUNTABLE = 60  # steps, as for months, days and minutes, whose ends are no news


def sketch(profile: Profile, landmarks: Landmarks, spelling: Spelling, axis: Axis | None) -> None:
    """The figures, oddities and picture. With no axis, each value gets a bar."""
    _note_figures(profile, landmarks, spelling)
    note_gaps(profile, landmarks, spelling)
    note_spikes(profile, landmarks, spelling)
    note_strays(profile, landmarks, spelling)
    profile.facts["scale"] = "log" if landmarks.log_floor else "linear"
    profile.facts["modes"] = [spelling.estimate(x) for x in np.sort(landmarks.modes)]
    if axis:
        profile.chart = chart_of(landmarks, axis, spelling)
        return
    pairs = [*zip(landmarks.tally.values, map(int, landmarks.tally.rows), strict=True)]
    profile.levels = [Bar(spelling.recorded(x), rows) for x, rows in pairs]
    profile.facts["levels"] = [{"value": spelling.value(x), "count": rows} for x, rows in pairs]


def elaborate(profile: Profile, landmarks: Landmarks, spelling: Spelling) -> None:
    """The range, shape, family and bins."""
    _note_range(profile, landmarks, spelling)
    profile.facts |= {"skew": None, "heavy_tails": None, "family": None, "bins": []}
    if profile.count < _ENOUGH:
        if len(landmarks.tally.values) > 1:
            profile.note("shape", "Too few values to tell the shape.")
        return
    ranking = None
    if spelling.column.kind != "M" and len(landmarks.tally.values) > 3 and not spelling.years:
        ranking = _wary_of_uniform(rank_families(landmarks.ordered), landmarks)
    if not profile.levels:
        even = bool(ranking and ranking.fits and ranking.best and ranking.best.family == "uniform")
        even |= spelling.column.kind == "M" and _is_level(landmarks)
        note_shape(profile, landmarks, spelling, even)
        _add_bins(profile, landmarks, spelling, 1 if even else _MOST_BINS)
    if ranking:
        _note_family(profile, ranking, spelling)


def _is_level(landmarks: Landmarks) -> bool:
    """Whether the values pass Kolmogorov's test of an even spread."""
    (values, _, rows), step = landmarks.tally, landmarks.step
    passed = (rows.cumsum() - rows / 2) / rows.sum()
    along = (values - values[0] + step / 2) / (values[-1] - values[0] + step)
    return bool(np.abs(passed - along).max() * rows.sum() ** 0.5 < _UNEVEN)


def _wary_of_uniform(ranking: Ranking, landmarks: Landmarks) -> Ranking:
    """A narrow pass is not enough to say "no peak" beside a curve that has one."""
    aics = {rank.family: rank.aic for rank in ranking}
    is_tied = aics.get("normal", np.inf) < aics.get("uniform", np.inf) + _AS_GOOD
    if ranking.atoms or (_is_level(landmarks) and not is_tied):
        return ranking
    ranks = tuple(rank._replace(fits=rank.fits and rank.family != "uniform") for rank in ranking)
    return replace(ranking, ranks=ranks, fits=ranking.fits and any(rank.fits for rank in ranks))


def _note_figures(profile: Profile, landmarks: Landmarks, spelling: Spelling) -> None:
    low, first, median, third, high = landmarks.quantile([0, 0.25, 0.5, 0.75, 1])
    span = float(high - low) or 1.0
    scaled = (landmarks.ordered - median) / span  # so that squares neither overflow nor cancel
    mean = median + span * scaled.mean()
    deviation = float(f"{span * scaled.std(ddof=1):.6g}") if len(scaled) > 1 else None
    profile.facts |= {
        "distinct": len(landmarks.tally.values),
        "min": spelling.value(low),
        "quartiles": [spelling.estimate(x) for x in (first, median, third)],
        "max": spelling.value(high),
        "mean": spelling.estimate(mean),
        "std": deviation,
    }
    values, finer = landmarks.tally.values, spelling.finer()
    ranked = {"least": low, "25%": first, "median": median, "75%": third, "greatest": high}
    exact = values if spelling.column.kind != "M" else [low, high]
    profile.figures = {
        name: spelling.recorded(x) if x in exact else finer.near(x) for name, x in ranked.items()
    } | {"mean": finer.near(mean)}


def _note_range(profile: Profile, landmarks: Landmarks, spelling: Spelling) -> None:
    values, step, findings = landmarks.tally.values, landmarks.step, landmarks.line.findings
    low, high = values[[0, -1]]
    # Data of one sign are always bounded at 0, which is news only if they come near it.
    near = step + (high - low) / 50
    rooms = zip((low - findings.low, findings.high - high), landmarks.strays, strict=True)
    abrupt = [room <= near and not strays for room, strays in rooms]
    profile.facts["step"] = float(f"{step:.9g}") or None
    profile.facts["bounds"] = [
        spelling.value(end) if sharp else None
        for end, sharp in zip((low, high), abrupt, strict=True)
    ]
    if low == high:
        subject = "Every value" if profile.count > 1 else "The only value"
        profile.note("constant", f"{subject} is {spelling.exact(low)}.")
        return
    first, last = spelling.recorded(low), spelling.recorded(high)
    if profile.levels:
        profile.note("levels", f"Takes only the values {series([*dict(profile.levels)])}.")
        return
    if step == 1 and spelling.column.kind == "f" and not low % 1:
        text = f"Whole numbers from {first} to {last}"
    else:
        text = f"From {first} to {last}"
        if findings.lattice and findings.lattice.epoch is not None:
            text += f", in steps of {counted(round(step / MONTH), 'month')}"
        elif step and spelling.rounded:
            text += f", in steps of {spelling.length(step)}"
        elif len(values) < profile.count / 2:
            text += f", with only {len(values):,} different values"
    # A spike at an end has its own sentence, and a stop at 0 surprises nobody.
    ends = zip((first, last), (0, len(values) - 1), abrupt, strict=True)
    stops = [
        name
        for name, at, sharp in ends
        if sharp and abs(values[at]) > near and at not in landmarks.spikes.places
    ]
    if (
        stops
        and spelling.column.kind != "M"
        and not spelling.years
        and high - low > _COUNTABLE * step
    ):
        text += f"; stops abruptly at {'both ends' if len(stops) > 1 else stops[0]}"
    profile.note("range", text + ".")


def _note_family(profile: Profile, ranking: Ranking, spelling: Spelling) -> None:
    if ranking.fits is None or (best := ranking.best) is None or spelling.column.origin:
        return
    parameters = {name: float(f"{value:.6g}") for name, value in best.parameters.items()}
    profile.facts["family"] = {"name": best.family, "fits": ranking.fits, "parameters": parameters}
    if profile.levels and not (ranking.fits and FAMILIES[best.family].discrete):
        return
    if ranking.fits:
        plain = re.sub(r"[\d.]+e\+\d+", lambda found: number(float(found[0])), best.summary())
        plain += ", in seconds" * (spelling.column.kind == "m")
        lead = "Spikes aside, consistent" if ranking.atoms else "Consistent"
        profile.note("family", f"{lead} with the {best.family} distribution ({plain}).")
    else:
        close = f"; {best.family} comes closest" * bool(ranking[best.family].distance < _CLOSE)
        profile.note("family", f"No standard distribution fits{close}.")


def _add_bins(profile: Profile, landmarks: Landmarks, spelling: Spelling, most: int) -> None:
    """Each bin is named by the least and greatest values in it, so none is in doubt."""
    ordered, (values, _, _), (below, above) = landmarks.ordered, landmarks.tally, landmarks.strays
    inner = ordered[
        ordered.searchsorted(values[below]) : ordered.searchsorted(values[-1 - above], "right")
    ]
    # Heaps would each claim a narrow bin, so such a column starts from wide ones.
    wide = np.unique(inner[np.linspace(0, len(inner) - 1, _WIDE_BINS + 1).astype(int)])
    heaped = len(landmarks.spikes.places) > _MOST_BINS / 2 and len(wide) > _MOST_BINS
    merged = merge_bins(inner, bins=wide if heaped else "auto")
    if merged.k > most:
        merged = merged.cut(most)
    cuts, least = [0], _LEAST_BIN * len(ordered)
    for cut in ordered.searchsorted(merged.edges[1:-1]).tolist():
        cuts += [cut] * (min(cut - cuts[-1], len(ordered) - cut) >= least)
    cuts.append(len(ordered))
    for start, stop in pairwise(cuts):
        low, high = ordered[start], ordered[stop - 1]
        name = " to ".join(dict.fromkeys(map(spelling.recorded, (low, high))))
        profile.facts["bins"].append(
            {"low": spelling.value(low), "high": spelling.value(high), "count": stop - start}
        )
        profile.bins += [Bar(name, stop - start)] * (len(cuts) > 2)
