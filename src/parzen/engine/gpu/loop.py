"""The Triton kernels. A program holds a tile of ROWS queries, and meets COLUMNS points at a time.

Every array is padded to whole tiles, so nothing is masked. Every real number comes from memory,
as Triton would pass a Python float as float32. Choices that cost one branch for a tile are
integers, which keeps the compiled variants few.
"""

import triton
import triton.language as tl

from parzen.engine.pairs import distances

DIFFERENCES, RAW_DIFFERENCES, PRODUCTS, SPLIT_PRODUCTS = map(tl.constexpr, range(4))
EUCLIDEAN, CHEBYSHEV = tl.constexpr(distances.EUCLIDEAN), tl.constexpr(distances.CHEBYSHEV)
_INFINITY = tl.constexpr(float("inf"))
_SUM_INTEGERS = ["steps", "tiles", "span", "norm", "sheared", "arcs", "terms", "rooted", "leaving"]


@triton.jit
def _tile(array, index, size):
    """An array may hold more than 2³¹ values."""
    return array + tl.cast(index, tl.int64) * size


@triton.jit
def _down(values, line, ROWS: tl.constexpr):
    return tl.load(values + line * ROWS + tl.arange(0, ROWS)[:, None])


@triton.jit
def _across(values, line, COLUMNS: tl.constexpr):
    return tl.load(values + line * COLUMNS + tl.arange(0, COLUMNS)[None, :])


