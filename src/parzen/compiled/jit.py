"""The two decorators that turn Python into machine code, and all the policy behind them."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Annotated, Any, TypeVar, cast, get_args

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# A loop's annotations are its one signature. Every array is C-contiguous.
Vector = Annotated[Floats, types.Array(types.float64, 1, "C", readonly=True)]
Matrix = Annotated[Floats, types.Array(types.float64, 2, "C", readonly=True)]
OutVector = Annotated[Floats, types.Array(types.float64, 1, "C")]
OutMatrix = Annotated[Floats, types.Array(types.float64, 2, "C")]
Singles = Annotated[NDArray[np.float32], types.Array(types.float32, 2, "C")]
Indices = Annotated[Integers, types.Array(types.int64, 1, "C")]

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}

# No fastmath: infinities and compensated sums must survive. No runtime: loops never allocate.
_OPTIONS = {"fastmath": False, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def inline(function: Function) -> Function:
    """Make `function` callable from compiled loops, and from nowhere else."""
    decorate = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(Function, decorate(function))


def loop(function: Function) -> Function:
    """Compile `function` on its first call: serial, free of the GIL and cached on disk.

    It may close over numbers and tuples of numbers, which become compile-time constants.
    """
    lock = Lock()
    machine_code = None

    def call(*arguments: Any) -> Any:
        nonlocal machine_code
        if machine_code is None:
            with lock:
                machine_code = machine_code or _compile(function)
        return machine_code(*arguments)

    return cast(Function, call)


def _compile(function: Any) -> Any:
    annotations = [p.annotation for p in inspect.signature(function).parameters.values()]
    signature = tuple(_SCALARS.get(a) or get_args(a)[1] for a in annotations)
    # Numba's cache does not see callees in other files, and processes that fill one name's index
    # at once can swap its entries. So each variant of each version has a name to itself.
    constants = [cell.cell_contents for cell in function.__closure__ or ()]
    variant = repr((constants, numba.config.BOUNDSCHECK, numba.config.CPU_NAME)).encode()
    digest = hashlib.sha256(_source_digest() + variant).hexdigest()[:16]
    function.__qualname__ = f"{function.__name__}_{digest}"
    try:
        dispatcher = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # no writable place for the cache
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


@cache
def _source_digest() -> bytes:
    package = Path(__file__).parent.parent
    files = sorted([*package.glob("compiled/*.py"), *package.glob("engine/**/*.py")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
