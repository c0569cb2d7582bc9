"""What a run of merges works on. A group has the number of its lowest leaf."""

from typing import Annotated, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from parzen.compiled.jit import Floats, Integers

TIE = 1e-10  # costs that differ by less than this share are equal, and the first pair wins

# The columns of `links`. A place is the previous group in a chain, the next among all pairs, the
# node in a hierarchy, or the slot in a k-d tree. The last two are steps, which show a stale offer.
PARTNER, PLACE, CHANGED, OFFERED = range(4)


class State(NamedTuple):
    cost: int
    prior: float
    """The pseudo-observations of the log-variance cost."""
    groups: Floats
    """A row for each group, laid out as its cost requires."""
    links: Integers
    offers: Floats
    """A tournament of each group's cheapest merge, whose leaves start at `first_offer`."""
    first_offer: int
    sums: Floats = np.empty(0)
    """Beside `offers`, if ties go to the smaller merged group."""
    members: Integers = np.empty(0, np.int64)
    """The group in each slot of a k-d tree, or in each node's heap."""
    nodes: Integers = np.empty((0, 0), np.int64)
    tiles: Floats = np.empty((0, 0))
    boxes: Floats = np.empty((0, 0))
    sketches: NDArray[np.float32] = np.empty((0, 0), np.float32)
    """For many axes, the tiles in single precision."""


_EXAMPLE = State(0, 0.0, np.empty((0, 0)), np.empty((0, 0), np.int64), np.empty(0), 0)
AnyState = Annotated[State, numba.typeof(_EXAMPLE)]
