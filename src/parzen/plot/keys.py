"""Words and marks that the plots of one variable share."""

from collections.abc import Sequence
from typing import Any

from parzen.data.categories import Levels
from parzen.densities.sketch.profiles import Profile, overlays
from parzen.densities.sketch.series import Series, Variable
from parzen.densities.wording import joined
from parzen.plot.frame import Side, inches_of
from parzen.plot.style import BESIDE, backing, ink, legend, paper, percent, plain_text

Key = tuple[Any, str]

_MOST_INSIDE, _KEY_INCHES = 4, 0.18
_MOST_LABELLED = 4


def name_of(label: Levels, longest: int = 40) -> str:
    return ", ".join(plain_text(level, longest) for level in label)


def finish(
    side: Side,
    variable: Variable,
    marks: Sequence[tuple[Any, Any, Profile]],
    label: str | None,
    overlay: Any,
    more: Sequence[Key] = (),
) -> None:
    """Add point masses, overlays and the legend to each series' (artist, colour, profile)."""
    ax, keys = side.axis.axes, []
    stems(side, [(colour, profile) for _, colour, profile in marks])
    for series, (artist, _, profile) in zip(variable.series, marks, strict=True):
        if series.label:
            atoms = _in_words(side, profile) if len(profile.atoms) <= 2 else []
            details = joined([f"n = {series.source.n:,}", *atoms], "; ")
            keys.append((artist, f"{name_of(series.label, 30)} ({details})"))
    if label is not None:
        marks[0][0].set_label(plain_text(label).replace("$", r"\$"))
    keys += more
    top = ax.get_ylim()[1]
    for index, (name, line) in enumerate(
        overlays(overlay, variable.series, side.ruler, side.window)
    ):
        style = ("--", ":", "-.")[index % 3]
        (artist,) = ax.plot(side(line.points), line.heights, color=ink(), linestyle=style, lw=1.2)
        keys.append((artist, plain_text(name)))
    if ax.get_ylim()[1] > 2 * top:  # a poor fit or a pole must not flatten the data
        ax.set_ylim(0, 2 * top)
    placing = BESIDE if len(keys) > _MOST_INSIDE else {}
    if keys and not placing:
        taken = min(_KEY_INCHES * (len(keys) + 1.5) / inches_of(ax)[1], 0.5)
        ax.set_ymargin(taken / (1 - taken))
    legend(ax, keys, next(iter(variable.titles), None), **placing)
    ax.set_ylabel(side.density_label)


def few_dots(side: Side, series: Series, colour: Any) -> tuple[Any, Any, Profile]:
    """Draw a tiny group at the foot of the axes, and return its marks for `finish`."""
    ax, places = side.axis.axes, side(series.ordered.values)
    look = {"color": colour, "markeredgecolor": paper(ax), "zorder": 3}
    (dots,) = ax.plot(places, 0 * places + 0.025, "D", transform=ax.get_xaxis_transform(), **look)
    return dots, colour, Profile()


def stem_ceiling(profiles: Sequence[Profile]) -> float:
    """The probability of a stem that would reach the top of the axes."""
    return min(max(float(profile.shares.max(initial=0.25)) for profile in profiles) / 0.7, 1.15)


def _in_words(side: Side, profile: Profile) -> list[str]:
    pairs = zip(profile.atoms, profile.shares, strict=True)
    return [f"{percent(share)} at {side.text(atom)}" for atom, share in pairs]


def stems(side: Side, marks: Sequence[tuple[Any, Profile]]) -> None:
    """A probability is no density, so stems have a scale of their own and say what they hold."""
    ax, ceiling = side.axis.axes, stem_ceiling([profile for _, profile in marks])
    along, (low, high) = ax.get_xaxis_transform(), side.ruler.even(side.window)
    wide, tall = (1.1, 0.18) / inches_of(ax)  # of a label
    for colour, profile in marks:
        places, heights = side(profile.atoms), profile.shares / ceiling
        if not len(places):
            continue
        ax.vlines(places, 0, heights, colors=[colour], transform=along, linewidth=2)
        ax.plot(places, heights, "o", color=colour, markersize=5, transform=along)
        if len(marks) > 1 or len(places) > _MOST_LABELLED:
            continue
        shares, last = (side.ruler.even(profile.atoms) - low) / (high - low or 1), (-1.0, -1.0)
        for place, height, text, at in zip(
            places, heights, _in_words(side, profile), shares, strict=True
        ):
            crowded = at - last[0] < wide and abs(height - last[1]) < tall
            last = at, last[1] + tall if crowded else height
            ax.annotate(
                text,
                (place, last[1]),
                (-3 if at < 0.8 else 3, 6),
                xycoords=along,
                textcoords="offset points",
                ha="left" if at < 0.8 else "right",
                size="small",
                bbox=backing(ax),
                usetex=False,
            )
