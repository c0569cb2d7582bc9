"""Check a user's `device`, and move values to it and from it."""

import re
import sys
from importlib.util import find_spec
from typing import Any

import numpy as np

from parzen.data.tensors import Tensor, is_tensor

_OLDEST = (8, 0)  # the first compute capability with float64 tensor cores


def device_named(device: Any) -> str:
    """The name of a device that can be used here. A `torch.device` will do for a name."""
    name = str(device)
    if name != "cpu":
        if not re.fullmatch(r"cuda(:(0|[1-9][0-9]?))?", name):
            raise ValueError(f"device={device!r} is unknown; use 'cpu', 'cuda' or 'cuda:1'")
        place_of(name)
    return name


def place_of(name: str, data: Any = None) -> Any:
    """The `torch.device` for a GPU's name, or an error that says what is missing.

    "cuda" is the GPU that holds `data` if one does, and otherwise PyTorch's current one.
    """
    if absent := [package for package in ("torch", "triton") if not find_spec(package)]:
        raise ImportError(
            f"device={name!r} needs {' and '.join(absent)}; install parzen with the extra 'gpu', "
            "or use device='cpu'"
        )
    import torch
    import triton

    if triton.knobs.runtime.interpret:  # the user has asked Triton to run its kernels in NumPy
        return torch.device("cpu")
    held = name == "cuda" and is_tensor(data) and data.device.type == "cuda"
    index = (data.device if held else torch.device(name)).index
    if torch.version.cuda is None:
        lack = f"PyTorch {torch.__version__} was built without CUDA; install a build with it"
    elif not torch.cuda.is_available():
        lack = "PyTorch finds none; check the driver and CUDA_VISIBLE_DEVICES"
    elif (index or 0) >= (count := torch.cuda.device_count()):
        lack = f"the last one here is 'cuda:{count - 1}'; name one of those"
    elif torch.cuda.get_device_capability(index) < _OLDEST:
        lack = f"the {torch.cuda.get_device_name(index)} is older than Ampere; use a newer one"
    else:
        return torch.device("cuda", torch.cuda.current_device() if index is None else index)
    raise RuntimeError(f"device={name!r} needs an NVIDIA GPU, but {lack}, or use device='cpu'")


def on_device(values: Any, place: Any) -> Tensor:
    """A tensor is moved only if it is elsewhere. Numbers keep NumPy's type for them."""
    if is_tensor(values):
        return values.to(place)
    # PyTorch takes no array that is read-only, or runs backwards on an axis of length 1.
    array = np.require(values, requirements=("C", "W"))
    array = array.copy() if 1 in array.shape else array
    return sys.modules["torch"].from_numpy(array).to(place)


def rows_in(tensor: Tensor) -> Tensor | None:
    """A dense vector or matrix as rows, if float64 holds its type exactly. Otherwise None."""
    torch = sys.modules["torch"]
    floats = tensor.is_floating_point() and tensor.itemsize > 1
    exact = floats or tensor.dtype in (torch.uint8, torch.int8, torch.int16, torch.int32)
    if not (exact and tensor.layout == torch.strided and tensor.ndim in (1, 2) and tensor.numel()):
        return None
    return tensor if tensor.ndim == 2 else tensor[:, None]
