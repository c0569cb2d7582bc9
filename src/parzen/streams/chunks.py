"""One piece of the data. Unlike the whole, it may have no rows."""

from typing import Any, NamedTuple

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.sample import NoRows, Sample, Unchecked, checked, unchecked

_MOST_WEIGHT, _LEAST_SQUARES = 1e100, 1e-200


class Chunk(NamedTuple):
    sample: Sample
    """It may refer to the user's array."""
    masses: Floats | None
    """The weights or counts of its rows as they were given, so that chunks can be compared."""
    weighted: bool

    @property
    def mass(self) -> float:
        return self.sample.mass if self.masses is None else float(self.masses.sum())

    def source(self) -> Unchecked:
        points, argument = self.sample.points, "weights" if self.weighted else "counts"
        return Unchecked(points, len(points), self.sample.columns, self.masses, argument)


def chunk_of(
    data: Any, weights: Any, counts: Any, like: tuple[Column, ...] | None = None
) -> tuple[Chunk | None, int]:
    """The usable rows, if there are any, and how many were missing. `like` codes the columns."""
    try:
        source = unchecked(data, weights, counts, like=like)
        sample = checked(source, own=False)
    except NoRows as nothing:
        return None, nothing.missing
    masses = source.masses
    if (
        masses is not None
        and masses.max(where=sample.kept is None or sample.kept, initial=0) > _MOST_WEIGHT
    ):
        raise ValueError(
            f"weights reach beyond {_MOST_WEIGHT:g}, the limit for data in pieces; "
            "divide them all by a constant"
        )
    masses = masses if masses is None or sample.kept is None else masses[sample.kept]
    return Chunk(sample, masses, weights is not None), sample.missing


def effective_size(mass: float, squares: float) -> float:
    """From the sum of all the weights, and of their squares."""
    if squares < _LEAST_SQUARES:
        raise ValueError(
            "weights are all below 1e-100, the limit for data in pieces; multiply them by a "
            "constant"
        )
    return mass / squares * mass


def no_rows(missing: int) -> NoRows:
    found = f": all {missing:,} have a missing value" * bool(missing)
    return NoRows(f"data has no usable rows{found}; give at least one complete row", missing)
