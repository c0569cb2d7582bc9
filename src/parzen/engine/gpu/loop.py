"""The Triton kernels. Each program takes a square tile of pairs at a time.

Every array is padded to whole tiles, so nothing is masked. Every real number comes from memory,
as Triton would pass a Python float as float32. Choices that cost one branch for a tile are
integers, which keeps the compiled variants few.
"""

import triton
import triton.language as tl

from parzen.engine.pairs import distances

DIFFERENCES, RAW_DIFFERENCES, PRODUCTS, SPLIT_PRODUCTS = map(tl.constexpr, range(4))
EUCLIDEAN, MANHATTAN, CHEBYSHEV = map(
    tl.constexpr, (distances.EUCLIDEAN, distances.MANHATTAN, distances.CHEBYSHEV)
)
_INFINITY = tl.constexpr(float("inf"))
_SUM_INTEGERS = ["steps", "tiles", "span", "norm", "sheared", "arcs", "terms", "rooted", "leaving"]


@triton.jit
def _tile(array, index, size):
    """An array may hold more than 2³¹ values."""
    return array + tl.cast(index, tl.int64) * size


@triton.jit
def _down(values, BLOCK: tl.constexpr):
    return tl.load(values + tl.arange(0, BLOCK)[:, None])


@triton.jit
def _across(values, BLOCK: tl.constexpr):
    return tl.load(values + tl.arange(0, BLOCK)[None, :])


@triton.jit
def _offsets(queries, points, axis, BLOCK: tl.constexpr):
    return _down(queries + axis * BLOCK, BLOCK) - _across(points + axis * BLOCK, BLOCK)


@triton.jit
def _polynomial(x, series, terms):
    """The highest coefficient is first."""
    value = tl.zeros_like(x) + tl.load(series)
    for term in range(1, terms):
        value = value * x + tl.load(series + term)
    return value


@triton.jit
def _take_in(so_far, size, norm):
    return tl.where(norm == CHEBYSHEV, tl.maximum(so_far, size), so_far + size)


@triton.jit
def _by_differences(queries, points, axes, norm, BLOCK: tl.constexpr):
    """Squared distances between whitened rows."""
    squares = tl.zeros((BLOCK, BLOCK), points.dtype.element_ty)
    if norm == EUCLIDEAN:
        for axis in range(axes):
            offsets = _offsets(queries, points, axis, BLOCK)
            squares += offsets * offsets
    else:
        for axis in range(axes):
            squares = _take_in(squares, tl.abs(_offsets(queries, points, axis, BLOCK)), norm)
        squares *= squares
    return squares


@triton.jit
def _by_raw_differences(queries, points, axes, norm, widths, shear, sheared, BLOCK: tl.constexpr):
    """The same for rows as they were given. They are subtracted first, and truly divided."""
    total = tl.zeros((BLOCK, BLOCK), tl.float64)
    for axis in range(axes):
        offsets = _offsets(queries, points, axis, BLOCK)
        for other in range(axis * sheared):
            slope = tl.load(_tile(shear, axis, axes) + other)
            offsets += slope * _offsets(queries, points, other, BLOCK)
        size = tl.abs(offsets / tl.load(widths + axis))
        size = tl.where(size < _INFINITY, size, _INFINITY)  # an overflow may have made NaN
        total = _take_in(total, tl.where(norm == EUCLIDEAN, size * size, size), norm)
    return tl.where(norm == EUCLIDEAN, total, total * total)


@triton.jit
def _squared_angles(chords, series, terms):
    """As `distances.squared_angle`."""
    sine = tl.minimum(chords * 0.25, 1.0)
    cosine = tl.sqrt(1.0 - sine) + 1.0
    cosine += tl.sqrt(cosine + cosine)
    tangent = sine / (cosine * cosine)
    ratio = _polynomial(tangent, series, terms) * 8.0
    return tangent * ratio * ratio