@triton.jit
def _offsets(queries, points, axis, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    return _down(queries, axis, ROWS) - _across(points, axis, COLUMNS)


@triton.jit
def _without(squares, own, tile, COLUMNS: tl.constexpr):
    """Each query's `own` point is moved infinitely far away."""
    column = tl.where(own // COLUMNS == tile, own % COLUMNS, -1).to(tl.int32)
    return tl.where(tl.arange(0, COLUMNS)[None, :] == column, _INFINITY, squares)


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
def _by_differences(queries, points, axes, norm, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    """Squared distances between whitened rows."""
    total = tl.zeros((ROWS, COLUMNS), points.dtype.element_ty)
    if norm == EUCLIDEAN:
        for axis in range(axes):
            offsets = _offsets(queries, points, axis, ROWS, COLUMNS)
            total += offsets * offsets
    else:
        for axis in range(axes):
            total = _take_in(total, tl.abs(_offsets(queries, points, axis, ROWS, COLUMNS)), norm)
        total *= total
    return total


@triton.jit
def _by_raw_differences(
    queries, points, axes, norm, divisors, shear, sheared, ROWS: tl.constexpr, COLUMNS: tl.constexpr
):
    """The same for rows as they were given. They are subtracted first, and truly divided."""
    total = tl.zeros((ROWS, COLUMNS), tl.float64)
    for axis in range(axes):
        offsets = _offsets(queries, points, axis, ROWS, COLUMNS)
        for other in range(axis * sheared):
            slope = tl.load(_tile(shear, axis, axes) + other)
            offsets += slope * _offsets(queries, points, other, ROWS, COLUMNS)
        size = tl.abs(offsets / tl.load(divisors + axis))
        size = tl.where(size < _INFINITY, size, _INFINITY)  # an overflow may have made NaN
        total = _take_in(total, tl.where(norm == EUCLIDEAN, size * size, size), norm)
    return tl.where(norm == EUCLIDEAN, total, total * total)


@triton.jit
def _squared_angles(squared_chords, series, terms):
    """As `distances.squared_angle`."""
    sine = tl.minimum(squared_chords * 0.25, 1.0)
    cosine = tl.sqrt(1.0 - sine) + 1.0
    cosine += tl.sqrt(cosine + cosine)
    tangent = sine / (cosine * cosine)
    ratio = _polynomial(tangent, series, terms) * 8.0
    return tangent * ratio * ratio


@triton.jit
def _operands(
    queries, points, index, ROWS: tl.constexpr, COLUMNS: tl.constexpr, STEP: tl.constexpr
):
    down = tl.arange(0, ROWS)[:, None] * STEP + tl.arange(0, STEP)[None, :]
    across = tl.arange(0, COLUMNS)[None, :] * STEP + tl.arange(0, STEP)[:, None]
    left = tl.load(queries + index * ROWS * STEP + down)
    return left, tl.load(points + index * COLUMNS * STEP + across)


@triton.jit
def _products(
    queries, points, steps, ROWS: tl.constexpr, COLUMNS: tl.constexpr, STEP: tl.constexpr
):
    total = tl.zeros((ROWS, COLUMNS), tl.float64)
    for step in range(steps):
        left, right = _operands(queries, points, step, ROWS, COLUMNS, STEP)
        total = tl.dot(left, right, total, input_precision="ieee", out_dtype=tl.float64)
    return total


@triton.jit
def _split_products(
    queries, points, steps, ROWS: tl.constexpr, COLUMNS: tl.constexpr, STEP: tl.constexpr
):
    """Each value is a whole number and a fraction, both float16.

    The whole numbers have a sum to themselves. It stays below 2²⁴, and so is never rounded.
    """
    exact, rest = tl.zeros((ROWS, COLUMNS), tl.float32), tl.zeros((ROWS, COLUMNS), tl.float32)
    for step in range(steps):
        left, right = _operands(queries, points, 2 * step, ROWS, COLUMNS, STEP)
        left_rest, right_rest = _operands(queries, points, 2 * step + 1, ROWS, COLUMNS, STEP)
        exact = tl.dot(left, right, exact)
        rest = tl.dot(left, right_rest, rest)
        rest = tl.dot(left_rest, right, rest)
        rest = tl.dot(left_rest, right_rest, rest)
    return exact + rest


@triton.jit
def _compact_sum(gaps, slant, heights, series, terms):
    values = _polynomial(tl.maximum(gaps, 0.0) * slant, series, terms)
    return tl.sum(tl.where(gaps > 0, values * heights, 0.0), 1).to(tl.float64)


@triton.jit
def _store_two(out, tile, first, second, ROWS: tl.constexpr):
    out = _tile(out, tile, 2 * ROWS) + tl.arange(0, ROWS)
    tl.store(out, first)
    tl.store(out + ROWS, second)


@triton.jit(do_not_specialize=_SUM_INTEGERS)
def sum_pairs(
    queries,
    query_sizes,
    margins,
    left_out,
    points,
    point_sizes,
    point_terms,
    divisors,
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
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
    STEP: tl.constexpr,
):
    """Program (i, j) sums the j-th `span` of tiles of points for the i-th tile of queries.

    It gives two numbers for each query. For a smooth kernel they are a sum and its exponent of 2.
    For a compact one they are the sums with each 1 − r² less and more by the query's margin.
    `rooted` kernels are functions of r, and the others of r².
    """
    row, part = tl.program_id(0), tl.program_id(1)
    lines = steps * STEP * (2 if METHOD == SPLIT_PRODUCTS else 1)
    queries, query_sizes = _tile(queries, row, lines * ROWS), _tile(query_sizes, row, 2 * ROWS)
    margin, own = (
        _down(_tile(margins, row, ROWS), 0, ROWS),
        _down(_tile(left_out, row, ROWS), 0, ROWS),
    )
    top = tl.full((ROWS,), -_INFINITY, point_terms.dtype.element_ty)
    total, most = tl.zeros((ROWS,), tl.float64), tl.zeros((ROWS,), tl.float64)
    for tile in range(part * span, tl.minimum((part + 1) * span, tiles)):
        here = _tile(points, tile, lines * COLUMNS)
        if METHOD == DIFFERENCES:
            squares = _by_differences(queries, here, steps, norm, ROWS, COLUMNS)
        elif METHOD == RAW_DIFFERENCES:
            squares = _by_raw_differences(
                queries, here, steps, norm, divisors, shear, sheared, ROWS, COLUMNS
            )
            if arcs > 0:
                squares = _squared_angles(squares, arc_series, arcs)
            squares /= tl.load(divisors + steps)
        else:
            if METHOD == PRODUCTS:
                products = _products(queries, here, steps, ROWS, COLUMNS, STEP)
            else:
                products = _split_products(queries, here, steps, ROWS, COLUMNS, STEP)
            sizes = _tile(point_sizes, tile, 2 * COLUMNS)
            products *= _across(sizes, 1, COLUMNS)
            squares = _across(sizes, 0, COLUMNS) - products * (2 * _down(query_sizes, 1, ROWS))
            squares += _down(query_sizes, 0, ROWS)
        if leaving != 0:
            squares = _without(squares, own, tile, COLUMNS)
        shapes = _tile(point_terms, tile, 2 * COLUMNS)
        heights, narrowing = _across(shapes, 0, COLUMNS), _across(shapes, 1, COLUMNS)
        squares *= narrowing
        if COMPACT:
            slant = tl.full((ROWS, COLUMNS), 1.0, squares.dtype)
            if METHOD < PRODUCTS and rooted != 0:
                slant /= 1.0 + tl.sqrt(squares)
            total += _compact_sum(1.0 - squares - margin, slant, heights, series, terms)
            most += _compact_sum(1.0 - squares + margin, slant, heights, series, terms)
        else:
            if METHOD < PRODUCTS and rooted != 0:
                squares = tl.sqrt(squares)
            powers = heights - squares
            # A whole exponent moves seldom, so the error of rescaling does not build up.
            higher = tl.maximum(top, tl.ceil(tl.max(powers, 1)))
            base = tl.where(higher > -_INFINITY, higher, 0.0)
            total *= tl.where(higher > top, tl.exp2(top - base), 1.0).to(tl.float64)
            total += tl.sum(tl.exp2(powers - base[:, None]), 1).to(tl.float64)
            top = higher
    out = _tile(out, part, tl.num_programs(0).to(tl.int64) * 2 * ROWS)
    _store_two(out, row, total, most if COMPACT else top.to(tl.float64), ROWS)


@triton.jit
def _powers_of_others(
    rows, points, log_shares, tile, axes, ROWS: tl.constexpr, COLUMNS: tl.constexpr
):
    here = _tile(points, tile, axes * COLUMNS)
    squares = _by_differences(rows, here, axes, EUCLIDEAN, ROWS, COLUMNS)
    own = _tile(tl.arange(0, ROWS)[:, None], tl.program_id(0), ROWS)
    heights = _across(_tile(log_shares, tile, COLUMNS), 0, COLUMNS)
    return heights - _without(squares, own, tile, COLUMNS)


@triton.jit(do_not_specialize=["axes", "tiles"])
def sum_others(
    rows, points, log_shares, out, moments, axes, tiles, ROWS: tl.constexpr, COLUMNS: tl.constexpr
):
    """For each row, Σ share·exp(−|u|²) over the other rows, and Σ u² on each axis under them.

    `points` are `rows` again. `out` gets the sum and its exponent. `moments` comes in as zeros.
    """
    row = tl.program_id(0)
    rows, moments = _tile(rows, row, axes * ROWS), _tile(moments, row, axes * ROWS)
    top, total = tl.full((ROWS,), -_INFINITY, tl.float64), tl.zeros((ROWS,), tl.float64)
    for tile in range(tiles):
        powers = _powers_of_others(rows, points, log_shares, tile, axes, ROWS, COLUMNS)
        top = tl.maximum(top, tl.max(powers, 1))
    for tile in range(tiles):
        powers = _powers_of_others(rows, points, log_shares, tile, axes, ROWS, COLUMNS)
        terms = tl.exp(powers - top[:, None])
        total += tl.sum(terms, 1)
        for axis in range(axes):
            offsets = _offsets(rows, _tile(points, tile, axes * COLUMNS), axis, ROWS, COLUMNS)
            # No other program adds here, so the order is fixed.
            more = tl.sum(terms * offsets * offsets, 1)
            tl.atomic_add(moments + axis * ROWS + tl.arange(0, ROWS), more, sem="relaxed")
    _store_two(out, row, total, top, ROWS)
