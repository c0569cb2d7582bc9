"""Peaks, skew and tails in words."""

import numpy as np

from parzen.densities.automatic.landmarks import Landmarks
from parzen.report.profile import Profile
from parzen.report.spelling import Spelling, series, share

_NAMED_MODES, _MANY_ROWS = 4, 10
_SKEWED, _VERY_SKEWED = 1.5, 4.0  # one tail's length over the other's
_HEAVY = 5.5  # the central 98% over the central half; 3.45 for a normal
_EVEN = "spread about evenly"
_AS_DENSE = 0.8
_FLAT = 1.35  # the highest over the lowest density


def note_shape(profile: Profile, landmarks: Landmarks, spelling: Spelling, even: bool) -> None:
    """`even` says that a uniform distribution fits, so a hump or a lean may be chance."""
    levels = [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99]
    bottom, lower, first, median, third, upper, top = landmarks.quantile(levels)
    blur = landmarks.step / 2 + 1e-9 * (landmarks.ordered[-1] - landmarks.ordered[0])
    ratio = (upper - median + blur) / (median - lower + blur)
    chance = np.exp(4 / np.sqrt(profile.count))
    outer = (top - median + blur) / (median - bottom + blur)
    if 1 / _SKEWED < ratio < _SKEWED and max(outer, 1 / outer) > _SKEWED * chance**2:
        ratio = outer  # only the far tails differ
    lean = max(ratio, 1 / ratio)
    skew = "none" if lean < max(_SKEWED, chance) else "right" if ratio > 1 else "left"
    heavy = bool(top - bottom > _HEAVY * chance * (third - first + 2 * blur))
    profile.facts |= {"skew": skew, "heavy_tails": heavy}
    peaks, lone = _peaks_in_words(landmarks, spelling), len(landmarks.modes) == 1
    if even and len(landmarks.modes) < 2 and peaks != _EVEN:
        profile.note("shape", "No clear peak: the values may be spread evenly.")
        return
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
        if held > 0.1:
            profile.note("tail", f"Heavy tail: the top 1% make up {share(held, 1)} of the total.")


def _peaks_in_words(landmarks: Landmarks, spelling: Spelling) -> str:
    (values, _, rows), line, modes = landmarks.tally, landmarks.line, landmarks.modes
    first, count, spikes = int(rows.argmax()), len(landmarks.ordered), landmarks.spikes
    leads = rows[first] > max(count / 8, 2 * np.partition(rows, -2)[-2], _MANY_ROWS)
    if ((leads and len(modes) < 2) or rows[first] > count / 3) and first not in spikes.places:
        value = spelling.recorded(values[first])
        return f"the commonest value is {value} ({share(rows[first], count)})"
    recurring = len(landmarks.singular_gaps) < len(landmarks.gaps)
    if line.curve is None or recurring or rows[spikes.places[: spikes.towering]].sum() > count / 2:
        return ""
    curve = line.shape[0]
    edges = np.linspace(values[0] - landmarks.step / 2, values[-1] + landmarks.step / 2, 9)
    heights, passed = curve.between(edges[:-1], edges[1:]), curve.below(modes)[0]
    shown = np.sort(line.rounded(modes[:_NAMED_MODES]).clip(values[0], values[-1]))
    places = series([*dict.fromkeys(map(spelling.near, shown))])
    if len(modes) > 1:
        text = f"{len(modes)} peaks, {'the largest ' * (len(modes) > _NAMED_MODES)}near {places}"
    elif heights.max() < _FLAT * heights.min():
        text = _EVEN
    elif 0.03 < passed < 0.97 and values[0] < shown[0] < values[-1]:
        text = f"one peak, near {places}"
    elif heights[0 if passed < 0.5 else -1] >= _AS_DENSE * heights.max():
        text = f"densest at the {'low' if passed < 0.5 else 'high'} end"
    else:  # a needle at an end, and the bulk elsewhere
        return ""
    aside = rows[spikes.places[: spikes.towering]].sum() > count / 20
    return "spikes aside, " * bool(aside) + text + " on a log scale" * bool(landmarks.log_floor)
