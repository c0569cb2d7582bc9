"""A column's rounding and heaps, whatever its unit, offset, fill values or stray digits."""

import numpy as np

from parzen.selection.recording.heaps import Heaps, find_heaps
from parzen.selection.recording.rounding import Lattice, find_lattice
from parzen.selection.recording.tally import Tally

_MOST_SINGLES = 1 << 17
_MOST_STEPS = 1e15
_FAR = 1e6  # inner ranges
_LONG = 1e12  # beyond which whole numbers cannot be told from noise by their size


def bulk_lattice(tally: Tally) -> Lattice | None:
    """The lattice of all but the farthest values, where floats may be coarser than its step."""
    values, outer = tally.values, len(tally.values) // 4
    low, high = float(values[outer]), float(values[-1 - outer])
    reach = _FAR * (high - low)
    bulk = tally.take(
        slice(values.searchsorted(low - reach), values.searchsorted(high + reach, "right"))
    )
    is_long = _LONG < abs(low) < 2.0**52 and (bulk.values == np.floor(bulk.values)).all()
    if is_long and (lattice := find_lattice(bulk._replace(values=bulk.values - low))):
        return lattice._replace(anchor=lattice.anchor + low)
    found = filter(None, [find_lattice(bulk), _in_single_precision(bulk)])
    return max(found, key=lambda lattice: float(f"{lattice.step:.3g}"), default=None)


def heaps_in_steps(tally: Tally, step: float, times: bool) -> Heaps:
    """Heaps that lie a round number of steps, or a round time, from the commonest value."""
    size = 1.0 if times or not step else step
    with np.errstate(over="ignore"):
        places = (tally.values - tally.values[tally.rows.argmax()]) / size
    places = np.rint(places.clip(-_MOST_STEPS, _MOST_STEPS)) if step and not times else places
    lattice = Lattice(step / size, 0.0) if step else None
    heaps = find_heaps(tally._replace(values=places), lattice, 0.0, times)
    return heaps._replace(unit=heaps.unit and float(f"{heaps.unit * size:.12g}"))


def _in_single_precision(tally: Tally) -> Lattice | None:
    """The lattice of values that were float32 before they were written out, as 1.20000005."""
    largest = max(-tally.values[0], tally.values[-1])
    if len(tally.values) > _MOST_SINGLES or not 1e-30 < largest < 1e30:
        return None
    values = tally.values.astype(np.float32).astype(np.float64)
    if (values == tally.values).all() or not np.diff(values).all():
        return None
    lattice = find_lattice(tally._replace(values=values))
    return lattice if lattice and lattice.step > 2e-6 * largest else None
