"""A sorting network on lanes: it keeps the least values seen so far, without a branch."""

from typing import Any

from llvmlite import ir

from parzen.compiled.lanes import operation_from, pick

_least, _greatest = pick("<"), pick(">")


def _shuffled(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(picks))(picks))


def _exchange(builder: Any, vector: Any, flip: int) -> Any:
    """Put each lane in order with the one whose index differs by the bits `flip`."""
    width, deciding = vector.type.count, flip & -flip
    partners = _shuffled(builder, vector, vector, [i ^ flip for i in range(width)])
    low, high = _least(builder, vector, partners), _greatest(builder, vector, partners)
    return _shuffled(builder, low, high, [i + width * bool(i & deciding) for i in range(width)])


@operation_from
def keep_least(typing: Any, kept: Any, new: Any) -> Any:
    """The least of `kept` and `new`, as many as `kept` and like them in ascending order.

    Both widths are powers of 2, and nothing is NaN. This is a bitonic sort of several interleaved
    runs, which are then merged in pairs. A run's places are in bit-reversed order, so that most
    exchanges are between whole registers.
    """
    size = kept.width
    levels = size.bit_length() - 1
    places = [int(f"{place:0{levels}b}"[::-1], 2) for place in range(size)]

    def settle(builder: Any, vector: Any, unsettled: int) -> Any:
        for level in reversed(range(unsettled)):
            vector = _exchange(builder, vector, vector.type.count >> level + 1)
        return vector

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        old, vector = values
        width = new.width
        for level in range(levels):
            vector = settle(
                builder, _exchange(builder, vector, width - (width >> level + 1)), level
            )
        while width > size:
            evens, odds = [*range(0, width, 2)], [*range(width - 1, 0, -2)]
            halves = (_shuffled(builder, vector, vector, picks) for picks in (evens, odds))
            vector, width = settle(builder, _least(builder, *halves), levels), width // 2
        falling = _shuffled(builder, old, old, places[::-1])
        vector = settle(builder, _least(builder, vector, falling), levels)
        return _shuffled(builder, vector, vector, places)

    return kept(kept, new), lower


@operation_from
def insert(typing: Any, kept: Any, number: Any) -> Any:
    """`keep_least` for one new number."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        old, width = values[0], kept.width
        new = builder.insert_element(old, values[1], ir.IntType(32)(0))
        earlier = _shuffled(builder, old, new, [width, *range(width - 1)])
        return _least(
            builder, old, _greatest(builder, earlier, _shuffled(builder, new, new, [0] * width))
        )

    return kept(kept, number), lower
