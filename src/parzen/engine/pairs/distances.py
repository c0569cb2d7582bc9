"""Distances in each metric, on lanes: from queries to points, and to the boxes of a tree."""

from parzen.compiled.jit import Floats, Integers, inline
from parzen.compiled.lanes import Lanes, fma, load, maximum, minimum, polynomial, splat, sqrt

PACKET = 64  # queries that go through a tree together, one lane each
EUCLIDEAN, MANHATTAN, CHEBYSHEV = range(3)

ARCTANGENT = tuple((-1) ** k / (2 * k + 1) for k in range(20))


@inline
def accumulate(so_far: Lanes, offset: Lanes, norm: int) -> Lanes:
    """Take in one more axis. The result is a squared distance, except for Manhattan's."""
    if norm == EUCLIDEAN:
        return fma(offset, offset, so_far)
    if norm == MANHATTAN:
        return so_far + maximum(offset, 0.0 - offset)
    return maximum(so_far, offset * offset)


@inline
def squared_angle(squared_chord: Lanes) -> Lanes:
    """On the unit sphere, by way of the tangent of an eighth of the angle."""
    sine = minimum(squared_chord * 0.25, 1.0)  # squared, of half the angle
    cosine = sqrt(1.0 - sine) + 1.0
    cosine = cosine + sqrt(cosine + cosine)
    tangent = sine / (cosine * cosine)
    ratio = polynomial(tangent, ARCTANGENT) * 8.0
    return tangent * ratio * ratio


@inline
def divide(a: Lanes, b: float) -> Lanes:
    """a / b, correctly rounded so that a kernel's edge stays sharp, but quicker than division."""
    quotient = a * (1.0 / b)
    return fma(fma(quotient, -b, a), 1.0 / b, quotient)


@inline
def child_toward(nodes: Floats, split_axes: Integers, node: int, packet: Floats, i: int) -> int:
    """The child on the side of a packet's query `i`. Its sibling is that number ^ 1."""
    axis = split_axes[node]
    return int(2 * node + (packet[axis, i] >= nodes[2 * node + 1, axis]))


@inline
def to_box(packet: Floats, nodes: Floats, node: int, scales: Floats, norm: int) -> Lanes:
    """From each query to the nearest point of a node's box."""
    distance = splat(0.0, PACKET)
    for axis in range(len(scales)):
        query = load(packet, axis * PACKET, PACKET)
        gap = maximum(nodes[node, axis] - query, query - nodes[node, len(scales) + axis])
        distance = accumulate(distance, maximum(gap, 0.0) * scales[axis], norm)
    return distance


@inline
def across_box(
    packet: Floats, nodes: Floats, node: int, scales: Floats, norm: int
) -> tuple[Lanes, Lanes]:
    """From each query to the far corner of a node's box; and squared, to its centroid."""
    corner = centroid = splat(0.0, PACKET)
    for axis in range(len(scales)):
        query = load(packet, axis * PACKET, PACKET)
        above = query - nodes[node, axis]
        far = maximum(above, nodes[node, len(scales) + axis] - query)
        corner = accumulate(corner, far * scales[axis], norm)
        offset = (above - nodes[node, 2 * len(scales) + axis]) * scales[axis]
        centroid = fma(offset, offset, centroid)
    return corner, centroid
