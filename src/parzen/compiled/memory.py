"""Arrays laid out for vector loads."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from parzen.compiled.jit import Floats
from parzen.compiled.lanes import operation_from


def aligned_empty(shape: tuple[int, ...]) -> Floats:
    """An array that starts on a cache line. A load that straddles two lines costs double."""
    size = math.prod(shape)
    block = np.empty(size + 7)
    skip = -block.ctypes.data // 8 % 8
    return block[skip : skip + size].reshape(shape)


@operation_from
def scratch(typing: Any, size: Any, dtype: Any) -> Any:
    """Inside a compiled loop, a small vector of 8-byte elements on the stack, uninitialised."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, length = signature.return_type, size.literal_value
        data = cgutils.alloca_once(builder, context.get_data_type(kind.dtype), length)
        data.align = 64
        array = context.make_array(kind)(context, builder)
        shape, strides = ([context.get_constant(types.intp, number)] for number in (length, 8))
        context.populate_array(
            array, data=data, shape=shape, strides=strides, itemsize=strides[0], meminfo=None
        )
        return array._getvalue()

    if isinstance(size, types.IntegerLiteral):
        return types.Array(dtype.instance_type, 1, "C")(size, dtype), lower
