"""What `rank_families` returns, and its words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from parzen.densities.parametric.estimate import Parametric, shown
from parzen.densities.parametric.families import family_named

_CLOSE = 4.0  # in AIC
_MOST_RIVALS = 3


class Rank(NamedTuple):
    """One family's fit."""

    family: str
    log_likelihood: float
    aic: float
    distance: float
    """The largest difference between its cdf and the data's."""
    fits: bool
    """Whether chance explains its differences from the data and from the likeliest family."""
    density: Parametric


class Misfit(NamedTuple):
    """The interval in which a fit is most clearly wrong. An open end is None."""

    low: Any
    high: Any
    observed: float
    """The share of the data inside, point masses aside."""
    expected: float
    where: str
    """The interval in words."""

    def __str__(self) -> str:
        observed, expected = _percentages(self.observed, self.expected)
        return f"{observed} of the values are {self.where}, where it expects {expected}"


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """The families from the lowest AIC up. It can be iterated, and indexed by place or name."""

    ranks: tuple[Rank, ...]
    fits: bool | None
    """Whether any family fits. None if there are too few values to tell."""
    misfit: Misfit | None
    """If none fits, where the best fails."""
    atoms: dict[Any, float]
    """Point masses and their shares. The families are fitted to the rest."""
    step: float
    """The rounding step, or 0 for exact values and for a histogram."""
    skipped: dict[str, str]
    """Why each other family is not ranked."""

    @property
    def best(self) -> Parametric | None:
        """The first family that fits, or else the first of all, if any could be fitted."""
        return min(self.ranks, key=lambda rank: not rank.fits).density if self.ranks else None

    @property
    def verdict(self) -> str:
        """The finding in a sentence."""
        piles = ", ".join(
            f"{_percentages(share)[0]} exactly {shown(value, 10)}"
            for value, share in self.atoms.items()
        )
        if sum(self.atoms.values()) == 1:
            return piles
        return f"{piles}; for the rest, {self._finding()}" if piles else self._finding()

    def __len__(self) -> int:
        return len(self.ranks)

    def __iter__(self) -> Iterator[Rank]:
        return iter(self.ranks)

    def __getitem__(self, key: int | str) -> Rank:
        if not isinstance(key, str):
            return self.ranks[key]
        name, ranks = family_named(key, "key").name, {rank.family: rank for rank in self.ranks}
        if name not in ranks:
            raise KeyError(f"{name} {self.skipped.get(name, 'was not among the families tried')}")
        return ranks[name]

    def __repr__(self) -> str:
        rows = [("family", "log-likelihood", "AIC", "distance", "fits", "parameters")]
        for family, likelihood, aic, distance, fits, density in self.ranks:
            figures = f"{likelihood:,.1f}", f"{aic:,.1f}", f"{distance:.4f}"
            rows.append((family, *figures, "yes" if fits else "no", density.summary()))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map("{:{}{}}".format, row, "<>>><<", widths)).rstrip() for row in rows]
        return "\n".join([self.verdict, *lines * bool(self.ranks)])

    def _finding(self) -> str:
        best = self.best
        if self.fits is None:
            return "too few different values to tell families apart"
        if best is None:
            return "none fits; no family allows these values"
        if not self.fits:
            return f"none fits; the closest is {best.family}, but {self.misfit}"
        close = [r for r in self.ranks if r.fits and r.aic < best.aic + _CLOSE]
        rivals = [rank.family for rank in close[1 : _MOST_RIVALS + 1]]
        if more := len(close) - 1 - len(rivals):
            rivals.append(f"{more} more")
        also = f"; about as good: {', '.join(rivals)}" * bool(rivals)
        return f"{best.family} fits ({best.summary()}){also}"


def _percentages(*shares: float) -> list[str]:
    """With as many digits as tell them apart, and keep them from 100%."""
    for digits in range(2, 8):
        numbers = [float(f"{100 * share:.{digits}g}") for share in shares]
        if len({*numbers, 100}) == len({*shares, 1}):
            break
    return [f"{x:f}".rstrip("0").rstrip(".") + "%" if x >= 1e-6 else "none" for x in numbers]
