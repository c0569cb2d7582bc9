"""Dates that fall on one day of the month, as monthly, quarterly and yearly figures do."""

import numpy as np

from parzen.compiled.jit import Floats
from parzen.selection.recording.rounding import MONTH, Lattice, month_starts


def monthly_lattice(values: Floats, zero: float, step: float | None) -> Lattice | None:
    """Of sorted times in seconds, in which 1970 starts at `zero`. `step` is the one given."""
    if step == 0 or (step or 0) % MONTH or (step is None and len(values) < 3):
        return None
    month = np.floor((values[0] - zero) / MONTH)
    starts = month_starts(month + np.arange(-1, 3)) + zero
    after = int(starts.searchsorted(values[0], "right"))
    for start in starts[after - 1 : after + 1]:  # a month's last day is counted from the next
        epoch = float(zero + values[0] - start)
        found = Lattice(MONTH, float(values[0]), epoch=epoch)
        if all((np.abs(found.nearest(part) - part) < 1e-6).all() for part in (values[:8], values)):
            months = np.gcd.reduce(found.codes(values).astype(np.int64))
            if step and MONTH * months % step:
                break
            return found._replace(step=step or MONTH * int(months))
    return Lattice(step, zero, epoch=zero) if step else None