@triton.jit
def _products(queries, points, steps, BLOCK: tl.constexpr, STEP: tl.constexpr):
    down = tl.arange(0, BLOCK)[:, None] * STEP + tl.arange(0, STEP)[None, :]
    across = tl.arange(0, BLOCK)[None, :] * STEP + tl.arange(0, STEP)[:, None]
    total = tl.zeros((BLOCK, BLOCK), tl.float64)
    for step in range(steps):
        at = step * BLOCK * STEP
        left, right = tl.load(queries + at + down), tl.load(points + at + across)
        total = tl.dot(left, right, total, input_precision="ieee", out_dtype=tl.float64)
    return total


@triton.jit
def _split_products(queries, points, steps, BLOCK: tl.constexpr, STEP: tl.constexpr):
    """Each value is a whole number and a fraction, both float16.

    The whole numbers have a sum to themselves. It stays below 2²⁴, and so is never rounded.
    """
    down = tl.arange(0, BLOCK)[:, None] * STEP + tl.arange(0, STEP)[None, :]
    across = tl.arange(0, BLOCK)[None, :] * STEP + tl.arange(0, STEP)[:, None]
    exact, rest = tl.zeros((BLOCK, BLOCK), tl.float32), tl.zeros((BLOCK, BLOCK), tl.float32)
    for step in range(steps):
        at = step * 2 * BLOCK * STEP
        left, right = tl.load(queries + at + down), tl.load(points + at + across)
        left_fraction = tl.load(queries + at + BLOCK * STEP + down)
        right_fraction = tl.load(points + at + BLOCK * STEP + across)
        exact = tl.dot(left, right, exact)
        rest = tl.dot(left, right_fraction, rest)
        rest = tl.dot(left_fraction, right, rest)
        rest = tl.dot(left_fraction, right_fraction, rest)
    return exact + rest


@triton.jit
def _compact_sum(gaps, slant, heights, series, terms):
    values = _polynomial(tl.maximum(gaps, 0.0) * slant, series, terms)
    return tl.sum(tl.where(gaps > 0, values * heights, 0.0), 1).to(tl.float64)


@triton.jit(do_not_specialize=_SUM_INTEGERS)
def sum_pairs(
    queries,
    query_sizes,
    margins,
    left_out,
    points,
    point_sizes,
    point_terms,
    widths,
    shear,
    arc_series,
    series,
    out,
    steps,
    tiles,
    span,
    norm,
    sheared,
    arcs,
    terms,
    rooted,
    leaving,
    METHOD: tl.constexpr,
    COMPACT: tl.constexpr,
    BLOCK: tl.constexpr,
    STEP: tl.constexpr,
):
    """Program (i, j) sums the j-th `span` of tiles of points for the i-th tile of queries.

    It gives two numbers for each query. For a smooth kernel they are an exponent of 2 and the
    sum beside it. For a compact one they are the sums with each 1 − r² less and more by the
    query's margin. `rooted` kernels are functions of r, and the others of r².
    """
    stride: tl.constexpr = BLOCK * STEP * (2 if METHOD == SPLIT_PRODUCTS else 1)
    row, part = tl.program_id(0), tl.program_id(1)
    queries, query_sizes = _tile(queries, row, steps * stride), _tile(query_sizes, row, 2 * BLOCK)
    margin, own = (
        _down(_tile(margins, row, BLOCK), BLOCK),
        _down(_tile(left_out, row, BLOCK), BLOCK),
    )
    top = tl.full((BLOCK,), -_INFINITY, point_terms.dtype.element_ty)
    total, most = tl.zeros((BLOCK,), tl.float64), tl.zeros((BLOCK,), tl.float64)
    for tile in range(part * span, tl.minimum((part + 1) * span, tiles)):
        here = _tile(points, tile, steps * stride)
        if METHOD == DIFFERENCES:
            squares = _by_differences(queries, here, steps, norm, BLOCK)
        elif METHOD == RAW_DIFFERENCES:
            squares = _by_raw_differences(queries, here, steps, norm, widths, shear, sheared, BLOCK)
            if arcs > 0:
                squares = _squared_angles(squares, arc_series, arcs)
            squares /= tl.load(widths + steps)
        else:
            sizes = _tile(point_sizes, tile, 2 * BLOCK)
            if METHOD == PRODUCTS:
                products = _products(queries, here, steps, BLOCK, STEP)
            else:
                products = _split_products(queries, here, steps, BLOCK, STEP)
            products *= _across(sizes + BLOCK, BLOCK)
            squares = _across(sizes, BLOCK) + products * (-2.0 * _down(query_sizes + BLOCK, BLOCK))
            squares += _down(query_sizes, BLOCK)
        if leaving != 0:
            columns = _tile(tl.arange(0, BLOCK)[None, :], tile, BLOCK)
            squares = tl.where(columns == own, _INFINITY, squares)
        heights = _across(_tile(point_terms, tile, 2 * BLOCK), BLOCK)
        squares *= _across(_tile(point_terms, tile, 2 * BLOCK) + BLOCK, BLOCK)
        if COMPACT:
            slant = tl.full((BLOCK, BLOCK), 1.0, squares.dtype)
            if METHOD < PRODUCTS:  # noqa: SIM102 - this one is decided at compilation
                if rooted != 0:
                    slant /= 1.0 + tl.sqrt(squares)
            total += _compact_sum(1.0 - squares - margin, slant, heights, series, terms)
            most += _compact_sum(1.0 - squares + margin, slant, heights, series, terms)
        else:
            if METHOD < PRODUCTS:  # noqa: SIM102
                if rooted != 0:
                    squares = tl.sqrt(squares)
            powers = heights - squares
            # A whole exponent moves seldom, so the error of rescaling does not build up.
            higher = tl.maximum(top, tl.ceil(tl.max(powers, 1)))
            base = tl.where(higher > -_INFINITY, higher, 0.0)
            total *= tl.where(higher > top, tl.exp2(top - base), 1.0).to(tl.float64)
            total += tl.sum(tl.exp2(powers - base[:, None]), 1).to(tl.float64)
            top = higher
    out = _tile(_tile(out, row, 2 * BLOCK), part, tl.num_programs(0).to(tl.int64) * 2 * BLOCK)
    tl.store(out + tl.arange(0, BLOCK), total)
    tl.store(out + BLOCK + tl.arange(0, BLOCK), most if COMPACT else top.to(tl.float64))


