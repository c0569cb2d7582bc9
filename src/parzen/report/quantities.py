"""The profile of a column of numbers, times or durations."""

from itertools import pairwise

import numpy as np

from parzen.abstract.bins import merge_bins
from parzen.densities.automatic.landmarks import Landmarks
from parzen.densities.parametric.ranking import rank_families
from parzen.report.chart import Axis, chart_of
from parzen.report.oddities import note_gaps, note_spikes, note_strays
from parzen.report.profile import Bar, Profile
from parzen.report.spelling import Spelling, series, share

_FEW_VALUES, _ENOUGH = 8, 20
_MOST_BINS, _WIDE_BINS, _NAMED_MODES = 5, 20, 4
_SKEWED, _VERY_SKEWED = 1.5, 4.0  # one tail's length over the other's
_HEAVY = 5.5  # the central 98% over the central half; 3.45 for a normal
_CLOSE = 0.05  # between two cdfs
_FLAT = 1.35  # the highest over the lowest density


def has_few_values(landmarks: Landmarks) -> bool:
    distinct = len(landmarks.tally.values)
    return distinct <= min(_FEW_VALUES, max(len(landmarks.ordered) / 2, 1))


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
    if not profile.levels:
        _note_shape(profile, landmarks, spelling)
        _add_bins(profile, landmarks, spelling)
    if spelling.column.kind != "M" and len(landmarks.tally.values) > 3 and not spelling.years:
        _note_family(profile, landmarks, spelling)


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
    profile.figures = {
        name: spelling.recorded(x) if x in values else finer.near(x) for name, x in ranked.items()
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
        profile.note("range", f"Takes only {len(values)} different values, from {first} to {last}.")
        return
    if step == 1 and spelling.column.kind == "f" and not low % 1:
        text = f"Whole numbers from {first} to {last}"
    else:
        text = f"From {first} to {last}"
        if step and spelling.rounded:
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
    if stops and spelling.column.kind != "M" and not spelling.years:
        text += f"; stops abruptly at {'both ends' if len(stops) > 1 else stops[0]}"
    profile.note("range", text + ".")


def _note_shape(profile: Profile, landmarks: Landmarks, spelling: Spelling) -> None:
    levels = [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99]
    bottom, lower, first, median, third, upper, top = landmarks.quantile(levels)
    blur = landmarks.step / 2 + 1e-9 * (landmarks.ordered[-1] - landmarks.ordered[0])
    ratio = (upper - median + blur) / (median - lower + blur)
    chance = np.exp(4 / np.sqrt(profile.count))
    lean = max(ratio, 1 / ratio)
    skew = "none" if lean < max(_SKEWED, chance) else "right" if ratio > 1 else "left"
    heavy = bool(top - bottom > _HEAVY * chance * (third - first + 2 * blur))
    profile.facts |= {"skew": skew, "heavy_tails": heavy}
    peaks, lone = _peaks_in_words(landmarks, spelling), len(landmarks.modes) == 1
    parts = [peaks]
    way, tail = ("high", upper) if skew == "right" else ("low", lower)
    if skew == "none":
        parts.append(("roughly symmetric" + ", with long tails" * heavy) * ("one peak" in peaks))
    elif (
        (lone or lean > _VERY_SKEWED) and spelling.column.kind != "M" and tail not in (bottom, top)
    ):
        parts.append(
            f"{'strongly ' * bool(lean > _VERY_SKEWED)}skewed towards {way} values, with 5% "
            f"{'above' if skew == 'right' else 'below'} {spelling.near(tail)}"
        )
    if text := "; ".join(filter(None, parts)):
        profile.note("shape", f"{text[0].upper()}{text[1:]}.")
    ordered = landmarks.ordered
    if heavy and ordered[0] >= 0 and spelling.column.plain and len(ordered) >= 100:
        held = ordered[-(len(ordered) // 100) :].sum() / ordered.sum()
        if held > 0.08:
            profile.note("tail", f"Heavy tail: the top 1% make up {share(held, 1)} of the total.")


def _peaks_in_words(landmarks: Landmarks, spelling: Spelling) -> str:
    (values, _, rows), line, modes = landmarks.tally, landmarks.line, landmarks.modes
    first, count, spikes = int(rows.argmax()), len(landmarks.ordered), landmarks.spikes
    leads = rows[first] > max(count / 8, 2 * np.partition(rows, -2)[-2], _ENOUGH / 2)
    if (leads or rows[first] > count / 3) and first not in spikes.places:
        return f"{share(rows[first], count)} are {spelling.recorded(values[first])}"
    if line.curve is None or rows[spikes.places[: spikes.towering]].sum() > count / 2:
        return ""
    curve = line.shape[0]
    edges = np.linspace(values[0] - landmarks.step / 2, values[-1] + landmarks.step / 2, 9)
    heights, passed = curve.between(edges[:-1], edges[1:]), curve.below(modes)[0]
    shown = np.sort(line.rounded(modes[:_NAMED_MODES]).clip(values[0], values[-1]))
    places = series([*dict.fromkeys(map(spelling.near, shown))])
    if len(modes) > 1:
        text = f"{len(modes)} peaks, {'the largest ' * (len(modes) > _NAMED_MODES)}near {places}"
    elif heights.max() < _FLAT * heights.min():
        text = "spread about evenly"
    elif 0.03 < passed < 0.97:
        text = f"one peak, near {places}"
    else:
        text = f"densest at the {'low' if passed < 0.5 else 'high'} end"
    aside = rows[spikes.places[: spikes.towering]].sum() > count / 20
    return "spikes aside, " * bool(aside) + text + " on a log scale" * bool(landmarks.log_floor)


def _note_family(profile: Profile, landmarks: Landmarks, spelling: Spelling) -> None:
    ranking = rank_families(landmarks.ordered)
    if ranking.fits is None or (best := ranking.best) is None:
        return
    profile.facts["family"] = {"name": best.family, "fits": ranking.fits}
    if ranking.fits and not spelling.column.origin:
        apart = "Spikes aside, the" if ranking.atoms else "The"
        profile.note("family", f"{apart} {best.family} distribution fits ({best.summary()}).")
    elif not ranking.fits and not profile.levels:
        close = f"; {best.family} comes closest" * bool(ranking[best.family].distance < _CLOSE)
        profile.note("family", f"No standard distribution fits{close}.")


def _add_bins(profile: Profile, landmarks: Landmarks, spelling: Spelling) -> None:
    """Each bin is named by the least and greatest values in it, so none is in doubt."""
    ordered, (values, _, _), (below, above) = landmarks.ordered, landmarks.tally, landmarks.strays
    inner = ordered[
        ordered.searchsorted(values[below]) : ordered.searchsorted(values[-1 - above], "right")
    ]
    # Heaps would each claim a narrow bin, so such a column starts from wide ones.
    wide = np.unique(inner[np.linspace(0, len(inner) - 1, _WIDE_BINS + 1).astype(int)])
    heaped = len(landmarks.spikes.places) > _MOST_BINS / 2 and len(wide) > _MOST_BINS
    merged = merge_bins(inner, bins=wide if heaped else "auto")
    if merged.k > _MOST_BINS:
        merged = merged.cut(_MOST_BINS)
    cuts = np.unique(np.r_[0, ordered.searchsorted(merged.edges[1:-1]), len(ordered)]).tolist()
    for start, stop in pairwise(cuts):
        low, high = ordered[start], ordered[stop - 1]
        name = " to ".join(dict.fromkeys(map(spelling.recorded, (low, high))))
        profile.facts["bins"].append(
            {"low": spelling.value(low), "high": spelling.value(high), "count": stop - start}
        )
        profile.bins += [Bar(name, stop - start)] * (len(cuts) > 2)
