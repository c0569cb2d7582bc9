"""A Dask collection as chunks, and reductions over them. Dask does all the scheduling."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from parzen.compiled.threads import lazy, one_thread
from parzen.data.columns import Column
from parzen.data.sample import Unchecked
from parzen.data.streamed import is_dask
from parzen.streams.chunks import Chunk, chunk_of, no_rows

Delayed = Any
Result = TypeVar("Result")
_FAN_IN = 8


class Reduction(NamedTuple):
    read: Callable[..., Any]
    """From a `Chunk`, its partition's number and any arguments. None stands for nothing."""
    combine: Callable[[Any, Any], Any]
    """It must leave its arguments as they are, as Dask may run a task twice."""


class Partitions:
    def __init__(self, data: Any, weights: Any, counts: Any) -> None:
        require_rows(data, "data")
        blocks = blocks_of(data)
        masses = [_beside(data, *given) for given in ((weights, "weights"), (counts, "counts"))]
        self._parts = [*zip(blocks, *masses, strict=True)]
        kinds = [data.dtype] if hasattr(data, "dtype") else data.dtypes
        self._only_floats = all(kind.kind == "f" for kind in kinds)
        self.dimension = (
            1
            if data.ndim == 1
            else data.shape[1] - sum(isinstance(given, str) for given in (weights, counts))
        )

    def __len__(self) -> int:
        return len(self._parts)

    @lazy
    def columns(self) -> tuple[Column, ...]:
        """One partition's coding serves for all."""
        return self.first(lambda rows: rows.columns)

    def first(self, look: Callable[[Unchecked], Result]) -> Result:
        """What `look` sees in the first partition that has any rows."""
        missing = 0
        for part in self._parts:
            found, absent = task(partial(_looked_at, look))(*part).compute()
            if found is not None:
                return cast(Result, found)
            missing += absent
        raise no_rows(missing)

    def reduce(self, *reductions: Reduction) -> tuple[list[Any], int]:
        """The result of each reduction, all in one pass, and the number of missing rows."""
        return self.conclude(lambda *results: results, *reductions)

    def conclude(self, conclusion: Callable[..., Result], *reductions: Reduction) -> Result:
        """What `conclusion` makes of the two results of `reduce`, which stay on the workers."""
        found: Result = task(partial(_concluded, conclusion))(self.later(reductions)).compute()
        return found

    def later(self, reductions: Sequence[Reduction], *arguments: Delayed) -> Delayed:
        """What `reduce` gives, not yet computed."""
        like = None if self._only_floats else self.columns
        reader = constant(partial(_read, like, [reduction.read for reduction in reductions]))
        level = [
            task(_call)(reader, index, *part, *arguments) for index, part in enumerate(self._parts)
        ]
        return in_a_tree(level, partial(_combined, [reduction.combine for reduction in reductions]))


def require_rows(collection: Any, argument: str) -> None:
    if getattr(collection, "ndim", None) not in (1, 2):
        shape = getattr(collection, "shape", None)
        found = f"is a Dask {type(collection).__name__}" if shape is None else f"has shape {shape}"
        raise ValueError(
            f"{argument} {found}; give a Dask frame, or a Dask array of shape (n,) or (n, d)"
        )


def in_a_tree(level: list[Delayed], combine: Callable[..., Any]) -> Delayed:
    """Combine a few results at a time, in a fixed order."""
    while len(level) > 1:
        level = [task(combine)(*level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)]
    return level[0]


def task(function: Callable[..., Any]) -> Callable[..., Delayed]:
    from dask.delayed import delayed

    return delayed(partial(_call, function))  # type: ignore[no-any-return]


def constant(value: Any) -> Delayed:
    """A value that goes to each worker once, however many tasks use it."""
    from dask.delayed import delayed

    return delayed(value, traverse=False)


def blocks_of(data: Any) -> list[Delayed]:
    """The partitions, each of whole rows."""
    if hasattr(data, "chunks") and data.ndim == 2 and data.numblocks[1] > 1:
        data = data.rechunk({1: -1})
    blocks = data.to_delayed()
    return blocks if isinstance(blocks, list) else [*blocks.ravel()]


def _beside(data: Any, masses: Any, argument: str) -> list[Any]:
    """The weights or counts of each partition."""
    import dask.array as da

    count = data.numblocks[0] if hasattr(data, "chunks") else data.npartitions
    if masses is None or isinstance(masses, str):
        return [masses] * count
    if hasattr(data, "chunks") and np.shape(masses) == data.shape[:1]:
        masses = da.asarray(masses).rechunk(data.chunks[:1])
    if not is_dask(masses) or masses.ndim != 1 or masses.npartitions != count:
        raise ValueError(
            f"{argument} does not line up with the partitions of data; give the name of a column, "
            "or a Dask collection with a value for each row, partitioned alike"
        )
    return blocks_of(masses)


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    with one_thread():
        return function(*arguments)


def _looked_at(
    look: Callable[[Unchecked], Result], block: Any, weights: Any, counts: Any
) -> tuple[Result | None, int]:
    chunk, missing = chunk_of(block, weights, counts)
    return look(chunk.source()) if chunk else None, missing


def _read(
    like: tuple[Column, ...] | None,
    readers: list[Callable[..., Any]],
    index: int,
    block: Any,
    weights: Any,
    counts: Any,
    *arguments: Any,
) -> tuple[list[Any] | None, int]:
    chunk: Chunk | None
    chunk, missing = chunk_of(block, weights, counts, like)
    return [read(chunk, index, *arguments) for read in readers] if chunk else None, missing


def _concluded(conclusion: Callable[..., Result], reduced: tuple[list[Any] | None, int]) -> Result:
    if reduced[0] is None:
        raise no_rows(reduced[1])
    return conclusion(*reduced)


def _combined(
    combiners: list[Callable[[Any, Any], Any]], *parts: tuple[list[Any] | None, int]
) -> tuple[list[Any] | None, int]:
    found, combined = [results for results, _ in parts if results], []
    for combine, results in zip(combiners, zip(*found, strict=True), strict=False):
        present = [result for result in results if result is not None]
        combined.append(reduce(combine, present) if present else None)
    return combined or None, sum(missing for _, missing in parts)
