"""Find the step to which a column was rounded."""

import math
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.selection.recording.tally import Tally

_PROBE = 128
_STRAYS = 0.005  # the share of the rows that may lie off a lattice
_CHANCE = 1e-3  # of so many values lying on a coarser lattice by accident
MONTH = 2_629_746.0  # seconds, on average


class Lattice(NamedTuple):
    """The values anchor + k·step."""

    step: float
    anchor: float
    digits: int | None = None
    """The decimal places to which they are then written."""
    epoch: float | None = None
    """If the steps are calendar months, where the value for January 1970 lies."""

    def codes(self, x: Any) -> Any:
        return np.rint((x - self.anchor) / self.step)

    def values(self, codes: Any) -> Any:
        exact = self.anchor + codes * self.step
        if self.epoch is not None:
            return self.epoch + month_starts(np.rint((exact - self.epoch) / MONTH))
        return exact if self.digits is None else np.round(exact, self.digits) + 0.0

    def nearest(self, x: Any) -> Any:
        return self.values(self.codes(x))

    def holds(self, x: Any) -> Any:
        """Whether each value is on the lattice, but for how it was written."""
        written = 0.0 if self.digits is None else 1.01 * 10.0**-self.digits
        slack = max(0.02 * self.step, written if written < self.step / 7 else 0.0)
        return np.abs(x - self.nearest(x)) <= (slack if self.epoch is None else 1.0)

    @property
    def whole(self) -> bool:
        return self.digits is not None and self.digits <= 0


def month_starts(months: Any) -> Any:
    """In seconds, of whole months. Both are counted from the start of 1970."""
    dated = np.abs(months) < 1e9
    starts = np.where(dated, months, 0).astype(np.int64).astype("M8[M]").astype("M8[s]")
    return np.where(dated, starts.astype(np.int64), months * MONTH)


def find_lattice(tally: Tally) -> Lattice | None:
    values = tally.values
    if len(values) < 2:
        return None
    centre = int(tally.rows.argmax()) if tally.rows.max() > 1 else len(values) // 2
    gaps = np.sort(np.diff(values[max(centre - _PROBE, 0) : centre + _PROBE]))
    typical = float(gaps[len(gaps) // 2])
    decimal = _decimal_lattice(tally, typical)
    if len(values) < 8 or (decimal and typical < 1.5 * decimal.step):
        return decimal
    # The values may be a coarser lattice that was converted, such as seconds as minutes.
    regular = (np.abs(gaps - typical) < 0.2 * typical).mean() > 0.4  # unlike doses that double
    sparse = decimal is None or (len(values) >= 16 and gaps[0] >= 8 * decimal.step)
    for guess in (typical,) * int(regular) + (float(gaps[0]),) * int(sparse):
        if lattice := _lattice_near(guess, tally, centre, decimal):
            return lattice
    return decimal


def given_lattice(step: float, tally: Tally) -> Lattice:
    """Multiples of `step`, unless the values all lie at one offset from those."""
    digits = _digits(np.array([step]), step)
    through_zero, shifted = Lattice(step, 0.0, digits), Lattice(step, float(tally.values[0]))
    if shifted.holds(tally.values).all() and not through_zero.holds(tally.values).all():
        return shifted._replace(digits=_digits(np.array([step, shifted.anchor]), step))
    return through_zero


def _probe(values: Floats) -> Floats:
    return values[:: 1 + len(values) // _PROBE]


def _digits(values: Floats, gap: float) -> int | None:
    """The fewest decimal places that spell values this far apart."""
    probe, first = _probe(values), max(-math.floor(math.log10(gap) + 0.01), -290)
    tried = np.arange(first, min(first + 9, 300))
    largest = max(abs(values[0]), abs(values[-1]))
    single = 1e-30 < largest < 1e30 and (probe.astype(np.float32) == probe).all()

    def spelt(scaled: Floats, precision: float) -> Any:
        return (np.abs(scaled - np.rint(scaled)) <= precision * np.abs(scaled) + 1e-7).all(axis=-1)

    for precision in (4e-16, 1.2e-7)[: 1 + single]:
        usable = tried[tried + math.log10(largest * precision) < -1.3]
        for digits in usable[spelt(probe * 10.0 ** usable[:, None], precision)].tolist():
            if spelt(values * 10.0**digits, precision):
                return int(digits)
    return None


def _decimal_lattice(tally: Tally, gap: float) -> Lattice | None:
    values = tally.values
    if (digits := _digits(values, gap)) is None:
        return None
    codes = np.rint(values * 10.0**digits)
    if gap * 10.0**digits > 1000 and (_probe(codes) % 10 == 0).mean() > 0.5 and digits > 4:
        return None  # significant digits, not a step
    gaps = np.diff(codes).astype(np.int64)
    factor = 1 if (gaps == 1).any() else int(np.gcd.reduce(gaps))
    if len(gaps) * math.log(factor) < -math.log(_CHANCE) and tally.rows.mean() < 2:
        factor = 1
    if digits < 0 and factor == 1 and len(values) < 4 and tally.rows.mean() < 2:
        digits = 0
    anchor = float(np.round(values[np.abs(values).argmin()], digits))
    return Lattice(round(factor * 10.0**-digits, digits), anchor, digits)


def _lattice_near(
    step: float, tally: Tally, centre: int, decimal: Lattice | None
) -> Lattice | None:
    """A lattice of about this step that holds all but a few strays and one common value."""
    values = tally.values
    noise = 4e-16 * max(abs(values[0]), abs(values[-1]))
    if step < 200 * noise:
        return None
    written = decimal.step if decimal and step >= 8 * decimal.step else 0.0
    slack = 1.01 * written + 1e-6 * step + 2 * noise
    probe = np.append(values[max(centre - 16, 0) : centre + 17], _probe(values))
    for anchor in values[centre], values[centre - 1]:  # the commonest may be an imputed mean
        reach, offsets = 2.0, probe - anchor
        while True:  # each round sharpens the step enough to count further out
            codes = np.rint(offsets / step)
            near = np.abs(codes) <= reach
            fits = near & (np.abs(offsets - codes * step) < 0.3 * step)
            if squares := codes[fits] @ codes[fits]:
                step = float(codes[fits] @ offsets[fits] / squares)
            on = np.abs(offsets - codes * step)[near] <= 2 * slack
            if near.all() or on.sum() < 0.7 * len(on) - 2:
                break
            reach *= 3
        if not near.all():
            continue
        if step < 1 and abs(step - 1 / round(1 / step)) * np.ptp(codes) <= slack:
            step = 1 / round(1 / step)
        anchor += np.median(offsets - codes * step)
        digits = _digits(np.array([float(f"{step:.9g}")]), step)
        if digits is not None and digits < 5 - math.log10(step):
            step = round(step, digits)
        if abs(math.remainder(anchor, step)) <= slack:
            anchor -= math.remainder(anchor, step)
        elif digits is not None and abs(anchor - round(anchor, digits)) > slack:
            digits = None
        lattice = Lattice(step, float(anchor))
        off = np.abs(values - lattice.nearest(values)) > slack
        strays = tally.rows[off]
        by_chance = (len(values) - len(strays) - 2) * math.log(2 * slack / step)
        common = strays.max(initial=0) if len(values) >= 20 else 0
        if strays.sum() - common <= _STRAYS * tally.rows.sum() and by_chance < 2 * math.log(
            _CHANCE
        ):
            if digits is None or digits >= 5 - math.log10(step):
                digits = decimal.digits if decimal else None
            return lattice._replace(digits=digits)
    return None
