"""Load lanes from scattered places."""

from typing import Any

from llvmlite import ir
from numba import config
from numba.core import cgutils

from parzen.compiled.lanes import operation_from


@operation_from
def gather(typing: Any, array: Any, positions: Any) -> Any:
    """The elements at the flat positions that the lanes hold, rounded towards 0."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source = context.make_array(array)(context, builder, values[0])
        indices = builder.fptosi(values[1], ir.VectorType(ir.IntType(64), positions.width))
        found = values[1]
        for lane in map(ir.IntType(32), range(positions.width)):
            index = builder.extract_element(indices, lane)
            if config.BOUNDSCHECK:
                cgutils.do_boundscheck(context, builder, index, source.nitems)
            element = builder.load(builder.gep(source.data, [index]))
            found = builder.insert_element(found, element, lane)
        return found

    return positions(array, positions), lower
