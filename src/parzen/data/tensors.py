"""Read PyTorch tensors, wherever they are, without importing PyTorch."""

import sys
from typing import Any

Tensor = Any


def is_tensor(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def detached(tensor: Tensor, argument: str) -> Tensor:
    """Refuse to drop a gradient that the caller may be counting on."""
    if tensor.requires_grad and sys.modules["torch"].is_grad_enabled():
        raise ValueError(
            f"{argument} requires a gradient, and parzen passes none back; give {argument}.detach()"
        )
    return tensor.detach()


def on_host(value: Any, argument: str) -> Any:
    """A tensor as a NumPy array, and anything else as it is."""
    if not is_tensor(value):
        return value
    tensor = detached(value, argument).cpu()
    short = tensor.is_floating_point() and tensor.itemsize < 4  # NumPy lacks most such types
    return (tensor.float() if short else tensor).numpy(force=True)
