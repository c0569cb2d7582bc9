"""The bandwidths that floats can work with."""

from parzen.compiled.jit import Floats

LEAST, MOST = 1e-300, 1e300


def within_limits(widths: Floats) -> bool:
    return bool(((widths > LEAST) & (widths < MOST)).all())


def out_of_range(rule: str) -> ValueError:
    return ValueError(
        f"the rule {rule!r} finds no bandwidth from {LEAST} to {MOST}; rescale the data, "
        "leave out rows of next to no weight, or give the bandwidth as a number"
    )
