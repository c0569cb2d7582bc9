"""Groups of the levels of one categorical variable."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from parzen.abstract.results import MISSING, UNSEEN, Merging
from parzen.abstract.rows import as_sizes
from parzen.abstract.suggestion import before_jump
from parzen.abstract.wording import joined
from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import lazy
from parzen.data.categories import Levels
from parzen.data.columns import Column
from parzen.data.queries import queries_of
from parzen.data.tables import Array

Details = TypeVar("Details")

_MOST_UNORDERED = 20_000


class Categories(NamedTuple):
    column: Column
    leaves: Integers
    """Each level's starting group."""
    masses: Floats
    """For each level."""
    weighted: bool
    ordered: bool
    chance: float | None
    """What a merge of alike levels might cost, if that is known."""


def check_pairs(column: Column, remedy: str) -> None:
    if len(column.levels) > _MOST_UNORDERED:
        raise ValueError(
            f"{'data' if column.name is None else repr(column.name)} has {len(column.levels):,} "
            f"levels, and the limit for comparing all pairs is {_MOST_UNORDERED:,}; "
            f"pool the rare ones first, or give {remedy}"
        )


def gathered(items: Sequence[Hashable], codes: Integers) -> tuple[Levels, ...]:
    """The items that have each code."""
    found: list[list[Hashable]] = [[] for _ in range(codes.max() + 1)]
    for item, code in zip(items, codes.tolist(), strict=True):
        found[code].append(item)
    return tuple(map(tuple, found))


class CategoryMerging(Merging[tuple[Categories, Details]]):
    """Levels merged into groups."""

    @lazy
    def groups(self) -> tuple[Levels, ...]:
        """The levels in each group."""
        return gathered(self._fit[0].column.levels, self._level_codes)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(joined(group, self._fit[0].ordered) for group in self.groups)

    @property
    def mapping(self) -> dict[Hashable, str]:
        """Each level's label, for a frame's `map` or `replace`."""
        labels = map(self.labels.__getitem__, self._level_codes.tolist())
        return dict(zip(self._fit[0].column.levels, labels, strict=True))

    @property
    def levels(self) -> Levels:
        """The starting groups, as `merges` numbers them."""
        levels = self._fit[0].column.levels
        return tuple(levels[place] for place in self._fit[0].leaves.argsort())

    @property
    def order(self) -> Levels:
        """The levels, so arranged that every group of every cut is one stretch."""
        return tuple(map(self.levels.__getitem__, self._tree.order()))

    @property
    def sizes(self) -> Array:
        return as_sizes(np.bincount(self._level_codes, self._fit[0].masses), self._fit[0].weighted)

    @lazy
    def _level_codes(self) -> Integers:
        return self._codes[self._fit[0].leaves]

    def _suggest(self) -> int:
        return before_jump(self._tree.costs[::-1], self._fit[0].chance)

    def _locate(self, data: Any) -> Integers:
        places, shape = queries_of(data, (self._fit[0].column,), "data")
        table = np.r_[self._level_codes, MISSING, UNSEEN]
        return np.asarray(table[np.nan_to_num(places, nan=-2).astype(np.int64)].reshape(shape))
