"""What every method returns: groups with labels, and for a merging the way to any other number."""

from abc import ABC, abstractmethod
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np

from parzen.abstract.suggestion import before_jump
from parzen.abstract.wording import summary
from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import lazy
from parzen.data.tables import Array
from parzen.engine.merging.tree import Tree

Fit = TypeVar("Fit")

MISSING, UNSEEN = -1, -2
_TREATMENTS = ("missing", "largest", "error")


def checked_k(k: Any) -> int | None:
    """A number of groups, or None for "auto"."""
    if isinstance(k, str) and k == "auto":
        return None
    if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
        raise ValueError(
            f"k={k!r} is not a number of groups; give a whole number from 1, or 'auto'"
        )
    return int(k)


def check_choice(value: Any, argument: str, choices: Any) -> None:
    if not (isinstance(value, str | bool | np.bool_) and value in choices):
        raise ValueError(
            f"{argument}={value!r:.60} is not known; give one of {', '.join(map(repr, choices))}"
        )


class Trace(NamedTuple):
    """`cost[i]` is that of the merge that leaves `k[i]` groups. The last merge comes first."""

    k: Integers
    cost: Floats


class Grouping(ABC):
    """`k` groups, numbered from 0, of `n` observations. `missing` rows were left out."""

    k: int
    n: int
    missing: int

    @property
    @abstractmethod
    def labels(self) -> tuple[str, ...]:
        """A readable name for each group."""

    @property
    @abstractmethod
    def sizes(self) -> Array:
        """The observations in each group, or the sum of their weights."""

    def transform(self, data: Any, *, unseen: str = "missing") -> Integers:
        """The number of each row's group, or −1 if its value is missing.

        A category that the fit did not see gets −1 too, or with `unseen="largest"` the largest
        group; `unseen="error"` refuses it. A number beyond the data joins the nearest group.
        """
        check_choice(unseen, "unseen", _TREATMENTS)
        codes = self._locate(data)
        if (new := codes == UNSEEN).any():
            if unseen == "error":
                raise ValueError(
                    f"data has an unseen category at index {new.argmax()}; "
                    "give unseen='missing' or unseen='largest' to accept it"
                )
            codes[new] = MISSING if unseen == "missing" else self.sizes.argmax()
        return codes

    def label(self, data: Any, *, unseen: str = "missing") -> Array:
        """As `transform`, but the label of each row's group, or None."""
        return np.asarray(
            np.array([*self.labels, None], object)[self.transform(data, unseen=unseen)]
        )

    def __repr__(self) -> str:
        head = f"{self._subject()}: {self.k:,} group{'s' * (self.k > 1)}{self._remark()}"
        return summary(head, self.n, self.missing, self.labels, self.sizes)

    def _remark(self) -> str:
        return ""

    @abstractmethod
    def _subject(self) -> str: ...

    @abstractmethod
    def _locate(self, data: Any) -> Integers:
        """Groups, `MISSING` or `UNSEEN`, in a new array."""


class Merging(Grouping, Generic[Fit]):
    """One run of merges, from the starting groups down to one, seen where `k` are left."""

    def __init__(self, fit: Fit, tree: Tree, k: int | None, n: int, missing: int) -> None:
        self._fit, self._tree, self.n, self.missing = fit, tree, n, missing
        self.k = min(k or self.suggested_k, len(tree.costs) + 1)

    @property
    def trace(self) -> Trace:
        """The cost of each merge, for k = 1, 2, and so on. It need not fall as k grows."""
        costs = self._tree.costs[::-1].copy()
        return Trace(np.arange(1, len(costs) + 1), costs)

    @lazy
    def suggested_k(self) -> int:
        """The number of groups that k="auto" gives."""
        return self._suggest()

    @property
    def total_cost(self) -> float:
        """The cost of the merges that lead to these groups."""
        return float(self._tree.costs[: len(self._tree.costs) + 1 - self.k].sum())

    @property
    def merges(self) -> Integers:
        """In order, the two groups of every merge, each known by its first starting group."""
        return np.stack(self._tree[:2], axis=1)

    def cut(self, k: int | str) -> Self:
        """The same merges, seen where `k` groups are left."""
        return type(self)(self._fit, self._tree, checked_k(k), self.n, self.missing)

    @lazy
    def _codes(self) -> Integers:
        """The group of each starting group."""
        return self._tree.cut(self.k)

    def _suggest(self) -> int:
        return before_jump(self._tree.costs[::-1])

    def _remark(self) -> str:
        suggested = "as" if self.k == self.suggested_k else self.suggested_k
        return f" from {len(self._tree.costs) + 1:,} ({suggested} suggested)"