@triton.jit
def _powers_of_others(rows, points, log_shares, tile, axes, BLOCK: tl.constexpr):
    squares = _by_differences(rows, _tile(points, tile, axes * BLOCK), axes, EUCLIDEAN, BLOCK)
    own = (tl.arange(0, BLOCK)[:, None] == tl.arange(0, BLOCK)[None, :]) & (
        tl.program_id(0) == tile
    )
    return tl.where(own, -_INFINITY, _across(_tile(log_shares, tile, BLOCK), BLOCK) - squares)


@triton.jit(do_not_specialize=["axes"])
def sum_others(points, log_shares, logs, moments, axes, BLOCK: tl.constexpr):
    """For each row, log Σ share·exp(−|u|²) over the other rows, and Σ u² under those terms.

    `logs` gets the largest exponent and the sum beside it. `moments` comes in as zeros.
    """
    row, tiles, lanes = tl.program_id(0), tl.num_programs(0), tl.arange(0, BLOCK)
    rows, moments = _tile(points, row, axes * BLOCK), _tile(moments, row, axes * BLOCK)
    top, total = tl.full((BLOCK,), -_INFINITY, tl.float64), tl.zeros((BLOCK,), tl.float64)
    for tile in range(tiles):
        powers = _powers_of_others(rows, points, log_shares, tile, axes, BLOCK)
        top = tl.maximum(top, tl.max(powers, 1))
    for tile in range(tiles):
        powers = _powers_of_others(rows, points, log_shares, tile, axes, BLOCK)
        terms = tl.exp(powers - top[:, None])
        total += tl.sum(terms, 1)
        for axis in range(axes):
            offsets = _offsets(rows, _tile(points, tile, axes * BLOCK), axis, BLOCK)
            # No other program adds here, so the order is fixed.
            more = tl.sum(terms * offsets * offsets, 1)
            tl.atomic_add(moments + axis * BLOCK + lanes, more, sem="relaxed")
    tl.store(_tile(logs, row, 2 * BLOCK) + lanes, top)
    tl.store(_tile(logs, row, 2 * BLOCK) + BLOCK + lanes, total)
