"""Arrays laid out for vector loads."""

import math

import numpy as np

from parzen.compiled.jit import Floats


def aligned_empty(shape: tuple[int, ...]) -> Floats:
    """An array that starts on a cache line. A load that straddles two lines costs double."""
    size = math.prod(shape)
    block = np.empty(size + 7)
    skip = -block.ctypes.data // 8 % 8
    return block[skip : skip + size].reshape(shape)
